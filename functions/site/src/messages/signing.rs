//! The page behind a signing link.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;
use shared::club::waivers::signing::{SignWaiver, Signing};
use shared::engine::action::Reader;
use shared::engine::pipeline;
use shared::engine::principal::Principal;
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

pub async fn show(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let (link, holder) = visit.open_link(&token).await?;
    page(&visit, &link, &holder, "").await
}

pub async fn sign(visit: Visit, Path(token): Path<String>, PublicForm(answer): PublicForm<Answer>) -> Result<Response> {
    let (app, Answer { version, name, agrees }) = (&visit.site.app, answer);
    let (link, holder) = visit.open_link(&token).await?;
    let change = SignWaiver { link, version, typed_name: name, agrees, source_ip: visit.arrival.source_ip };
    Ok(match pipeline::apply(app, &holder, &change).await {
        Ok(_) => visit.redirect(visit.uri.path(), ""),
        Err(error) => page(&visit, &change.link, &holder.refreshed(app).await?, &change.typed_name)
            .await?
            .error(&error)
            .into_response(),
    })
}

async fn page(visit: &Visit, link: &WaiverLink, holder: &Principal, typed_name: &str) -> Result<Page> {
    let app = &visit.site.app;
    let club = Reader::new(app, holder)?;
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
            (ui::card("Sign", html! {
                form method="post" action=(visit.uri.path()) {
                    (ui::hidden("version", &waiver.version.to_string()))
                    (ui::checkbox(agreement, "agrees", "true", false))
                    (ui::field("Your full name", "name").value(typed_name).required().autocomplete("name")
                        .hint(format!("This link was sent to {}. The club keeps your name, the time and your IP address.", signer.name)))
                    (ui::button("Sign the waiver"))
                }
            }))
        }
    };
    Ok(visit.page(format!("Waiver for {}", member.name), body).lead(&club.tenant().name).wide())
}
