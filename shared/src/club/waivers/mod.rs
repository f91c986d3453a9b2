//! The club's waiver: its text in versions, and the signatures that are made through a link.

pub mod signing;
pub mod text;
pub mod transfer;
pub mod waiver_request;

pub use signing::WaiverLink;

use crate::engine::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![Action::change::<waiver_request::WaiverRequest>()]
}
