//! A session's page, and its bookings.

use std::collections::BTreeSet;

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::base::dates;
use shared::base::id::MemberId;
use shared::club::classes::bookings_add::BookingsAdd;
use shared::club::classes::bookings_cancel::BookingsCancel;
use shared::club::classes::{BookingStatus, CheckinRegister, Choice, Session, SessionView};
use shared::club::members::Who;
use shared::engine::action::{Page as Paging, Reader};

use super::{SCHEDULE, path_of, seats};
use crate::members::member_path;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Offset, Page, Query, Result, picked};

const PAGE_SIZE: usize = 100;

#[derive(Deserialize)]
pub(super) struct Booking {
    #[serde(default)]
    member: Vec<String>,
    until: Option<Date>,
}

/// The ids of those who have checked in.
pub(super) async fn present(club: &Reader, session: &Session<'_>) -> Result<BTreeSet<MemberId>> {
    let (registers, id) = (CheckinRegister::on(club, session.date()).await?, Some(session.id()));
    Ok(registers.into_iter().filter(|it| it.session == id).flat_map(|it| it.value.arrivals.into_keys()).collect())
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(at): Query<Offset>) -> Result<Page> {
    let club = &admin.reader;
    let (choice, roster) = tokio::try_join!(Choice::one(club, &id), club.roster())?;
    let session = choice.session();
    let view = SessionView::of(&session, &choice.timetable.seats(&session), club, roster)?;
    let (path, present, is_on) = (path_of(&view.id), present(club, &session).await?, !session.setting.cancelled);
    let takes_bookings = is_on && session.date() >= club.today();

    let (paged, bookings) =
        Paging { limit: Some(PAGE_SIZE), offset: at.offset }.of(choice.timetable.bookings(&session));
    let rows = bookings.into_iter().map(|(member, status, position)| {
        let release = html! { @if takes_bookings && status != BookingStatus::Cancelled {
            (admin.form(&format!("{path}/release"), ui::button("Remove").sends("member", member).small().render()))
        } };
        let name = admin.link(&member_path(member), roster.name_of(member));
        [name, standing(status, position, present.contains(member)), release]
    });
    let facts = ui::facts([
        ("Length", html! { (view.minutes) " minutes" }),
        ("Coach", view.coach.clone().unwrap_or_default().render()),
        ("Room", view.room.clone().unwrap_or_default().render()),
        ("Seats", seats(&view)),
        ("Checked in", present.len().render()),
    ]);
    let booking = html! {
        (admin.picker("Members to book", "member").several())
        (ui::field("Every session until", "until").kind("date").hint("Leave empty for this session only."))
        (ui::button("Book"))
    };
    let body = html! {
        div.grid {
            (ui::card("Details", facts))
            @if takes_bookings { (ui::card("Book members", admin.form(&format!("{path}/book"), booking))) }
        }
        (ui::card("Bookings", html! {
            (ui::table(&["Member", "Status", ""], rows).empty("Nobody is booked."))
            (ui::pager(&admin.here(), paged, PAGE_SIZE))
        }))
    };
    let actions = html! { @if is_on {
        (ui::link_button("Change or cancel", &admin.url(&format!("{path}/edit"))).quiet())
        @if session.date() <= club.today() { (ui::link_button("Check in", &admin.url(&format!("{path}/door")))) }
    } };
    let week = admin.url(&format!("{SCHEDULE}?week={}", session.date()));
    Ok(admin.page(&view.name, body).lead(dates::moment(session.setting.start)).actions(actions).back("Schedule", &week))
}

fn standing(status: BookingStatus, position: Option<usize>, is_present: bool) -> Markup {
    match (status, position) {
        _ if is_present => ui::badge(Tone::Good, "Checked in"),
        (_, Some(position)) => ui::badge(Tone::Warning, &format!("Waiting, no. {position}")),
        (BookingStatus::Cancelled, _) => ui::badge(Tone::Neutral, "Cancelled"),
        _ => ui::badge(Tone::Info, "Booked"),
    }
}

pub(super) async fn book(admin: ClubAdmin, Path(id): Path<String>, form: Form<Booking>) -> Result<Response> {
    let members = picked(admin.reader.roster().await?, "member", &form.member)?;
    let who = Who::ids(members.iter().map(|member| member.id.clone()));
    let change = BookingsAdd { session: id.clone(), who, until: form.until };
    admin.confirm_then(&form, &change, &path_of(&id), "Saved.").await
}

pub(super) async fn release(admin: ClubAdmin, Path(id): Path<String>, form: Form<Booking>) -> Result<Response> {
    let change = BookingsCancel { session: id.clone(), who: Who::ids(form.member.clone()), until: form.until };
    admin.confirm_then(&form, &change, &path_of(&id), "The booking is cancelled.").await
}
