//! The one list of subjects, and the parts of them that each function links.

use crate::engine::action::Catalogue;
use crate::engine::subject::{Subject, Subjects};
use crate::engine::tenant::TenantKind;
use crate::{club, supporter, transfer};

/// Tools are listed, tables exported and people merged and erased in this order.
const ALL: &[Subject] = &[
    transfer::SUBJECT,
    club::summary::SUBJECT,
    club::members::SUBJECT,
    club::groups::SUBJECT,
    club::classes::SUBJECT,
    club::money::SUBJECT,
    club::messages::SUBJECT,
    club::waivers::SUBJECT,
    club::results::SUBJECT,
    club::files::SUBJECT,
    club::activity::SUBJECT,
    club::reports::SUBJECT,
    club::staff::SUBJECT,
    supporter::SUBJECT,
];

/// For the command, which is every function in one.
pub static WHOLE: Subjects = Subjects::new(ALL);
pub static FOR_APIS: Subjects = Subjects::new(&linked_by(Function::Api));
pub static FOR_SITE: Subjects = Subjects::new(&linked_by(Function::Site));
pub static FOR_WORKER: Subjects = Subjects::new(&linked_by(Function::Worker));

/// Everything that a club's keys can call.
pub fn club_catalogue() -> &'static Catalogue {
    FOR_APIS.catalogue(TenantKind::Club)
}

#[derive(Clone, Copy)]
enum Function {
    Api,
    Site,
    Worker,
}

/// This runs in the compiler, so what it leaves out is not in the binary.
const fn linked_by(function: Function) -> [Subject; ALL.len()] {
    let mut linked = [ALL[0]; ALL.len()];
    let mut index = 0;
    while index < ALL.len() {
        let whole = ALL[index];
        linked[index] = match function {
            Function::Api => Subject { tasks: Vec::new, tables: None, merge: None, erase: None, ..whole },
            Function::Site => Subject { tasks: Vec::new, ..whole },
            Function::Worker => Subject { actions: Vec::new, merge: None, after_undo: None, ..whole },
        };
        index += 1;
    }
    linked
}
