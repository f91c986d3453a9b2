//! Mail and texts to members.

use crate::action::Action;
use crate::work::Handler;

pub(super) fn actions() -> Vec<Action> {
    vec![]
}

pub(super) fn tasks() -> Vec<Handler> {
    vec![]
}
