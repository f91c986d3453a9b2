//! The form that adds or edits a member.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use shared::club::groups;
use shared::club::members::details::Details;
use shared::club::members::member_edit::{MemberEdit, MemberForm};
use shared::club::members::member_save::MAX_NAME_LENGTH;

use super::{MEMBERS, existing, member_path, status_options};
use crate::shell::{ClubAdmin, Form, Page, Result, ui};

pub(super) async fn blank(admin: ClubAdmin) -> Result<Page> {
    page(&admin, None, &MemberForm::default()).await
}

/// Asks first, since the preview warns of look-alikes.
pub(super) async fn add(admin: ClubAdmin, form: Form<MemberForm>) -> Result<Response> {
    let step = admin.confirm(&form, &MemberEdit { member: None, form: form.value.clone() }).await?;
    Ok(step.answer(|added| {
        admin.redirect(&member_path(added.result.as_str().unwrap_or_default()), "The member is added.")
    }))
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let (roster, details) = tokio::try_join!(admin.reader.roster(), admin.reader.get::<Details>(&id))?;
    let details = details.map(|details| details.value).unwrap_or_default();
    page(&admin, Some(&id), &MemberForm::of(existing(roster, &id)?, &details, roster)).await
}

pub(super) async fn save(admin: ClubAdmin, Path(id): Path<String>, form: Form<MemberForm>) -> Result<Response> {
    admin.apply(&MemberEdit { member: Some(id.clone()), form: form.value }).await?;
    Ok(admin.redirect(&member_path(&id), "Saved."))
}

async fn page(admin: &ClubAdmin, id: Option<&str>, form: &MemberForm) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let (title, back) = match id {
        Some(id) => (format!("Edit {}", existing(roster, id)?.name), member_path(id)),
        None => ("Add a member".to_owned(), MEMBERS.to_owned()),
    };
    let groups: Vec<_> = groups::by_name(roster).into_iter().filter(|group| group.birth_years.is_none()).collect();
    let boxes = html! { @for group in &groups { (ui::checkbox(&group.name, "groups", &group.id, form.groups.contains(&group.id))) } };
    let public = html! {
        (ui::field("Name", "name").value(&form.name).max_length(MAX_NAME_LENGTH).required())
        (ui::field("Email", "email").kind("email").value(&form.email))
        div.row {
            (ui::select("Status", "status", status_options()).value(form.status.name()).hint("It does not change a plan or its billing."))
            (ui::field("USA Fencing id", "usa_fencing_id").value(&form.usa_fencing_id))
        }
        (ui::field("Waiver signed on", "waiver").kind("date").maybe(form.waiver))
        @if !groups.is_empty() { (ui::fieldset("Groups", html! { div.row.choices { (boxes) } })) }
    };
    let fields = html! {
        div.grid { (ui::card("Membership", public)) (ui::card("Private details", private(form))) }
        div.actions { (ui::button("Save")) (ui::link_button("Cancel", &admin.url(&back)).quiet()) }
    };
    Ok(admin.page(title, admin.form(admin.visit.uri.path(), fields)))
}

fn private(form: &MemberForm) -> Markup {
    let at = |texts: &[String], index: usize| texts.get(index).cloned().unwrap_or_default();
    html! {
        p.muted { "No app or key can read these." }
        div.row {
            (ui::field("Phone", "phone").kind("tel").value(&form.phone).hint("With its country code, for texts."))
            (ui::field("Birthday", "birthday").kind("date").maybe(form.birthday))
            @if form.birthday.is_none() {
                (ui::field("Or year of birth", "birth_year").kind("numeric").maybe(form.birth_year).max_length(4))
            }
        }
        (ui::field("Address", "address").rows(2).value(&form.address))
        @for index in 0..=form.custom_names.len().max(form.custom_values.len()) {
            div.row {
                (ui::field("Custom field", "custom_names").value(at(&form.custom_names, index)))
                (ui::field("Its value", "custom_values").rows(1).value(at(&form.custom_values, index)))
            }
        }
    }
}
