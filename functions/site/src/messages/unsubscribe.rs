//! One-click unsubscribe (RFC 8058). Mail scanners follow links, so a GET only asks.

use axum::extract::Path;
use maud::html;
use shared::club::messages::UnsubscribeLink;

use crate::shell::{Page, Result, Visit, ui};

pub async fn ask(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let (_, club) = open(&visit, &token).await?;
    let body = html! {
        p { "Stop getting news and offers from " (club) "? You will still hear about your own classes and payments." }
        (visit.form(visit.uri.path(), html! { (ui::button("Unsubscribe")) }))
    };
    Ok(visit.page("Unsubscribe", body))
}

/// Mailbox providers post from their own servers, with no cookie and a body of either form encoding, and must
/// get no redirect. So the link alone is the proof.
pub async fn confirm(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let (link, club) = open(&visit, &token).await?;
    link.follow(&visit.site.app).await?;
    let body = html! { p { "You will get no more news or offers from " (club) ". To get them again, tell the club." } };
    Ok(visit.page("You are unsubscribed", body))
}

/// The link, and its club's name.
async fn open(visit: &Visit, token: &str) -> Result<(UnsubscribeLink, String)> {
    let (link, holder) = visit.open_link(token).await?;
    Ok((link, holder.tenant().name.clone()))
}
