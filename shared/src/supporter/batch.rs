//! Saving any number of an organisation's records within one plan.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::club::MAX_CLUBS;
use super::ledger::Postings;
use super::{
    AsImported, Club, ClubDetails, Contact, ContactDetails, Currencies, Donation, Gift, Membership, MembershipState,
    club,
};
use crate::base::id::{ClubId, DonationId};
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::{Error, Result};

/// A serial number is the tenant's revision, then this many bits that count within the change.
const SERIAL_BITS: u32 = 20;

/// A save that fails leaves the plan as it was, so an import can reject that row and go on. The plan is whole
/// only after [`Self::finish`].
#[must_use]
pub struct Batch<'a> {
    organisation: &'a Reader,
    now: Timestamp,
    serial: u64,
    clubs: Vec<Club>,
    club_names: HashMap<String, usize>,
    stored_currencies: Option<Stored<Currencies>>,
    currencies: Currencies,
    donations: HashSet<DonationId>,
    postings: Postings,
}

impl<'a> Batch<'a> {
    pub async fn start(organisation: &'a Reader) -> Result<Self> {
        let (clubs, stored_currencies) = tokio::try_join!(Club::all(organisation), organisation.get::<Currencies>(""))?;
        let names = clubs.iter().enumerate().rev().map(|(index, club)| (text::name_key(&club.details.name), index));
        Ok(Self {
            organisation,
            now: organisation.now(),
            serial: organisation.tenant().state.revision << SERIAL_BITS,
            club_names: names.collect(),
            clubs,
            currencies: stored_currencies.as_deref().cloned().unwrap_or_default(),
            stored_currencies,
            donations: HashSet::new(),
            postings: Postings::default(),
        })
    }

    /// Dates the clubs, contacts and memberships that are made from here on.
    pub fn backdate(&mut self, created_at: Timestamp) {
        self.now = created_at;
    }

    /// With those that this batch has made.
    pub fn clubs(&self) -> &[Club] {
        &self.clubs
    }

    pub fn club_name(&self, id: Option<&ClubId>) -> Option<&str> {
        let id = id?;
        self.clubs.iter().find(|club| club.id == *id).map(|club| club.details.name.as_str())
    }

    /// The oldest club of this name, whatever its case and punctuation.
    pub fn club_named(&self, name: &str) -> Option<&Club> {
        self.club_names.get(&text::name_key(name)).and_then(|&index| self.clubs.get(index))
    }

    pub fn save_club(&mut self, plan: &mut Plan, before: Option<&Stored<Club>>, details: ClubDetails) -> Result<Club> {
        let details = details.checked()?;
        let club = match before {
            Some(before) => Club { details, ..before.value.clone() },
            None if self.clubs.len() >= MAX_CLUBS => {
                return Err(Error::blocked(format!("An organisation can have {MAX_CLUBS} clubs. Reuse one of them.")));
            }
            None => Club {
                id: plan.new_id(),
                slug: club::free_slug(&details.name, |slug| self.clubs.iter().any(|club| club.slug == slug)),
                created_at: self.now,
                serial: self.next_serial(),
                details,
            },
        };
        plan.save(before, &club)?;
        plan.relies_on(&club.id);
        self.enable(&club.details.currency);
        if let Some(known) = self.clubs.iter_mut().find(|known| known.id == club.id) {
            known.clone_from(&club);
        } else {
            self.club_names.entry(text::name_key(&club.details.name)).or_insert(self.clubs.len());
            self.clubs.push(club.clone());
        }
        Ok(club)
    }

    pub fn save_contact(
        &mut self,
        plan: &mut Plan,
        before: Option<&Stored<Contact>>,
        details: ContactDetails,
    ) -> Result<Contact> {
        let details = details.checked()?;
        let contact = match before {
            Some(before) if before.erased => {
                return Err(Error::blocked("This contact was erased, and stays so. Add a new contact instead."));
            }
            Some(before) => Contact { details, ..before.value.clone() },
            None => Contact { id: plan.new_id(), created_at: self.now, details, erased: false },
        };
        plan.save(before, &contact)?;
        plan.touch(&contact.id);
        Ok(contact)
    }

    pub fn add_membership(
        &mut self,
        plan: &mut Plan,
        club: &Club,
        contact: &Contact,
        state: MembershipState,
        ambassador: bool,
    ) -> Result<Membership> {
        let membership = Membership {
            id: plan.new_id(),
            club: club.id.clone(),
            contact: contact.id.clone(),
            created_at: self.now,
            serial: self.next_serial(),
            ambassador,
            state,
        };
        membership.create(plan)?;
        plan.touch(&contact.id);
        plan.relies_on(&club.id);
        plan.relies_on(&membership.id);
        Ok(membership)
    }

    /// The gift's contact, club and membership must exist. `external_id` matters only for a new donation.
    pub fn save_donation(
        &mut self,
        plan: &mut Plan,
        before: Option<&Stored<Donation>>,
        external_id: Option<&str>,
        gift: Gift,
    ) -> Result<Donation> {
        let donation = self.donation(plan, before, external_id, gift)?;
        self.store_donation(plan, before, donation)
    }

    /// Like [`Self::save_donation`]. `said` is what the file says of the gift, if that is to be remembered.
    pub fn import_donation(
        &mut self,
        plan: &mut Plan,
        before: Option<&Stored<Donation>>,
        external_id: &str,
        gift: Gift,
        said: Option<AsImported>,
    ) -> Result<Donation> {
        let donation = self.donation(plan, before, Some(external_id), gift)?;
        self.store_donation(plan, before, Donation { imported: said.or(donation.imported), ..donation })
    }

    pub(super) fn delete_donation(&mut self, plan: &mut Plan, donation: &Stored<Donation>) -> Result<()> {
        relies_on_parts(plan, &donation.gift);
        self.postings.post(Some(donation), None);
        plan.remove(donation)
    }

    fn donation(
        &mut self,
        plan: &mut Plan,
        before: Option<&Stored<Donation>>,
        external_id: Option<&str>,
        gift: Gift,
    ) -> Result<Donation> {
        let gift = gift.checked()?;
        Ok(match before {
            Some(before) => Donation { gift, ..before.value.clone() },
            None => Donation {
                id: external_id.map_or_else(|| plan.new_id(), |id| Donation::id_for(self.organisation.tenant(), id)),
                external_id: external_id.map(str::to_owned),
                serial: self.next_serial(),
                gift,
                imported: None,
            },
        })
    }

    fn store_donation(
        &mut self,
        plan: &mut Plan,
        before: Option<&Stored<Donation>>,
        donation: Donation,
    ) -> Result<Donation> {
        if !self.donations.insert(donation.id.clone()) {
            return Err(Error::invalid("This donation appears twice. Keep one of the two."));
        }
        if before.is_some_and(|before| before.value == donation) {
            return Ok(donation);
        }
        plan.save(before, &donation)?;
        relies_on_parts(plan, &donation.gift);
        self.enable(&donation.gift.currency);
        self.postings.post(before.map(|before| &before.value), Some(&donation));
        Ok(donation)
    }

    /// Brings the ledger and the enabled currencies in line with what was saved.
    pub async fn finish(self, plan: &mut Plan) -> Result<()> {
        if !self.currencies.codes.is_empty() {
            plan.save(self.stored_currencies.as_ref(), &self.currencies)?;
        }
        self.postings.write(self.organisation, plan).await
    }

    fn enable(&mut self, currency: &str) {
        if currency != self.organisation.tenant().currency {
            self.currencies.enable(currency);
        }
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

fn relies_on_parts(plan: &mut Plan, gift: &Gift) {
    gift.contact.iter().for_each(|contact| plan.touch(contact));
    gift.club.iter().for_each(|club| plan.relies_on(club));
    gift.membership.iter().for_each(|membership| plan.relies_on(membership));
}
