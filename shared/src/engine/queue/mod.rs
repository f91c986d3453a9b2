//! The worker's queue: tasks ordered by the time at which they are due.
//!
//! A task runs at least once, and again after a crash, so each must be safe to repeat.

pub mod daily;
mod record;
mod worker;

use std::time::Instant;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
pub use record::{Parked, drop_tasks, enqueue};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use worker::{LEASE, Worker};

use crate::engine::principal::Principal;
use crate::platform::services::Services;
use crate::{App, Result};

/// Its fields are stored, so they hold ids and no personal data.
pub trait Task: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &'static str;

    /// Whether no one is waiting for it. Such work gives way to the rest.
    fn is_bulk(&self) -> bool {
        false
    }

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
    is_bulk: fn(&Value) -> bool,
    run: for<'a> fn(Value, &'a TaskRun<'a>) -> BoxFuture<'a, Result<Next>>,
}

impl Handler {
    pub fn of<T: Task>() -> Self {
        let run: for<'a> fn(Value, &'a TaskRun<'a>) -> BoxFuture<'a, Result<Next>> =
            |task, run| Box::pin(async move { serde_json::from_value::<T>(task)?.run(run).await });
        Self { kind: T::KIND, daily: false, is_bulk: |task| T::deserialize(task).is_ok_and(|task| task.is_bulk()), run }
    }

    /// A task without fields, which is queued for every tenant just after its local midnight.
    pub fn daily<T: Task>() -> Self {
        Self { daily: true, is_bulk: |_| true, ..Self::of::<T>() }
    }
}
