//! A club's home page.

use jiff::civil::Date;
use maud::{Markup, html};
use shared::base::text;
use shared::club::money::ledger::finding;
use shared::club::money::revenue;
use shared::club::roster::Roster;
use shared::club::summary::Need;
use shared::club::{classes, money, reports};

use super::{MEMBERS, first_steps};
use crate::classes::session_lines;
use crate::shell::ui::{self, Bar, Tone};
use crate::shell::{ClubAdmin, Page, Result, with_query};

const WEEKS: i32 = 12;
const MONTHS: u8 = 6;

pub(super) async fn show(admin: ClubAdmin) -> Result<Page> {
    let club = &admin.reader;
    let (roster, first_steps, sessions, attendance, income, owed) = tokio::try_join!(
        club.roster(),
        first_steps::card(&admin),
        classes::today(club),
        reports::attendance_by_week(club, WEEKS),
        revenue::income_by_month(club, MONTHS),
        finding::due_cents(club)
    )?;
    let current = roster.members().filter(|member| member.membership.status.is_current()).count();
    let bar = |start: Date, format, value, shown| Bar { label: start.strftime(format).to_string(), value, shown };
    let weeks = attendance.iter().map(|&(monday, count)| bar(monday, "%-d %b", count as i64, count.to_string()));
    let months = income.iter().map(|&(first, cents)| bar(first, "%b", cents, money::amount(club, cents)));
    let (weeks, months): (Vec<_>, Vec<_>) = (weeks.collect(), months.collect());
    let latest = |bars: &[Bar]| bars.last().map(|bar| bar.shown.clone()).unwrap_or_default();
    let chart = |title, bars| ui::card(title, ui::bar_chart(title, bars));
    let body = html! {
        (first_steps)
        div.stats {
            (ui::stat("Active and trial members", admin.link(MEMBERS, &current.to_string())))
            (ui::stat("Check-ins this week", latest(&weeks)))
            (ui::stat("Income this month", latest(&months)))
            (ui::stat("Still to be paid", admin.link("/dashboard/invoices", &money::amount(club, owed))))
        }
        div.grid.even {
            (ui::card("Today’s classes", html! {
                @if sessions.is_empty() { (ui::empty("No classes today.")) } @else { (session_lines(&admin, &sessions)) }
            }))
            (ui::card("Needs attention", attention(&admin, roster)))
        }
        div.grid.even { (chart("Check-ins by week", &weeks)) (chart("Income by month", &months)) }
    };
    Ok(admin.page("Dashboard", body).lead(club.today().strftime("%A %-d %B %Y").to_string()))
}

fn attention(admin: &ClubAdmin, roster: &Roster) -> Markup {
    let today = admin.reader.today();
    let counts = Need::ALL.map(|need| (need, need.count(roster, today)));
    html! { ul.lines { @for (need, count) in counts { li { div.title {
        @if count == 0 {
            span.muted { (need.label()) } (ui::badge(Tone::Good, "None"))
        } @else {
            (admin.link(&with_query(MEMBERS, &[("needs", need.name())]), need.label()))
            (ui::badge(Tone::Warning, &text::count(count, "person")))
        }
    } } } } }
}
