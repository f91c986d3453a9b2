use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_GROUPS, MAX_NAME_LENGTH};
use crate::base::error::At;
use crate::base::id::GroupId;
use crate::base::text;
use crate::club::roster::{Group, Roster};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct GroupSave {
    /// The new group's name; or, with rename_to, an existing group's name or id.
    pub name: String,
    pub rename_to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    pub id: GroupId,
    pub name: String,
    pub created: bool,
}

impl Change for GroupSave {
    const ABOUT: About = About::new("group_save", "Create or rename a group", Risk::ChangesData, Permission::Roster)
        .description("Creates a group, or renames one. Creating a group that already exists changes nothing.")
        .example(r#"{"name": "Summer camp"}"#);
    type Output = Saved;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Saved> {
        let roster = club.roster().await?;
        let argument = if self.rename_to.is_some() { "rename_to" } else { "name" };
        let name =
            text::line("group's name", self.rename_to.as_ref().unwrap_or(&self.name), MAX_NAME_LENGTH).at(argument)?;
        let namesake = roster.find_group(&name).ok();
        let renamed = self.rename_to.as_ref().map(|_| roster.find_group(&self.name)).transpose().at("name")?;
        let group = match (renamed, namesake) {
            (Some(old), Some(other)) if old.id != other.id => {
                return Err(Error::blocked(format!(
                    "There is already a group called \"{}\". Choose another name.",
                    other.name
                ))
                .at(argument));
            }
            (Some(old), _) => {
                plan.summary(format!("Rename the group {} to {name}", old.name));
                Group { name, ..old.value.clone() }
            }
            (None, Some(existing)) => {
                plan.summary(format!("Leave the group {} as it is: it already exists", existing.name));
                existing.value.clone()
            }
            (None, None) => {
                check_room_for(1, roster)?;
                plan.summary(format!("Create the group {name}"));
                Group { id: plan.new_id(), name, birth_years: None }
            }
        };
        let before = renamed.or(namesake);
        plan.relies_on(&group.id);
        plan.save(before, &group)?;
        Ok(Saved { id: group.id, name: group.name, created: before.is_none() })
    }
}

pub(super) fn check_room_for(more: usize, roster: &Roster) -> Result<()> {
    if more > 0 && roster.groups().len() + more > MAX_GROUPS {
        return Err(Error::blocked(format!("A club can have {MAX_GROUPS} groups. Delete one first.")));
    }
    Ok(())
}
