//! The page behind a signing link.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Result;
use shared::club::waivers::signing::{SignWaiver, Signing};
use shared::identity::links::WaiverLink;

use crate::shell::ui::{self, Tone};
use crate::shell::{Holder, Page, PublicForm};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    version: u32,
    name: String,
    agrees: bool,
}

pub async fn show(holder: Holder<WaiverLink>) -> Response {
    holder.answer(page(&holder).await)
}

pub async fn sign(holder: Holder<WaiverLink>, PublicForm(answer): PublicForm<Answer>) -> Response {
    let (Holder { visit, link, principal, path, .. }, Answer { version, name, agrees }) = (&holder, answer);
    let change =
        SignWaiver { link: link.clone(), version, typed_name: name, agrees, source_ip: visit.arrival.source_ip };
    holder.answer(visit.apply(principal, &change).await.map(|_| visit.redirect(path, "")))
}

async fn page(holder: &Holder<WaiverLink>) -> Result<Page> {
    let Signing { member, signer, waiver, signed } = holder.link.open(&holder.club).await?;
    let text = html! { div.prose { (waiver.text) } };
    let agreement = if signer.id == member.id {
        "I have read this waiver, and I agree to it.".to_owned()
    } else {
        format!("I am the parent or guardian of {}. I have read this waiver, and I agree to it for them.", member.name)
    };
    let body = html! {
        @if let Some(signed) = &signed {
            (ui::notice(Tone::Good, html! { "Signed on " (ui::time(signed.at, holder.club.zone())) ". Thank you." }))
            (way_on(holder).await?)
            (ui::card(&format!("Version {}, as it was signed", waiver.version), text))
        } @else {
            (ui::card(&format!("Version {}", waiver.version), text))
            (ui::card("Sign", holder.visit.form(&holder.path, html! {
                (ui::premise("Version of the waiver", "version", &waiver.version.to_string()))
                (ui::checkbox(agreement, "agrees", "true", false))
                (ui::field("Your full name", "name").required().autocomplete("name").argument("typed_name")
                    .hint(format!("This link was sent to {}. The club keeps your name, the time and your IP address.", signer.name)))
                (ui::button("Sign the waiver"))
            })))
        }
    };
    Ok(holder.page(format!("Waiver for {}", member.name), body).wide())
}

async fn way_on(holder: &Holder<WaiverLink>) -> Result<Markup> {
    let mut buttons = Vec::new();
    for (member, link) in holder.link.remaining(&holder.club).await? {
        let url = holder.visit.site.services.signer.url(&holder.club.config().url, &link).await?;
        let text = if member.id == link.signer { "Sign your own".into() } else { format!("Sign for {}", member.name) };
        buttons.push(ui::link_button(&text, &url));
    }
    Ok(html! {
        @if !buttons.is_empty() { (ui::card("Still to sign", html! { div.actions { @for button in buttons { (button) } } })) }
    })
}
