//! Supporter organisations: their clubs, contacts, memberships and donations, and the ten read-only tools that
//! show them without any donor's identity.

mod access;
mod batch;
pub mod changes;
mod club;
mod contact;
mod contact_details;
mod currencies;
mod donation;
mod guides;
pub mod ledger;
mod membership;
mod position;
mod tools;
pub mod transfer;

pub use access::authenticate;
pub use batch::Batch;
pub use club::{Club, ClubDetails, ClubState, MAX_CLUBS};
pub use contact::{Contact, ContactDetails};
pub use contact_details::refuse_contact_details;
pub use currencies::Currencies;
pub use donation::{Donation, DonationState, Gift};
pub use membership::{Membership, MembershipState};
pub use position::Position;
pub use tools::{CATALOGUE, COSTLY_TOOLS, accept_older_spellings};

use crate::engine::action::Reader;
use crate::platform::store::{Record, Stored};
use crate::{Error, Result};

/// A record that has a page in the admin.
pub trait Entity: Record {
    const NOUN: &'static str;
    /// What an error calls its id.
    const ID_NAME: &'static str;
}

/// The record with this id, which must be the organisation's own.
pub async fn find<T: Entity>(organisation: &Reader, id: &str) -> Result<Stored<T>> {
    let missing = || Error::not_found(format!("This organisation has no {} with that id.", T::NOUN));
    organisation.get(id).await?.ok_or_else(|| missing().with_id(T::ID_NAME, id))
}

/// Like [`find`], for an id that may be absent.
pub async fn find_if_given<T: Entity>(organisation: &Reader, id: Option<&str>) -> Result<Option<Stored<T>>> {
    match id {
        Some(id) => find(organisation, id).await.map(Some),
        None => Ok(None),
    }
}
