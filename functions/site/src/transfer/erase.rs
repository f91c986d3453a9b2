//! Erasing a member or a contact: the admin sees the other texts that name them, and chooses which change.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::text;
use shared::engine::pipeline::Planner;
use shared::supporter;
use shared::supporter::Contact;
use shared::transfer::erase::{Dependant, EraseContact, EraseMember, FoundText, Review, Sweep, Texts};

use crate::members::{MEMBERS, member_path};
use crate::shell::{ClubAdmin, Form, OrganisationAdmin, Person, Query, Result, Step, TenantAdmin, ui};

/// The worker finishes whatever takes longer.
const WORKING_TIME: Duration = Duration::from_secs(5);
const TEXT_FIELD: &str = "text";

#[derive(Deserialize)]
pub struct Waiting {
    #[serde(default)]
    waited: bool,
}

/// The form has a field for each dependant, so it is read as pairs.
type Choices = Form<Vec<(String, String)>>;

struct Question<'a> {
    id: &'a str,
    name: &'a str,
    /// Their own page.
    path: String,
    what_stays: &'a str,
    payers: Markup,
}

pub async fn ask_of_member(
    admin: ClubAdmin,
    Path(id): Path<String>,
    Query(waiting): Query<Waiting>,
) -> Result<Response> {
    let roster = admin.reader.roster().await?;
    let member = roster.find_member(&id)?;
    let picker = |dependant: &Dependant| {
        let name = &dependant.member.name;
        (admin.picker(&format!("Who pays for {name} from now on?"), &dependant.argument()))
            .chosen(dependant.likely_payer.map(|payer| Person::member(payer, roster)))
            .hint(format!("Type part of a name. If there is nobody, choose {name}."))
    };
    let payers = html! { @for dependant in Dependant::all_of(roster, member) { (picker(&dependant)) } };
    let path = member_path(&member.id);
    let what_stays = "Past invoices keep their totals.";
    ask(&admin, Question { id: &member.id, name: &member.name, path, what_stays, payers }, &waiting).await
}

pub async fn ask_of_contact(
    admin: OrganisationAdmin,
    Path(id): Path<String>,
    Query(waiting): Query<Waiting>,
) -> Result<Response> {
    let contact = supporter::find::<Contact>(&admin.reader, &id).await?;
    let path = Contact::path(&id);
    let what_stays = "Their gifts stay in the totals.";
    ask(&admin, Question { id: &contact.id, name: contact.label(), path, what_stays, payers: html! {} }, &waiting).await
}

pub async fn member(admin: ClubAdmin, Path(id): Path<String>, form: Choices) -> Result<Response> {
    let roster = admin.reader.roster().await?;
    let chosen = |dependant: &Dependant| {
        let (_, payer) = form.iter().rfind(|(field, _)| *field == dependant.argument())?;
        Some((dependant.member.id.to_string(), payer.clone()))
    };
    let dependants = roster.member_or_successor(&id).map(|member| Dependant::all_of(roster, member));
    let new_payers: BTreeMap<_, _> = dependants.iter().flatten().filter_map(chosen).collect();
    erase(&admin, &form, &EraseMember { member: id, new_payers, texts: ticked(&form) }, MEMBERS).await
}

pub async fn contact(admin: OrganisationAdmin, Path(id): Path<String>, form: Choices) -> Result<Response> {
    erase(&admin, &form, &EraseContact { contact: id, texts: ticked(&form) }, "/admin/contacts").await
}

fn ticked(form: &Choices) -> Texts {
    Texts::Ticked(form.iter().filter(|(field, _)| field == TEXT_FIELD).map(|(_, id)| id.clone()).collect())
}

async fn ask(admin: &TenantAdmin, question: Question<'_>, waiting: &Waiting) -> Result<Response> {
    let Question { id, name, path, what_stays, payers } = question;
    let review = Review::open(admin.app(), &admin.principal, id, waiting.waited, Instant::now() + WORKING_TIME).await?;
    let page = |body| admin.page(format!("Erase {name}"), body).back(name, &admin.url(&path));
    if !review.is_finished() && !waiting.waited {
        return Ok(Redirect::to(&admin.url(&format!("{path}/erase?waited=true"))).into_response());
    }
    if !review.is_finished() {
        let searching = html! { section.card.narrow { p role="status" {
            "Searching the other records for their name. This page moves on by itself, and nothing has changed yet."
        } } };
        return Ok(page(searching).refresh(3).into_response());
    }
    let fields = html! {
        (payers)
        (choices(&review))
        div.actions { (ui::button("Preview the erasure")) }
    };
    let body = html! {
        section.card {
            p { "Erasing deletes this person’s record and all that is filed under them, for good. " (what_stays) }
            (admin.form(&format!("{path}/erase"), fields))
        }
        (left_to_admin(&review))
    };
    Ok(page(body).into_response())
}

fn choices(review: &Review) -> Markup {
    let (sure, doubtful): (Vec<_>, Vec<_>) = review.texts.iter().partition(|found| found.is_sure);
    html! {
        @if review.texts.is_empty() { p { "No other text names them." } }
        @if !sure.is_empty() {
            (ui::fieldset("Other texts that name them", html! {
                p.hint { "What is struck out goes. Untick a text to leave it as it is." }
                @for found in &sure { (choice(found)) }
                @if review.has_more {
                    (ui::checkbox("All the others, which are too many to list", TEXT_FIELD, Review::THE_REST, true))
                }
            }))
        }
        @if !doubtful.is_empty() {
            (ui::fieldset("Texts that may mean someone or something else", html! {
                p.hint { "These stay as they are, unless you tick them." }
                @for found in &doubtful { (choice(found)) }
            }))
        }
    }
}

fn choice(found: &FoundText) -> Markup {
    let excerpt = html! {
        @for (at, piece) in found.excerpt.iter().enumerate() { @if at % 2 == 1 { del { (piece) } } @else { (piece) } }
    };
    let more = if found.unshown > 0 {
        format!(", and {} in it", text::count(found.unshown, "more place"))
    } else {
        String::new()
    };
    html! { (ui::checkbox(excerpt, TEXT_FIELD, &found.id, found.is_sure).hint(format!("{}{more}", found.place))) }
}

fn left_to_admin(review: &Review) -> Markup {
    if review.left_to_admin.is_empty() && review.files_not_searched == 0 {
        return html! {};
    }
    ui::card(
        "For you to check",
        html! {
            @if !review.left_to_admin.is_empty() {
                p { "Erasing renames nothing, and changes a file only where that is safe. If these mean this person, rename, replace or delete them first." }
                ul { @for (noun, name) in &review.left_to_admin { li { (noun) ": " (name) } } }
            }
            @if review.files_not_searched > 0 {
                p { "Pictures, PDFs and workbooks are not searched. That leaves " (text::count(review.files_not_searched, "file")) " not filed under them." }
            }
        },
    )
}

async fn erase(admin: &TenantAdmin, form: &Choices, change: &dyn Planner, list: &str) -> Result<Response> {
    let erased = match admin.confirm(form, change).await? {
        Step::Ask(page) => return Ok(*page),
        Step::Done(erased) => erased,
    };
    let is_gone = erased.finished != Some(false)
        && matches!(tokio::time::timeout(WORKING_TIME, Sweep::now(admin.app(), &admin.tenant().id)).await, Ok(Ok(())));
    Ok(admin.redirect(list, if is_gone { "Erased." } else { "Erased. The last copies are being deleted." }))
}
