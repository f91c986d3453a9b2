//! Making a change at once: for a person's own form on the site, the operator, and the worker.

use super::commit::{Committed, Receipt, commit};
use super::token::Pending;
use super::waiting::{draft_if_free, until_its_turn};
use super::{Plan, Planner, finish_job};
use crate::base::id;
use crate::base::secret::Digest;
use crate::engine::principal::{Presumed, Principal};
use crate::{App, Error, Result};

pub async fn apply(app: &App, principal: &Principal, change: &dyn Planner) -> Result<Committed> {
    apply_unless(app, principal, change, None, |_| false).await?.ok_or_else(dropped)
}

/// Like [`apply`], and spends `once` in the change's own transaction. A repeat fails with `Kind::TokenUsed`.
pub async fn apply_once(app: &App, principal: &Principal, change: &dyn Planner, once: &Digest) -> Result<Committed> {
    apply_unless(app, principal, change, Some(once), |_| false).await?.ok_or_else(dropped)
}

/// For the server's own upkeep, on the tenant as it is now. A plan that changes nothing leaves no entry in the log.
pub async fn apply_if_needed(app: &App, system: &Principal, change: &dyn Planner) -> Result<()> {
    apply_unless(app, &system.refreshed(app).await?, change, None, Plan::changes_nothing).await.map(drop)
}

/// Like [`apply`], but it stays until a large change is wholly saved. For callers with no time limit.
pub async fn apply_whole(app: &App, principal: &Principal, change: &dyn Planner) -> Result<Committed> {
    let mut committed = apply(app, principal, change).await?;
    if committed.finished == Some(false) {
        finish_job(app, &principal.tenant().id, &|_| {}).await?;
        committed.finished = Some(true);
    }
    Ok(committed)
}

async fn apply_unless(
    app: &App,
    principal: &Principal,
    change: &dyn Planner,
    once: Option<&Digest>,
    is_needless: fn(&Plan) -> bool,
) -> Result<Option<Committed>> {
    if principal.is_under_rules() {
        return Err(Error::internal("a key's change must be confirmed"));
    }
    let seed = &id::random("");
    let refuse_repeat = || async {
        match once {
            Some(once) => Pending::refuse_if_stored(app, &principal.tenant().id, once).await,
            None => Ok(()),
        }
    };
    until_its_turn(app, principal.into(), |caller: Presumed| async move {
        let principal = caller.proved().await?;
        let (unspent, drafted) = tokio::join!(refuse_repeat(), draft_if_free(app, &principal, change, seed));
        unspent?;
        if drafted.is_err() {
            // What stands in its way may be its own twin, committed since.
            refuse_repeat().await?;
        }
        let Some((plan, result)) = drafted? else { return Ok(None) };
        if is_needless(&plan) {
            return Ok(Some(None));
        }
        Ok(commit(app, &principal, plan, result, once.map(Receipt::Once)).await?.map(Some))
    })
    .await
}

fn dropped() -> Error {
    Error::internal("a change was dropped")
}
