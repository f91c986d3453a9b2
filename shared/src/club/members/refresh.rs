//! Keeping up what is derived from private fields: each day, since someone turns 18, and after an undo.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::details::Details;
use crate::Result;
use crate::club::roster::{Group, Member};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::engine::tenant::TenantKind;

#[derive(Serialize, Deserialize)]
pub(super) struct Refresh;

impl Task for Refresh {
    const KIND: &'static str = "members-refresh";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let TaskRun { app, principal, .. } = run;
        if principal.tenant().kind == TenantKind::Club {
            pipeline::apply_if_needed(app, principal, &self).await?;
        }
        Ok(Next::Done)
    }
}

impl Change for Refresh {
    const ABOUT: About =
        About::new("members_refresh", "Daily upkeep of member records", Risk::ChangesData, Permission::Administer);
    type Output = ();

    /// It names nobody: keys read the log, and the entry's date would be that person's birthday.
    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo("The daily upkeep has no undo.");
        let (roster, mut details) = tokio::try_join!(club.roster(), Details::of_everyone(club))?;
        for stored in roster.members() {
            let mut member = stored.value.clone();
            details.remove(&member.id).unwrap_or_default().derive(&mut member, club, roster);
            if member != stored.value {
                plan.save(Some(stored), &member)?;
            }
        }
        Ok(())
    }
}

/// An undo may put back a birthday, a member or a group that is kept by birth year.
pub(super) async fn after_undo(club: &Reader, plan: &mut Plan) -> Result<()> {
    let roster = club.roster().await?;
    let groups = plan.edited::<Group>()?;
    let details = plan.edited::<Details>()?;
    let is_by_age = |id: &str, planned: &Option<Group>| {
        planned.iter().chain(roster.group(id).map(|group| &group.value)).any(|group| group.birth_years.is_some())
    };
    let bears_on_everyone = groups.iter().any(|(id, planned)| is_by_age(id, planned));
    if !club.sees_everything_private() {
        return if bears_on_everyone { plan.enqueue(&Refresh) } else { Ok(()) };
    }
    let mut affected: HashMap<String, Details> = HashMap::new();
    if bears_on_everyone {
        let mut stored = Details::of_everyone(club).await?;
        affected.extend(
            roster.members().map(|member| (member.id.to_string(), stored.remove(&member.id).unwrap_or_default())),
        );
    }
    affected.extend(details.into_iter().map(|(id, planned)| (id, planned.unwrap_or_default())));

    let unchanged = roster.groups().filter(|group| !groups.contains_key(&*group.id)).map(|group| &group.value);
    let groups_after: Vec<&Group> = unchanged.chain(groups.values().flatten()).collect();
    let mut members = plan.edited::<Member>()?;
    for (id, details) in affected {
        let stored = roster.member(&id).map(|listed| &**listed);
        let Some(mut member) = members.remove(&id).unwrap_or_else(|| stored.map(|stored| stored.value.clone())) else {
            continue;
        };
        member.groups.retain(|group| !matches!(groups.get(&**group), Some(None)));
        details.derive_flags(&mut member, club.today(), &club.tenant().zone);
        details.derive_groups(&mut member, groups_after.iter().copied());
        plan.save(stored, &member)?;
    }
    Ok(())
}
