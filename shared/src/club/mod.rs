//! The club's subjects. Each folder holds a subject's records and actions.

pub mod activity;
pub mod classes;
pub mod files;
pub mod groups;
pub mod members;
pub mod messages;
pub mod money;
pub mod reports;
pub mod results;
pub mod roster;
pub mod summary;
pub mod waivers;

use std::sync::LazyLock;

use crate::engine::action::{Action, Catalogue};
use crate::engine::queue::Handler;

/// Everything that a club's keys can call.
pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let subjects = [
        vec![Action::lookup::<summary::ClubSummary>()],
        members::actions(),
        groups::actions(),
        classes::actions(),
        money::actions(),
        messages::actions(),
        waivers::actions(),
        results::actions(),
        files::actions(),
        activity::actions(),
        reports::actions(),
    ];
    Catalogue::new(subjects.into_iter().flatten().collect())
});

pub(crate) fn tasks() -> impl Iterator<Item = Handler> {
    [members::tasks(), messages::tasks(), money::tasks(), files::tasks()].into_iter().flatten()
}
