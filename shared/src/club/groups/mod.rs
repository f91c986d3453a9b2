//! Groups of members. A member's record lists the groups that they are in.

pub mod group_add_members;
pub mod group_delete;
pub mod group_remove_members;
pub mod group_save;
pub mod groups_list;
mod moving;

use serde::{Deserialize, Serialize};

use super::naming::Named;
use crate::action::Action;
use crate::store::Record;

pub const ID_PREFIX: &str = "grp_";
pub const MAX_GROUPS: usize = 500;
pub const MAX_NAME_LENGTH: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub id: String,
    pub name: String,
    /// The first and last year of birth, for a group that the club keeps by age. Keys never see them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub birth_years: Option<(i16, i16)>,
}

impl Record for Group {
    const KIND: &'static str = "roster#group";

    fn id(&self) -> String {
        self.id.clone()
    }
}

impl Named for Group {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

pub(super) fn actions() -> Vec<Action> {
    vec![
        Action::lookup::<groups_list::GroupsList>(),
        Action::change::<group_save::GroupSave>(),
        Action::change::<group_add_members::GroupAddMembers>(),
        Action::change::<group_remove_members::GroupRemoveMembers>(),
        Action::change::<group_delete::GroupDelete>(),
    ]
}
