//! The club at a glance, and what needs attention.

pub mod club_summary;
mod needs;

pub use needs::Need;

use crate::engine::action::Action;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: Vec::new,
    actions: || vec![Action::lookup::<club_summary::ClubSummary>()],
    filter: None,
    tasks: Vec::new,
    tables: None,
    leave: None,
    merge: None,
    erase: None,
    after_undo: None,
};
