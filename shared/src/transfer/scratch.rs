//! Uploads and exports are files that last a day, in the area that no key can read. Each has a record, written
//! first; a file without a live record is deleted.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::export::Export;
use super::import::upload::Upload;
use crate::engine::queue;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::files::Area;
use crate::platform::store::{Range, Write};
use crate::{App, Result};

pub(super) const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const FOLDER: &str = "transfer/";

pub(super) fn path(tenant: &str, record: &str, file: &str) -> String {
    Area::Private.path(tenant, &format!("{FOLDER}{record}-{file}"))
}

/// The write that has a record's files deleted when it expires.
pub(super) fn tidy_at(app: &App, tenant: &str, expires: Timestamp) -> Result<Write> {
    queue::enqueue(&app.store, tenant, &TidyTransfers, expires)
}

pub(super) async fn tidy(app: &App, tenant: &str) -> Result<()> {
    let folder = Area::Private.path(tenant, FOLDER);
    let records = app.store.partition(tenant);
    // Listed before the records are read, so that a file made meanwhile is not taken for an orphan.
    let paths = app.files.list(&folder).await?;
    let (uploads, exports) =
        tokio::try_join!(records.list::<Upload>(Range::all()), records.list::<Export>(Range::all()))?;
    let live: HashSet<&str> =
        uploads.iter().map(|upload| &*upload.id).chain(exports.iter().map(|export| &*export.id)).collect();
    for path in &paths {
        let record = path.strip_prefix(&folder).and_then(|name| name.split('-').next());
        if !record.is_some_and(|record| live.contains(record)) {
            app.files.delete(path).await?;
        }
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub(super) struct TidyTransfers;

impl Task for TidyTransfers {
    const KIND: &'static str = "tidy-transfers";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        tidy(run.app, &run.principal.tenant().id).await.map(|()| Next::Done)
    }
}
