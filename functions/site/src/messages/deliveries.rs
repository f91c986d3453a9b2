//! What the club has sent, how much of today's cap that used, and a pause.

use axum::response::Response;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::club::members::Who;
use shared::club::messages::admin::LiftPause;
use shared::club::messages::messages_list::{Delivery, MessagesList};
use shared::club::messages::{Channel, MailStanding, Purpose, Status, daily_cap};
use shared::engine::action;
use shared::engine::action::{Lookup, Paged, WindowInput};

use super::{MESSAGES, compose, one, tabs};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, NoFields, Page, Query, Result};

pub const RESUME: &str = "/dashboard/messages/resume";
pub const ROWS: usize = 50;
const NONE_FOUND: &str = "No messages to show.";

#[derive(Deserialize)]
pub struct Filter {
    member: Option<String>,
    status: Option<Status>,
    from: Option<jiff::civil::Date>,
    offset: Option<usize>,
}

pub async fn list(admin: ClubAdmin, Query(filter): Query<Filter>) -> Result<Page> {
    let club = &admin.reader;
    let ((paged, table), (_, standing), member) =
        tokio::try_join!(table(&admin, &filter), MailStanding::read(club), admin.filter_by(filter.member.as_deref()))?;
    let used = |channel| {
        format!("{} of {}", standing.used(club.today(), channel), daily_cap(club.config(), channel, Purpose::Service))
    };
    let body = html! {
        (tabs(&admin))
        @if standing.paused_at.is_some() { (pause(&admin, &standing)) }
        div.stats {
            (ui::stat("Emails today", used(Channel::Email)))
            (ui::stat("Texts today", used(Channel::Sms)))
            (ui::stat("Recent bounces", standing.bounces))
            (ui::stat("Recent complaints", standing.complaints))
        }
        (admin.search_form(MESSAGES, html! {
            (member)
            (status_filter(filter.status))
            (ui::field("Since", "from").kind("date").maybe(filter.from))
            (ui::button("Filter").quiet())
        }))
        (table)
        (ui::pager(&admin.here(), paged, ROWS))
    };
    let lead = html! {
        @if let Some(from) = filter.from { "Emails and texts since " (ui::date(from)) "." }
        @else { "Emails and texts of the last 30 days." }
    };
    let chosen = [("member", filter.member.as_deref().unwrap_or_default())];
    Ok(admin.page("Messages", body).lead(lead).actions(compose::write_button(&admin, "Write a message", &chosen)))
}

/// A row for each message, or for each copy once a member or a status is chosen.
async fn table(admin: &ClubAdmin, filter: &Filter) -> shared::Result<(Paged, Markup)> {
    let club = &admin.reader;
    let lookup = MessagesList {
        who: filter.member.clone().map(|id| Who::ids([id])).unwrap_or_default(),
        status: filter.status,
        dates: WindowInput { from: filter.from, to: None },
        page: action::Page { limit: Some(ROWS), offset: filter.offset },
        ..MessagesList::default()
    };
    let title = |copy: &Delivery| {
        html! {
            (admin.link(&one::path(&copy.id), &copy.subject))
            @if copy.channel == Channel::Sms { " " (ui::badge(Tone::Neutral, "text")) }
        }
    };
    let when = |copy: &Delivery| copy.at.parse().map(|at| ui::time(at, club.zone())).unwrap_or_default();
    if filter.member.is_some() || filter.status.is_some() {
        let found = lookup.run(club).await?;
        let rows = (found.messages.iter())
            .map(|copy| [title(copy), when(copy), recipient(copy), copy.about.render(), outcome(copy)]);
        return Ok((
            found.page,
            ui::table(&["Message", "When", "To", "About", "Status"], rows).empty(NONE_FOUND).render(),
        ));
    }
    let (paged, messages) = lookup.whole_messages(club).await?;
    let rows = messages.iter().map(|sent| {
        let to = html! { (sent.first.to) @if sent.copies > 1 { " and " (sent.copies - 1) " more" } };
        let status = if sent.copies == 1 {
            outcome(&sent.first)
        } else {
            html! { span.nowrap { (sent.copies) " copies" } }
        };
        [title(&sent.first), when(&sent.first), to, status]
    });
    Ok((paged, ui::table(&["Message", "When", "To", "Delivery"], rows).empty(NONE_FOUND).render()))
}

pub fn status_filter(chosen: Option<Status>) -> ui::Field {
    let statuses = [("", "Any")].into_iter().chain(Status::ALL.map(|status| (status.name(), status.label())));
    ui::select("Status", "status", statuses).maybe(chosen.map(Status::name))
}

pub fn recipient(copy: &Delivery) -> Markup {
    html! { (copy.to) @if let Some(email) = &copy.email { div.muted { (email) } } }
}

pub fn outcome(copy: &Delivery) -> Markup {
    let tone = match copy.status {
        Status::Sent => Tone::Good,
        Status::Queued => Tone::Info,
        Status::Unknown | Status::HeldBack => Tone::Warning,
        Status::Bounced | Status::Failed => Tone::Bad,
    };
    html! { (ui::badge(tone, copy.status.label())) @if let Some(reason) = &copy.reason { div.muted { (reason) } } }
}

fn pause(admin: &ClubAdmin, standing: &MailStanding) -> Markup {
    let body = html! {
        p {
            "Of " (standing.recent_emails) " recent emails, " (standing.bounces) " bounced and "
            (standing.complaints) " were reported as spam. Check the club's addresses before you resume. "
            "What was held back meanwhile is not sent."
        }
        (admin.form(RESUME, html! { (ui::button("Resume email")) }))
    };
    ui::card("Email is paused", body)
}

pub async fn resume(admin: ClubAdmin, _: Form<NoFields>) -> Result<Response> {
    admin.apply(&LiftPause).await?;
    Ok(admin.redirect(MESSAGES, "The club's email is on again."))
}
