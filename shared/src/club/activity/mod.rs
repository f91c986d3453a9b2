//! Reading the activity log, which the pipeline writes, and undoing its entries.

pub mod activity_list;
pub mod activity_undo;
mod reversal;

use crate::engine::action::Action;

pub(super) fn actions() -> Vec<Action> {
    vec![Action::lookup::<activity_list::ActivityList>(), Action::change::<activity_undo::ActivityUndo>()]
}
