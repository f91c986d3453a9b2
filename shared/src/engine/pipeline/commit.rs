//! Committing a plan. One transaction spends the token, makes the writes, logs the activity and queues the
//! work; its version check of the tenant's head fails if any other change came after the plan's reads.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::activity::Activity;
use super::job::Job;
use super::token::{Pending, Spent};
use super::{Plan, Planner, draft, job, journal};
use crate::base::id;
use crate::engine::principal::Principal;
use crate::engine::tenant::Tenant;
use crate::platform::store::{Backoff, Commit, Expect, Stored, Table, Write};
use crate::{App, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Committed {
    pub changed: bool,
    pub action: &'static str,
    pub activity_id: String,
    pub result: Value,
    /// Only for a change too large for one transaction. If false, the rest is being saved in the background.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<bool>,
    /// Records of a large change that had been altered meanwhile, and were left as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<usize>,
}

/// Makes a change at once: for an admin's own form on the site, the operator, and the worker.
pub async fn apply(app: &App, principal: &Principal, change: &dyn Planner) -> Result<Committed> {
    let committed = apply_unless(app, principal, change, |_| false).await?;
    committed.ok_or_else(|| Error::internal("a change was dropped"))
}

/// For the server's own upkeep, on the tenant as it is now. A plan that changes nothing leaves no entry in the log.
pub async fn apply_if_needed(app: &App, system: &Principal, change: &dyn Planner) -> Result<()> {
    apply_unless(app, &system.refreshed(app).await?, change, Plan::changes_nothing).await.map(drop)
}

async fn apply_unless(
    app: &App,
    principal: &Principal,
    change: &dyn Planner,
    is_needless: fn(&Plan) -> bool,
) -> Result<Option<Committed>> {
    if principal.actor().is_program() {
        return Err(Error::internal("a key's change must be confirmed"));
    }
    let seed = id::random("");
    let mut turn = Turn::take(app, principal).await?;
    loop {
        let (plan, result) = draft(app, turn.principal(), change, &seed).await?;
        if is_needless(&plan) {
            return Ok(None);
        }
        if let Some(committed) = turn.commit(plan, result, None).await? {
            return Ok(Some(committed));
        }
        turn.wait_for_next().await?;
    }
}

/// Like [`apply`], but it stays until a large change is wholly saved. For callers with no time limit.
pub async fn apply_whole(app: &App, principal: &Principal, change: &dyn Planner) -> Result<Committed> {
    let mut committed = apply(app, principal, change).await?;
    if committed.finished == Some(false) {
        job::finish_job(app, &principal.tenant().id, &|_| {}).await?;
        committed.finished = Some(true);
    }
    Ok(committed)
}

/// A caller's place among the changes that contend for one tenant.
pub(super) struct Turn<'a> {
    app: &'a App,
    principal: Principal,
    backoff: Backoff,
}

impl<'a> Turn<'a> {
    pub(super) async fn take(app: &'a App, principal: &Principal) -> Result<Self> {
        let mut turn = Self { app, principal: principal.clone(), backoff: Backoff::default() };
        if principal.tenant().state.job.is_some() {
            turn.wait_for_next().await?;
        }
        Ok(turn)
    }

    pub(super) fn principal(&self) -> &Principal {
        &self.principal
    }

    /// Pauses, and reads the tenant again until no large change is under way.
    pub(super) async fn wait_for_next(&mut self) -> Result<()> {
        loop {
            if self.backoff.is_spent() {
                return Err(Error::blocked(
                    "The club is busy saving other changes, so nothing was changed. Try again in a minute.",
                ));
            }
            self.backoff.pause().await?;
            self.principal = self.principal.refreshed(self.app).await?;
            if self.principal.tenant().state.job.is_none() {
                return Ok(());
            }
        }
    }

    /// `None` means that another change got in first, and nothing was changed.
    pub(super) async fn commit(
        &self,
        mut plan: Plan,
        result: Value,
        token: Option<&Stored<Pending>>,
    ) -> Result<Option<Committed>> {
        let (app, head) = (self.app, self.principal.tenant());
        let records = app.store.partition(&head.id);
        let private = plan.edits.keys().any(|key| key.table == Table::Private);
        let activity = Activity::of(&plan, self.principal.actor(), private);
        let mut edits = std::mem::take(&mut plan.edits);
        if plan.no_undo.is_some() {
            edits.values_mut().for_each(|edit| edit.before = None);
        }
        let mut chunks = journal::split(edits.into_values())?;
        let is_job = chunks.len() > 1;

        let mut staged = activity.audience_writes(&records, &plan.people)?;
        let mut writes = vec![records.save(None, &activity)?];
        if is_job {
            plan.head.state.job = Some(Job::new(activity.journal(), chunks.len()));
            writes.push(job::safety_net(app, &head.id)?);
            for (index, chunk) in chunks.into_iter().enumerate() {
                staged.push(activity.journal().write(&records, index, chunk, plan.now)?);
            }
        } else if let Some(chunk) = chunks.pop() {
            writes.extend(chunk.iter().map(|edit| edit.write.clone()));
            if plan.no_undo.is_none() {
                writes.push(activity.journal().write(&records, 0, chunk, plan.now)?);
            }
        }
        if let Some(token) = token {
            writes.push(Pending::spend(token, &records, Spent::OnActivity(activity.id.clone()))?);
        }
        app.store.write_each(&staged).await?;
        for (path, bytes) in plan.files {
            app.files.put(&path, bytes).await?;
        }

        let head = match advance(app, head, plan.head, writes).await {
            Ok(Step::Done(head)) => Some(*head),
            Ok(Step::Outdated(_)) => {
                let unstage = |write: Write| Write::discard(write.key);
                app.store.write_each(&staged.into_iter().map(unstage).collect::<Vec<_>>()).await?;
                return Ok(None);
            }
            // The transaction may have committed although no answer says so. Its activity entry tells.
            Err(error) => records.get::<Activity>(&activity.id).await?.map(|_| None).ok_or(error)?,
        };
        let progress = if is_job { Some(job::run_inline(app, &self.principal.tenant().id, head).await) } else { None };
        Ok(Some(Committed {
            changed: true,
            action: plan.about.name,
            activity_id: activity.id,
            result,
            finished: progress.map(|progress| progress.finished),
            skipped: progress.map(|progress| progress.skipped).filter(|&skipped| skipped > 0),
        }))
    }
}

pub(super) enum Step {
    Done(Box<Stored<Tenant>>),
    /// The positions of the writes that were outdated. The head comes after the last of them.
    Outdated(Vec<usize>),
}

/// Commits writes as the tenant's next revision, and keeps the head's account of the roster true.
pub(super) async fn advance(
    app: &App,
    head: &Stored<Tenant>,
    mut next: Tenant,
    mut writes: Vec<Write>,
) -> Result<Step> {
    let state = &mut next.state;
    state.revision += 1;
    for write in writes.iter_mut().filter(|write| write.key.in_roster()) {
        write.revision = Some(state.revision);
        if let Expect::Version(replaced) = write.expect {
            state.roster_sum ^= replaced;
            state.roster_items = state.roster_items.saturating_sub(1);
        }
        if write.document().is_some() {
            state.roster_sum ^= write.version;
            state.roster_items += 1;
        }
    }
    let head_write = app.store.partition(&head.id).save(Some(head), &next)?;
    let version = head_write.version;
    writes.push(head_write);
    Ok(match app.store.commit(&writes).await? {
        Commit::Done => {
            app.rosters.follow(head, &next, &writes).await?;
            let next = Stored { value: next, version };
            app.seen.heads.put(&next.id, next.clone());
            Step::Done(Box::new(next))
        }
        Commit::Outdated(positions) => Step::Outdated(positions),
    })
}
