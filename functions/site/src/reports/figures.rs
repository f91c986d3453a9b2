//! A report's totals, chart and table.

use jiff::civil::Date;
use maud::{Markup, Render, html};
use shared::base::text;
use shared::club::money::amount;
use shared::club::money::revenue::Figures;
use shared::club::reports::report_get::{GroupBy, Report, Row, Totals};
use shared::engine::action::Reader;

use crate::members::member_path;
use crate::shell::{ClubAdmin, ui};

/// A heading, and what stands under it.
type Figure = (&'static str, String);

pub fn heading(by: GroupBy) -> &'static str {
    match by {
        GroupBy::Day => "Day",
        GroupBy::Week => "Week",
        GroupBy::Month => "Month",
        GroupBy::Class => "Class",
        GroupBy::Member => "Member",
        GroupBy::Group => "Group",
        GroupBy::Coach => "Coach",
        GroupBy::Plan => "Plan",
        GroupBy::Method => "Method",
    }
}

pub fn of(admin: &ClubAdmin, report: &Report) -> Markup {
    let club = &admin.reader;
    let by = report.group_by;
    let lines = Vec::from_iter(report.rows.iter().map(|row| figures(club, row, by)));
    let headings = lines.first().into_iter().flatten().map(|(heading, _)| *heading);
    let headings = Vec::from_iter([heading(by)].into_iter().chain(headings));
    let rows = report.rows.iter().zip(&lines).map(|(row, figures)| {
        [name(admin, row, by)].into_iter().chain(figures.iter().map(|(_, value)| value.render()))
    });
    let numeric: &[usize] = if headings.get(1) == Some(&"Coach") { &[2, 3] } else { &[1, 2, 3, 4, 5] };
    html! {
        div.stats { @for (label, value) in totals(club, &report.totals) { (ui::stat(label, value)) } }
        (chart(club, report).unwrap_or_default())
        (ui::table(&headings, rows).numeric(numeric).empty("Nothing in these dates."))
    }
}

fn totals(club: &Reader, totals: &Totals) -> Vec<Figure> {
    match totals {
        Totals::Attendance(it) => {
            vec![("Check-ins", it.checkins.to_string()), ("Members who came", it.members.to_string())]
        }
        Totals::Revenue(it) => money(club, it),
        Totals::Retention(it) => vec![
            ("Members who came", it.attended.to_string()),
            ("Current members", it.current_members.to_string()),
            ("Current, and never came", it.current_not_seen.to_string()),
        ],
        Totals::CoachHours(it) => vec![("Sessions", it.sessions.to_string()), ("Hours", it.hours.to_string())],
    }
}

fn figures(club: &Reader, row: &Row, by: GroupBy) -> Vec<Figure> {
    match row {
        Row::Attendance(row) => {
            let members = (by != GroupBy::Member).then(|| ("Members", row.figures.members.to_string()));
            [("Check-ins", row.figures.checkins.to_string())].into_iter().chain(members).collect()
        }
        Row::Revenue(row) => money(club, &row.figures),
        Row::Retention(row) => vec![
            ("Came", row.attended.to_string()),
            ("Came back", row.returned.to_string()),
            ("Stayed away", row.lost.to_string()),
            ("Retention", row.retention_percent.map(|percent| format!("{percent}%")).unwrap_or_default()),
            ("Joined", row.joined.to_string()),
        ],
        Row::CoachHours(row) => {
            let coach = (by != GroupBy::Coach).then(|| ("Coach", row.coach.clone()));
            let hours = [("Sessions", row.figures.sessions.to_string()), ("Hours", row.figures.hours.to_string())];
            coach.into_iter().chain(hours).collect()
        }
    }
}

fn money(club: &Reader, figures: &Figures) -> Vec<Figure> {
    let billed = figures.billed.map(|it| [("Invoiced", it.invoiced_cents), ("Credited", it.credited_cents)]);
    let cash = (figures.cash)
        .map(|it| [("Received", it.received_cents), ("Refunded", it.refunded_cents), ("Net", it.net_cents())]);
    let sums = billed.into_iter().flatten().chain(cash.into_iter().flatten());
    sums.map(|(heading, cents)| (heading, amount(club, cents))).collect()
}

fn key(row: &Row) -> &str {
    match row {
        Row::Attendance(row) => &row.key,
        Row::Revenue(row) => &row.key,
        Row::Retention(row) => &row.key,
        Row::CoachHours(row) => &row.key,
    }
}

/// The first day of a row that stands for a period.
fn start(row: &Row, by: GroupBy) -> Option<Date> {
    match by {
        GroupBy::Day | GroupBy::Week => key(row).parse().ok(),
        GroupBy::Month => format!("{}-01", key(row)).parse().ok(),
        _ => None,
    }
}

fn name(admin: &ClubAdmin, row: &Row, by: GroupBy) -> Markup {
    html! {
        @match (row, by, start(row, by)) {
            (_, GroupBy::Month, Some(start)) => (start.strftime("%B %Y")),
            (_, GroupBy::Week, Some(start)) => { "From " (ui::date(start)) },
            (_, _, Some(start)) => (ui::date(start)),
            (Row::Attendance(row), GroupBy::Member, _) => (admin.link(&member_path(row.id.as_deref().unwrap_or_default()), &row.key)),
            (_, GroupBy::Method, _) => (text::capitalised(key(row))),
            _ => (key(row)),
        }
        @if matches!(row, Row::Retention(row) if !row.complete) { " " span.muted { "(so far)" } }
    }
}

fn chart(club: &Reader, report: &Report) -> Option<Markup> {
    let by = report.group_by;
    let mut title = "";
    let mut bars = Vec::new();
    for row in &report.rows {
        let label = start(row, by)?.strftime(if by == GroupBy::Month { "%b" } else { "%-d %b" }).to_string();
        let (value, shown);
        (title, value, shown) = match row {
            Row::Attendance(row) => ("Check-ins", row.figures.checkins as i64, row.figures.checkins.to_string()),
            Row::Revenue(row) => ("Net received", row.figures.net_cents?, amount(club, row.figures.net_cents?)),
            Row::Retention(row) => ("Members who came", row.attended as i64, row.attended.to_string()),
            // A period has a row for each coach.
            Row::CoachHours(_) => return None,
        };
        bars.push(ui::Bar { label, value, shown });
    }
    (bars.len() > 1).then(|| ui::card(title, ui::bar_chart(title, &bars)))
}
