//! Classes, bookings and check-ins.

use crate::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![]
}
