//! The page behind a signing link.

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::club::waivers::signing::{SignWaiver, Signing};
use shared::engine::action::Reader;
use shared::identity::links::WaiverLink;

use crate::shell::ui::{self, Tone};
use crate::shell::{Page, PublicForm, Result, Visit};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    version: u32,
    name: String,
    agrees: bool,
}

pub async fn sign(visit: Visit, Path(token): Path<String>, PublicForm(answer): PublicForm<Answer>) -> Result<Response> {
    let Answer { version, name, agrees } = answer;
    let (link, holder) = visit.open_link(&token).await?;
    let change = SignWaiver { link, version, typed_name: name, agrees, source_ip: visit.arrival.source_ip };
    visit.apply(&holder, &change).await?;
    Ok(visit.redirect(visit.uri.path(), ""))
}

pub async fn show(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let (link, holder) = visit.open_link::<WaiverLink>(&token).await?;
    let club = Reader::new(&visit.site.app, &holder)?;
    let Signing { member, signer, waiver, signed } = link.open(&club).await?;
    let agreement = if signer.id == member.id {
        "I have read this waiver, and I agree to it.".to_owned()
    } else {
        format!("I am the parent or guardian of {}. I have read this waiver, and I agree to it for them.", member.name)
    };
    let body = html! {
        @if let Some(signed) = &signed {
            (ui::notice(Tone::Good, html! { "Signed on " (ui::time(signed.at, club.zone())) ". Thank you." }))
        }
        (ui::card(&format!("Version {}", waiver.version), html! { div.prose { (waiver.text) } }))
        @if signed.is_none() {
            (ui::card("Sign", visit.form(visit.uri.path(), html! {
                    (ui::premise("Version of the waiver", "version", &waiver.version.to_string()))
                    (ui::checkbox(agreement, "agrees", "true", false))
                    (ui::field("Your full name", "name").required().autocomplete("name")
                        .hint(format!("This link was sent to {}. The club keeps your name, the time and your IP address.", signer.name)))
                    (ui::button("Sign the waiver"))
            })))
        }
    };
    Ok(visit.page(format!("Waiver for {}", member.name), body).lead(&club.tenant().name).wide())
}
