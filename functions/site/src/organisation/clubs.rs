//! The list of clubs, and a club's page.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::currency;
use shared::base::id::ClubId;
use shared::formats::table::decimal;
use shared::supporter::changes::SaveClub;
use shared::supporter::ledger::Book;
use shared::supporter::{Club, ClubDetails, ClubState, Membership, find_if_given};

use super::parts::{self, After, PAGE_SIZE};
use super::{donations, memberships};
use crate::shell::{Form, OrganisationAdmin, Page, Query, Result, ui, with_query};

#[derive(Deserialize)]
pub struct Fields {
    #[serde(default)]
    name: String,
    currency: String,
    fee: Option<String>,
    #[serde(default)]
    published: bool,
    state: ClubState,
}

impl Fields {
    fn of(details: ClubDetails) -> Self {
        let ClubDetails { name, currency, membership_fee_cents, published, state } = details;
        Self { fee: membership_fee_cents.map(|cents| decimal(cents, &currency)), name, currency, published, state }
    }

    fn details(&self) -> shared::Result<ClubDetails> {
        Ok(ClubDetails {
            membership_fee_cents: self
                .fee
                .as_deref()
                .map(|fee| parts::minor_units("fee", fee, &self.currency))
                .transpose()?,
            published: self.published,
            state: self.state,
            ..ClubDetails::new(&self.name, &self.currency)
        })
    }
}

pub async fn list(admin: OrganisationAdmin) -> Result<Page> {
    let rows = Club::all(&admin.reader).await?.into_iter().map(|Club { id, details, .. }| {
        let fee = details.membership_fee_cents.map(|cents| currency::format(cents, &details.currency));
        [
            admin.link(&Club::path(&id), &details.name),
            parts::state_badge(details.state.name()),
            html! { (if details.published { "Yes" } else { "No" }) },
            html! { (fee.unwrap_or_default()) },
        ]
    });
    let table = ui::table(&["Name", "State", "Published", "Membership fee"], rows).numeric(&[3]);
    let page = admin.page("Clubs", ui::card("", table.empty("No clubs yet.")));
    Ok(page.actions(ui::link_button("New club", "/admin/clubs/new")))
}

pub async fn save(admin: OrganisationAdmin, id: Option<Path<ClubId>>, form: Form<Fields>) -> Result<Response> {
    Ok(parts::saved(&admin, &SaveClub { id: id.map(|id| id.0), details: form.details()? }).await?)
}

pub async fn show(admin: OrganisationAdmin, id: Option<Path<ClubId>>, Query(after): Query<After>) -> Result<Page> {
    let admin = &admin;
    let id = id.map(|id| id.0);
    let club = find_if_given::<Club>(&admin.reader, id.as_deref()).await?;
    let details = club.as_ref().map(|club| club.details.clone());
    let fields = Fields::of(details.unwrap_or_else(|| ClubDetails::new("", &admin.tenant().currency)));
    let editor = editor(admin, &fields).await?;
    let Some(club) = club else { return Ok(admin.page("New club", editor).back("Clubs", "/admin/clubs")) };

    let all_donations = with_query("/admin/donations", &[("club_id", &club.id)]);
    let (latest, mut members) = tokio::try_join!(
        donations::latest(admin, Book::Club(club.id.clone()), &all_donations),
        Membership::of(&admin.reader, &club.id, after.position(), PAGE_SIZE + 1),
    )?;
    let has_next = members.len() > PAGE_SIZE;
    members.truncate(PAGE_SIZE);
    let next = parts::next_page(admin, members.last().filter(|_| has_next).map(Membership::position));
    let members = memberships::table(admin, &members).await?.empty("None yet. Add one from a contact's page.");
    let body = html! { (latest) (editor) (ui::card("Memberships", html! { (members) (next) })) };
    let page = admin.page(&club.details.name, body).lead(&club.slug).back("Clubs", "/admin/clubs");
    Ok(page.actions(donations::record_button(&[("club_id", &club.id)])))
}

async fn editor(admin: &OrganisationAdmin, fields: &Fields) -> shared::Result<Markup> {
    let currency = parts::currency_select(admin, &fields.currency).await?;
    let name = ui::field("Name", "name").value(&fields.name).required();
    let fields = html! {
        (name.hint("AI agents can read it, so it cannot hold an email address or phone number."))
        div.row {
            (ui::field("Membership fee", "fee").kind("decimal").maybe(fields.fee.as_ref()))
            (currency)
            (parts::state_select(ClubState::ALL.map(ClubState::name), fields.state.name()))
        }
        (ui::checkbox("Published", "published", "true", fields.published))
    };
    Ok(parts::editor(admin, fields))
}
