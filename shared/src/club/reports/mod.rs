//! Reports. Each is a total and rows under a key: a period, or a name.

mod attendance;
mod coach_hours;
mod period;
pub mod report_get;
mod retention;

pub use attendance::attendance_by_week;

use crate::engine::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![Action::lookup::<report_get::ReportGet>()]
}
