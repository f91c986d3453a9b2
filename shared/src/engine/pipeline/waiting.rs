//! A change's wait among the others that contend for one tenant.

use std::ops::ControlFlow::{Break, Continue};

use serde_json::Value;

use super::footprint::Footprint;
use super::{Plan, Planner, draft, job};
use crate::engine::principal::{Caller, Presumed};
use crate::platform::retry::retry_from;
use crate::{App, Error, Result};

/// Repeats an attempt that gives `None` because another change was in its way. Each repeat proves the caller again,
/// so one who is revoked or suspended meanwhile is refused.
pub(super) async fn until_its_turn<T, F: Future<Output = Result<Option<T>>>>(
    app: &App,
    first: Presumed,
    attempt: impl Fn(Presumed) -> F,
) -> Result<T> {
    let first = &first;
    let attempt = &attempt;
    let attempt = |is_repeat: bool| async move {
        let caller =
            if is_repeat { Presumed::from(&first.proved().await?.refreshed(app).await?) } else { first.clone() };
        Ok(attempt(caller).await?.map_or(Continue(true), Break))
    };
    retry_from(false, attempt, busy).await
}

pub(super) fn busy() -> Error {
    Error::blocked("The club is busy saving other changes, so nothing was changed. Try again in a minute.")
}

/// Like [`draft`], but `None` while a large change that is being saved stands in this one's way.
pub(super) async fn draft_if_free(
    app: &App,
    caller: &Caller,
    change: &dyn Planner,
    seed: &str,
) -> Result<Option<(Plan, Value)>> {
    let Some(job) = &caller.tenant().state.job else { return draft(app, caller, change, seed).await.map(Some) };
    if !change.about().goes_ahead {
        return caller.may_use(&change.about()).map(|()| None);
    }
    let (plan, result) = draft(app, caller, change, seed).await?;
    Ok(job::leaves_room_for(job, &Footprint::used_by(&plan)?).then_some((plan, result)))
}
