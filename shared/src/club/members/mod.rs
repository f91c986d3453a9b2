//! Members and their families.

pub mod details;
mod family;
pub mod family_update;
pub mod member_edit;
pub mod member_get;
pub mod member_save;
pub mod members_search;
mod needs;
mod record;
mod refresh;
mod view;
mod who;

pub use family::{FamilyLink, Relationship};
pub use needs::Need;
pub use record::{Balance, ID_PREFIX, Member, Membership, Status, Waiver};
pub use view::MemberView;
pub use who::{Match, Who};

use crate::action::Action;
use crate::work::Handler;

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
