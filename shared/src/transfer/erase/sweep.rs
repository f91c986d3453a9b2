//! The part of an erasure that reaches beyond the person's own records. It works in rounds, so a tenant can be of
//! any size.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::search::{Findings, Search};
use crate::club::files;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::activity::Activity;
use crate::engine::principal::Principal;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::store::{Range, Write};
use crate::transfer::departed::Departure;
use crate::transfer::scratch;
use crate::{App, Result};

const NO_UNDO: &str = "That change involved someone who has since been erased, so it cannot be undone.";
pub(super) const FOR_GOOD: &str = "An erasure cannot be undone.";
const ROUND_IN_A_REQUEST: Duration = Duration::from_secs(3);

/// Finishes all of a tenant's erasures.
#[derive(Serialize, Deserialize)]
pub struct Sweep;

impl Sweep {
    /// The worker does this in any case; calling it spares the wait.
    pub async fn now(app: &App, tenant: &str) -> Result<()> {
        while round(app, tenant, Instant::now() + ROUND_IN_A_REQUEST).await? {}
        Ok(())
    }
}

impl Task for Sweep {
    const KIND: &'static str = "sweep-erased";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let more = round(run.app, &run.principal.tenant().id, run.deadline).await?;
        Ok(if more { Next::At(run.app.clock.now()) } else { Next::Done })
    }
}

pub(super) async fn is_under_way(tenant: &Reader) -> Result<bool> {
    Ok(!tenant.list::<Search>(Range::all().limit(1)).await?.is_empty())
}

/// Searches on, and cleans what it finds. The progress is saved last, so a round can be repeated or raced.
/// False means that there is no one to search for.
async fn round(app: &App, tenant: &str, deadline: Instant) -> Result<bool> {
    // A large erasure may not have saved its search yet.
    pipeline::finish_job(app, tenant, &|_| {}).await?;
    let records = app.store.partition(tenant);
    let Some(before) = records.list::<Search>(Range::all().limit(1)).await?.pop() else { return Ok(false) };
    let system = Principal::system(app, tenant).await?;
    let mut search = before.value.clone();
    let findings = search.go_on(app, &Reader::new(app, &system)?, deadline).await?;

    let clean = Clean { search, findings };
    pipeline::apply_if_needed(app, &system, &clean).await?;
    let Clean { search, findings } = clean;
    pipeline::finish_job(app, tenant, &|_| {}).await?;
    app.store.write_each(&Vec::from_iter(findings.to_delete.into_iter().map(Write::discard))).await?;
    let progress = if search.is_finished() {
        scratch::tidy(app, tenant).await?;
        records.remove(&before)
    } else {
        records.save(Some(&before), &search)?
    };
    let _raced = app.store.commit(&[progress]).await?;
    Ok(true)
}

struct Clean {
    search: Search,
    findings: Findings,
}

impl Change for Clean {
    const ABOUT: About =
        About::new("traces_erase", "Take an erased person out of other records", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        let Self { search, findings } = self;
        plan.no_undo(FOR_GOOD);
        let activities = Vec::from_iter(&findings.activities);
        let (items, entries) =
            tokio::try_join!(tenant.items(findings.to_clean.clone()), tenant.get_many::<Activity>(&activities))?;
        for item in items {
            let shape = tenant.declarations().shape(&item.key)?;
            if let Some(document) = search.cleaned(shape, &item)? {
                plan.write_without_undo(shape.save(tenant, Some(&item), document)?);
            }
        }
        for entry in entries.iter().filter(|entry| entry.no_undo.is_none()) {
            plan.edit(entry, |entry| entry.no_undo = Some(NO_UNDO.to_owned()))?;
        }
        if let Some((file, digest, bytes)) = &findings.file {
            files::transfer::rewrite(tenant, plan, (file, digest), bytes.clone()).await?;
        }
        if search.is_finished() {
            // The search has recalled what they were called earlier, and an old list may have that.
            let person = search.walk.id();
            let before = tenant.get::<Departure>(&search.walk.id()).await?;
            let unnoted = Departure { person, at: tenant.now(), ..Departure::default() };
            let departure = before.as_deref().cloned().unwrap_or(unnoted);
            departure.save(tenant, plan, before.as_ref(), &search.walk.person).await?;
        }
        Ok(())
    }
}
