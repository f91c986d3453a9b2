//! Members and their families.

pub mod birthday;
pub mod details;
pub mod family_update;
mod filter;
pub mod member_edit;
pub mod member_get;
pub mod member_save;
pub mod members_search;
mod refresh;
mod undo;
mod view;
mod who;

use details::Details;
pub use filter::Match;
pub use view::MemberView;
pub use who::Who;

use super::roster::Member;
use crate::engine::action::Action;
use crate::engine::queue::Handler;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::judged::<Member>().owned_by(&["id"]).people(&["family.*.person"]).sets(&["groups"]),
            Shape::of::<Details>()
                .called("private field")
                .owned_by(&["member"])
                .texts(&["custom.*"])
                .sets(&["custom", "source_ids"]),
        ]
    },
    actions: || {
        vec![
            Action::lookup::<members_search::MembersSearch>(),
            Action::lookup::<member_get::MemberGet>(),
            Action::change::<member_save::MemberSave>(),
            Action::change::<family_update::FamilyUpdate>(),
        ]
    },
    filter: None,
    tasks: || vec![Handler::daily::<refresh::Refresh>()],
    tables: None,
    leave: None,
    merge: None,
    erase: None,
    after_undo: Some(|club, plan| Box::pin(undo::follow(club, plan))),
};
