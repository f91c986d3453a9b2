//! Moving a tenant's data in and out: import, export, merging and erasure.
//!
//! Each subject that holds records of people takes part through the `erase`, `merge` and `tables` functions
//! of its own `transfer` module.

pub mod erase;
pub mod export;
pub mod import;
pub mod merge;
mod scratch;
pub mod sheet;
mod table;
mod tables;

pub use table::{ExportFile, ExportTable, decimal, optional};

use crate::action::Reader;
use crate::club::members::Member;
use crate::work::Handler;
use crate::{Error, Result};

pub(super) fn tasks() -> Vec<Handler> {
    vec![
        Handler::of::<import::upload::RunImport>(),
        Handler::of::<export::BuildExport>(),
        Handler::of::<erase::Purge>(),
        Handler::of::<scratch::TidyTransfers>(),
    ]
}

fn refuse_admin(club: &Reader, member: &Member, done: &str) -> Result<()> {
    if club.tenant().is_admin_member(&member.id) {
        let advice = "Remove them in Settings → Admins first";
        return Err(Error::blocked(format!("{} is an admin, and so cannot be {done}. {advice}.", member.name)));
    }
    Ok(())
}
