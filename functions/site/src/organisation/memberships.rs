//! A membership's page, and adding one.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::id::{ClubId, ContactId, MembershipId};
use shared::supporter::changes::{AddMembership, EditMembership};
use shared::supporter::ledger::Book;
use shared::supporter::{Club, Contact, Membership, MembershipState, find};

use super::donations;
use super::parts::{self, Names};
use crate::shell::{Failure, Form, OrganisationAdmin, Page, Result, ui, with_query};

#[derive(Deserialize)]
pub struct Fields {
    /// Only for a new one.
    #[serde(default)]
    club_id: ClubId,
    state: MembershipState,
    #[serde(default)]
    ambassador: bool,
}

pub async fn show(admin: OrganisationAdmin, Path((club, id)): Path<(ClubId, MembershipId)>) -> Result<Page> {
    let membership = find::<Membership>(&admin.reader, &id).await?;
    if membership.club != club {
        return Err(Failure::no_such_page());
    }
    let all_donations = with_query("/admin/donations", &[("membership_id", &id)]);
    let (names, latest) = tokio::try_join!(
        names(&admin, std::slice::from_ref(&membership.value)),
        donations::latest(&admin, Book::Membership(id.clone()), &all_donations),
    )?;
    let facts = ui::facts([
        ("Contact", names.contact(&membership.contact)),
        ("Club", names.club(&club)),
        ("Joined", ui::time(membership.created_at, admin.reader.zone())),
    ]);
    let editor = parts::editor(&admin, standing(membership.state, membership.ambassador));
    let title = format!("{}’s membership", names.name(&membership.contact));
    let page = admin.page(title, html! { div.grid { (ui::card("", facts)) (editor) } (latest) });
    Ok(page.back(names.name(&club), &Club::path(&club)).actions(donations::record_button(&[("membership_id", &id)])))
}

pub async fn save(
    admin: OrganisationAdmin,
    Path((_, id)): Path<(ClubId, MembershipId)>,
    form: Form<Fields>,
) -> Result<Response> {
    Ok(parts::saved(&admin, &EditMembership { id, state: form.state, ambassador: form.ambassador }).await?)
}

pub async fn add(admin: OrganisationAdmin, Path(contact): Path<ContactId>, form: Form<Fields>) -> Result<Response> {
    let Fields { club_id: club, state, ambassador } = form.value;
    Ok(parts::saved(&admin, &AddMembership { club, contact, state, ambassador }).await?)
}

/// Offers the clubs that the contact is not in yet.
pub fn add_form(admin: &OrganisationAdmin, contact: &str, mut clubs: Vec<Club>, held: &[Membership]) -> Markup {
    clubs.retain(|club| held.iter().all(|membership| membership.club != club.id));
    let fields = html! {
        (ui::select("Club", "club_id", clubs.iter().map(|club| (&club.id, &club.details.name))))
        (standing(MembershipState::Active, false))
        div.actions { (ui::button("Add membership")) }
    };
    let form = admin.form(&format!("{}/memberships", Contact::path(contact)), fields);
    html! { @if !clubs.is_empty() { (ui::disclosure("Add to a club", form)) } }
}

fn standing(state: MembershipState, ambassador: bool) -> Markup {
    html! {
        (parts::state_select(MembershipState::ALL.map(MembershipState::name), state.name()))
        (ui::checkbox("Ambassador", "ambassador", "true", ambassador).hint("Raises money on the club's behalf."))
    }
}

pub async fn names<'a>(admin: &'a OrganisationAdmin, memberships: &[Membership]) -> shared::Result<Names<'a>> {
    let (contacts, clubs) = memberships.iter().map(|membership| (&membership.contact, &membership.club)).unzip();
    Names::of(admin, contacts, clubs).await
}

pub async fn table(admin: &OrganisationAdmin, memberships: &[Membership]) -> shared::Result<ui::Table> {
    let names = names(admin, memberships).await?;
    let rows = memberships.iter().map(|membership| {
        [
            admin.link(&Membership::path(&membership.club, &membership.id), names.name(&membership.contact)),
            names.club(&membership.club),
            html! { (parts::state_badge(membership.state.name())) @if membership.ambassador { " Ambassador" } },
            ui::time(membership.created_at, admin.reader.zone()),
        ]
    });
    Ok(ui::table(&["Member", "Club", "State", "Joined"], rows))
}
