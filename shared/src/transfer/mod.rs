//! Moving a tenant's data in and out: import, export, merging and erasure.
//!
//! Each subject that holds records of people takes part through the `erase`, `merge` and `tables` functions
//! of its own `transfer` module.

pub mod sheet;
mod table;

pub use table::{ExportFile, ExportTable, decimal, optional};

use crate::work::Handler;

pub(super) fn tasks() -> Vec<Handler> {
    vec![]
}
