//! What a file last said of a gift. With it, an import tells a changed file from an admin's later edit, and one
//! gift from another that has the same number in another file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{ContactDetails, DonationState, Gift};
use crate::base::id::DonationId;
use crate::base::text;
use crate::platform::store::Record;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AsImported {
    pub created_at: Timestamp,
    pub amount_cents: i64,
    pub currency: String,
    /// Never `Refunded`: that shows in `refunded_cents`.
    pub state: DonationState,
    /// The most that any file has said.
    pub refunded_cents: i64,
    /// The refunds that came as rows of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refund_ids: Vec<String>,
    pub marks: Marks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marks {
    pub name: Option<Mark>,
    pub email: Option<Mark>,
    pub club: Option<Mark>,
}

/// Enough of a hash to see that a text has changed, and too little to say whose name it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mark(u16);

impl AsImported {
    pub fn of(gift: &Gift, marks: Marks) -> Self {
        let is_refunded = gift.state == DonationState::Refunded;
        Self {
            created_at: gift.created_at,
            amount_cents: gift.amount_cents,
            currency: gift.currency.clone(),
            state: if is_refunded { DonationState::Succeeded } else { gift.state },
            refunded_cents: if is_refunded { gift.amount_cents } else { gift.refunded_cents() },
            refund_ids: Vec::new(),
            marks,
        }
    }
}

impl Marks {
    pub fn of(donor: Option<&ContactDetails>, club: Option<&str>) -> Self {
        let mark = |text: &str| {
            let digest = Sha256::digest(text::name_key(text));
            Mark(u16::from_le_bytes([digest[0], digest[1]]))
        };
        Self {
            name: donor.and_then(|donor| donor.name.as_deref()).map(mark),
            email: donor.and_then(|donor| donor.email.as_deref()).map(mark),
            club: club.map(mark),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self { name: self.name.or(other.name), email: self.email.or(other.email), club: self.club.or(other.club) }
    }

    pub fn has_donor(self) -> bool {
        self.name.is_some() || self.email.is_some()
    }

    /// `None` if they cannot be compared. Relatives share an address, so the name comes first.
    pub fn is_same_donor(self, other: Self) -> Option<bool> {
        self.name.zip(other.name).or(self.email.zip(other.email)).map(|(own, other)| own == other)
    }

    pub fn is_same_club(self, other: Self) -> Option<bool> {
        self.club.zip(other.club).map(|(own, other)| own == other)
    }
}

/// What is left of a deleted donation, so that importing its file again does not bring it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeletedDonation {
    pub id: DonationId,
    pub imported: AsImported,
}

impl Record for DeletedDonation {
    const KIND: &'static str = "deleted-donation";

    fn id(&self) -> String {
        self.id.to_string()
    }
}
