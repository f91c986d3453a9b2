//! Who runs a tenant, and what they allow its keys and apps.

pub mod admins;
pub mod assistant;
pub mod invitations;

use invitations::Invitation;

use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || vec![Shape::of::<Invitation>().owned_by(&["member"]).people(&["by.member"])],
    actions: Vec::new,
    filter: None,
    tasks: Vec::new,
    tables: None,
    leave: None,
    merge: Some(|club, plan, from, _| Box::pin(invitations::withdraw_for_member(club, plan, from))),
    erase: Some(|club, plan, member| Box::pin(invitations::withdraw_for_member(club, plan, member))),
    after_undo: None,
};
