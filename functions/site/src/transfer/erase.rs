//! Erasing a member or a contact.

use std::time::Duration;

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use shared::engine::pipeline::Planner;
use shared::supporter;
use shared::supporter::Contact;
use shared::transfer::erase::{EraseContact, EraseMember, Sweep};

use crate::members::{MEMBERS, member_path};
use crate::shell::{ClubAdmin, Form, NoFields, OrganisationAdmin, Page, Result, Step, TenantAdmin, ui};

/// The worker finishes whatever takes longer.
const SWEEP_TIME: Duration = Duration::from_secs(5);

pub async fn ask_of_member(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let member = admin.reader.roster().await?.find_member(&id)?;
    Ok(ask(&admin, &member.name, &member_path(&member.id), "Past invoices keep their totals."))
}

pub async fn ask_of_contact(admin: OrganisationAdmin, Path(id): Path<String>) -> Result<Page> {
    let contact = supporter::find::<Contact>(&admin.reader, &id).await?;
    Ok(ask(&admin, contact.label(), &Contact::path(&id), "Their gifts stay in the totals."))
}

pub async fn member(admin: ClubAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    erase(&admin, &form, &EraseMember { member: id }, MEMBERS).await
}

pub async fn contact(admin: OrganisationAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    erase(&admin, &form, &EraseContact { contact: id }, "/admin/contacts").await
}

fn ask(admin: &TenantAdmin, name: &str, back: &str, what_stays: &str) -> Page {
    let body = html! {
        section.card.narrow {
            p { "Erasing takes this person’s name and details out of everything that is stored here, for good. " (what_stays) }
            (admin.form(&format!("{back}/erase"), html! { div.actions { (ui::button("Preview the erasure")) } }))
        }
    };
    admin.page(format!("Erase {name}"), body).back(name, &admin.url(back))
}

async fn erase(admin: &TenantAdmin, form: &Form<NoFields>, change: &dyn Planner, list: &str) -> Result<Response> {
    let erased = match admin.confirm(form, change).await? {
        Step::Ask(page) => return Ok(*page),
        Step::Done(erased) => erased,
    };
    let is_gone = erased.finished != Some(false)
        && matches!(tokio::time::timeout(SWEEP_TIME, Sweep::now(admin.app(), &admin.tenant().id)).await, Ok(Ok(())));
    Ok(admin.redirect(list, if is_gone { "Erased." } else { "Erased. The last copies are being deleted." }))
}
