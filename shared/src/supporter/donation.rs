//! A donation.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{AsImported, Entity, Position, Refund, currencies};
use crate::base::id;
use crate::base::id::{ClubId, ContactId, DonationId, MembershipId};
use crate::engine::tenant::Tenant;
use crate::platform::store::{FIRST_FORMAT, Migration, Record};
use crate::{Error, Result};

/// The start of the year 2200.
const END_OF_DATES: i64 = 7_258_118_400;
/// How far ahead a gift may be dated without a question: one that was paid, and one that is promised.
const PAID_AHEAD: SignedDuration = SignedDuration::from_hours(7 * 24);
const PROMISED_AHEAD: SignedDuration = SignedDuration::from_hours(2 * 366 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DonationState {
    Pending,
    Succeeded,
    Failed,
    Refunded,
}

impl DonationState {
    pub const ALL: [Self; 4] = [Self::Succeeded, Self::Pending, Self::Failed, Self::Refunded];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Refunded => "refunded",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Donation {
    pub id: DonationId,
    /// What the system that it was imported from calls it.
    pub external_id: Option<String>,
    pub(super) serial: u64,
    /// One field, so that undo restores all that the ledger copies or none of it.
    pub gift: Gift,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<AsImported>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gift {
    /// When it was given, which may be long before it was recorded.
    pub created_at: Timestamp,
    /// As it was given, whatever has been refunded.
    pub amount_cents: i64,
    pub currency: String,
    pub state: DonationState,
    /// Absent for an anonymous gift.
    pub contact: Option<ContactId>,
    pub club: Option<ClubId>,
    /// The membership that it is credited to, which is one of that club's.
    pub membership: Option<MembershipId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refunds: Vec<Refund>,
}

impl Record for Donation {
    const KIND: &'static str = "donation";
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn format(&self) -> u32 {
        if self.imported.is_none() && self.gift.refunds.is_empty() { FIRST_FORMAT } else { 2 }
    }
}

impl Entity for Donation {
    const NOUN: &'static str = "donation";
    const ID_NAME: &'static str = "donation_id";
}

impl Donation {
    /// An imported donation's id follows from its external id, so importing again finds it with no index.
    pub fn id_for(organisation: &Tenant, external_id: &str) -> DonationId {
        id::from_bytes("", &Sha256::digest(format!("{}#{external_id}", organisation.id))).into()
    }

    pub fn path(id: &str) -> String {
        format!("/admin/donations/{id}")
    }

    pub(super) fn position(&self) -> Position {
        Position::new(self.gift.created_at, self.serial)
    }
}

impl Gift {
    /// Succeeded, anonymous and for no club.
    pub fn new(created_at: Timestamp, amount_cents: i64, currency: &str) -> Self {
        Self {
            created_at,
            amount_cents,
            currency: currency.to_owned(),
            state: DonationState::Succeeded,
            contact: None,
            club: None,
            membership: None,
            refunds: Vec::new(),
        }
    }

    /// Such a date is more likely a slip than a plan.
    pub fn is_far_ahead(&self, now: Timestamp) -> bool {
        self.created_at.duration_since(now)
            > if self.state == DonationState::Pending { PROMISED_AHEAD } else { PAID_AHEAD }
    }

    pub fn checked(self) -> Result<Self> {
        currencies::check_amount("amount", self.amount_cents, 1).map_err(|error| error.at("amount"))?;
        self.check_refunds()?;
        let second = self.created_at.as_second();
        if !(0..END_OF_DATES).contains(&second) {
            return Err(Error::invalid("A donation's date must be in the years 1970 to 2199.").at("given_at"));
        }
        if self.membership.is_some() && self.club.is_none() {
            return Err(Error::invalid("A donation that is credited to a membership needs that membership's club."));
        }
        let currency = currencies::checked_code(&self.currency)?;
        Ok(Self { created_at: Timestamp::from_second(second)?, currency, ..self })
    }
}
