//! Each tenant's daily round.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::Queued;
use super::{Next, Task, TaskRun};
use crate::Result;
use crate::engine::tenant::Tenant;

/// Queues every daily task, each on its own so that one failing holds up no other.
#[derive(Serialize, Deserialize)]
pub struct Daily;

impl Daily {
    pub(crate) fn next_run(tenant: &Tenant, now: Timestamp) -> Result<Timestamp> {
        let zone = tenant.time_zone()?;
        let tomorrow = now.to_zoned(zone.clone()).date().tomorrow()?;
        Ok(tomorrow.at(0, 5, 0, 0).to_zoned(zone)?.timestamp())
    }
}

impl Task for Daily {
    const KIND: &'static str = "daily";

    fn is_bulk(&self) -> bool {
        true
    }

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let store = &run.app.store;
        let tenant = run.principal.tenant();
        let now = run.app.clock.now();
        let daily = run.handlers.iter().filter(|handler| handler.daily);
        let writes = daily.map(|handler| Queued::new(&tenant.id, handler.kind, Value::Null, now).write(store));
        store.write_each(&writes.collect::<Result<Vec<_>>>()?).await?;
        Ok(Next::At(Self::next_run(tenant, now)?))
    }
}
