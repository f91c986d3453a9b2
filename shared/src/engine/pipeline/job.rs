//! A change too large for one transaction.
//!
//! Its commit notes the job in the tenant's head. Each step then saves one staged chunk and moves that note on, in
//! one transaction, so a step can be repeated or raced and still happens once. A change that uses anything which
//! the job writes waits until the note is gone, and so cannot come between what was previewed and what is saved.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::carry::carry;
use super::commit::advance;
use super::footprint::Footprint;
use super::journal::{Edit, Journal};
use super::mention;
use super::staging::{OpenFile, Staged};
use crate::base::id::ActivityId;
use crate::base::words::Part;
use crate::engine::alarm::alarm;
use crate::engine::queue::{self, Next, Task, TaskRun};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Signal, Stored, Write};
use crate::{App, Error, Result};

/// How long the request that confirmed the change works on it, before it answers and leaves the rest.
const INLINE: Duration = Duration::from_secs(10);
const WORKER_STEPS_IN: SignedDuration = SignedDuration::from_secs(15);
/// Long enough for a small change to be planned and committed between two steps.
const STANDING_BACK: Duration = Duration::from_millis(400);
const REPORT_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub journal: Journal,
    pub chunks: usize,
    pub chunks_saved: usize,
    skipped: usize,
    /// `None` in format 1, where the journal holds every chunk from the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    staged: Option<Staged>,
}

impl Job {
    pub(super) fn new(journal: Journal, chunks: usize, staged: Staged) -> Self {
        Self { journal, chunks, chunks_saved: 0, skipped: 0, staged: Some(staged) }
    }

    pub(in crate::engine) fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    pub fn progress(&self) -> String {
        format!("{} of its {} parts are saved", self.chunks_saved, self.chunks)
    }
}

pub(super) fn leaves_room_for(job: &Job, used: &Footprint) -> bool {
    job.staged.as_ref().map_or(*used == Footprint::default(), |staged| !staged.writes.meets(used))
}

/// Steps follow each other so closely that a small change would never find the head at rest.
pub(super) fn someone_waits(tenant: &str) -> Signal {
    Signal(format!("someone-waits#{tenant}"))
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

    fn is_bulk(&self) -> bool {
        true
    }

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let progress = Runner::new(run.app).run(run.principal.tenant().clone(), run.deadline).await?;
        Ok(if progress.finished { Next::Done } else { Next::At(run.app.clock.now()) })
    }
}

/// Works on the tenant's job, if it has one, until it is done, and reports on it a few times a second.
pub async fn finish_job(app: &App, tenant: &str, report: &(dyn Fn(&Job) + Sync)) -> Result<()> {
    Runner::new(app).finish(tenant, report).await
}

/// What became of a job that the operator ended.
#[derive(Serialize)]
pub struct Ended {
    pub activity: ActivityId,
    pub summary: String,
    pub parts: usize,
    pub parts_lost: usize,
    /// The kinds of record, beside the roster's, that it was writing.
    pub kinds: BTreeSet<String>,
}

/// Saves all that can be read of the tenant's job, gives up the rest, and says so in its activity entry.
pub async fn end_job(app: &App, tenant: &str) -> Result<Option<Ended>> {
    let Some(job) = Tenant::load(app, tenant).await?.and_then(|head| head.value.state.job) else { return Ok(None) };
    let mut runner = Runner { lost: Some(0), ..Runner::new(app) };
    runner.finish(tenant, &|_| {}).await?;
    let entry = app.store.partition(tenant).get::<Activity>(&job.journal.activity).await?;
    Ok(Some(Ended {
        summary: entry.map(|entry| mention::replace(&entry.summary, |id, _| id.to_owned())).unwrap_or_default(),
        activity: job.journal.activity.clone(),
        parts: job.chunks,
        parts_lost: runner.lost.unwrap_or(0),
        kinds: job.staged.map(|staged| staged.writes.kinds).unwrap_or_default(),
    }))
}

/// The task that finishes the job if the request that began it does not.
pub(super) fn safety_net(app: &App, tenant: &str) -> Result<Write> {
    queue::enqueue(&app.store, tenant, &FinishJob, app.clock.now() + WORKER_STEPS_IN)
}

/// The change is already committed, so a failure here only leaves it to the worker.
pub(super) async fn run_inline(app: &App, tenant: &str, head: Option<Box<Stored<Tenant>>>) -> Progress {
    if let Some(head) = head
        && let Ok(progress @ Progress { finished: true, .. }) =
            Runner::new(app).run(*head, Instant::now() + INLINE).await
    {
        return progress;
    }
    if let Ok(at_once) = queue::enqueue(&app.store, tenant, &FinishJob, app.clock.now()) {
        let _logged = app.store.write_each(&[at_once]).await;
    }
    Progress::default()
}

struct Runner<'a> {
    app: &'a App,
    file: OpenFile,
    skipped: usize,
    /// How many unreadable chunks it has passed over, if it may.
    lost: Option<usize>,
}

impl<'a> Runner<'a> {
    fn new(app: &'a App) -> Self {
        Self { app, file: OpenFile::default(), skipped: 0, lost: None }
    }

    async fn finish(&mut self, tenant: &str, report: &(dyn Fn(&Job) + Sync)) -> Result<()> {
        let mut last_seen = None;
        let finishing = async {
            while let Some(head) = Tenant::load(self.app, tenant).await?
                && let Some(job) = &head.state.job
            {
                report(last_seen.insert(job.clone()));
                self.run(head, Instant::now() + REPORT_EVERY).await?;
            }
            Ok(())
        };
        finishing.await.map_err(|error: Error| match last_seen {
            Some(job) => {
                let truth = format!(
                    "A large change is committed, but saving it has stopped: at least {}. It goes on by itself once \
                     the cause is mended.",
                    job.progress()
                );
                Error::new(error.kind, Part::either(error.for_models(), truth))
            }
            None => error,
        })
    }

    async fn run(&mut self, mut head: Stored<Tenant>, deadline: Instant) -> Result<Progress> {
        let app = self.app;
        let Some(first) = head.state.job.clone() else { return Ok(Progress { finished: true, skipped: 0 }) };
        while let Some(job) = head.state.job.clone().filter(|job| job.journal == first.journal) {
            if Instant::now() >= deadline {
                return Ok(Progress { finished: false, skipped: self.skipped });
            }
            let signal = someone_waits(&head.id);
            let (stepped, is_awaited) = tokio::join!(self.step(&head, job), signal.is_raised(&app.store));
            let stepped = stepped?.filter(|_| !matches!(is_awaited, Ok(true)));
            if matches!(is_awaited, Ok(true)) {
                tokio::time::sleep(STANDING_BACK).await;
            }
            head = match stepped {
                Some(stepped) => stepped,
                None => match Tenant::load(app, &head.id).await? {
                    Some(current) => current,
                    None => break,
                },
            };
        }
        let _left_to_the_worker = Staged::discard(app, &head.id, &first.journal).await;
        Ok(Progress { finished: true, skipped: self.skipped })
    }

    /// Saves the next chunk and returns the new head, or `None` if something else moved the head first.
    async fn step(&mut self, head: &Stored<Tenant>, mut job: Job) -> Result<Option<Stored<Tenant>>> {
        let app = self.app;
        let records = app.store.partition(&head.id);
        let chunk = match &job.staged {
            Some(_) => self.file.chunk(app, &head.id, &job.journal, job.chunks_saved).await?,
            None => job.journal.chunk(&records, job.chunks_saved).await?,
        };
        let lost = self.lost.map(|lost| lost + usize::from(chunk.is_none()));
        if chunk.is_none() && lost.is_none() {
            // Another runner may have finished the job, and cleared its files away.
            let is_overtaken = Tenant::load(app, &head.id).await?.is_none_or(|now| now.state.job != head.state.job);
            return if is_overtaken {
                Ok(None)
            } else {
                Err(alarm(&head.id, "a part of a large change cannot be read"))
            };
        }
        let mut edits = chunk.unwrap_or_default();
        if let Some(Staged { journal_from: Some(planned), format, .. }) = job.staged {
            let kept = job.journal.write(&records, job.chunks_saved, edits.clone(), planned, format)?;
            app.store.write_each(&[kept]).await?;
        }
        job.chunks_saved += 1;
        loop {
            let mut next = head.value.clone();
            next.state.job = (job.chunks_saved < job.chunks).then(|| job.clone());
            let mut writes = Vec::from_iter(edits.iter().map(|edit| edit.write.clone()));
            if next.state.job.is_none() {
                writes.extend(report_shortfall(app, &head.id, &job, lost.unwrap_or(0)).await?);
            }
            let outdated = match advance(app, head, next, writes, None).await? {
                Ok(head) => {
                    (self.skipped, self.lost) = (job.skipped, lost);
                    return Ok(Some(head));
                }
                Err(outdated) if outdated.iter().any(|&position| position >= edits.len()) => return Ok(None),
                Err(outdated) => outdated,
            };
            for position in outdated.into_iter().rev() {
                match rebased(app, &edits[position]).await? {
                    Some(write) => edits[position].write = write,
                    None => {
                        edits.remove(position);
                        job.skipped += 1;
                    }
                }
            }
        }
    }
}

/// The edit's write, on top of other fields that a change which went ahead has altered.
async fn rebased(app: &App, edit: &Edit) -> Result<Option<Write>> {
    let Edit { write, before, .. } = edit;
    let (Some(before), Some(after), true) = (before, write.document(), write.key.in_roster()) else { return Ok(None) };
    let Some(present) = app.store.item(&write.key).await? else { return Ok(None) };
    let shape = app.subjects.shape(&write.key)?;
    let onto = shape.read(present.document.as_deref().unwrap_or_default(), present.format)?;
    let carried = carry(&shape.read(before, write.format())?, &shape.read(after, write.format())?, onto, shape.sets);
    let records = app.store.partition(&write.key.partition);
    carried.ok().map(|document| shape.save(&records, Some(&present), document)).transpose()
}

/// The write that says in the activity entry what was not saved, if anything.
async fn report_shortfall(app: &App, tenant: &str, job: &Job, lost: usize) -> Result<Option<Write>> {
    let records = app.store.partition(tenant);
    if job.skipped + lost == 0 {
        return Ok(None);
    }
    let Some(entry) = records.get::<Activity>(&job.journal.activity).await? else { return Ok(None) };
    let mut reported = entry.value.clone();
    reported.skipped = job.skipped;
    if lost > 0 {
        reported.summary += &format!(" (incomplete: {lost} of its {} parts were lost)", job.chunks);
    }
    records.save(Some(&entry), &reported).map(Some)
}
