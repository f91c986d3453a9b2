//! Putting members into a group and taking them out.

use crate::club::roster::{Group, Listed};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    In,
    Out,
}

/// Returns how many members moved.
pub(super) fn move_members<'a>(
    plan: &mut Plan,
    group: &Group,
    members: impl IntoIterator<Item = &'a Listed>,
    direction: Direction,
) -> Result<usize> {
    plan.relies_on(&group.id);
    let mut moved = 0;
    for member in members {
        let (did_move, otherwise) = plan.edit(member, |member| match direction {
            Direction::In => (member.groups.insert(group.id.clone()), "already in"),
            Direction::Out => (member.groups.remove(&group.id), "not in"),
        })?;
        if did_move {
            moved += 1;
            plan.touch(&member.id);
            plan.detail(&member.name);
        } else {
            plan.skip(&member.name, format!("{otherwise} {}", group.name));
        }
    }
    Ok(moved)
}

pub(super) fn kept_by_hand(group: &Group) -> Result<&Group> {
    if group.birth_years.is_some() {
        return Err(Error::blocked(
            "That group is kept by birth year, so its members cannot be chosen. Use another group, or change how this one is kept.").at("group").needs_page(&format!("/dashboard/groups/{}", group.id)));
    }
    Ok(group)
}
