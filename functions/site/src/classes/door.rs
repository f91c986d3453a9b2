//! The check-in screen, for a phone at the door: one tap for each person, and one to take it back.

use std::collections::HashMap;

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::dates;
use shared::club::classes::checkin_remove::CheckinRemove;
use shared::club::classes::checkins_record::CheckinsRecord;
use shared::club::classes::{BookingStatus, Choice};
use shared::club::members::{Match, Who};
use shared::club::roster::Listed;

use super::path_of;
use super::session::present;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Page, Query, Result};

const FOUND_SHOWN: usize = 20;
/// In each list. The search finds the rest.
const LISTED: usize = 200;

#[derive(Deserialize)]
pub(super) struct Search {
    q: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    In,
    Out,
}

#[derive(Deserialize)]
pub(super) struct Tap {
    member: String,
    direction: Direction,
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(Search { q }): Query<Search>) -> Result<Page> {
    let club = &admin.reader;
    let (choice, roster) = tokio::try_join!(Choice::one(club, &id), club.roster())?;
    let session = choice.session();
    let (path, present) = (path_of(&session.id()), present(club, &session).await?);
    let (door, seats) = (format!("{path}/door"), choice.timetable.seats(&session));
    let bookings: HashMap<_, _> = seats.bookings().map(|(member, status, _)| (member, status)).collect();
    let query = q.filter(|query| !query.trim().is_empty());
    let found = match &query {
        Some(query) => Some(Match { query: Some(query.clone()), ..Match::default() }.members(club).await?),
        None => None,
    };
    let list = |mut members: Vec<&Listed>, most: usize, when_empty: &str| {
        members.sort();
        html! {
            @if members.is_empty() { (ui::empty(when_empty)) } @else {
                ul.lines { @for member in members.iter().take(most) { li {
                    @let booking = bookings.get(&member.id).copied();
                    (admin.form(&door, line(member, session.date(), present.contains(&member.id), booking)))
                } } }
            }
            @if members.len() > most { p.muted { (members.len() - most) " more. Search by name to find them." } }
        }
    };
    let expected: Vec<_> =
        seats.expected().filter(|id| !present.contains(*id)).filter_map(|id| roster.member(id)).collect();
    let here: Vec<_> = present.iter().filter_map(|id| roster.member(id)).collect();
    let search =
        html! { (ui::field("Find a member", "q").kind("search").maybe(query.as_ref())) (ui::button("Search").quiet()) };
    let body = html! { div.stack.narrow {
        @if session.setting.cancelled {
            (ui::notice(Tone::Warning, "This session is cancelled, so nobody can check in."))
        } @else if session.date() > club.today() {
            (ui::notice(Tone::Info, "Check-in opens on the day of the session."))
        } @else {
            (admin.search_form(&door, search))
            @if let Some(found) = found { (ui::card("Found", list(found, FOUND_SHOWN, "Nobody by that name."))) }
            (ui::card(&format!("Expected ({})", expected.len()), list(expected, LISTED, "Nobody else is booked.")))
            (ui::card(&format!("Here ({})", here.len()), list(here, LISTED, "Nobody yet.")))
        }
    } };
    let (name, start) = (&session.class.name, dates::moment(session.setting.start));
    Ok(admin.page(format!("Check in: {name}"), body).lead(start).back("Session", &admin.url(&path)))
}

fn line(member: &Listed, date: Date, is_present: bool, booking: Option<BookingStatus>) -> Markup {
    let status = member.membership.status;
    html! {
        (ui::hidden("member", &member.id))
        div.title {
            div {
                strong { (member.name) }
                div.actions {
                    @match booking {
                        Some(BookingStatus::Booked) => span.muted { "Booked" },
                        Some(BookingStatus::Waiting) => (ui::badge(Tone::Warning, "On the waitlist")),
                        _ => span.muted { "Not booked" },
                    }
                    @if !member.has_waiver_on(date) { (ui::badge(Tone::Bad, "No waiver")) }
                    @if !status.is_current() { (ui::badge(Tone::Neutral, status.name())) }
                }
            }
            @if is_present {
                (ui::button("Take back").sends("direction", "out").quiet())
            } @else {
                (ui::button("Check in").sends("direction", "in"))
            }
        }
    }
}

pub(super) async fn tap(admin: ClubAdmin, Path(id): Path<String>, form: Form<Tap>) -> Result<Response> {
    let found = admin.reader.roster().await?.find_member(&form.member)?;
    let (session, member, name) = (id.clone(), found.id.clone(), &found.name);
    let notice = match form.direction {
        Direction::In => {
            admin.apply(&CheckinsRecord { session: Some(session), date: None, who: Who::ids([member]) }).await?;
            format!("{name} is checked in.")
        }
        Direction::Out => {
            admin.apply(&CheckinRemove { session, member: member.into() }).await?;
            format!("{name} is no longer checked in.")
        }
    };
    Ok(admin.redirect(&format!("{}/door", path_of(&id)), &notice))
}
