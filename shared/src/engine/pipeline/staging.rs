//! Where a large change waits to be saved: in a few files, which take a moment to write, whereas the tenant's
//! partition would take a second for every megabyte.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Plan;
use super::activity::Activity;
use super::footprint::Footprint;
use super::journal::{self, Edit, Journal};
use crate::engine::queue::{self, Next, Task, TaskRun};
use crate::platform::files::Area;
use crate::{App, Result};

/// Keeps a file under 4 MB.
const CHUNKS_IN_FILE: usize = 12;
const FILES_AT_ONCE: usize = 8;
/// Longer than any request stages for.
const LOOK_AGAIN_AFTER: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Staged {
    pub writes: Footprint,
    /// When it was planned, if each step is to keep its chunk for undo.
    pub journal_from: Option<Timestamp>,
    pub format: u32,
}

/// The file that a runner has open, by its path.
#[derive(Default)]
pub(super) struct OpenFile(Option<(String, Vec<Vec<Edit>>)>);

impl Staged {
    /// Also returns the number of chunks.
    pub async fn put(app: &App, plan: Plan, activity: &Activity) -> Result<(Self, usize)> {
        let staged = Self {
            writes: Footprint::written_by(&plan)?,
            journal_from: plan.no_undo.is_none().then_some(plan.now),
            format: plan.format,
        };
        let tenant = &plan.head.id;
        let journal = &activity.journal();
        let discard = DiscardStaged(journal.clone());
        app.store.write_each(&[queue::enqueue(&app.store, tenant, &discard, plan.now + LOOK_AGAIN_AFTER)?]).await?;
        let chunks = journal::split(plan.edits.into_values().map(|edit| {
            // A step needs a roster item's earlier state too, if the door has altered that item since.
            let is_needed = staged.journal_from.is_some() || edit.write.key.in_roster();
            Edit { before: edit.before.filter(|_| is_needed), ..edit }
        }))?;
        let put = |(file, chunks): (usize, &[Vec<Edit>])| {
            let bytes = serde_json::to_vec(chunks);
            async move { app.files.put(&path(tenant, journal, file), bytes?).await }
        };
        let files = (0..chunks.len().div_ceil(CHUNKS_IN_FILE)).map(|file| {
            let start = file * CHUNKS_IN_FILE;
            put((file, &chunks[start..chunks.len().min(start + CHUNKS_IN_FILE)]))
        });
        stream::iter(files).buffer_unordered(FILES_AT_ONCE).try_collect::<()>().await?;
        Ok((staged, chunks.len()))
    }

    pub async fn discard(app: &App, tenant: &str, journal: &Journal) -> Result<()> {
        for path in app.files.list(&folder(tenant, journal)).await? {
            app.files.delete(&path).await?;
        }
        Ok(())
    }
}

impl OpenFile {
    /// `None` if its file is missing or damaged.
    pub async fn chunk(
        &mut self,
        app: &App,
        tenant: &str,
        journal: &Journal,
        index: usize,
    ) -> Result<Option<Vec<Edit>>> {
        let file = path(tenant, journal, index / CHUNKS_IN_FILE);
        if self.0.as_ref().is_none_or(|(open, _)| *open != file) {
            let bytes = app.files.get(&file).await?;
            self.0 = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).map(|chunks| (file, chunks));
        }
        Ok(self.0.as_ref().and_then(|(_, chunks)| chunks.get(index % CHUNKS_IN_FILE).cloned()))
    }
}

fn folder(tenant: &str, journal: &Journal) -> String {
    let area = if journal.private { Area::Private } else { Area::Shared };
    area.path(tenant, &format!("staged/{}/", journal.activity))
}

fn path(tenant: &str, journal: &Journal, file: usize) -> String {
    format!("{}{file}", folder(tenant, journal))
}

/// For the files of a request that died. It is queued before they are written.
#[derive(Serialize, Deserialize)]
pub(in crate::engine) struct DiscardStaged(pub(super) Journal);

impl Task for DiscardStaged {
    const KIND: &'static str = "discard-staged";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let head = run.principal.tenant();
        if head.state.job.as_ref().is_some_and(|job| job.journal == self.0) {
            return Ok(Next::At(run.app.clock.now() + LOOK_AGAIN_AFTER));
        }
        Staged::discard(run.app, &head.id, &self.0).await.map(|()| Next::Done)
    }
}
