//! An undo keeps the rules that a direct change to a member keeps.

use std::collections::HashMap;

use super::member_save::refuse_shared_number;
use super::refresh;
use crate::Result;
use crate::club::roster::{Member, Roster};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;

pub(super) async fn follow(club: &Reader, plan: &mut Plan) -> Result<()> {
    check_numbers(club.roster().await?, plan)?;
    refresh::after_undo(club, plan).await
}

fn check_numbers(roster: &Roster, plan: &Plan) -> Result<()> {
    let edited = plan.edited::<Member>()?;
    let present_number =
        |member: &Member| roster.member(&member.id).and_then(|present| present.usa_fencing_id.as_deref());
    let mut regaining = HashMap::new();
    for member in edited.values().flatten() {
        let number = member.usa_fencing_id.as_deref().filter(|&number| Some(number) != present_number(member));
        regaining.extend(number.map(|number| (number, member)));
    }
    if regaining.is_empty() {
        return Ok(());
    }
    for present in roster.members() {
        let Some(other) = edited.get(present.id.as_str()).map_or(Some(&present.value), Option::as_ref) else {
            continue;
        };
        let Some(member) = other.usa_fencing_id.as_deref().and_then(|number| regaining.get(number)) else { continue };
        // A duplicate may come back as it was before it was merged into this member.
        if !present.ids().any(|id| *id == member.id) {
            refuse_shared_number(member, std::iter::once(other))?;
        }
    }
    Ok(())
}
