//! Groups of members. A member's record lists the groups that they are in.

pub mod group_add_members;
pub mod group_define;
pub mod group_delete;
pub mod group_remove_members;
pub mod group_save;
pub mod groups_list;
mod moving;
mod undo;

use std::collections::HashMap;

use super::roster::{Group, Roster};
use crate::Result;
use crate::base::id::GroupId;
use crate::base::text;
use crate::engine::action::{Action, Reader};
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;
use crate::formats::table::{ExportTable, optional};

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || vec![Shape::of::<Group>().called("group").names(&["name"])],
    actions: || {
        vec![
            Action::lookup::<groups_list::GroupsList>(),
            Action::change::<group_save::GroupSave>(),
            Action::change::<group_add_members::GroupAddMembers>(),
            Action::change::<group_remove_members::GroupRemoveMembers>(),
            Action::change::<group_delete::GroupDelete>(),
        ]
    },
    filter: None,
    tasks: Vec::new,
    tables: Some(|club| Box::pin(tables(club))),
    leave: None,
    merge: None,
    erase: None,
    after_undo: Some(|club, plan| Box::pin(undo::check(club, plan))),
};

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

async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let rows = club.roster().await?.groups().map(|group| {
        let (first, last) = group.birth_years.unzip();
        [group.id.to_string(), group.name.clone(), optional(first), optional(last)]
    });
    Ok(vec![ExportTable::new("groups", ["Group ID", "Name", "First birth year", "Last birth year"], rows)])
}
