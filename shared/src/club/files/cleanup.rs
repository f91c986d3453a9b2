//! Deleting bytes that no file refers to.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::action::Reader;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::files::Area;

const FOLDER: &str = "files/";
/// Bytes are stored before their record is, so new ones may only look stray.
const GRACE: SignedDuration = SignedDuration::from_hours(24);

pub(super) fn area(shared: bool) -> Area {
    if shared { Area::Shared } else { Area::Private }
}

pub(super) fn stored_name(now: Timestamp, id: &str) -> String {
    format!("{FOLDER}{}-{id}", now.as_second())
}

#[derive(Serialize, Deserialize)]
pub(super) struct DeleteBytes {
    pub shared: bool,
    pub stored_name: String,
}

impl Task for DeleteBytes {
    const KIND: &'static str = "delete-file-bytes";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        run.app.files.delete(&area(self.shared).path(&run.principal.tenant().id, &self.stored_name)).await?;
        Ok(Next::Done)
    }
}

/// For what an undone or failed save left behind.
#[derive(Serialize, Deserialize)]
pub(super) struct SweepStrays;

impl Task for SweepStrays {
    const KIND: &'static str = "sweep-stray-files";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let club = Reader::new(run.app, &run.principal)?;
        let store = &run.app.files;
        let tenant = &club.tenant().id;
        let settled = (club.now() - GRACE).as_second();
        let files = super::all(&club).await?;
        let kept: HashSet<String> = files.iter().map(|file| file.area().path(tenant, &file.stored_name)).collect();
        for folder in Area::ALL.map(|area| area.path(tenant, FOLDER)) {
            for path in store.list(&folder).await? {
                let second = path.strip_prefix(&folder).and_then(|name| name.split_once('-')?.0.parse::<i64>().ok());
                if second.is_some_and(|second| second < settled) && !kept.contains(&path) {
                    store.delete(&path).await?;
                }
            }
        }
        Ok(Next::Done)
    }
}
