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
pub mod restore;
mod scratch;
mod tables;

use crate::engine::queue::Handler;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_ALL_TENANTS,
    records: || {
        vec![
            Shape::of::<import::upload::Upload>(),
            Shape::of::<export::Export>(),
            Shape::of::<erase::Search>().people(&["ids.*"]),
            Shape::of::<erase::Review>().people(&["walk.ids.*"]),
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
            Handler::of::<erase::FinishReview>(),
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
