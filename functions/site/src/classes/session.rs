//! A session's page: who is booked, and who came.

use std::collections::{BTreeSet, HashSet};

use axum::extract::Path;
use maud::{Markup, Render, html};
use shared::base::id::MemberId;
use shared::base::{dates, text};
use shared::club::classes::{BookingStatus, CheckinRegister, Choice, Session, SessionView};
use shared::engine::action::{Page as Paging, Reader};

use super::{SCHEDULE, bookings, editing, path_of, seats};
use crate::members::member_path;
use crate::messages::write_button;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Namesakes, Offset, Page, Query, Result};

const PAGE_SIZE: usize = 100;

struct Attendee<'a> {
    member: &'a MemberId,
    /// `None` for a drop-in.
    booking: Option<BookingStatus>,
    place_in_line: Option<usize>,
    is_present: bool,
}

/// The ids of those who have checked in.
pub(super) async fn present(club: &Reader, session: &Session<'_>) -> Result<BTreeSet<MemberId>> {
    let id = Some(session.id());
    let registers = CheckinRegister::on(club, session.date()).await?;
    Ok(registers.into_iter().filter(|it| it.session == id).flat_map(|it| it.value.arrivals.into_keys()).collect())
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(at): Query<Offset>) -> Result<Page> {
    let club = &admin.reader;
    let (choice, roster) = tokio::try_join!(Choice::one(club, &id), club.roster())?;
    let session = choice.session();
    let held = choice.timetable.seats(&session);
    let view = SessionView::of(&session, &held, club, roster)?;
    let path = path_of(&view.id);
    let present = present(club, &session).await?;
    let is_on = !session.setting.cancelled;
    let takes_bookings = is_on && session.date() >= club.today();

    let expected: HashSet<&MemberId> = held.expected().collect();
    let mut drop_ins: Vec<&MemberId> = present.iter().filter(|id| !expected.contains(id)).collect();
    drop_ins.sort_by_key(|id| roster.member(id));
    let checked_in = html! {
        (present.len()) @if !drop_ins.is_empty() { ", with " (text::count(drop_ins.len(), "drop-in")) }
    };
    let booked = choice.timetable.bookings(&session).map(|(member, status, place_in_line)| Attendee {
        member,
        booking: Some(status),
        place_in_line,
        is_present: present.contains(member),
    });
    let (coming, mut cancelled): (Vec<_>, Vec<_>) = booked.partition(|it| expected.contains(it.member));
    cancelled.retain(|it| !it.is_present);
    let drop_ins =
        drop_ins.into_iter().map(|member| Attendee { member, booking: None, place_in_line: None, is_present: true });
    let paging = Paging { limit: Some(PAGE_SIZE), offset: at.offset };
    let (paged, attendees) = paging.of(coming.into_iter().chain(drop_ins).chain(cancelled));

    let namesakes = Namesakes::among(roster, attendees.iter().filter_map(|it| roster.member(it.member)));
    let is_in_series = session.last_to_follow().is_some();
    let rows = attendees.iter().map(|attendee| {
        let member = attendee.member;
        let release = html! { @if takes_bookings && expected.contains(member) {
            (bookings::release_form(&admin, &session, member, is_in_series))
        } };
        let name = html! { (admin.link(&member_path(member), roster.name_of(member))) (namesakes.hint(member)) };
        [name, attendee.standing(), release]
    });
    let facts = ui::facts([
        ("Length", text::count(view.minutes.into(), "minute").render()),
        ("Coach", view.coach.clone().unwrap_or_default().render()),
        ("Room", view.room.clone().unwrap_or_default().render()),
        ("Seats", seats(&view)),
        ("Checked in", checked_in),
    ]);
    let body = html! {
        div.grid {
            (ui::card("Details", facts))
            @if takes_bookings { (ui::card("Book members", bookings::form(&admin, &session, roster))) }
            @if !is_on { (ui::card("Restore this session", editing::restore_form(&admin, &session))) }
        }
        (ui::card("Bookings and check-ins", html! {
            (ui::table(&["Member", "Status", ""], rows).empty("Nobody is booked."))
            (ui::pager(&admin.here(), paged, PAGE_SIZE))
        }))
    };
    let door = |text| ui::link_button(text, &admin.url(&format!("{path}/door")));
    let actions = html! {
        (write_button(&admin, "Write to those booked", &[("session", &session.id())]).quiet())
        @if is_on {
            (ui::link_button("Change or cancel", &admin.url(&format!("{path}/edit"))).quiet())
            @if session.date() <= club.today() { (door("Check in")) }
        } @else if !present.is_empty() {
            (door("Take check-ins back").quiet())
        }
    };
    let week = admin.url(&format!("{SCHEDULE}?week={}", session.date()));
    Ok(admin.page(&view.name, body).lead(dates::moment(session.setting.start)).actions(actions).back("Schedule", &week))
}

impl Attendee<'_> {
    fn standing(&self) -> Markup {
        let booking = match (self.booking, self.place_in_line) {
            (None, _) => ui::badge(Tone::Neutral, "Drop-in"),
            (_, Some(place)) => ui::badge(Tone::Warning, &format!("Waiting, no. {place}")),
            (Some(BookingStatus::Cancelled), _) => ui::badge(Tone::Neutral, "Cancelled"),
            _ => ui::badge(Tone::Info, "Booked"),
        };
        html! { (booking) @if self.is_present { " " (ui::badge(Tone::Good, "Checked in")) } }
    }
}
