//! The club at a glance, and what needs attention.

pub mod club_summary;
pub mod first_steps;
mod needs;

pub use needs::Need;

use crate::engine::action::Action;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || vec![Shape::of::<first_steps::SkippedSteps>()],
    actions: || vec![Action::lookup::<club_summary::ClubSummary>()],
    filter: None,
    tasks: Vec::new,
    tables: None,
    leave: None,
    merge: None,
    erase: None,
    after_undo: None,
};
