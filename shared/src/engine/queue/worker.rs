//! Choosing, claiming and running tasks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use tokio::task::{self, JoinSet};
use tracing::Instrument;

use super::daily::Daily;
use super::record::{Parked, Queued, queue};
use super::{Handler, Next, TaskRun};
use crate::base::error::Kind;
use crate::base::id;
use crate::base::id::TenantId;
use crate::engine::alarm::alarm;
use crate::engine::pipeline::{DiscardStaged, FinishJob};
use crate::engine::principal::Principal;
use crate::engine::roster::Recount;
use crate::platform::services::Services;
use crate::platform::store::{Range, Record, Stored};
use crate::{App, Error, Result};

/// How long a claimed task stays out of other workers' sight.
pub const LEASE: SignedDuration = SignedDuration::from_mins(2);
/// How long one task may run before it gives way; well within the lease.
const RUN: Duration = Duration::from_secs(30);
const BULK_RUN: Duration = Duration::from_secs(3);
const TASKS_AT_ONCE: usize = 8;
/// Leaves places free for work that someone waits for.
const BULK_AT_ONCE: usize = 6;
/// A busy worker gets no other word of new tasks.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const TASKS_IN_SIGHT: usize = 100;
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(1);
const DEATHS_BEFORE_PARKING: u32 = 3;

#[derive(Clone)]
pub struct Worker {
    pub app: App,
    pub services: Services,
    handlers: Arc<[Handler]>,
}

/// A task that this worker has started.
struct Started {
    id: String,
    tenant: TenantId,
    is_bulk: bool,
    is_suspect: bool,
}

impl Worker {
    pub fn new(app: App, services: Services) -> Self {
        let own = [
            Handler::of::<Daily>(),
            Handler::of::<FinishJob>(),
            Handler::of::<DiscardStaged>(),
            Handler::of::<Recount>(),
        ];
        let handlers = own.into_iter().chain(app.subjects.all().iter().flat_map(|subject| (subject.tasks)())).collect();
        Self { app, services, handlers }
    }

    /// Runs tasks until none is due or the deadline has passed, and returns how many it ran.
    /// Any number of workers may do this at once.
    pub async fn run_due(&self, deadline: Instant) -> Result<usize> {
        let mut runs = JoinSet::new();
        let mut started = HashMap::<task::Id, Started>::new();
        let mut ran = Ok(0);
        loop {
            if ran.is_ok() && Instant::now() < deadline && started.len() < TASKS_AT_ONCE {
                let mut due = self.due().await.unwrap_or_else(|error| {
                    ran = Err(error);
                    Vec::new()
                });
                while let Some((task, start)) = self.choose(&mut due, &started) {
                    let time = if start.is_bulk { BULK_RUN } else { RUN };
                    let run = self.clone().claim_and_run(task, deadline.min(Instant::now() + time));
                    started.insert(runs.spawn(run.in_current_span()).id(), start);
                }
            }
            let mut ended = match tokio::time::timeout(LOOK_EVERY, runs.join_next_with_id()).await {
                Ok(None) => return ran,
                ended => ended.ok().flatten(),
            };
            while let Some(end) = ended {
                // A task that panicked keeps its claim, like one that killed the process.
                let (run, claimed) = end.unwrap_or_else(|panic| (panic.id(), Ok(true)));
                started.remove(&run);
                ran = ran.and_then(|ran| Ok(ran + usize::from(claimed?)));
                ended = runs.try_join_next_with_id();
            }
        }
    }

    /// The tasks that have waited longest and, if there are more, the newest, which someone may be waiting for.
    async fn due(&self) -> Result<Vec<Stored<Queued>>> {
        let queue = queue(&self.app.store);
        let range = Range::between("", self.app.clock.now()).limit(TASKS_IN_SIGHT);
        let mut due = queue.list::<Queued>(range.clone()).await?;
        if due.len() == TASKS_IN_SIGHT {
            due.extend(queue.list(range.descending()).await?);
        }
        Ok(due)
    }

    /// Bulk work comes last, and tenants take turns. A task whose worker died runs alone, so that it takes no other
    /// with it if it was the cause.
    fn choose(
        &self,
        due: &mut Vec<Stored<Queued>>,
        started: &HashMap<task::Id, Started>,
    ) -> Option<(Stored<Queued>, Started)> {
        if started.len() >= TASKS_AT_ONCE || started.values().any(|run| run.is_suspect) {
            return None;
        }
        let takes_bulk = started.values().filter(|run| run.is_bulk).count() < BULK_AT_ONCE;
        let starts = due.iter().map(|task| Started {
            id: task.id.clone(),
            tenant: task.tenant.clone(),
            is_bulk: self.handler(task).is_some_and(|handler| (handler.is_bulk)(&task.task)),
            is_suspect: task.unreported.is_some(),
        });
        let can_start = |start: &Started| {
            let has_place = if start.is_suspect { started.is_empty() } else { takes_bulk || !start.is_bulk };
            has_place && started.values().all(|run| run.id != start.id)
        };
        let rank = |start: &Started| {
            (!start.is_suspect, start.is_bulk, started.values().filter(|run| run.tenant == start.tenant).count())
        };
        let (position, start) =
            starts.enumerate().filter(|(_, start)| can_start(start)).min_by_key(|(_, start)| rank(start))?;
        Some((due.remove(position), start))
    }

    fn handler(&self, task: &Queued) -> Option<&Handler> {
        self.handlers.iter().find(|handler| handler.kind == task.kind)
    }

    /// Returns whether this worker got the task.
    async fn claim_and_run(self, queued: Stored<Queued>, deadline: Instant) -> Result<bool> {
        let store = &self.app.store;
        let clock = &self.app.clock;
        let deaths = queued.unreported.unwrap_or(0);
        if deaths >= DEATHS_BEFORE_PARKING {
            let writes = [queue(store).overwrite(&Parked(queued.value.clone()))?, queue(store).remove(&queued)];
            if store.commit(&writes).await?.is_done() {
                alarm(&queued.tenant, "a task kept killing the worker, and is parked");
            }
            return Ok(false);
        }
        let Some(claimed) =
            self.reschedule(&queued, clock.now() + LEASE, queued.failures + 1, Some(deaths + 1)).await?
        else {
            return Ok(false);
        };
        let result = self.run(&claimed, deadline).await;
        let outcome = result.as_ref().map_or_else(|error| error.kind.code(), |_| "ok");
        tracing::info!(tenant = &*claimed.tenant, action = claimed.kind, outcome, failures = queued.failures, "task");
        match result {
            Ok(Next::Done) => store.write_each(&[queue(store).discard::<Queued>(&claimed.id())]).await?,
            Ok(Next::At(due)) => drop(self.reschedule(&claimed, due, 0, None).await?),
            Err(_) => {
                let pause = LONGEST_RETRY.min(FIRST_RETRY * (1 << queued.failures.min(10)));
                self.reschedule(&claimed, clock.now() + pause, claimed.failures, None).await?;
            }
        }
        Ok(true)
    }

    async fn run(&self, queued: &Queued, deadline: Instant) -> Result<Next> {
        let principal = match Principal::system(&self.app, &queued.tenant).await {
            Err(error) if error.kind == Kind::NotFound => return Ok(Next::Done),
            principal => principal?,
        };
        if principal.tenant().suspended {
            return Ok(Next::At(self.app.clock.now() + LONGEST_RETRY));
        }
        let unknown = || Error::internal(format_args!("no handler for task {}", queued.kind));
        let run = TaskRun { app: &self.app, services: &self.services, principal, deadline, handlers: &self.handlers };
        (self.handler(queued).ok_or_else(unknown)?.run)(queued.task.clone(), &run).await
    }

    /// Moves a task in the queue, unless another worker has moved it first.
    async fn reschedule(
        &self,
        from: &Stored<Queued>,
        due: Timestamp,
        failures: u32,
        unreported: Option<u32>,
    ) -> Result<Option<Stored<Queued>>> {
        let store = &self.app.store;
        let moved = Queued { id: id::random(""), due, failures, unreported, ..from.value.clone() };
        let writes = [moved.write(store)?, queue(store).remove(from)];
        Ok(store.commit(&writes).await?.is_done().then(|| Stored::after(&writes[0], moved)))
    }
}
