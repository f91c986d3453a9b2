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
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<record::Listing>().owned_by(&["file.member"]).names(&["file.name"]),
            Shape::of::<record::Hidden>().owned_by(&["member"]).called("file").names(&["name"]),
        ]
    },
    actions: || {
        vec![
            Action::lookup::<files_list::FilesList>(),
            Action::lookup::<file_get::FileGet>(),
            Action::change::<file_save::FileSave>(),
        ]
    },
    filter: None,
    tasks: || vec![Handler::of::<cleanup::DeleteBytes>(), Handler::daily::<cleanup::SweepStrays>()],
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: None,
};
