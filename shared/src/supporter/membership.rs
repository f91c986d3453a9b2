//! A contact's membership of a club.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entity, Position};
use crate::Result;
use crate::base::id::{ClubId, ContactId, MembershipId};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MembershipState {
    Pending,
    Active,
    Lapsed,
    Cancelled,
}

impl MembershipState {
    pub const ALL: [Self; 4] = [Self::Active, Self::Pending, Self::Lapsed, Self::Cancelled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Active => "active",
            Self::Lapsed => "lapsed",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Only `ambassador` and `state` ever change, and `contact` in a merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    pub id: MembershipId,
    pub club: ClubId,
    pub contact: ContactId,
    pub created_at: Timestamp,
    pub(super) serial: u64,
    pub ambassador: bool,
    pub state: MembershipState,
}

impl Record for Membership {
    const KIND: &'static str = "membership";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Entity for Membership {
    const NOUN: &'static str = "membership";
    const ID_NAME: &'static str = "membership_id";
}

/// Lists a membership under its club or its contact.
#[derive(Serialize, Deserialize)]
pub(crate) struct MembershipListing {
    under: String,
    position: Position,
    membership: MembershipId,
}

impl Record for MembershipListing {
    const KIND: &'static str = "membership-of";

    fn id(&self) -> String {
        format!("{}#{}", self.under, self.position)
    }
}

impl Membership {
    pub fn path(club: &str, id: &str) -> String {
        format!("/admin/clubs/{club}/memberships/{id}")
    }

    pub fn position(&self) -> Position {
        Position::new(self.created_at, self.serial)
    }

    /// The memberships of a club or a contact, oldest first.
    pub async fn of(organisation: &Reader, owner: &str, after: Option<Position>, most: usize) -> Result<Vec<Self>> {
        let stored = Self::stored_of(organisation, owner, after, most).await?;
        Ok(stored.into_iter().map(|membership| membership.value).collect())
    }

    pub(super) async fn stored_of(
        organisation: &Reader,
        owner: &str,
        after: Option<Position>,
        most: usize,
    ) -> Result<Vec<Stored<Self>>> {
        let first = after.map(Position::next).unwrap_or_default();
        let range = Range::between(format!("{owner}#{first}"), format!("{owner}#")).limit(most);
        let ids: Vec<MembershipId> = organisation
            .list::<MembershipListing>(range)
            .await?
            .into_iter()
            .map(|listed| listed.value.membership)
            .collect();
        let mut memberships = organisation.get_many::<Self>(&ids).await?;
        memberships.sort_by_key(|membership| membership.position());
        Ok(memberships)
    }

    pub(super) fn create(&self, plan: &mut Plan) -> Result<()> {
        plan.save(None, &self.listing(&self.club))?;
        plan.save(None, &self.listing(&self.contact))?;
        plan.save(None, self)
    }

    /// Gives it to another contact or, with none, deletes it.
    pub(super) async fn move_to(
        organisation: &Reader,
        plan: &mut Plan,
        membership: &Stored<Self>,
        contact: Option<&ContactId>,
    ) -> Result<()> {
        let left = [&*membership.contact].into_iter().chain(contact.is_none().then_some(&*membership.club));
        let ids: Vec<String> = left.map(|owner| membership.listing(owner).id()).collect();
        for listing in organisation.get_many::<MembershipListing>(&ids).await? {
            plan.remove(&listing)?;
        }
        plan.relies_on(&membership.id);
        let Some(contact) = contact else { return plan.remove(membership) };
        plan.save(None, &membership.listing(contact))?;
        plan.edit(membership, |moved| moved.contact = contact.clone())
    }

    fn listing(&self, owner: &str) -> MembershipListing {
        MembershipListing { under: owner.to_owned(), position: self.position(), membership: self.id.clone() }
    }
}
