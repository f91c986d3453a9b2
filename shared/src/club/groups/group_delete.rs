use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moving::{Direction, move_members};
use crate::Result;
use crate::base::error::At;
use crate::base::id::GroupId;
use crate::base::text;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;

#[derive(Deserialize, JsonSchema)]
pub struct GroupDelete {
    /// The group's name or id.
    pub group: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    pub id: GroupId,
    pub name: String,
    pub member_count: usize,
}

impl Change for GroupDelete {
    const ABOUT: About = About::new("group_delete", "Delete a group", Risk::Deletes, Permission::Roster)
        .description("Deletes a group. Its members stay members of the club.")
        .example(r#"{"group": "Volunteers"}"#);
    type Output = Deleted;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Deleted> {
        let roster = club.roster().await?;
        let group = roster.find_group(&self.group).at("group")?;
        let members = roster.members().filter(|member| member.groups.contains(&group.id));
        let member_count = move_members(plan, group, members, Direction::Out)?;
        plan.remove(group)?;
        plan.summary(format!("Delete the group {}, which has {}", group.name, text::count(member_count, "member")));
        Ok(Deleted { id: group.id.clone(), name: group.name.clone(), member_count })
    }
}
