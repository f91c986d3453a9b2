//! The part of an erasure that treats every record alike. It works in rounds, so a tenant can be of any size.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::purge::Purge;
use super::search::{Findings, Search};
use super::traces::Traces;
use crate::club::files;
use crate::club::files::File;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::activity::Activity;
use crate::engine::principal::Principal;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::engine::{pipeline, queue};
use crate::formats::sheet;
use crate::platform::store::{Expect, Operation, Range, Write};
use crate::transfer::identity::Identity;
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
        while let Some(purge) = round(app, tenant, Instant::now() + ROUND_IN_A_REQUEST).await? {
            purge.now(app, tenant).await?;
        }
        Ok(())
    }
}

impl Task for Sweep {
    const KIND: &'static str = "sweep-erased";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let more = round(run.app, &run.principal.tenant().id, run.deadline).await?.is_some();
        Ok(if more { Next::At(run.app.clock.now()) } else { Next::Done })
    }
}

/// Searches on, and cleans what it finds. The progress is saved last, so a round can be repeated or raced.
/// `None` means that there is no one to search for.
async fn round(app: &App, tenant: &str, deadline: Instant) -> Result<Option<Purge>> {
    // A large erasure may not have saved its search yet.
    pipeline::finish_job(app, tenant, &|_| {}).await?;
    let records = app.store.partition(tenant);
    let Some(before) = records.list::<Search>(Range::all().limit(1)).await?.pop() else { return Ok(None) };
    let system = Principal::system(app, tenant).await?;
    let (reader, mut search) = (Reader::new(app, &system)?, before.value.clone());
    let others = Identity::of_all_but(&reader, &search.ids).await?;
    let (findings, traces) = search.go_on(app, &reader, &others, deadline).await?;

    let clean = Clean { findings, traces };
    pipeline::apply_if_needed(app, &system, &clean).await?;
    pipeline::finish_job(app, tenant, &|_| {}).await?;
    let Clean { findings, traces } = clean;
    let deletes = findings.to_delete.into_iter().map(Write::discard);
    app.store.write_each(&deletes.collect::<Vec<_>>()).await?;
    let progress = if search.is_finished() {
        clean_text_files(app, &system, &reader, &traces).await?;
        records.remove(&before)
    } else {
        records.save(Some(&before), &search)?
    };
    let purge = Purge { journals: findings.journals.into_values().collect() };
    let _raced = app.store.commit(&[progress, queue::enqueue(&app.store, tenant, &purge, app.clock.now())?]).await?;
    Ok(Some(purge))
}

struct Clean {
    findings: Findings,
    traces: Traces,
}

impl Change for Clean {
    const ABOUT: About =
        About::new("traces_erase", "Take an erased person out of other records", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        let Self { findings, traces } = self;
        let activities: Vec<&String> = findings.journals.keys().collect();
        let (items, entries) =
            tokio::try_join!(tenant.items(findings.to_clean.clone()), tenant.get_many::<Activity>(&activities))?;
        for item in items {
            if let Some(document) = item.document.as_deref().and_then(|document| traces.out_of_document(document)) {
                let put = Operation::Put { document, expires: item.expires, format: item.format };
                plan.write_without_undo(Write::new(item.key, Expect::Version(item.version), put));
            }
        }
        for entry in entries.iter().filter(|entry| entry.no_undo.is_none()) {
            plan.edit(entry, |entry| entry.no_undo = Some(NO_UNDO.to_owned()))?;
        }
        plan.no_undo(FOR_GOOD);
        Ok(())
    }
}

pub(super) fn is_text(file: &File) -> bool {
    file.media_type.starts_with("text/") || file.media_type.ends_with("xml") || file.media_type.ends_with("json")
}

/// The club's other files, such as a list of results, may name them too.
async fn clean_text_files(app: &App, system: &Principal, club: &Reader, traces: &Traces) -> Result<()> {
    for file in files::all(club).await?.into_iter().filter(is_text) {
        let Some(bytes) = club.file(file.area(), &file.stored_name).await? else { continue };
        if let Some(cleaned) = sheet::decode(&bytes).ok().and_then(|text| traces.out_of_text(&text)) {
            pipeline::apply_if_needed(app, system, &CleanFile { id: file.id.into(), cleaned }).await?;
        }
    }
    Ok(())
}

struct CleanFile {
    id: String,
    cleaned: String,
}

impl Change for CleanFile {
    const ABOUT: About =
        About::new("file_traces_erase", "Take an erased person out of a file", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo(FOR_GOOD);
        files::transfer::rewrite(club, plan, &self.id, self.cleaned.clone().into_bytes()).await
    }
}
