//! One week's sessions, day by day.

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
    let (club, today) = (&admin.reader, admin.reader.today());
    let monday = dates::monday_of(week.unwrap_or(today).clamp(times::ALL_DATES.from, times::ALL_DATES.to));
    let window = Window { from: monday, to: monday + 6.days() };
    let (timetable, roster) = tokio::try_join!(Timetable::of(club, window), club.roster())?;
    let mut days = Vec::new();
    for sessions in timetable.sessions(window).chunk_by(|a, b| a.date() == b.date()) {
        let views = sessions.iter().map(|session| SessionView::of(session, &timetable.seats(session), club, roster));
        days.push(day(&admin, sessions[0].date(), &views.collect::<shared::Result<Vec<_>>>()?));
    }
    let go = |text, date: Date| ui::link_button(text, &admin.url(&format!("{SCHEDULE}?week={date}"))).quiet();
    let body = html! {
        nav.actions aria-label="Weeks" {
            (go("Previous week", monday - 1.week()))
            @if !window.contains(today) { (go("This week", today)) }
            (go("Next week", monday + 1.week()))
        }
        @if days.is_empty() { (ui::empty("No classes this week.")) }
        div.grid { @for day in days { (day) } }
    };
    let add = ui::link_button("Add a class", &admin.url(&format!("{SCHEDULE}/new")));
    Ok(admin
        .page("Schedule", body)
        .lead(format!("{} to {}", dates::day(window.from), dates::day(window.to)))
        .actions(add))
}

fn day(admin: &ClubAdmin, date: Date, sessions: &[SessionView]) -> Markup {
    let is_today = date == admin.reader.today();
    let title = format!("{}{}", date.strftime("%A %-d %B"), if is_today { " (today)" } else { "" });
    ui::card(&title, session_lines(admin, sessions, is_today))
}

pub(crate) fn session_lines(admin: &ClubAdmin, sessions: &[SessionView], is_today: bool) -> Markup {
    html! { ul.lines { @for session in sessions { li { div.title {
        div {
            strong { (session.time.strftime("%H:%M")) " " (admin.link(&path_of(&session.id), &session.name)) }
            p.muted { (session.minutes) " min" @for fact in session.coach.iter().chain(&session.room) { " · " (fact) } }
            p { (seats(session)) }
        }
        @if is_today && session.status == SessionStatus::Scheduled {
            (ui::link_button("Check in", &admin.url(&format!("{}/door", path_of(&session.id)))).small())
        }
    } } } } }
}
