//! The list of contacts, and a contact's page: the only route to a donor's identity.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::id::ContactId;
use shared::engine::action;
use shared::supporter::changes::SaveContact;
use shared::supporter::{Club, Contact, ContactDetails, MAX_CLUBS, Membership, MergedContact, find_if_given, ledger};

use super::parts::{self, PAGE_SIZE};
use super::{donations, memberships};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, OrganisationAdmin, Page, Query, Result};

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    q: String,
    offset: Option<usize>,
}

pub async fn list(admin: OrganisationAdmin, Query(search): Query<Search>) -> Result<Page> {
    let found = Contact::search(&admin.reader, &search.q).await?;
    let (paged, contacts) = action::Page { limit: Some(PAGE_SIZE), offset: search.offset }.of(found);
    let rows = contacts.iter().map(|contact| {
        let text = |field: &Option<String>| html! { (field.as_deref().unwrap_or_default()) };
        let link = admin.link(&Contact::path(&contact.id), contact.label());
        [link, text(&contact.details.email), text(&contact.details.phone)]
    });
    let filters = html! { (ui::field("Name, email or phone", "q").kind("search").value(&search.q)) (ui::button("Search").quiet()) };
    let list = html! {
        (admin.search_form("/admin/contacts", filters))
        (ui::table(&["Name", "Email", "Phone"], rows).empty("No contacts found."))
        (ui::pager(&admin.here(), paged, PAGE_SIZE))
    };
    let page = admin.page("Contacts", ui::card("", list)).lead("Only admins see these details. AI agents never do.");
    Ok(page.actions(ui::link_button("New contact", "/admin/contacts/new")))
}

pub async fn show(admin: OrganisationAdmin, id: Option<Path<ContactId>>) -> Result<Page> {
    let mut id = id.map(|id| id.0);
    if let Some(given) = &id
        && let Some(merged) = admin.reader.get::<MergedContact>(given).await?
    {
        id = Some(merged.value.into);
    }
    page(&admin, id.as_deref()).await
}

pub async fn save(
    admin: OrganisationAdmin,
    id: Option<Path<ContactId>>,
    form: Form<ContactDetails>,
) -> Result<Response> {
    let change = SaveContact { id: id.map(|id| id.0), details: form.value };
    Ok(parts::saved(&admin, &change).await?)
}

async fn page(admin: &OrganisationAdmin, id: Option<&str>) -> Result<Page> {
    let Some(contact) = find_if_given::<Contact>(&admin.reader, id).await? else {
        let editor = editor(admin, &ContactDetails::default());
        return Ok(admin.page("New contact", editor).back("Contacts", "/admin/contacts"));
    };
    let (clubs, held, given, merged) = tokio::try_join!(
        Club::all(&admin.reader),
        Membership::of(&admin.reader, &contact.id, None, MAX_CLUBS),
        ledger::given_by(&admin.reader, &contact.id),
        MergedContact::all_into(&admin.reader, &contact.id),
    )?;
    let latest = &given.donations[..given.donations.len().min(PAGE_SIZE)];
    let (members, latest) = tokio::try_join!(memberships::table(admin, &held), donations::table(admin, latest))?;
    let members = html! {
        (members.empty("Not in any club."))
        @if !contact.erased { (memberships::add_form(admin, &contact.id, clubs, &held)) }
    };
    let body = html! {
        @if contact.erased {
            (ui::notice(Tone::Info, "This contact's details were erased. Their donations still count."))
        } @else {
            (editor(admin, &contact.details))
        }
        @if !merged.is_empty() {
            (ui::card("Merged duplicates", html! { @for merged in &merged { p { (merged.details.in_a_line()) } } }))
        }
        (ui::card("Memberships", members))
        (parts::totals(&given.totals))
        (ui::card("Latest succeeded donations", latest))
    };
    let actions = html! {
        @if !contact.erased {
            (donations::record_button(&[("contact_id", &contact.id)]))
            (ui::link_button("Merge a duplicate", &format!("{}/merge", Contact::path(&contact.id))).quiet())
            (ui::link_button("Erase", &format!("{}/erase", Contact::path(&contact.id))).quiet().danger())
        }
    };
    let page =
        admin.page(contact.label(), body).lead(html! { "Agents know this contact only as " code { (contact.id) } });
    Ok(page.back("Contacts", "/admin/contacts").actions(actions))
}

fn editor(admin: &OrganisationAdmin, details: &ContactDetails) -> Markup {
    let fields = html! {
        (ui::field("Name", "name").maybe(details.name.as_ref()))
        div.row {
            (ui::field("Email", "email").kind("email").maybe(details.email.as_ref()))
            (ui::field("Phone", "phone").kind("tel").maybe(details.phone.as_ref()))
        }
    };
    parts::editor(admin, fields)
}
