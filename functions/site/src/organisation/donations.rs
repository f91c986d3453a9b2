//! Lists of donations.

use maud::{Markup, html};
use serde::Deserialize;
use shared::base::currency;
use shared::base::id::{ClubId, MembershipId};
use shared::supporter::ledger::{Book, LedgerQuery, Order};
use shared::supporter::{Club, Donation, DonationState};

use super::parts::{self, After, Names, PAGE_SIZE};
use crate::shell::{OrganisationAdmin, Page, Query, Result, ui, with_query};

const LATEST: usize = 10;

/// A club's and a membership's lists hold only what succeeded.
#[derive(Deserialize)]
pub struct Filter {
    state: Option<DonationState>,
    club_id: Option<ClubId>,
    membership_id: Option<MembershipId>,
}

pub async fn list(admin: OrganisationAdmin, Query(filter): Query<Filter>, Query(after): Query<After>) -> Result<Page> {
    let state = filter.state.unwrap_or(DonationState::Succeeded);
    let all = admin.link("/admin/donations", "Show all donations");
    let (book, above) = match (filter.membership_id, filter.club_id) {
        (Some(id), _) => (Book::Membership(id), html! { p { "Succeeded, and credited to one membership. " (all) } }),
        (None, Some(id)) => {
            let club = shared::supporter::find::<Club>(&admin.reader, &id).await?;
            (Book::Club(id), html! { p { "Succeeded, and given to " (club.details.name) ". " (all) } })
        }
        (None, None) => {
            let states = parts::state_select(DonationState::ALL.map(DonationState::name), state.name());
            (Book::State(state), admin.search_form("/admin/donations", html! { (states) (ui::button("Show").quiet()) }))
        }
    };
    let question = LedgerQuery { after: after.position(), ..LedgerQuery::new(book, Order::NewestFirst, PAGE_SIZE) };
    let answer = question.ask(&admin.reader).await?;
    let list = html! { (above) (table(&admin, &answer.donations).await?) (parts::next_page(&admin, answer.next)) };
    let body = html! { (parts::totals(&answer.totals)) (ui::card("", list)) };
    Ok(admin.page("Donations", body).actions(record_button(&[])))
}

/// A book's totals and its last few donations. `all` is the address of the whole list.
pub async fn latest(admin: &OrganisationAdmin, book: Book, all: &str) -> shared::Result<Markup> {
    let answer = LedgerQuery::new(book, Order::NewestFirst, LATEST).ask(&admin.reader).await?;
    let table = table(admin, &answer.donations).await?;
    let list = html! { (table) @if answer.next.is_some() { p { (admin.link(all, "See them all")) } } };
    Ok(html! { (parts::totals(&answer.totals)) (ui::card("Latest succeeded donations", list)) })
}

pub async fn table(admin: &OrganisationAdmin, donations: &[Donation]) -> shared::Result<ui::Table> {
    let contacts = donations.iter().filter_map(|donation| donation.gift.contact.as_ref()).collect();
    let clubs = donations.iter().filter_map(|donation| donation.gift.club.as_ref()).collect();
    let names = Names::of(admin, contacts, clubs).await?;
    let rows = donations.iter().map(|Donation { id, gift, .. }| {
        [
            ui::time(gift.created_at, admin.reader.zone()),
            gift.contact.as_deref().map_or_else(|| html! { span.muted { "Anonymous" } }, |id| names.contact(id)),
            gift.club.as_deref().map(|id| names.club(id)).unwrap_or_default(),
            admin.link(&Donation::path(id), &currency::format(gift.amount_cents, &gift.currency)),
        ]
    });
    Ok(ui::table(&["Date", "Donor", "Club", "Amount"], rows).numeric(&[3]).empty("No donations here yet."))
}

/// `given` fills in the form.
pub fn record_button(given: &[(&str, &str)]) -> ui::Button {
    const PATH: &str = "/admin/donations/new";
    ui::link_button("Record a donation", &if given.is_empty() { PATH.to_owned() } else { with_query(PATH, given) })
}
