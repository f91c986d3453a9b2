//! Reports. Each is a total and rows under a key: a period, or a name.

mod attendance;
mod coach_hours;
mod period;
pub mod report_get;
mod retention;

pub use attendance::attendance_by_week;

use crate::engine::action::Action;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: Vec::new,
    actions: || vec![Action::lookup::<report_get::ReportGet>()],
    filter: None,
    tasks: Vec::new,
    tables: None,
    leave: None,
    merge: None,
    erase: None,
    after_undo: None,
};
