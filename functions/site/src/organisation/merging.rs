//! Merging a duplicate into a contact.

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::base::id::ContactId;
use shared::supporter::{Contact, find};
use shared::transfer::merge_contacts::MergeContacts;

use crate::shell::{Form, OrganisationAdmin, Page, Result, ui};

#[derive(Deserialize)]
pub struct Choice {
    duplicate: ContactId,
}

pub async fn choose(admin: OrganisationAdmin, Path(id): Path<ContactId>) -> Result<Page> {
    let contact = find::<Contact>(&admin.reader, &id).await?;
    let path = Contact::path(&id);
    let fields = html! {
        p { "This contact stays, and gets the duplicate’s donations and memberships." }
        (admin.picker("The duplicate", "duplicate"))
        div.actions { (ui::button("Preview the merge")) }
    };
    let body = ui::card("", admin.form(&format!("{path}/merge"), fields));
    let page = admin.page(format!("Merge a duplicate of {}", contact.label()), body);
    Ok(page.lead(contact.details.in_a_line()).back(contact.label(), &admin.url(&path)))
}

pub async fn merge(admin: OrganisationAdmin, Path(id): Path<ContactId>, form: Form<Choice>) -> Result<Response> {
    let next = Contact::path(&id);
    let change = MergeContacts { duplicate: form.duplicate.clone(), into: id };
    admin.confirm_then(&form, &change, &next, "Merged.").await
}
