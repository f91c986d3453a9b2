//! The site's group form, which can also keep a group by birth year. No key can call it.

use super::group_save::GroupSave;
use super::moving::{Direction, move_members};
use crate::base::error::At;
use crate::base::id::GroupId;
use crate::base::text;
use crate::club::members::details::Details;
use crate::club::roster::Group;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub struct GroupDefine {
    /// `None` creates a group.
    pub group: Option<String>,
    pub name: String,
    /// With `None`, a group keeps its members and is kept by hand from now on.
    pub birth_years: Option<(i16, i16)>,
}

impl Change for GroupDefine {
    const ABOUT: About = About::new("group_define", "Save a group", Risk::ChangesData, Permission::Roster);
    type Output = GroupId;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<GroupId> {
        if self.birth_years.is_some_and(|(first, last)| !(1900..=last).contains(&first) || last > 2200) {
            return Err(Error::invalid("Write both years with four digits, the earlier one first.").at("birth_years"));
        }
        let save = match &self.group {
            Some(id) => GroupSave { name: id.clone(), rename_to: Some(self.name.clone()) },
            None => GroupSave { name: self.name.clone(), rename_to: None },
        };
        let saved = save.plan(club, plan).await.at("name")?;
        let roster = club.roster().await?;
        if self.group.is_none() && !saved.created {
            return Err(Error::blocked(format!(
                "There is already a group called \"{}\". Choose another name.",
                saved.name
            ))
            .at("name"));
        }
        let group = Group { id: saved.id, name: saved.name, birth_years: self.birth_years };
        let before = roster.group(&group.id);
        plan.save(before, &group)?;
        if before.is_some_and(|before| before.birth_years != group.birth_years || before.name == group.name) {
            // Keys read summaries, so the years stay out of it.
            let how = if group.birth_years.is_some() { "birth year" } else { "hand" };
            plan.summary(format!("Keep the group {} by {how}", group.name));
        }
        if let Some((first, last)) = group.birth_years {
            let details = Details::of_everyone(club).await?;
            let fits = |id: &str| details.get(id).is_some_and(|details| details.fits(&group));
            let misplaced = roster.members().filter(|member| fits(&member.id) != member.groups.contains(&group.id));
            let (joining, leaving): (Vec<_>, Vec<_>) = misplaced.partition(|member| fits(&member.id));
            let joined = text::count(move_members(plan, &group, joining, Direction::In)?, "member");
            let left = move_members(plan, &group, leaving, Direction::Out)?;
            plan.note(format!("Born {first} to {last}: {joined} will join, and {left} will leave"));
            plan.note("Keys and apps will see who is in the group, but no birthday");
        }
        Ok(group.id)
    }
}
