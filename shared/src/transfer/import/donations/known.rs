//! The gifts on record that a file's rows may be of, and which row is of which.

use std::collections::{HashMap, HashSet};

use super::entry::{DonationRow, Reference, Role};
use crate::Result;
use crate::base::id::DonationId;
use crate::engine::action::Reader;
use crate::platform::store::Stored;
use crate::supporter::{AsImported, DeletedDonation, Donation, DonationState, Gift, Marks};

/// How many gifts of one reference a row is compared with, if none is exactly it.
const GIFTS_COMPARED: usize = 200;
/// Times closer than this are one day's, whatever zone each was written in.
const SAME_DAY_SECONDS: i64 = 14 * 60 * 60;

pub(super) struct Known {
    pub id: DonationId,
    pub record: OnRecord,
    pub said: AsImported,
    /// No file's word was kept, so `said` is only the gift as it is now, edits and all.
    pub is_presumed: bool,
}

pub(super) enum OnRecord {
    Kept(Stored<Donation>),
    Deleted(Stored<DeletedDonation>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    Unsure,
    Other,
}

pub(super) struct KnownGifts {
    by_id: HashMap<DonationId, Known>,
    chains: HashMap<Reference, Chain>,
}

/// The gifts that share a reference.
#[derive(Default)]
struct Chain {
    rows: usize,
    numbers_read: usize,
    taken: Vec<DonationId>,
    free: Vec<String>,
}

impl KnownGifts {
    /// `marks_of` gives a gift's present donor and club.
    pub async fn load(organisation: &Reader, rows: &[DonationRow], marks_of: impl Fn(&Gift) -> Marks) -> Result<Self> {
        let mut known = Self { by_id: HashMap::new(), chains: HashMap::new() };
        rows.iter().for_each(|row| known.chains.entry(row.reference.clone()).or_default().rows += 1);
        let own_ids: HashSet<DonationId> = rows.iter().filter_map(|row| row.own_id.clone()).collect();
        let mut ids = own_ids.clone();
        // Each round reads twice as far, until every row could have a number of its own.
        loop {
            let mut round = Vec::new();
            for (reference, chain) in known.chains.iter_mut().filter(|(_, chain)| chain.free.len() < chain.rows) {
                let last =
                    if matches!(reference, Reference::Unique(_)) { 1 } else { chain.rows.max(2 * chain.numbers_read) };
                for external_id in (chain.numbers_read + 1..=last).map(|number| reference.nth(number)) {
                    round.push((reference.clone(), Donation::id_for(organisation.tenant(), &external_id), external_id));
                }
                chain.numbers_read = last;
            }
            if round.is_empty() {
                break;
            }
            ids.extend(round.iter().map(|(_, id, _)| id.clone()));
            let ids = Vec::from_iter(ids.drain());
            for donation in organisation.get_many::<Donation>(&ids).await? {
                let said = donation.imported.clone().filter(|_| !own_ids.contains(&donation.id));
                let is_presumed = said.is_none();
                let said = said.unwrap_or_else(|| AsImported::of(&donation.gift, marks_of(&donation.gift)));
                known.add(Known { id: donation.id.clone(), record: OnRecord::Kept(donation), said, is_presumed });
            }
            let missing = Vec::from_iter(ids.into_iter().filter(|id| !known.by_id.contains_key(id)));
            for deleted in organisation.get_many::<DeletedDonation>(&missing).await? {
                let id = deleted.id.clone();
                let said = deleted.imported.clone();
                known.add(Known { id, record: OnRecord::Deleted(deleted), said, is_presumed: false });
            }
            for (reference, id, external_id) in round {
                let chain = known.chains.entry(reference).or_default();
                if known.by_id.contains_key(&id) { chain.taken.push(id) } else { chain.free.push(external_id) }
            }
        }
        known.chains.values_mut().for_each(|chain| chain.free.reverse());
        Ok(known)
    }

    fn add(&mut self, known: Known) {
        self.by_id.insert(known.id.clone(), known);
    }

    pub fn get(&self, id: &DonationId) -> Option<&Known> {
        self.by_id.get(id)
    }

    /// External ids that no gift has yet, enough for each reference's rows, with the lowest last.
    pub fn take_free_ids(&mut self) -> HashMap<Reference, Vec<String>> {
        self.chains.iter_mut().map(|(reference, chain)| (reference.clone(), std::mem::take(&mut chain.free))).collect()
    }

    /// For each row, the gift that it is or may be of. Exact matches go first, so that no near one takes theirs.
    pub fn match_all(&self, rows: &[DonationRow]) -> Vec<Option<(&Known, Likeness)>> {
        let mut exact = HashMap::<_, Vec<&Known>>::new();
        for (reference, chain) in &self.chains {
            for known in chain.taken.iter().rev().filter_map(|id| self.get(id)) {
                exact.entry((reference, facts(&known.said))).or_default().push(known);
            }
        }
        let is_gift = |row: &&DonationRow| !matches!(row.role, Role::Refund { .. });
        let mut found: Vec<Option<&Known>> = (rows.iter().map(|row| Some(row).filter(is_gift)))
            .map(|row| {
                let row = row?;
                let own = row.own_id.as_ref().and_then(|id| self.get(id));
                own.or_else(|| exact.get_mut(&(&row.reference, facts(&row.said)))?.pop())
            })
            .collect();
        let mut claimed: HashSet<&DonationId> = found.iter().flatten().map(|known| &known.id).collect();
        for (row, found) in rows.iter().zip(&mut found).filter(|(row, found)| is_gift(row) && found.is_none()) {
            let taken = self.chains[&row.reference].taken.iter().rev().take(GIFTS_COMPARED);
            let unclaimed = taken.filter(|id| !claimed.contains(id)).filter_map(|id| self.get(id));
            *found =
                unclaimed.filter(|known| known.likeness(row) < Likeness::Other).min_by_key(|known| known.likeness(row));
            claimed.extend(found.map(|known| &known.id));
        }
        rows.iter().zip(found).map(|(row, known)| known.map(|known| (known, known.likeness(row)))).collect()
    }
}

/// What two rows of one gift have in common, however its state has moved on.
pub(super) fn facts(said: &AsImported) -> (i64, i64, &str, Marks) {
    (said.created_at.as_second(), said.amount_cents, &said.currency, said.marks)
}

impl Known {
    /// Whether the amount on record is the row's less its refund, as it was stored before refunds were.
    pub fn is_net_of_refund(&self, row: &AsImported) -> bool {
        self.is_presumed
            && self.said.refunded_cents == 0
            && self.said.amount_cents == row.amount_cents - row.refunded_cents
    }

    fn likeness(&self, row: &DonationRow) -> Likeness {
        let (old, new) = (&self.said, &row.said);
        let day = (old.created_at.as_second() - new.created_at.as_second()).abs() > SAME_DAY_SECONDS;
        let amount =
            old.currency != new.currency || old.amount_cents != new.amount_cents && !self.is_net_of_refund(new);
        let (same_donor, same_club) = (old.marks.is_same_donor(new.marks), old.marks.is_same_club(new.marks));
        let donor = same_donor == Some(false);
        let club = same_club == Some(false);
        let differences = [day, amount, donor, club].into_iter().filter(|differs| *differs).count();
        let is_unique = matches!(row.reference, Reference::Unique(_));
        if self.is_presumed {
            // Any difference may be an admin's edit.
            let state = row.has_state && old.state != new.state && old.state != DonationState::Pending;
            let adds =
                new.marks.has_donor() && !old.marks.has_donor() || new.marks.club.is_some() && old.marks.club.is_none();
            return match differences {
                _ if row.role == Role::Echo => Likeness::Same,
                _ if is_unique && row.own_id.is_none() && !amount && !state => Likeness::Same,
                0 if !state && !adds => Likeness::Same,
                2.. if day && !is_unique => Likeness::Other,
                _ => Likeness::Unsure,
            };
        }
        match differences {
            _ if is_unique => Likeness::Same,
            0 => Likeness::Same,
            1 if amount && same_donor == Some(true) => Likeness::Same,
            1 if !club || same_donor.is_some() => Likeness::Unsure,
            _ => Likeness::Other,
        }
    }
}
