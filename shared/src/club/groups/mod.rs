//! Groups of members. A member's record lists the groups that they are in.

pub mod group_add_members;
pub mod group_define;
pub mod group_delete;
pub mod group_remove_members;
pub mod group_save;
pub mod groups_list;
mod moving;

use std::collections::HashMap;

use super::roster::{Group, Roster};
use crate::base::id::GroupId;
use crate::base::text;
use crate::engine::action::Action;

pub const MAX_GROUPS: usize = 500;
pub const MAX_NAME_LENGTH: usize = 80;

pub fn by_name(roster: &Roster) -> Vec<&Group> {
    let mut groups: Vec<_> = roster.groups().map(|group| &group.value).collect();
    groups.sort_by_cached_key(|group| text::fold(&group.name));
    groups
}

/// By name, each with the number of its members.
pub fn with_sizes(roster: &Roster) -> Vec<(&Group, usize)> {
    let mut sizes: HashMap<&GroupId, usize> = HashMap::new();
    for id in roster.members().flat_map(|member| &member.groups) {
        *sizes.entry(id).or_default() += 1;
    }
    by_name(roster).into_iter().map(|group| (group, sizes.get(&group.id).copied().unwrap_or(0))).collect()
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
