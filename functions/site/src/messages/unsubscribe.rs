//! One-click unsubscribe (RFC 8058). Mail scanners follow links, so a GET only asks.

use axum::response::Response;
use maud::html;
use shared::club::messages::UnsubscribeLink;

use crate::shell::{Holder, Page, ui};

pub async fn ask(holder: Holder<UnsubscribeLink>) -> Page {
    let club = &holder.club.tenant().name;
    let body = html! {
        p { "Stop getting news and offers from " (club) "? You will still hear about your own classes and payments." }
        (holder.visit.form(&holder.path, html! { (ui::button("Unsubscribe")) }))
    };
    holder.page("Unsubscribe", body)
}

/// Mailbox providers post from their own servers, with no cookie and a body of either form encoding, and must
/// get no redirect. So the link alone is the proof.
pub async fn confirm(holder: Holder<UnsubscribeLink>) -> Response {
    let club = &holder.club.tenant().name;
    let body = html! { p { "You will get no more news or offers from " (club) ". To get them again, tell the club." } };
    let followed = holder.link.follow(&holder.visit.site.app).await;
    holder.answer(followed.map(|_| holder.page("You are unsubscribed", body)))
}
