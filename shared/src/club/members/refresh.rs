//! Each day, what is derived from private fields catches up: someone turns 18, or an undo put back an old birthday.

use serde::{Deserialize, Serialize};

use super::details::Details;
use crate::Result;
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
