//! One message: its words, its totals, and what became of each copy.

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use serde::Deserialize;
use serde_json::Value;
use shared::base::text;
use shared::club::messages::messages_list::MessagesList;
use shared::club::messages::{Channel, Purpose, Status};
use shared::engine::action;
use shared::engine::action::Lookup;

use super::MESSAGES;
use super::deliveries::{ROWS, outcome, recipient, status_filter};
use crate::shell::{ClubAdmin, Failure, Page, Query, Result, ui, with_query};

#[derive(Deserialize)]
pub struct Filter {
    status: Option<Status>,
    offset: Option<usize>,
}

pub fn path(id: &str) -> String {
    format!("{MESSAGES}/{id}")
}

/// `told` is the result of a change that sends.
pub fn after_sending(admin: &ClubAdmin, told: &Value) -> Response {
    let notice = format!("Queued to send: {}. Held back: {}.", told["queued"], told["heldBack"]);
    admin.redirect(&told["messageId"].as_str().map_or(MESSAGES.to_owned(), path), &notice)
}

pub async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(filter): Query<Filter>) -> Result<Page> {
    let club = &admin.reader;
    let copies = |status, offset| MessagesList {
        message: Some(id.clone()),
        status,
        page: action::Page { limit: Some(ROWS), offset },
        ..MessagesList::default()
    };
    let whole = copies(None, None);
    let ((_, mut sent), shown) =
        tokio::try_join!(whole.whole_messages(club), copies(filter.status, filter.offset).run(club))?;
    let sent = sent.pop().ok_or_else(Failure::no_such_page)?;
    let totals = if filter.status.is_some() { whole.run(club).await?.by_status } else { shown.by_status };
    let totals = totals.unwrap_or_default();
    let here = path(&id);
    let rows = shown.messages.iter().map(|copy| [recipient(copy), html! { (copy.about) }, outcome(copy)]);
    let body = html! {
        div.stats {
            @for status in Status::ALL {
                @let count = totals.get(&status).copied().unwrap_or_default();
                @let label = text::capitalised(status.label());
                @if count > 0 {
                    (ui::stat(&label, html! {
                        a href=(admin.url(&with_query(&here, &[("status", status.name())]))) aria-label={ (label) ": " (count) } { (count) }
                    }))
                } @else if matches!(status, Status::Sent | Status::HeldBack) {
                    (ui::stat(&label, count))
                }
            }
        }
        (ui::card(&format!("As written to {}", sent.first.to), html! { div.prose { (sent.body) } }))
        section.card {
            h2 { "Copies" }
            (admin.search_form(&here, html! { (status_filter(filter.status)) (ui::button("Filter").quiet()) }))
            (ui::table(&["To", "About", "Status"], rows).empty("No copy has that status."))
            (ui::pager(&admin.here(), shown.page, ROWS))
        }
    };
    let lead = html! {
        (text::capitalised(&text::count(sent.copies, sent.first.channel.noun())))
        @if sent.first.purpose == Purpose::Marketing { " of news or offers" }
        @if let Ok(at) = sent.first.at.parse() { ", written " (ui::time(at, club.zone())) } "."
    };
    let is_untitled = sent.first.channel == Channel::Sms && sent.subject.is_empty();
    let title = if is_untitled { "Text message".to_owned() } else { sent.subject };
    Ok(admin.page(title, body).lead(lead).back("Messages", &admin.url(MESSAGES)))
}
