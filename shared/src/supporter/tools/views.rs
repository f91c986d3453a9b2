//! All that may leave. Fields stand in alphabetical order, and one with no value is left out.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::base::contact_details::holds_contact_details;
use crate::engine::action::Reader;
use crate::supporter::{Club, ClubState, Contact, Donation, DonationState, Membership, MembershipState};
use crate::{Error, Result};

/// Values that the server makes itself, and that could look like a phone number only by chance.
const OWN_FIELDS: [&str; 4] = ["id", "url", "created_at", "next_cursor"];

#[derive(Serialize, JsonSchema)]
pub struct Reference {
    id: String,
    url: String,
}

impl Reference {
    pub(super) fn new(organisation: &Reader, id: &str, path: impl FnOnce(&str) -> String) -> Self {
        Self { id: id.to_owned(), url: organisation.page_url(&path(id)) }
    }

    pub(super) fn of_membership(organisation: &Reader, club: Option<&str>, id: Option<&str>) -> Option<Self> {
        club.zip(id).map(|(club, id)| Self::new(organisation, id, |id| Membership::path(club, id)))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ClubView {
    created_at: Timestamp,
    default_currency_code: String,
    id: Reference,
    #[serde(skip_serializing_if = "Option::is_none")]
    membership_fee_cents: Option<i64>,
    name: String,
    published: bool,
    slug: String,
    state: ClubState,
}

impl ClubView {
    pub(super) fn of(organisation: &Reader, club: &Club) -> Self {
        Self {
            created_at: club.created_at,
            default_currency_code: club.details.currency.clone(),
            id: Reference::new(organisation, &club.id, Club::path),
            membership_fee_cents: club.details.membership_fee_cents,
            name: club.details.name.clone(),
            published: club.details.published,
            slug: club.slug.clone(),
            state: club.details.state,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct MembershipView {
    ambassador: bool,
    club: Reference,
    contact: Reference,
    created_at: Timestamp,
    id: Reference,
    state: MembershipState,
}

impl MembershipView {
    pub(super) fn of(organisation: &Reader, membership: &Membership) -> Self {
        Self {
            ambassador: membership.ambassador,
            club: Reference::new(organisation, &membership.club, Club::path),
            contact: Reference::new(organisation, &membership.contact, Contact::path),
            created_at: membership.created_at,
            id: Reference::new(organisation, &membership.id, |id| Membership::path(&membership.club, id)),
            state: membership.state,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct DonationView {
    /// Less any refunds, while the donation is succeeded.
    amount_cents: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    club: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contact: Option<Reference>,
    created_at: Timestamp,
    currency: String,
    id: Reference,
    #[serde(skip_serializing_if = "Option::is_none")]
    membership: Option<Reference>,
    /// Only from get_donation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    refunds: Vec<RefundView>,
    state: DonationState,
}

#[derive(Serialize, JsonSchema)]
struct RefundView {
    amount_cents: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<Timestamp>,
}

impl DonationView {
    pub(super) fn of(organisation: &Reader, donation: &Donation) -> Self {
        let gift = &donation.gift;
        Self {
            amount_cents: gift.listed_cents(),
            club: gift.club.as_deref().map(|id| Reference::new(organisation, id, Club::path)),
            contact: gift.contact.as_deref().map(|id| Reference::new(organisation, id, Contact::path)),
            created_at: gift.created_at,
            currency: gift.currency.clone(),
            id: Reference::new(organisation, &donation.id, Donation::path),
            membership: Reference::of_membership(organisation, gift.club.as_deref(), gift.membership.as_deref()),
            refunds: (gift.refunds.iter())
                .map(|refund| RefundView { amount_cents: refund.amount_cents, created_at: refund.refunded_at })
                .collect(),
            state: gift.state,
        }
    }
}

/// The last guard: saving refuses such text, but if any is there the whole call fails.
pub(super) fn guarded<T: Serialize>(reply: T) -> Result<T> {
    if shows_contact_details(&serde_json::to_value(&reply)?) {
        return Err(Error::internal("a supporter tool's result looked as if it held contact details"));
    }
    Ok(reply)
}

fn shows_contact_details(value: &Value) -> bool {
    match value {
        Value::String(text) => holds_contact_details(text),
        Value::Array(items) => items.iter().any(shows_contact_details),
        Value::Object(fields) => {
            fields.iter().any(|(name, value)| !OWN_FIELDS.contains(&name.as_str()) && shows_contact_details(value))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}
