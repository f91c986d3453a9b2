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
pub struct GroupAddMembers {
    /// The group's name or id.
    pub group: String,
    #[serde(flatten)]
    pub who: Who,
}

#[derive(Serialize, JsonSchema)]
pub struct Added {
    pub group: String,
    pub added: usize,
    pub skipped: usize,
}

impl Change for GroupAddMembers {
    const ABOUT: About =
        About::new("group_add_members", "Add members to a group", Risk::ChangesData, Permission::Roster)
            .description(
                "Adds members to a group. Those already in it are skipped. To make the group first, use group_save.",
            )
            .example(r#"{"group": "Adults", "match": {"query": "maya"}}"#);
    type Output = Added;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Added> {
        let members = self.who.required(club).await?;
        let group = kept_by_hand(club.roster().await?.find_group(&self.group).at("group")?)?;
        let added = move_members(plan, group, members.iter().copied(), Direction::In)?;
        plan.summary(format!("Add {} to {}", text::count(added, "member"), group.name));
        Ok(Added { group: group.name.clone(), added, skipped: members.len() - added })
    }
}
