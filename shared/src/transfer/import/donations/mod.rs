//! Importing an organisation's donations, with their donors and clubs.

mod columns;
mod donors;
mod entry;

use std::collections::{BTreeMap, HashMap};

pub(super) use columns::VOCABULARY;
use donors::Donors;
use entry::{DonationRow, DonationRows, Role};

use super::mapping::{Field, OWN_EXPORT, SPREADSHEET};
use super::report::Tally;
use super::{Import, Mapping, Report};
use crate::base::id::{ClubId, ContactId, DonationId};
use crate::base::{currency, text};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Stored};
use crate::supporter::{Batch, ClubDetails, Contact, Donation, DonationState, Gift};
use crate::{Error, Result};

pub(super) async fn plan(import: &Import, mapping: &Mapping, organisation: &Reader, plan: &mut Plan) -> Result<Report> {
    let (mut reader, mut tally, mut entries) =
        (DonationRows::new(import, mapping, organisation)?, Tally::new(import, mapping), Vec::new());
    for row in import.rows() {
        match reader.read(row) {
            Ok(entry) => entries.push(entry),
            Err(error) => tally.reject(row.number, error)?,
        }
    }
    // A file may list a refund above its gift.
    entries.sort_by_key(|entry| entry.role == Role::Refund);
    let id_of = |entry: &DonationRow| Donation::id_for(organisation.tenant(), &entry.reference);
    let ids: Vec<DonationId> = entries
        .iter()
        .flat_map(|entry| entry.own_id.clone().map(DonationId::from).into_iter().chain([id_of(entry)]))
        .collect();
    let (batch, stored, contacts) = tokio::try_join!(
        Batch::start(organisation),
        organisation.get_many::<Donation>(&ids),
        organisation.list::<Contact>(Range::all())
    )?;
    let stored: HashMap<_, _> = stored.into_iter().map(|donation| (donation.id.clone(), donation)).collect();
    let clubs_before = batch.clubs().len();
    let is_typed = [&OWN_EXPORT, &SPREADSHEET].contains(&mapping.source);
    let mut run = Run { batch, donors: Donors::new(contacts), is_typed, currency: &organisation.tenant().currency };

    // Each donation's first row, its place in `gifts`, and so the order in which they are saved.
    let (mut places, mut gifts) =
        (HashMap::<DonationId, usize>::new(), Vec::<(&DonationRow, Option<&Stored<Donation>>, Gift)>::new());
    for entry in &entries {
        let id = entry
            .own_id
            .clone()
            .map(DonationId::from)
            .filter(|id| stored.contains_key(id))
            .unwrap_or_else(|| id_of(entry));
        let (before, place) = (stored.get(&id), places.get(&id).copied());
        let old = place.map(|place| &gifts[place].2).or(before.map(|before| &before.gift));
        let outcome = match (entry.role, place) {
            (Role::Refund, _) => refunded(entry, old).map(|gift| (gift, false)),
            (_, Some(place)) => Err(Error::invalid(format!("This is the same gift as row {}.", gifts[place].0.row))),
            (_, None) => run.gift(entry, old, plan),
        };
        let (gift, donor_changed) = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                tally.reject(entry.row, error)?;
                continue;
            }
        };
        match old {
            None => tally.created(entry.row),
            Some(old) if *old == gift && !donor_changed => tally.unchanged(entry.row),
            Some(old) => tally.updated(entry.row, &format!("{id} {} {}", old.amount_cents, old.state.name())),
        }
        if let Some(place) = place {
            gifts[place].2 = gift;
        } else {
            places.insert(id, gifts.len());
            gifts.push((entry, before, gift));
        }
    }

    let mut totals = BTreeMap::<String, i64>::new();
    for (entry, before, gift) in gifts {
        if before.is_none() && gift.state == DonationState::Succeeded {
            let total = totals.entry(gift.currency.clone()).or_default();
            *total = total.saturating_add(gift.amount_cents);
        }
        run.batch.save_donation(plan, before, Some(&entry.reference), gift)?;
    }
    if !totals.is_empty() {
        let totals: Vec<_> = totals.iter().map(|(code, sum)| currency::format(*sum, code)).collect();
        plan.note(format!("New gifts that succeeded come to {}", totals.join(" and ")));
    }
    if mapping.column(Field::Currency).is_none() {
        plan.note(format!("The file has no currency column: an amount that names none is in {}", reader.currency));
    }
    if let new_clubs @ [_, ..] = &run.batch.clubs()[clubs_before..] {
        plan.note(format!("New clubs: {}", text::sample(new_clubs.iter().map(|club| &club.details.name), 10)));
    }
    run.batch.finish(plan).await?;
    Ok(tally.finish())
}

fn refunded(refund: &DonationRow, gift: Option<&Gift>) -> Result<Gift> {
    match gift {
        Some(gift) if (gift.amount_cents, &gift.currency) == (refund.gift.amount_cents, &refund.gift.currency) => {
            Ok(Gift { state: DonationState::Refunded, ..gift.clone() })
        }
        Some(_) => Err(Error::invalid("This refunds part of a gift. Lower that gift's amount on its page.")),
        None => Err(Error::invalid("This refunds a gift that is not on record.")),
    }
}

struct Run<'a> {
    batch: Batch<'a>,
    donors: Donors,
    /// The file is a person's own, and not a provider's record of payments.
    is_typed: bool,
    currency: &'a str,
}

impl Run<'_> {
    /// The gift as the row leaves it, and whether the row told more of its donor. An error changes nothing.
    fn gift(&mut self, entry: &DonationRow, old: Option<&Gift>, plan: &mut Plan) -> Result<(Gift, bool)> {
        let mut gift = match old {
            Some(old) => self.updated(old, entry)?,
            None => entry.gift.clone(),
        };
        if let Some(name) = &entry.club {
            let named = |id: &ClubId| {
                let club = self.batch.clubs().iter().find(|club| club.id == *id);
                club.is_some_and(|club| club.details.name == *name)
            };
            let id = match self.batch.club_named(name) {
                Some(club) if gift.club.as_ref().is_none_or(|id| *id == club.id || !named(id)) => Some(club.id.clone()),
                // Two clubs may share a name.
                Some(_) => gift.club.clone(),
                None => Some(self.batch.save_club(plan, None, ClubDetails::new(name, self.currency))?.id),
            };
            if gift.club != id {
                (gift.club, gift.membership) = (id, None);
            }
        }
        let Some(donor) = &entry.donor else { return Ok((gift, false)) };
        let known = gift.contact.clone().or_else(|| self.donors.find(donor, &entry.donor_id).map(ContactId::from));
        let (contact, changed) = self.donors.save(known.as_deref(), donor, &entry.donor_id, &mut self.batch, plan)?;
        Ok((Gift { contact: Some(contact.into()), ..gift }, changed))
    }

    fn updated(&self, old: &Gift, entry: &DonationRow) -> Result<Gift> {
        let new = &entry.gift;
        if entry.role == Role::Echo {
            return Ok(old.clone());
        }
        // Two spreadsheets may each number their rows from 1.
        if self.is_typed
            && entry.own_id.is_none()
            && old.created_at != new.created_at
            && old.amount_cents != new.amount_cents
        {
            return Err(Error::invalid("The id belongs to a gift of another date and amount. Correct or remove it."));
        }
        let mut gift = Gift { amount_cents: new.amount_cents, currency: new.currency.clone(), ..old.clone() };
        if self.is_typed {
            gift.created_at = new.created_at;
        }
        // A provider's older file must not take back a refund, nor the news that a payment went through.
        let is_older = match old.state {
            DonationState::Refunded => true,
            DonationState::Succeeded => new.state == DonationState::Pending || new.amount_cents > old.amount_cents,
            DonationState::Pending | DonationState::Failed => false,
        };
        if is_older && !self.is_typed && new.state != DonationState::Refunded {
            return Ok(old.clone());
        }
        Ok(if entry.has_state { Gift { state: new.state, ..gift } } else { gift })
    }
}
