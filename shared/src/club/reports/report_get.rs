use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attendance::{Attendance, AttendanceRow};
use super::coach_hours::{Hours, HoursRow};
use super::period::Period;
use super::retention::{Retention, RetentionRow};
use super::{attendance, coach_hours, retention};
use crate::club::money::revenue;
use crate::club::money::revenue::{Figures, RevenueBy, RevenueRow};
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct ReportGet {
    pub report: Kind,
    #[serde(flatten)]
    pub window: WindowInput,
    pub group_by: Option<GroupBy>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Attendance,
    Revenue,
    Retention,
    CoachHours,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    Day,
    Week,
    Month,
    Class,
    Member,
    Group,
    Coach,
    Plan,
    Method,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub report: Kind,
    pub group_by: GroupBy,
    #[serde(flatten)]
    pub window: Window,
    /// For revenue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    pub totals: Totals,
    #[serde(flatten)]
    pub page: Paged,
    pub rows: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Totals {
    Attendance(Attendance),
    Revenue(Figures),
    Retention(Retention),
    CoachHours(Hours),
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Row {
    Attendance(AttendanceRow),
    Revenue(RevenueRow),
    Retention(RetentionRow),
    CoachHours(HoursRow),
}

impl Lookup for ReportGet {
    const ABOUT: About = About::new("report_get", "Get a report", Risk::Lookup, Permission::Reports)
        .description(
            "Returns totals and rows. The first group_by is the default. attendance (last 12 weeks): week, day, month, \
             class, member, group. revenue (6 months): month, week, day, plan, method. retention, who came back \
             (6 months): month, week. coach_hours (30 days): coach, class, day, week, month.",
        )
        .example(r#"{"report": "attendance", "group_by": "class"}"#);
    type Output = Report;

    async fn run(self, club: &Reader) -> Result<Report> {
        let group_by = self.group_by.unwrap_or(match self.report {
            Kind::Attendance => GroupBy::Week,
            Kind::Revenue | Kind::Retention => GroupBy::Month,
            Kind::CoachHours => GroupBy::Coach,
        });
        let mut window = self.dates(club)?;
        let mut currency = None;
        let (totals, rows): (Totals, Vec<Row>) = match self.report {
            Kind::Attendance => {
                let (totals, rows) = attendance::report(club, window, group_by.for_attendance()?).await?;
                (Totals::Attendance(totals), rows.into_iter().map(Row::Attendance).collect())
            }
            Kind::Revenue => {
                let revenue = revenue::report(club, window, group_by.for_revenue()?).await?;
                currency = Some(revenue.currency);
                (Totals::Revenue(revenue.totals), revenue.rows.into_iter().map(Row::Revenue).collect())
            }
            Kind::Retention => {
                let period = group_by.period().filter(|&period| period != Period::Day);
                let period = period.ok_or_else(|| cannot_group("month or week"))?;
                window.from = period.start(window.from);
                let (totals, rows) = retention::report(club, window, period).await?;
                (Totals::Retention(totals), rows.into_iter().map(Row::Retention).collect())
            }
            Kind::CoachHours => {
                let (totals, rows) = coach_hours::report(club, window, group_by.for_coach_hours()?).await?;
                (Totals::CoachHours(totals), rows.into_iter().map(Row::CoachHours).collect())
            }
        };
        let (page, rows) = self.page.of(rows);
        Ok(Report { report: self.report, group_by, window, currency, totals, page, rows })
    }
}

impl ReportGet {
    fn dates(&self, club: &Reader) -> Result<Window> {
        let given = self.window.past(club, 30)?;
        Ok(match self.report {
            _ if self.window.from.is_some() => given,
            Kind::Attendance => Period::Week.last(12, given.to),
            Kind::Revenue | Kind::Retention => Period::Month.last(6, given.to),
            Kind::CoachHours => given,
        })
    }
}

impl GroupBy {
    fn period(self) -> Option<Period> {
        match self {
            Self::Day => Some(Period::Day),
            Self::Week => Some(Period::Week),
            Self::Month => Some(Period::Month),
            _ => None,
        }
    }

    fn for_attendance(self) -> Result<attendance::By> {
        match (self, self.period()) {
            (_, Some(period)) => Ok(attendance::By::Period(period)),
            (Self::Class, _) => Ok(attendance::By::Class),
            (Self::Member, _) => Ok(attendance::By::Member),
            (Self::Group, _) => Ok(attendance::By::Group),
            _ => Err(cannot_group("week, day, month, class, member or group")),
        }
    }

    fn for_revenue(self) -> Result<RevenueBy> {
        match self {
            Self::Day => Ok(RevenueBy::Day),
            Self::Week => Ok(RevenueBy::Week),
            Self::Month => Ok(RevenueBy::Month),
            Self::Plan => Ok(RevenueBy::Plan),
            Self::Method => Ok(RevenueBy::Method),
            _ => Err(cannot_group("month, week, day, plan or method")),
        }
    }

    fn for_coach_hours(self) -> Result<coach_hours::By> {
        match (self, self.period()) {
            (_, Some(period)) => Ok(coach_hours::By::Period(period)),
            (Self::Coach, _) => Ok(coach_hours::By::Coach),
            (Self::Class, _) => Ok(coach_hours::By::Class),
            _ => Err(cannot_group("coach, class, day, week or month")),
        }
    }
}

fn cannot_group(choices: &str) -> Error {
    Error::invalid("That report cannot be grouped so.")
        .advise(format!("Set group_by to {choices}."), format!("Group it by {choices}."))
        .at("group_by")
}
