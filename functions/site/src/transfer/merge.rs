//! Merging a duplicate: the admin finds the other record, and says which of the two stays.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::text;
use shared::club::roster::Member;
use shared::transfer::merge::Merge;

use crate::members::member_path;
use crate::shell::{ClubAdmin, Form, Page, Query, Result, ui};

const CANDIDATES_SHOWN: usize = 20;

#[derive(Deserialize)]
pub struct Search {
    query: Option<String>,
}

#[derive(Deserialize)]
pub struct Choice {
    other: String,
    /// The other record stays, and this one goes.
    #[serde(default)]
    keep_other: bool,
}

pub async fn choose(admin: ClubAdmin, Path(id): Path<String>, Query(search): Query<Search>) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let member = roster.find_member(&id)?;
    let here = format!("{}/merge", member_path(&member.id));
    let query = search.query.unwrap_or_else(|| member.name.rsplit(' ').next().unwrap_or_default().to_owned());
    let folded = text::fold(&query);
    let candidates =
        roster.members().filter(|other| other.id != member.id && (other.has_words(&folded) || other.id == query));
    let rows = candidates.take(CANDIDATES_SHOWN).map(|other| {
        let buttons = html! {
            (ui::hidden("other", &other.id))
            div.actions {
                (ui::button("This is the duplicate").small())
                (ui::button("Keep this one instead").sends("keep_other", "true").small())
            }
        };
        [admin.link(&member_path(&other.id), &other.name), facts(other), admin.form(&here, buttons)]
    });
    let body = html! {
        (admin.search_form(&here, html! { (ui::field("The duplicate’s name", "query").value(&query)) (ui::button("Search").quiet()) }))
        (ui::card("", ui::table(&["Name", "Details", ""], rows).empty("Nobody else has that name. Try a part of it.")))
    };
    let back = admin.url(&member_path(&member.id));
    Ok(admin.page(format!("Merge a duplicate of {}", member.name), body).lead(facts(member)).back(&member.name, &back))
}

pub async fn confirm(admin: ClubAdmin, Path(id): Path<String>, form: Form<Choice>) -> Result<Response> {
    let other = form.other.clone();
    let merge =
        if form.keep_other { Merge { duplicate: id, into: other } } else { Merge { duplicate: other, into: id } };
    let step = admin.confirm(&form, &merge).await?;
    Ok(step.answer(|done| admin.redirect(&member_path(done.result.as_str().unwrap_or_default()), "Merged.")))
}

fn facts(member: &Member) -> Markup {
    html! {
        @if let Some(email) = &member.email { (email) ", " }
        (member.membership.status.name()) ", joined " (ui::date(member.joined))
    }
}
