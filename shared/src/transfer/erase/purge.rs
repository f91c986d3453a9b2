//! A task that format 1 queued, and that may still be waiting: deleting the undo images which hold an erased person.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::pipeline;
use crate::engine::pipeline::journal::{Chunk, Journal};
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::store::{Range, Record, Table, Write};
use crate::transfer::scratch;

#[derive(Serialize, Deserialize)]
pub struct Purge {
    journals: Vec<Journal>,
}

impl Task for Purge {
    const KIND: &'static str = "purge-erased";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let app = run.app;
        let tenant = &run.principal.tenant().id;
        // A large change needs its journal until it is wholly saved.
        pipeline::finish_job(app, tenant, &|_| {}).await?;
        for journal in &self.journals {
            let table = if journal.private { Table::Private } else { Table::Data };
            let range = Range::prefix(format!("{}#{}#", Chunk::<true>::KIND, journal.activity)).with_expired();
            let chunks = app.store.range(table, tenant, &range).await?;
            app.store.write_each(&Vec::from_iter(chunks.into_iter().map(|chunk| Write::discard(chunk.key)))).await?;
        }
        scratch::tidy(app, tenant).await.map(|()| Next::Done)
    }
}
