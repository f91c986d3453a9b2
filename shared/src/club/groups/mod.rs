//! Groups of members. A member's record lists the groups that they are in.

pub mod group_add_members;
pub mod group_define;
pub mod group_delete;
pub mod group_remove_members;
pub mod group_save;
pub mod groups_list;
mod moving;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::naming::Named;
use super::roster::Roster;
use crate::action::Action;
use crate::store::Record;
use crate::text;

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

pub fn by_name(roster: &Roster) -> Vec<&Group> {
    let mut groups: Vec<_> = roster.groups().map(|group| &group.value).collect();
    groups.sort_by_cached_key(|group| text::fold(&group.name));
    groups
}

/// By name, each with the number of its members.
pub fn with_sizes(roster: &Roster) -> Vec<(&Group, usize)> {
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    for id in roster.members().flat_map(|member| &member.groups) {
        *sizes.entry(id).or_default() += 1;
    }
    by_name(roster).into_iter().map(|group| (group, sizes.get(group.id.as_str()).copied().unwrap_or(0))).collect()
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
