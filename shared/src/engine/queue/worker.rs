//! Storing, claiming and running tasks.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Next, Task, TaskRun, Worker};
use crate::base::error::Kind;
use crate::base::id;
use crate::engine::principal::Principal;
use crate::platform::store::{Range, Record, Store, Stored, Table, Write};
use crate::{Error, Result};

const QUEUE: &str = "queue";
/// How long a claimed task stays out of other workers' sight.
pub const LEASE: SignedDuration = SignedDuration::from_mins(2);
/// How long one task may run before it gives way; well within the lease.
const SHIFT: Duration = Duration::from_secs(30);
const TASKS_AT_ONCE: usize = 8;
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Queued {
    id: String,
    due: Timestamp,
    tenant: String,
    kind: String,
    task: Value,
    failures: u32,
}

impl Record for Queued {
    const KIND: &'static str = "task";
    const TABLE: Table = Table::Work;

    fn id(&self) -> String {
        format!("{}#{}", self.due, self.id)
    }
}

impl Queued {
    pub(super) fn new(tenant: &str, kind: &str, task: Value, due: Timestamp) -> Self {
        Self { id: id::random(""), due, tenant: tenant.to_owned(), kind: kind.to_owned(), task, failures: 0 }
    }

    pub(super) fn write(&self, store: &Store) -> Result<Write> {
        store.partition(QUEUE).overwrite(self)
    }
}

/// The write that queues a task. Commit it with the change that calls for the task.
pub fn enqueue<T: Task>(store: &Store, tenant: &str, task: &T, due: Timestamp) -> Result<Write> {
    Queued::new(tenant, T::KIND, serde_json::to_value(task)?, due).write(store)
}

/// Takes a tenant's tasks out of the queue, those that are running too. It reads every tenant's.
pub async fn drop_tasks(store: &Store, tenant: &str) -> Result<()> {
    let queue = store.partition(QUEUE);
    // A worker may move a task meanwhile, so only a reading that finds none ends this.
    loop {
        let tasks = queue.list::<Queued>(Range::all()).await?;
        let own = tasks.iter().filter(|task| task.tenant == tenant);
        let deletions = Vec::from_iter(own.map(|task| queue.discard::<Queued>(&task.id())));
        if deletions.is_empty() {
            return Ok(());
        }
        store.write_each(&deletions).await?;
    }
}

impl Worker {
    /// Runs tasks until none is due or the deadline has passed, and returns how many it ran.
    /// Any number of workers may do this at once.
    pub async fn run_due(&self, deadline: Instant) -> Result<usize> {
        let mut ran = 0;
        while Instant::now() < deadline {
            let due = Range::between("", self.app.clock.now()).limit(TASKS_AT_ONCE * 4);
            let due: Vec<Stored<Queued>> = self.app.store.partition(QUEUE).list(due).await?;
            if due.is_empty() {
                break;
            }
            let runs: Vec<_> = due.into_iter().map(|task| self.claim_and_run(task, deadline)).collect();
            for claimed in stream::iter(runs).buffer_unordered(TASKS_AT_ONCE).collect::<Vec<_>>().await {
                ran += usize::from(claimed?);
            }
        }
        Ok(ran)
    }

    async fn claim_and_run(&self, queued: Stored<Queued>, deadline: Instant) -> Result<bool> {
        let clock = &self.app.clock;
        if Instant::now() >= deadline {
            return Ok(false);
        }
        let Some(claimed) = self.reschedule(&queued, clock.now() + LEASE, queued.failures).await? else {
            return Ok(false);
        };
        let result = self.run(&claimed, deadline.min(Instant::now() + SHIFT)).await;
        let outcome = result.as_ref().map_or_else(|error| error.kind.code(), |_| "ok");
        tracing::info!(tenant = claimed.tenant, action = claimed.kind, outcome, failures = claimed.failures, "task");
        match result {
            Ok(Next::Done) => {
                self.app.store.write_each(&[self.app.store.partition(QUEUE).discard::<Queued>(&claimed.id())]).await?;
            }
            Ok(Next::At(due)) => drop(self.reschedule(&claimed, due, 0).await?),
            Err(_) => {
                let pause = LONGEST_RETRY.min(FIRST_RETRY * (1 << claimed.failures.min(10)));
                self.reschedule(&claimed, clock.now() + pause, claimed.failures + 1).await?;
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
        let handler = self.handlers.iter().find(|handler| handler.kind == queued.kind);
        let handler = handler.ok_or_else(|| Error::internal(format_args!("no handler for task {}", queued.kind)))?;
        let run = TaskRun { app: &self.app, services: &self.services, principal, deadline, handlers: &self.handlers };
        (handler.run)(queued.task.clone(), &run).await
    }

    /// Moves a task in the queue, unless another worker has moved it first.
    async fn reschedule(&self, from: &Stored<Queued>, due: Timestamp, failures: u32) -> Result<Option<Stored<Queued>>> {
        let moved = Queued { id: id::random(""), due, failures, ..from.value.clone() };
        let writes = [moved.write(&self.app.store)?, self.app.store.partition(QUEUE).remove(from)];
        let version = writes[0].version;
        Ok(self.app.store.commit(&writes).await?.is_done().then_some(Stored { value: moved, version }))
    }
}
