//! What the club has sent, how much of today's cap that used, and a pause.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::club::members::Who;
use shared::club::messages::admin::LiftPause;
use shared::club::messages::messages_list::{Delivery, MessagesList};
use shared::club::messages::{Channel, MailStanding, Purpose, Status, daily_cap};
use shared::engine::action;
use shared::engine::action::Lookup;

use super::opt_outs;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, NoFields, Page, Query, Result};

pub const PATH: &str = "/dashboard/messages";
pub const RESUME: &str = "/dashboard/messages/resume";
const ROWS: usize = 50;

#[derive(Deserialize)]
pub struct Filter {
    member: Option<String>,
    status: Option<Status>,
    offset: Option<usize>,
}

pub async fn list(admin: ClubAdmin, Query(filter): Query<Filter>) -> Result<Page> {
    let club = &admin.reader;
    let lookup = MessagesList {
        who: filter.member.clone().map(|id| Who::ids([id])).unwrap_or_default(),
        status: filter.status,
        page: action::Page { limit: Some(ROWS), offset: filter.offset },
        ..MessagesList::default()
    };
    let (found, (_, standing)) = tokio::try_join!(lookup.run(club), MailStanding::read(club))?;
    let used = |channel| {
        format!("{} of {}", standing.used(club.today(), channel), daily_cap(club.config(), channel, Purpose::Service))
    };
    let statuses = [("", "Any")].into_iter().chain(Status::ALL.map(|status| (status.name(), status.label())));
    let body = html! {
        @if standing.paused_at.is_some() { (pause(&admin, &standing)) }
        div.stats {
            (ui::stat("Emails today", used(Channel::Email)))
            (ui::stat("Texts today", used(Channel::Sms)))
            (ui::stat("Recent bounces", standing.bounces))
            (ui::stat("Recent complaints", standing.complaints))
        }
        (admin.search_form(PATH, html! {
            @if let Some(member) = &filter.member { (ui::hidden("member", member)) }
            (ui::select("Status", "status", statuses).maybe(filter.status.map(Status::name)))
            (ui::button("Filter").quiet())
        }))
        (ui::table(&["When", "Message", "To", "Status"], found.messages.iter().map(|row| cells(&admin, row)))
            .empty("No messages in the last 30 days."))
        (ui::pager(&admin.here(), found.page, ROWS))
    };
    let page = admin.page("Messages", body).lead("Emails and texts of the last 30 days, for each recipient.");
    Ok(page.actions(ui::link_button("Opt-outs", &admin.url(opt_outs::PATH)).quiet()))
}

fn cells(admin: &ClubAdmin, row: &Delivery) -> [Markup; 4] {
    let tone = match row.status {
        Status::Sent => Tone::Good,
        Status::Queued => Tone::Info,
        Status::Unknown | Status::HeldBack => Tone::Warning,
        Status::Bounced | Status::Failed => Tone::Bad,
    };
    [
        row.at.parse().map(|at| ui::time(at, admin.reader.zone())).unwrap_or_default(),
        html! {
            @if row.channel == Channel::Sms { (ui::badge(Tone::Neutral, "text")) " " }
            (row.subject)
            @if row.about != row.to { div.muted { "About " (row.about) } }
        },
        html! { (row.to) @if let Some(email) = &row.email { div.muted { (email) } } },
        html! { (ui::badge(tone, row.status.label())) @if let Some(reason) = &row.reason { div.muted { (reason) } } },
    ]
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
    Ok(admin.redirect(PATH, "The club's email is on again."))
}
