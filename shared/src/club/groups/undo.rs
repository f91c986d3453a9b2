//! An undo keeps the rules that a direct change to a group keeps.

use super::group_save::check_room_for;
use crate::club::roster::Group;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub(super) async fn check(club: &Reader, plan: &mut Plan) -> Result<()> {
    let roster = club.roster().await?;
    let edited = plan.edited::<Group>()?;
    for group in edited.values().flatten() {
        if let Some(other) = roster.find_group(&group.name).ok().filter(|other| !edited.contains_key(other.id.as_str()))
        {
            return Err(Error::blocked(format!(
                "There is now another group called \"{}\". Rename or delete it first.",
                other.name
            )));
        }
    }
    let returning = edited.values().flatten().filter(|group| roster.group(&group.id).is_none());
    check_room_for(returning.count(), roster)
}
