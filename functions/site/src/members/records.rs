//! What the other subjects hold about one member, as cards for their page. Each reads for itself.

use jiff::ToSpan;
use maud::{Markup, Render, html};
use shared::Result;
use shared::club::activity::activity_list::ActivityList;
use shared::club::classes::BookingStatus;
use shared::club::classes::bookings_list::BookingsList;
use shared::club::classes::checkins_list::CheckinsList;
use shared::club::files;
use shared::club::members::Who;
use shared::club::messages::Status;
use shared::club::messages::messages_list::MessagesList;
use shared::club::results::results_list::ResultsList;
use shared::club::roster::Member;
use shared::engine::action::{Lookup, Page, WindowInput};
use shared::engine::principal::Via;

use super::activity;
use crate::classes::path_of;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, with_query};

/// In a card, before the rest is folded away.
const SHOWN: usize = 4;
const READ: Page = Page { limit: Some(50), offset: None };
const BOOKING_WEEKS: i32 = 12;

/// A card's lines. `list` is the page that has all of this member's.
fn card(admin: &ClubAdmin, title: &str, lines: &[Markup], when_empty: &str, list: Option<(&str, &Member)>) -> Markup {
    let (first, rest) = lines.split_at(lines.len().min(SHOWN));
    let items = |lines: &[Markup]| html! { ul.lines { @for line in lines { li { (line) } } } };
    let body = html! {
        @if lines.is_empty() { p.muted { (when_empty) } } @else { (items(first)) }
        @if !rest.is_empty() { (ui::disclosure(&format!("{} more", rest.len()), items(rest))) }
        @if let Some((path, member)) = list {
            p { (admin.link(&with_query(path, &[("member", &member.id)]), &format!("All their {}", title.to_lowercase()))) }
        }
    };
    ui::card(title, body)
}

fn line(what: impl Render, below: impl Render) -> Markup {
    html! { (what) span.hint { (below) } }
}

/// A time as a lookup gives it.
fn time(admin: &ClubAdmin, local: &str) -> Markup {
    local.parse().map(|time| ui::time(time, admin.reader.zone())).unwrap_or_default()
}

pub(super) fn only(member: &Member) -> Who {
    Who::ids([member.id.as_str()])
}

pub(super) async fn bookings(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let today = admin.reader.today();
    let window = WindowInput { from: Some(today), to: Some(today.saturating_add(BOOKING_WEEKS.weeks())) };
    let page = Page { limit: Some(usize::MAX), offset: None };
    let found = BookingsList { who: only(member), window, page, ..BookingsList::default() }.run(&admin.reader).await?;
    let standing = found.bookings.iter().filter(|booking| booking.status != BookingStatus::Cancelled);
    let lines = standing.map(|booking| {
        let class = html! {
            (admin.link(&path_of(&booking.session_id), &booking.class_name))
            @if let Some(place) = booking.position { " " (ui::badge(Tone::Warning, &format!("Waiting, no. {place}"))) }
        };
        line(class, time(admin, &booking.start))
    });
    let when_empty = format!("None in the next {BOOKING_WEEKS} weeks.");
    Ok(card(admin, "Next bookings", &Vec::from_iter(lines), &when_empty, None))
}

pub(super) async fn checkins(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let found = CheckinsList { who: only(member), page: READ, ..CheckinsList::default() }.run(&admin.reader).await?;
    let lines = found.checkins.iter().map(|checkin| {
        let class = match checkin.session_id.as_ref().zip(checkin.class_name.as_ref()) {
            Some((session, name)) => admin.link(&path_of(session), name),
            None => "No class".render(),
        };
        line(class, time(admin, &checkin.at))
    });
    Ok(card(admin, "Check-ins", &Vec::from_iter(lines), "None in the last 30 days.", None))
}

pub(super) async fn messages(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let found = MessagesList { who: only(member), page: READ, ..MessagesList::default() }.run(&admin.reader).await?;
    let lines = found.messages.iter().map(|message| {
        let subject = html! {
            (message.subject)
            @if message.status != Status::Sent { " " (ui::badge(Tone::Warning, message.status.label())) }
        };
        line(subject, html! { (time(admin, &message.at)) " · to " (message.to) })
    });
    let list = Some(("/dashboard/messages", member));
    Ok(card(admin, "Messages", &Vec::from_iter(lines), "None in the last 30 days.", list))
}

pub(super) async fn files(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let all = files::all(&admin.reader).await?;
    let lines = all.iter().filter(|file| file.member.as_ref() == Some(&member.id)).map(|file| {
        let added = html! { (ui::time(file.added, admin.reader.zone())) " · " (file.readable_size()) };
        line(admin.link(&format!("/dashboard/files/{}", file.id), &file.name), added)
    });
    Ok(card(admin, "Files", &Vec::from_iter(lines), "No file is about them.", Some((crate::files::PATH, member))))
}

pub(super) async fn results(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let found = ResultsList { who: only(member), page: READ, ..ResultsList::default() }.run(&admin.reader).await?;
    let lines = found.results.iter().map(|result| {
        let place = html! {
            strong { "Place " (result.place) @if let Some(size) = result.event_size { " of " (size) } } " · " (result.event)
        };
        line(place, html! { (ui::date(result.date)) " · " (result.tournament) })
    });
    Ok(card(admin, "Results", &Vec::from_iter(lines), "None is recorded.", Some((crate::results::PATH, member))))
}

pub(super) async fn changes(admin: &ClubAdmin, member: &Member) -> Result<Markup> {
    let page = Page { limit: Some(SHOWN * 3), offset: None };
    let list = ActivityList { member: Some(member.id.to_string()), page, ..ActivityList::default() };
    let log = list.run(&admin.reader).await?;
    let lines = log.entries.iter().map(|entry| {
        let by = if entry.via == Via::Site { entry.actor.as_ref().unwrap_or(&entry.app) } else { &entry.app };
        line(activity::what(entry, false), html! { (time(admin, &entry.at)) " · " (by) })
    });
    let list = Some(("/dashboard/activity", member));
    Ok(card(admin, "Changes", &Vec::from_iter(lines), "None in the last 30 days.", list))
}
