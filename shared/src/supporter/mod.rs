//! Supporter organisations: their clubs, contacts, memberships and donations, and the ten read-only tools that
//! show them without any donor's identity.

mod access;
mod batch;
pub mod changes;
mod club;
mod contact;
pub mod corrections;
mod currencies;
mod donation;
mod guides;
mod imported;
pub mod ledger;
mod membership;
pub mod merge;
mod position;
mod refund;
mod tools;
pub mod transfer;

pub use batch::Batch;
pub use club::{Club, ClubDetails, ClubState, MAX_CLUBS};
pub use contact::{Contact, ContactDetails};
pub use currencies::Currencies;
pub use donation::{Donation, DonationState, Gift};
pub use imported::{AsImported, DeletedDonation, Marks};
pub use membership::{Membership, MembershipState};
pub use merge::MergedContact;
pub use position::Position;
pub use refund::Refund;
pub use tools::{COSTLY_TOOLS, accept_older_spellings};

use crate::engine::action::Reader;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;
use crate::platform::store::{Record, Stored};
use crate::{Error, Result};

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_ORGANISATIONS,
    records: || {
        vec![
            Shape::of::<Currencies>(),
            Shape::of::<Club>().names(&["details.name"]),
            Shape::of::<Contact>().owned_by(&["id"]),
            Shape::of::<MergedContact>().owned_by(&["into"]),
            Shape::of::<Membership>().owned_by(&["contact"]),
            Shape::of::<membership::MembershipListing>(),
            Shape::of::<Donation>().owned_by(&["gift.contact"]),
            Shape::of::<DeletedDonation>(),
            Shape::of::<ledger::LedgerSheet>().people(&["contents.rows.*.4"]),
            Shape::of::<ledger::Cover>(),
        ]
    },
    actions: tools::actions,
    filter: None,
    tasks: Vec::new,
    tables: Some(|organisation| Box::pin(transfer::tables(organisation))),
    leave: None,
    merge: None,
    erase: Some(|organisation, plan, contact| Box::pin(transfer::erase(organisation, plan, contact))),
    after_undo: None,
};

/// A record that has a page in the admin.
pub trait Entity: Record {
    const NOUN: &'static str;
    /// What an error calls its id.
    const ID_NAME: &'static str;
}

/// The record with this id, which must be the organisation's own.
pub async fn find<T: Entity>(organisation: &Reader, id: &str) -> Result<Stored<T>> {
    let missing = || Error::not_found(format!("This organisation has no {} with that id.", T::NOUN)).at(T::ID_NAME);
    organisation.get(id).await?.ok_or_else(|| missing().with_id(T::ID_NAME, id))
}

/// Like [`find`], for an id that may be absent.
pub async fn find_if_given<T: Entity>(organisation: &Reader, id: Option<&str>) -> Result<Option<Stored<T>>> {
    match id {
        Some(id) => find(organisation, id).await.map(Some),
        None => Ok(None),
    }
}
