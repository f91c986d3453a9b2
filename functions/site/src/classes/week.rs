//! One week's sessions: a calendar on a desktop, and a list of days on a phone.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::dates;
use shared::club::classes::{SessionStatus, SessionView, Timetable, times};
use shared::engine::action::Window;

use super::{SCHEDULE, path_of, seats};
use crate::shell::{ClubAdmin, Page, Query, Result, ui};

#[derive(Deserialize)]
pub(super) struct Week {
    /// Any date in it.
    week: Option<Date>,
}

pub(super) async fn show(admin: ClubAdmin, Query(Week { week }): Query<Week>) -> Result<Page> {
    let club = &admin.reader;
    let today = club.today();
    let monday = dates::monday_of(week.unwrap_or(today).clamp(times::ALL_DATES.from, times::ALL_DATES.to));
    let window = Window { from: monday, to: monday + 6.days() };
    let (timetable, roster) = tokio::try_join!(Timetable::of(club, window), club.roster())?;
    let mut sessions = Vec::new();
    for session in timetable.sessions(window) {
        sessions.push((session.date(), SessionView::of(&session, &timetable.seats(&session), club, roster)?));
    }
    let go = |text, date: Date| ui::link_button(text, &admin.url(&format!("{SCHEDULE}?week={date}"))).quiet();
    let body = html! {
        nav.actions aria-label="Weeks" {
            (go("Previous week", monday - 1.week()))
            (go("Next week", monday + 1.week()))
            @if !window.contains(today) { (go("This week", today)) }
        }
        @if sessions.is_empty() { (ui::empty("No classes this week.")) } @else { (calendar(&admin, monday, &sessions)) }
    };
    let add = ui::link_button("Add a class", &admin.url(&format!("{SCHEDULE}/new")));
    Ok(admin
        .page("Schedule", body)
        .lead(format!("{} to {}", dates::day(window.from), dates::day(window.to)))
        .actions(add))
}

/// A column for each day, and a row for each hour in which something starts.
fn calendar(admin: &ClubAdmin, monday: Date, sessions: &[(Date, SessionView)]) -> Markup {
    let hours: BTreeSet<i8> = sessions.iter().map(|(_, session)| session.time.hour()).collect();
    html! { div.calendar {
        div.hours aria-hidden="true" { div {} @for hour in &hours { div.hour { (format!("{hour:02}:00")) } } }
        @for date in monday.series(1.day()).take(7) {
            @let is_today = date == admin.reader.today();
            @let of_day = Vec::from_iter(sessions.iter().filter(|(on, _)| *on == date).map(|(_, session)| session));
            section.day.today[is_today].free[of_day.is_empty()] {
                h2 { (date.strftime("%A")) " " span { (date.strftime("%-d %B")) @if is_today { " (today)" } } }
                @for &hour in &hours { div.hour {
                    @for session in of_day.iter().filter(|session| session.time.hour() == hour) {
                        div.session.off[session.status == SessionStatus::Cancelled] { (entry(admin, session, is_today)) }
                    }
                } }
            }
        }
    } }
}

/// Today's, for the dashboard.
pub(crate) fn session_lines(admin: &ClubAdmin, sessions: &[SessionView]) -> Markup {
    html! { ul.lines { @for session in sessions { li { div.title { (entry(admin, session, true)) } } } } }
}

fn entry(admin: &ClubAdmin, session: &SessionView, is_today: bool) -> Markup {
    html! {
        div {
            strong { span.starts { (session.time.strftime("%H:%M")) } " " (admin.link(&path_of(&session.id), &session.name)) }
            p.muted { (session.minutes) " min" @for fact in session.coach.iter().chain(&session.room) { " · " (fact) } }
            p { (seats(session)) }
        }
        @if is_today && session.status == SessionStatus::Scheduled {
            (ui::link_button("Check in", &admin.url(&format!("{}/door", path_of(&session.id)))).small())
        }
    }
}
