//! Settings → Waiver: the text, its earlier versions, and a member's signatures.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::club::roster::Member;
use shared::club::waivers::signing::Signature;
use shared::club::waivers::text::{MAX_CHARACTERS, PublishWaiver, WaiverText};
use shared::formats::table::optional;

use crate::shell::{ClubAdmin, Form, Page, Person, Query, Result, ui};

pub const PATH: &str = "/dashboard/settings/waiver";
/// An export has them all.
const VERSIONS_SHOWN: usize = 20;

#[derive(Deserialize)]
pub struct Search {
    member: Option<String>,
}

pub async fn publish(admin: ClubAdmin, form: Form<PublishWaiver>) -> Result<Response> {
    let done = admin.apply(&form.value).await?;
    Ok(admin.redirect(PATH, &format!("Version {} is published.", done.result)))
}

pub async fn show(admin: ClubAdmin, Query(search): Query<Search>) -> Result<Page> {
    let (versions, roster) =
        tokio::try_join!(WaiverText::latest(&admin.reader, VERSIONS_SHOWN), admin.reader.roster())?;
    let member = search.member.map(|given| roster.find_member(&given)).transpose()?;
    let text = versions.first().map(|current| &current.text);
    let editor = html! {
        (ui::field("Text", "text").rows(14).maybe(text).required().max_length(MAX_CHARACTERS)
            .hint("Publishing makes a new version. Waivers that are signed already stay valid for their year."))
        (ui::button("Publish"))
    };
    let search = html! { (admin.member_filter(member.map(|member| Person::member(member, roster)))) (ui::button("Find").quiet()) };
    let signatures = match member {
        Some(member) => signatures(&admin, member).await?,
        None => Markup::default(),
    };
    let body = html! {
        (ui::card("Wording", admin.form(PATH, editor)))
        (ui::card("Signatures", html! { (admin.search_form(PATH, search)) (signatures) }))
        @if !versions.is_empty() {
            (ui::card("Versions", html! {
                @for WaiverText { version, text, at } in &versions {
                    (ui::disclosure(&format!("Version {version}"), html! {
                        p.muted { "Published " (ui::time(*at, admin.reader.zone())) }
                        div.prose { (text) }
                    }))
                }
            }))
        }
    };
    let page = admin.page("Waiver", body).lead("What members, or a minor’s guardians, sign when you ask them to.");
    Ok(page.actions(ui::link_button("Ask for waivers", &admin.url(super::waiver_request::PATH)).quiet()))
}

async fn signatures(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let club = &admin.reader;
    let roster = admin.reader.roster().await?;
    let signatures = club.list::<Signature>(Signature::range(&member.id)).await?;
    let rows = signatures.iter().map(|signature| {
        [
            ui::time(signature.at, club.zone()),
            html! { (signature.version) },
            html! { (roster.name_of(&signature.signer)) },
            html! { (signature.typed_name) },
            html! { (optional(signature.source_ip)) },
        ]
    });
    let table = ui::table(&["When", "Version", "Link sent to", "Signed as", "IP address"], rows);
    Ok(html! { (table.empty("Nothing was signed here for this member.")) })
}
