//! Committing a plan. One transaction spends the token, makes the writes, logs the activity and queues the
//! work; its version check of the tenant's head fails if any other change came after the plan's reads.

use std::ops::ControlFlow::{Break, Continue};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::activity::{Activity, Agreement};
use super::footprint::{Footprint, WentAhead};
use super::job::{self, Job};
use super::staging::Staged;
use super::token::{Pending, Spent};
use super::waiting::busy;
use super::{Plan, journal};
use crate::base::error::Kind;
use crate::base::id::ActivityId;
use crate::base::secret::Digest;
use crate::base::words::Part;
use crate::engine::principal::Principal;
use crate::engine::tenant::Tenant;
use crate::platform::retry::retry_from;
use crate::platform::store::{Commit, Expect, Stored, Table, Write};
use crate::{App, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Committed {
    pub changed: bool,
    pub action: &'static str,
    pub activity_id: ActivityId,
    pub result: Value,
    /// Only for a change too large for one transaction. If false, the rest is being saved in the background.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<bool>,
    /// Records of a large change that had been altered meanwhile, and were left as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<usize>,
}

/// What keeps a change from being made twice.
pub(super) enum Receipt<'a> {
    /// With the person's yes, if the change waited for one.
    Token(&'a Stored<Pending>, Option<Agreement>),
    Once(&'a Digest),
}

/// The new head, or the positions of the writes that were outdated. The head's comes after all others.
pub(in crate::engine) type Advanced = Result<Stored<Tenant>, Vec<usize>>;

/// `None` means that another change got in first, and nothing was changed.
pub(super) async fn commit(
    app: &App,
    principal: &Principal,
    mut plan: Plan,
    result: Value,
    receipt: Option<Receipt<'_>>,
) -> Result<Option<Committed>> {
    let head = principal.tenant();
    let records = app.store.partition(&head.id);
    let private = plan.edits.keys().any(|key| key.table == Table::Private);
    let mut activity = Activity::of(&plan, principal.actor(), private);
    if let Some(Receipt::Token(_, agreement)) = &receipt {
        activity.agreement.clone_from(agreement);
    }
    let mut writes = vec![records.save(None, &activity)?];
    writes.extend(match receipt {
        Some(Receipt::Token(token, _)) => {
            Some(Pending::spend(token, &records, Spent::OnActivity(activity.id.clone()))?)
        }
        Some(Receipt::Once(once)) => Some(records.save(None, &Pending::spent_on(&activity, once))?),
        None => None,
    });
    let audience = activity.audience_writes(&records, &plan.people)?;
    app.store.write_each(&audience).await?;
    for (path, bytes) in std::mem::take(&mut plan.files) {
        app.files.put(&path, bytes).await?;
    }

    let action = plan.about.name;
    let is_large = journal::is_large(plan.edits.values())?;
    let outcome = if is_large {
        commit_large(app, principal, plan, &activity, writes).await?
    } else {
        commit_small(app, principal, plan, &activity, writes).await?
    };
    let head = match outcome {
        Outcome::Committed(head) => head,
        Outcome::Overtaken => {
            let unstage = audience.into_iter().map(|write| Write::discard(write.key));
            return app.store.write_each(&Vec::from_iter(unstage)).await.map(|()| None);
        }
    };
    let progress = if is_large { Some(job::run_inline(app, &principal.tenant().id, head).await) } else { None };
    Ok(Some(Committed {
        changed: true,
        action,
        activity_id: activity.id,
        result,
        finished: progress.map(|progress| progress.finished),
        skipped: progress.map(|progress| progress.skipped).filter(|&skipped| skipped > 0),
    }))
}

enum Outcome {
    /// With the new head, unless the transaction's answer was lost.
    Committed(Option<Box<Stored<Tenant>>>),
    Overtaken,
}

async fn commit_small(
    app: &App,
    principal: &Principal,
    plan: Plan,
    activity: &Activity,
    mut writes: Vec<Write>,
) -> Result<Outcome> {
    let head = principal.tenant();
    let goes_ahead = plan.about.goes_ahead && plan.head == head.value;
    let went_ahead = if goes_ahead { Some(WentAhead::extended(&head.state, Footprint::used_by(&plan)?)) } else { None };
    if head.state.job.is_some() {
        let signal = job::someone_waits(&head.id);
        signal.raise(&app.store).await?;
        writes.push(signal.lowering(&app.store)?);
    }
    let edits = Vec::from_iter(plan.edits.into_values());
    writes.extend(edits.iter().map(|edit| edit.write.clone()));
    if plan.no_undo.is_none() && !edits.is_empty() {
        writes.push(activity.journal().write(&app.store.partition(&head.id), 0, edits, plan.now, plan.format)?);
    }
    outcome_of(app, head, activity, advance(app, head, plan.head, writes, went_ahead).await).await
}

/// Planning and staging take a while, and the changes that go ahead meanwhile need not make it start again.
async fn commit_large(
    app: &App,
    principal: &Principal,
    plan: Plan,
    activity: &Activity,
    mut writes: Vec<Write>,
) -> Result<Outcome> {
    let planned_on = principal.tenant();
    let about = plan.about;
    let settings = plan.head.clone();
    let (staged, chunks) = Staged::put(app, plan, activity).await?;
    writes.push(job::safety_net(app, &planned_on.id)?);
    let attempt = |()| async {
        let principal = principal.refreshed(app).await?;
        principal.may_use(&about)?;
        let head = principal.tenant();
        if head.state.job.is_some()
            || !WentAhead::leaves_standing(&head.state, planned_on.state.revision, &staged.writes)
        {
            return Ok(Break(Outcome::Overtaken));
        }
        let mut next = Tenant { state: head.state.clone(), ..settings.clone() };
        next.state.job = Some(Job::new(activity.journal(), chunks, staged.clone()));
        match advance(app, head, next, writes.clone(), None).await {
            Ok(Err(outdated)) if outdated == [writes.len()] => Ok(Continue(())),
            advanced => outcome_of(app, head, activity, advanced).await.map(Break),
        }
    };
    let outcome = retry_from((), attempt, busy).await;
    let may_be_committed = match &outcome {
        Ok(outcome) => matches!(outcome, Outcome::Committed(_)),
        Err(error) => error.kind == Kind::Internal,
    };
    if !may_be_committed {
        let _left_to_the_worker = Staged::discard(app, &planned_on.id, &activity.journal()).await;
    }
    outcome
}

/// A transaction may have committed although no answer says so. Its activity entry tells.
async fn outcome_of(app: &App, head: &Tenant, activity: &Activity, advanced: Result<Advanced>) -> Result<Outcome> {
    let error = match advanced {
        Ok(advanced) => return Ok(advanced.map_or(Outcome::Overtaken, |head| Outcome::Committed(Some(head.into())))),
        Err(error) => error,
    };
    if let Ok(Some(_)) = app.store.partition(&head.id).get::<Activity>(&activity.id).await {
        return Ok(Outcome::Committed(None));
    }
    let unknown = "The store did not say whether this was saved. Look at the activity log before trying again.";
    Err(Error::new(error.kind, Part::either(error.for_models(), unknown)))
}

/// Commits writes as the tenant's next revision, and keeps the head's account of the roster true.
pub(in crate::engine) async fn advance(
    app: &App,
    head: &Stored<Tenant>,
    mut next: Tenant,
    mut writes: Vec<Write>,
    went_ahead: Option<WentAhead>,
) -> Result<Advanced> {
    let state = &mut next.state;
    state.revision += 1;
    state.went_ahead = went_ahead;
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
    let next = Stored::after(&head_write, next);
    writes.push(head_write);
    if let Commit::Outdated(positions) = app.store.commit(&writes).await? {
        return Ok(Err(positions));
    }
    app.rosters.follow(head, &next, &writes).await;
    app.recent().put(&next.id, next.clone());
    Ok(Ok(next))
}
