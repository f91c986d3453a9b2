//! The worker's queue: tasks ordered by the time at which they are due.
//!
//! A task runs at least once, and again after a crash, so each must be safe to repeat.

pub mod daily;
mod worker;

use std::time::Instant;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use worker::{LEASE, drop_tasks, enqueue};

use crate::engine::principal::Principal;
use crate::platform::services::Services;
use crate::{App, Result};

/// Its fields are stored, so they hold ids and no personal data.
pub trait Task: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &'static str;

    /// After an error the task is tried again, at growing intervals.
    fn run(self, run: &TaskRun<'_>) -> impl Future<Output = Result<Next>> + Send;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Done,
    /// Run the same task again then.
    At(Timestamp),
}

/// One run of one task.
pub struct TaskRun<'a> {
    pub app: &'a App,
    pub services: &'a Services,
    /// The product itself, acting on the task's tenant.
    pub principal: Principal,
    /// Long work stops at this time and returns [`Next::At`].
    pub deadline: Instant,
    handlers: &'a [Handler],
}

pub struct Handler {
    kind: &'static str,
    daily: bool,
    run: for<'a> fn(Value, &'a TaskRun<'a>) -> BoxFuture<'a, Result<Next>>,
}

impl Handler {
    pub fn of<T: Task>() -> Self {
        let run: for<'a> fn(Value, &'a TaskRun<'a>) -> BoxFuture<'a, Result<Next>> =
            |task, run| Box::pin(async move { serde_json::from_value::<T>(task)?.run(run).await });
        Self { kind: T::KIND, daily: false, run }
    }

    /// A task without fields, which is queued for every tenant just after its local midnight.
    pub fn daily<T: Task>() -> Self {
        Self { daily: true, ..Self::of::<T>() }
    }
}

pub struct Worker {
    pub app: App,
    pub services: Services,
    handlers: Vec<Handler>,
}

impl Worker {
    pub fn new(app: App, services: Services) -> Self {
        let mut handlers = vec![Handler::of::<daily::Daily>(), Handler::of::<crate::engine::pipeline::FinishJob>()];
        handlers.extend(crate::club::tasks());
        handlers.extend(crate::transfer::tasks());
        Self { app, services, handlers }
    }
}
