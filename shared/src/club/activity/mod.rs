//! Reading the activity log, which the pipeline writes.

pub mod activity_list;

use crate::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![Action::lookup::<activity_list::ActivityList>()]
}
