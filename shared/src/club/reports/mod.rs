//! Reports.

use crate::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![]
}
