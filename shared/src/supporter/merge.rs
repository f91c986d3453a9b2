//! Merging a duplicate contact into the one who stays.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Batch, Contact, ContactDetails, Donation, MAX_CLUBS, Membership, MembershipState};
use crate::base::id::{ContactId, MembershipId};
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{Error, Result};

/// A duplicate that is gone. Its address still leads to the contact, and so do its details in a later import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergedContact {
    pub id: ContactId,
    pub into: ContactId,
    pub details: ContactDetails,
}

impl Record for MergedContact {
    const KIND: &'static str = "merged-contact";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl MergedContact {
    pub async fn all_into(organisation: &Reader, contact: &str) -> Result<Vec<Stored<Self>>> {
        let mut merged = organisation.list::<Self>(Range::all()).await?;
        merged.retain(|merged| merged.into == contact);
        Ok(merged)
    }
}

pub async fn merge(
    organisation: &Reader,
    plan: &mut Plan,
    duplicate: &Stored<Contact>,
    stays: &Stored<Contact>,
) -> Result<()> {
    let (mut batch, earlier, donations) = tokio::try_join!(
        Batch::start(organisation),
        MergedContact::all_into(organisation, &duplicate.id),
        organisation.list::<Donation>(Range::all()),
    )?;
    if duplicate.id == stays.id {
        return Err(Error::invalid("Choose another contact than this one.").at("duplicate"));
    }
    if duplicate.erased || stays.erased {
        return Err(Error::blocked("An erased contact cannot be merged."));
    }
    plan.note(format!("Stays: {}", stays.details.in_a_line()));
    plan.note(format!("Goes: {}", duplicate.details.in_a_line()));
    plan.note("Where the two differ, the duplicate's details are kept as former ones");
    batch.save_contact(plan, Some(stays), stays.details.clone().or(duplicate.details.clone()))?;
    plan.remove(duplicate)?;
    plan.touch(&duplicate.id);
    plan.relies_on(&stays.id);
    plan.save(
        None,
        &MergedContact { id: duplicate.id.clone(), into: stays.id.clone(), details: duplicate.details.clone() },
    )?;
    for merged in &earlier {
        plan.edit(merged, |merged| merged.into = stays.id.clone())?;
    }

    let joined = merge_memberships(organisation, plan, &duplicate.id, &stays.id).await?;
    let mut moved = 0;
    for donation in &donations {
        let mut gift = donation.gift.clone();
        if gift.contact.as_ref() == Some(&duplicate.id) {
            gift.contact = Some(stays.id.clone());
            moved += 1;
        }
        gift.membership = gift.membership.map(|id| joined.get(&id).cloned().unwrap_or(id));
        if gift != donation.gift {
            batch.save_donation(plan, Some(donation), None, gift)?;
        }
    }
    plan.note(format!("Moves {}", text::count(moved, "donation")));
    batch.finish(plan).await
}

/// Returns the memberships that go because both were in one club, each with the one that stays.
async fn merge_memberships(
    organisation: &Reader,
    plan: &mut Plan,
    duplicate: &ContactId,
    into: &ContactId,
) -> Result<HashMap<MembershipId, MembershipId>> {
    let (moving, held) = tokio::try_join!(
        Membership::stored_of(organisation, duplicate, None, MAX_CLUBS),
        Membership::stored_of(organisation, into, None, MAX_CLUBS),
    )?;
    let mut joined = HashMap::new();
    for membership in &moving {
        let Some(stays) = held.iter().find(|held| held.club == membership.club) else {
            Membership::move_to(organisation, plan, membership, Some(into)).await?;
            continue;
        };
        plan.edit(stays, |stays| {
            stays.ambassador |= membership.ambassador;
            if membership.state == MembershipState::Active {
                stays.state = MembershipState::Active;
            }
        })?;
        Membership::move_to(organisation, plan, membership, None).await?;
        joined.insert(membership.id.clone(), stays.id.clone());
    }
    plan.note(format!("Moves {}", text::count(moving.len(), "membership")));
    if !joined.is_empty() {
        plan.note("In a club that both are in, the two memberships become one, which is active if either was");
    }
    Ok(joined)
}
