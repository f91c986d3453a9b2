//! The club's waiver: its text in versions, and the signatures that are made through a link.

pub mod signing;
pub mod text;
pub mod transfer;
pub mod waiver_request;

use crate::engine::action::Action;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<text::WaiverText>(),
            Shape::of::<signing::Signature>().owned_by(&["member"]).people(&["signer"]),
        ]
    },
    actions: || vec![Action::change::<waiver_request::WaiverRequest>()],
    filter: None,
    tasks: Vec::new,
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: None,
};
