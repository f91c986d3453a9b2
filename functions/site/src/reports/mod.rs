//! Attendance, revenue, retention and coaches' hours.

mod figures;

use axum::Router;
use axum::routing::get;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::club::reports::report_get::{GroupBy, Kind, ReportGet};
use shared::engine::action::{self, Lookup, WindowInput};

use crate::shell::{ClubAdmin, Failure, Page, Query, Result, ui};
use crate::{Site, files, results};

const PATH: &str = "/dashboard/reports";
const ROWS: usize = 100;

struct Offered {
    kind: Kind,
    title: &'static str,
    path: &'static str,
    lead: &'static str,
    groupings: &'static [GroupBy],
}

const REPORTS: [Offered; 4] = [
    Offered {
        kind: Kind::Attendance,
        title: "Attendance",
        path: PATH,
        lead: "Check-ins",
        groupings: &[GroupBy::Week, GroupBy::Day, GroupBy::Month, GroupBy::Class, GroupBy::Member, GroupBy::Group],
    },
    Offered {
        kind: Kind::Revenue,
        title: "Revenue",
        path: "/dashboard/reports/revenue",
        lead: "What was invoiced and what came in",
        groupings: &[GroupBy::Month, GroupBy::Week, GroupBy::Day, GroupBy::Plan, GroupBy::Method],
    },
    Offered {
        kind: Kind::Retention,
        title: "Retention",
        path: "/dashboard/reports/retention",
        lead: "Who came back after the period before",
        groupings: &[GroupBy::Month, GroupBy::Week],
    },
    Offered {
        kind: Kind::CoachHours,
        title: "Coach hours",
        path: "/dashboard/reports/coach-hours",
        lead: "Scheduled sessions that were not cancelled",
        groupings: &[GroupBy::Coach, GroupBy::Class, GroupBy::Day, GroupBy::Week, GroupBy::Month],
    },
];

#[derive(Deserialize)]
struct Filters {
    from: Option<Date>,
    to: Option<Date>,
    by: Option<GroupBy>,
    offset: Option<usize>,
}

pub(crate) fn routes() -> Router<Site> {
    Router::new().route(PATH, get(show)).route("/dashboard/reports/{report}", get(show))
}

pub(crate) fn tabs(admin: &ClubAdmin) -> Markup {
    let reports = REPORTS.iter().map(|report| (report.title, report.path));
    admin.tabs("Reports", &Vec::from_iter(reports.chain([("Results", results::PATH), ("Files", files::PATH)])))
}

async fn show(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let offered = REPORTS.iter().find(|it| it.path == admin.visit.uri.path()).ok_or_else(Failure::no_such_page)?;
    let lookup = ReportGet {
        report: offered.kind,
        window: WindowInput { from: filters.from, to: filters.to },
        group_by: filters.by,
        page: action::Page { limit: Some(ROWS), offset: filters.offset },
    };
    let report = lookup.run(&admin.reader).await;
    let (from, to) =
        report.as_ref().map_or((filters.from, filters.to), |it| (Some(it.window.from), Some(it.window.to)));
    let groupings = offered.groupings.iter().map(|&by| (figures::heading(by).to_lowercase(), figures::heading(by)));
    let body = html! {
        (tabs(&admin))
        (admin.search_form(offered.path, html! {
            (ui::field("From", "from").kind("date").maybe(from))
            (ui::field("To", "to").kind("date").maybe(to))
            (ui::select("By", "by", groupings).maybe(admin.visit.parameter("by")))
            (ui::button("Show").quiet())
        }))
        @if let Ok(report) = &report {
            (figures::of(&admin, report))
            (ui::pager(&admin.here(), report.page, ROWS))
        }
    };
    let page = admin.page(offered.title, html! { p.letterhead { (admin.tenant().name) } (body) });
    // Dates that make no report come back in their fields.
    Ok(match report {
        Ok(report) => {
            let lead = html! { (offered.lead) ", from " (ui::date(report.window.from)) " to " (ui::date(report.window.to)) "." };
            page.lead(lead).actions(ui::print_button())
        }
        Err(error) => page.error(&error),
    })
}
