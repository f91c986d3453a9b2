//! Tasks as they are stored: in the queue, or parked for the operator.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Task;
use crate::base::id;
use crate::base::id::TenantId;
use crate::platform::store::{FIRST_FORMAT, Migration, Partition, Range, Record, Store, Table, Write};
use crate::{App, Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Queued {
    pub id: String,
    pub due: Timestamp,
    pub tenant: TenantId,
    pub kind: String,
    pub(super) task: Value,
    /// Attempts since it last got on, counted as each is claimed.
    pub failures: u32,
    /// Claims in a row whose worker never reported back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) unreported: Option<u32>,
}

impl Record for Queued {
    const KIND: &'static str = "task";
    const TABLE: Table = Table::Work;
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        format!("{}#{}", self.due, self.id)
    }

    fn format(&self) -> u32 {
        if self.unreported.is_some() { 2 } else { FIRST_FORMAT }
    }
}

/// A task that kept killing its worker. It runs no more until the operator retries it.
#[derive(Serialize, Deserialize)]
pub struct Parked(pub Queued);

impl Record for Parked {
    const KIND: &'static str = "parked";
    const TABLE: Table = Table::Work;

    fn id(&self) -> String {
        self.0.id.clone()
    }
}

pub(super) fn queue(store: &Store) -> Partition {
    store.partition("queue")
}

impl Queued {
    pub(super) fn new(tenant: &str, kind: &str, task: Value, due: Timestamp) -> Self {
        let tenant = tenant.to_owned();
        let kind = kind.to_owned();
        Self { id: id::random(""), due, tenant: tenant.into(), kind, task, failures: 0, unreported: None }
    }

    pub(super) fn write(&self, store: &Store) -> Result<Write> {
        queue(store).overwrite(self)
    }
}

impl Parked {
    pub async fn all(store: &Store) -> Result<Vec<Queued>> {
        Ok(queue(store).list::<Self>(Range::all()).await?.into_iter().map(|parked| parked.value.0).collect())
    }

    /// Puts it back in the queue. It runs alone, since it may kill its worker again.
    pub async fn retry(app: &App, id: &str) -> Result<Queued> {
        let missing = || Error::not_found("No parked task has that id.");
        let parked = queue(&app.store).get::<Self>(id).await?.ok_or_else(missing)?;
        let task = Queued { due: app.clock.now(), unreported: Some(1), ..parked.0.clone() };
        let writes = [task.write(&app.store)?, queue(&app.store).remove(&parked)];
        app.store.commit(&writes).await?.is_done().then_some(task).ok_or_else(missing)
    }
}

/// The write that queues a task. Commit it with the change that calls for the task.
pub fn enqueue<T: Task>(store: &Store, tenant: &str, task: &T, due: Timestamp) -> Result<Write> {
    Queued::new(tenant, T::KIND, serde_json::to_value(task)?, due).write(store)
}

/// Takes a tenant's tasks out of the queue, those that are running or parked too. It reads every tenant's.
pub async fn drop_tasks(store: &Store, tenant: &str) -> Result<()> {
    let queue = queue(store);
    // A worker may move a task meanwhile, so only a reading that finds none ends this.
    loop {
        let (queued, parked) = tokio::try_join!(queue.list::<Queued>(Range::all()), Parked::all(store))?;
        let queued = queued.iter().filter(|task| task.tenant == tenant).map(|task| queue.discard::<Queued>(&task.id()));
        let parked = parked.iter().filter(|task| task.tenant == tenant).map(|task| queue.discard::<Parked>(&task.id));
        let deletions = Vec::from_iter(queued.chain(parked));
        if deletions.is_empty() {
            return Ok(());
        }
        store.write_each(&deletions).await?;
    }
}
