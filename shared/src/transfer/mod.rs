//! Moving a tenant's data in and out: import, export, merging and erasure.
//!
//! Each subject that holds records of people takes part through its declaration.

pub mod departed;
pub mod erase;
pub mod export;
mod identity;
pub mod import;
pub mod merge;
pub mod merge_contacts;
mod scratch;
mod tables;

use crate::engine::pipeline::FinishJob;
use crate::engine::queue;
use crate::engine::queue::Handler;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;
use crate::platform::store::Write;
use crate::{App, Result};

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_ALL_TENANTS,
    records: || {
        vec![
            Shape::of::<import::upload::Upload>(),
            Shape::of::<export::Export>(),
            Shape::of::<erase::Search>().people(&["ids.*"]),
            Shape::of::<departed::Departure>().people(&[
                "person",
                "merged_into",
                "former_ids.*",
                "new_payers.*",
                "new_payers.mem_*",
            ]),
            Shape::of::<departed::MarkKey>(),
        ]
    },
    actions: Vec::new,
    filter: None,
    tasks: || {
        vec![
            Handler::of::<import::upload::RunImport>(),
            Handler::of::<export::BuildExport>(),
            Handler::of::<erase::Sweep>(),
            Handler::of::<erase::Purge>(),
            Handler::of::<scratch::TidyTransfers>(),
        ]
    },
    tables: Some(|tenant| Box::pin(tables::importable(tenant))),
    leave: None,
    merge: None,
    erase: None,
    after_undo: None,
};

/// A restored tenant may hold uploads, exports and unfinished work, without the tasks that see to them.
pub fn tasks_after_restore(app: &App, tenant: &str) -> Result<[Write; 3]> {
    let now = app.clock.now();
    Ok([
        scratch::tidy_at(app, tenant, now + scratch::LIFETIME)?,
        queue::enqueue(&app.store, tenant, &erase::Sweep, now)?,
        queue::enqueue(&app.store, tenant, &FinishJob, now)?,
    ])
}
