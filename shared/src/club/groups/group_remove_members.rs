use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moving::{Direction, kept_by_hand, move_members};
use crate::Result;
use crate::base::error::At;
use crate::base::text;
use crate::club::members::Who;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;

#[derive(Deserialize, JsonSchema)]
pub struct GroupRemoveMembers {
    /// The group's name or id.
    pub group: String,
    #[serde(flatten)]
    pub who: Who,
}

#[derive(Serialize, JsonSchema)]
pub struct Removed {
    pub group: String,
    pub removed: usize,
    pub skipped: usize,
}

impl Change for GroupRemoveMembers {
    const ABOUT: About =
        About::new("group_remove_members", "Remove members from a group", Risk::ChangesData, Permission::Roster)
            .description(
                "Takes members out of a group. They stay members of the club. Those not in the group are skipped.",
            )
            .example(r#"{"group": "Youth", "match": {"query": "maya"}}"#);
    type Output = Removed;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Removed> {
        let members = self.who.required(club).await?;
        let group = kept_by_hand(club.roster().await?.find_group(&self.group).at("group")?)?;
        let removed = move_members(plan, group, members.iter().copied(), Direction::Out)?;
        plan.summary(format!("Remove {} from {}", text::count(removed, "member"), group.name));
        Ok(Removed { group: group.name.clone(), removed, skipped: members.len() - removed })
    }
}
