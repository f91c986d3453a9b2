//! Members and their families.

pub mod details;
pub mod family_update;
pub mod member_edit;
pub mod member_get;
pub mod member_save;
pub mod members_search;
mod needs;
mod refresh;
mod view;
mod who;

pub use needs::Need;
pub use view::MemberView;
pub use who::{Match, Who};

use crate::engine::action::Action;
use crate::engine::queue::Handler;

pub(super) fn actions() -> Vec<Action> {
    vec![
        Action::lookup::<members_search::MembersSearch>(),
        Action::lookup::<member_get::MemberGet>(),
        Action::change::<member_save::MemberSave>(),
        Action::change::<family_update::FamilyUpdate>(),
    ]
}

pub(super) fn tasks() -> Vec<Handler> {
    vec![Handler::daily::<refresh::Refresh>()]
}
