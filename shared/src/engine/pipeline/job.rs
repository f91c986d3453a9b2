//! A change too large for one transaction.
//!
//! Its commit stages the chunks and notes the job in the tenant's head. Each step then saves one chunk and
//! moves that note on, in one transaction, so a step can be repeated or raced and still happens once. Other
//! changes wait until the note is gone, and so cannot come between what was previewed and what is saved.

use std::time::{Duration, Instant};

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::commit::{Step, advance};
use super::journal::Journal;
use crate::engine::queue;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Stored, Write};
use crate::{App, Result};

/// How long the request that confirmed the change works on it, before it answers and leaves the rest.
const INLINE: Duration = Duration::from_secs(10);
const WORKER_STEPS_IN: SignedDuration = SignedDuration::from_secs(15);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub journal: Journal,
    pub chunks: usize,
    pub chunks_saved: usize,
    skipped: usize,
}

impl Job {
    pub(super) fn new(journal: Journal, chunks: usize) -> Self {
        Self { journal, chunks, chunks_saved: 0, skipped: 0 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub finished: bool,
    pub skipped: usize,
}

#[derive(Serialize, Deserialize)]
pub struct FinishJob;

impl Task for FinishJob {
    const KIND: &'static str = "finish-job";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let progress = self::run(run.app, run.principal.tenant().clone(), run.deadline).await?;
        Ok(if progress.finished { Next::Done } else { Next::At(run.app.clock.now()) })
    }
}

/// Works on the tenant's job, if it has one, until it is done, and reports on it a few times a second.
pub async fn finish_job(app: &App, tenant: &str, report: &(dyn Fn(&Job) + Sync)) -> Result<()> {
    while let Some(head) = Tenant::load(app, tenant).await?
        && let Some(job) = &head.state.job
    {
        report(job);
        run(app, head, Instant::now() + Duration::from_millis(250)).await?;
    }
    Ok(())
}

/// The task that finishes the job if the request that began it does not.
pub(super) fn safety_net(app: &App, tenant: &str) -> Result<Write> {
    queue::enqueue(&app.store, tenant, &FinishJob, app.clock.now() + WORKER_STEPS_IN)
}

/// The change is already committed, so a failure here only leaves it to the worker.
pub(super) async fn run_inline(app: &App, tenant: &str, head: Option<Stored<Tenant>>) -> Progress {
    if let Some(head) = head
        && let Ok(progress @ Progress { finished: true, .. }) = run(app, head, Instant::now() + INLINE).await
    {
        return progress;
    }
    if let Ok(at_once) = queue::enqueue(&app.store, tenant, &FinishJob, app.clock.now()) {
        let _logged = app.store.write_each(&[at_once]).await;
    }
    Progress::default()
}

async fn run(app: &App, mut head: Stored<Tenant>, deadline: Instant) -> Result<Progress> {
    let Some(journal) = head.state.job.as_ref().map(|job| job.journal.clone()) else {
        return Ok(Progress { finished: true, skipped: 0 });
    };
    let mut skipped = 0;
    while let Some(job) = head.state.job.clone().filter(|job| job.journal == journal) {
        if Instant::now() >= deadline {
            return Ok(Progress { finished: false, skipped });
        }
        match step(app, &head, job).await? {
            Some(stepped) => (head, skipped) = stepped,
            None => match Tenant::load(app, &head.id).await? {
                Some(current) => head = current,
                None => break,
            },
        }
    }
    Ok(Progress { finished: true, skipped })
}

/// Saves the next chunk, and returns the new head with the count of writes skipped so far; or `None` if
/// another runner moved the job first.
async fn step(app: &App, head: &Stored<Tenant>, mut job: Job) -> Result<Option<(Stored<Tenant>, usize)>> {
    let records = app.store.partition(&head.id);
    let edits = job.journal.chunk(&records, job.chunks_saved).await?;
    let mut writes: Vec<Write> = edits.into_iter().map(|edit| edit.write).collect();
    job.chunks_saved += 1;
    loop {
        let (mut next, mut transaction) = (head.value.clone(), writes.clone());
        next.state.job = (job.chunks_saved < job.chunks).then(|| job.clone());
        if next.state.job.is_none()
            && job.skipped > 0
            && let Some(entry) = records.get::<Activity>(&job.journal.activity).await?
        {
            let mut reported = entry.value.clone();
            reported.skipped = job.skipped;
            transaction.push(records.save(Some(&entry), &reported)?);
        }
        match advance(app, head, next, transaction).await? {
            Step::Done(head) => return Ok(Some((*head, job.skipped))),
            Step::Outdated(positions) if positions.iter().any(|&position| position >= writes.len()) => return Ok(None),
            Step::Outdated(positions) => {
                job.skipped += positions.len();
                positions.into_iter().rev().for_each(|position| drop(writes.remove(position)));
            }
        }
    }
}
