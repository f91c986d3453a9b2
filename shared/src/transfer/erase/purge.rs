//! Deleting the undo images that hold an erased person, and the files of uploads and exports.

use serde::{Deserialize, Serialize};

use crate::engine::pipeline;
use crate::engine::pipeline::journal::{Chunk, Journal};
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::store::{Range, Record, Table, Write};
use crate::transfer::scratch;
use crate::{App, Result};

#[derive(Serialize, Deserialize)]
pub struct Purge {
    pub(super) journals: Vec<Journal>,
}

impl Purge {
    pub(super) async fn now(&self, app: &App, tenant: &str) -> Result<()> {
        // A large change needs its journal until it is wholly saved.
        pipeline::finish_job(app, tenant, &|_| {}).await?;
        for journal in &self.journals {
            let table = if journal.private { Table::Private } else { Table::Data };
            let range = Range::prefix(format!("{}#{}#", Chunk::<true>::KIND, journal.activity)).with_expired();
            let chunks = app.store.range(table, tenant, &range).await?;
            let deletes = chunks.into_iter().map(|chunk| Write::discard(chunk.key));
            app.store.write_each(&deletes.collect::<Vec<_>>()).await?;
        }
        scratch::tidy(app, tenant).await
    }
}

impl Task for Purge {
    const KIND: &'static str = "purge-erased";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        self.now(run.app, &run.principal.tenant().id).await.map(|()| Next::Done)
    }
}
