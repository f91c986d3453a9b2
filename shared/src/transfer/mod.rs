//! Moving a tenant's data in and out: import, export, merging and erasure.
//!
//! Each subject that holds records of people takes part through the `erase`, `merge` and `tables` functions
//! of its own `transfer` module.

pub mod erase;
pub mod export;
pub mod import;
pub mod merge;
mod scratch;
mod tables;

use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::queue;
use crate::engine::queue::Handler;
use crate::platform::store::Write;
use crate::{App, Error, Result};

pub(super) fn tasks() -> Vec<Handler> {
    vec![
        Handler::of::<import::upload::RunImport>(),
        Handler::of::<export::BuildExport>(),
        Handler::of::<erase::Sweep>(),
        Handler::of::<erase::Purge>(),
        Handler::of::<scratch::TidyTransfers>(),
    ]
}

/// A restored tenant may hold uploads, exports and an unfinished erasure, without the tasks that clear them away.
pub fn tasks_after_restore(app: &App, tenant: &str) -> Result<[Write; 2]> {
    let now = app.clock.now();
    Ok([
        scratch::tidy_at(app, tenant, now + scratch::LIFETIME)?,
        queue::enqueue(&app.store, tenant, &erase::Sweep, now)?,
    ])
}

fn refuse_admin(club: &Reader, member: &Member, done: &str) -> Result<()> {
    if club.tenant().is_admin_member(&member.id) {
        let advice = "Remove them in Settings → Admins first";
        return Err(Error::blocked(format!("{} is an admin, and so cannot be {done}. {advice}.", member.name)));
    }
    Ok(())
}
