//! The club's files. One uploaded on the site is hidden from keys until an admin shares it: its name is in the
//! private table and its bytes in the private area, where the API functions' roles cannot reach.
//!
//! Signed waivers, imports and exports are stored by their own subjects, and are never among these files.

pub mod admin;
mod cleanup;
pub mod file_get;
pub mod file_save;
pub mod files_list;
mod record;
pub mod transfer;

pub use record::{File, Found, all, find, get};

use crate::engine::action::Action;
use crate::engine::queue::Handler;

pub(super) fn actions() -> Vec<Action> {
    vec![
        Action::lookup::<files_list::FilesList>(),
        Action::lookup::<file_get::FileGet>(),
        Action::change::<file_save::FileSave>(),
    ]
}

pub(super) fn tasks() -> Vec<Handler> {
    vec![Handler::of::<cleanup::DeleteBytes>(), Handler::daily::<cleanup::SweepStrays>()]
}
