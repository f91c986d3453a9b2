//! One import's way through its rows.

use std::collections::HashMap;

use super::donors::Donors;
use super::entry::{DonationRow, Reference, Role};
use super::known::{Known, Likeness, OnRecord};
use super::update::Draft;
use crate::base::currency;
use crate::base::id::ClubId;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::supporter::{AsImported, Batch, ClubDetails, Donation, DonationState, Gift, Marks};
use crate::transfer::import::Question;
use crate::transfer::import::report::Tally;
use crate::{Error, Result};

pub(super) struct Run<'a> {
    pub organisation: &'a Reader,
    pub plan: &'a mut Plan,
    pub batch: Batch<'a>,
    pub tally: Tally<'a>,
    pub donors: Donors,
    pub free_ids: HashMap<Reference, Vec<String>>,
    /// The file is a person's own, and not a provider's record of payments.
    pub is_typed: bool,
}

pub(super) struct Planned<'a> {
    pub before: Option<&'a Stored<Donation>>,
    pub external_id: String,
    pub draft: Draft,
    pub must_save: bool,
}

impl<'a> Run<'a> {
    /// `None` while the row waits for an answer.
    pub fn gift(&mut self, row: &DonationRow, found: Option<(&'a Known, Likeness)>) -> Result<Option<Planned<'a>>> {
        let Some((known, likeness)) = found else { return self.create(row, None) };
        let answer = match likeness {
            Likeness::Same => None,
            _ => match self.tally.ask(self.whether_same(row, known)) {
                None => return Ok(None),
                Some(answer) if answer == "another" => return self.create(row, None),
                answer => answer,
            },
        };
        match &known.record {
            OnRecord::Kept(donation) => self.update(row, known, donation, answer.as_deref()).map(Some),
            OnRecord::Deleted(_) => {
                let question = Question::row(row.row, "deleted", "This gift was deleted here. Bring it back?");
                match self.tally.ask(question.choice("no", "No").choice("yes", "Yes").assuming("no")).as_deref() {
                    Some("yes") => self.create(row, Some(known)),
                    _ => Err(Error::invalid("This gift was deleted here, and stays so.")),
                }
            }
        }
    }

    fn whether_same(&self, row: &DonationRow, known: &Known) -> Question {
        let amount = currency::format(known.said.amount_cents, &known.said.currency);
        let date = self.organisation.local(known.said.created_at);
        let text = format!("This row is like a gift on record, of {amount} on {date}, but not quite. Is it that gift?");
        let question = Question::row(row.row, "gift", text)
            .choice("correct", "Yes: correct it from this row")
            .choice("keep", "Yes: leave it as it is");
        if matches!(row.reference, Reference::Unique(_)) {
            question
        } else {
            question.choice("another", "No: add another gift")
        }
    }

    fn create(&mut self, row: &DonationRow, deleted: Option<&Known>) -> Result<Option<Planned<'a>>> {
        let mut draft = Draft::new(row)?;
        if !self.accepts_date(row, &draft.gift)? {
            return Ok(None);
        }
        draft.gift.club = self.club(row)?;
        draft.gift.contact = self.donors.of_row(row, &mut self.tally, &mut self.batch, self.plan)?;
        if let Some(OnRecord::Deleted(deleted)) = deleted.map(|known| &known.record) {
            self.plan.remove(deleted)?;
        }
        let free = self.free_ids.get_mut(&row.reference).and_then(Vec::pop);
        self.tally.created(row.row);
        self.tally.show(row.row, self.cells(&draft.gift));
        Ok(Some(Planned {
            before: None,
            external_id: free.unwrap_or_else(|| row.reference.nth(1)),
            draft,
            must_save: true,
        }))
    }

    /// False while that is in question.
    fn accepts_date(&mut self, row: &DonationRow, gift: &Gift) -> Result<bool> {
        if !gift.is_far_ahead(self.organisation.now()) {
            return Ok(true);
        }
        let text = format!(
            "This gift is dated {}, far in the future. Is that right?",
            self.organisation.local(gift.created_at)
        );
        let question =
            Question::row(row.row, "future", text).choice("yes", "Yes: import it").choice("no", "No: leave it out");
        match self.tally.ask(question).as_deref() {
            Some("no") => Err(Error::invalid("The date is far in the future. Correct it.")),
            answer => Ok(answer.is_some()),
        }
    }

    fn update(
        &mut self,
        row: &DonationRow,
        known: &Known,
        donation: &'a Stored<Donation>,
        answer: Option<&str>,
    ) -> Result<Planned<'a>> {
        let mut draft = Draft { gift: donation.gift.clone(), said: known.said.clone() };
        if known.is_net_of_refund(&row.said) {
            draft.gift.amount_cents = row.said.amount_cents;
        }
        // To take the row's word as said before is to leave the gift alone, but for news of its payment.
        let is_echo = row.role == Role::Echo;
        if answer == Some("keep") || known.is_presumed && answer.is_none() && !is_echo {
            let state = if known.said.state == DonationState::Pending && answer.is_none() {
                known.said.state
            } else {
                row.said.state
            };
            let refunded_cents = draft.said.refunded_cents;
            let refund_ids = draft.said.refund_ids;
            draft.said = AsImported { state, refunded_cents, refund_ids, ..row.said.clone() };
        }
        let mut kept = draft.follow(row, self.is_typed)?;
        draft.gift = draft.gift.checked()?;
        if draft.gift.created_at != donation.gift.created_at {
            self.accepts_date(row, &draft.gift)?;
        }
        let donor_completed = self.follow_people(row, &mut draft, &mut kept)?;
        if !kept.is_empty() {
            self.tally.doubt(row.row, format!("What was edited here stays as it is: the {}.", kept.join(", the ")));
        }
        let changed = self.report(row.row, &donation.id, &donation.gift, &draft.gift, donor_completed);
        Ok(Planned {
            before: Some(donation),
            external_id: String::new(),
            draft,
            must_save: changed || answer.is_some(),
        })
    }

    /// The donor and the club. Returns whether the row told more of the donor.
    fn follow_people(&mut self, row: &DonationRow, draft: &mut Draft, kept: &mut Vec<&str>) -> Result<bool> {
        let (Draft { gift, said }, new) = (draft, row.said.marks);
        let (old, present) = (said.marks, marks_of(gift, &self.donors, &self.batch));
        said.marks = new.or(old);
        if new.club.is_some() && new.club != old.club && new.club != present.club {
            if present.club == old.club {
                (gift.club, gift.membership) = (self.club(row)?, None);
            } else {
                kept.push("club");
            }
        }
        let Some(donor) = &row.donor else { return Ok(false) };
        let names_another = self.is_typed && old.is_same_donor(new) == Some(false);
        let tells_more = (new.name.is_some() && old.name.is_none()) || (new.email.is_some() && old.email.is_none());
        match &gift.contact {
            Some(contact) if present.is_same_donor(new) == Some(true) => {
                return if tells_more { self.donors.complete(contact, donor, self.plan) } else { Ok(false) };
            }
            Some(_) if names_another && present.is_same_donor(old) == Some(true) => {}
            None if !old.has_donor() && new.has_donor() => {}
            _ => {
                kept.extend(names_another.then_some("donor"));
                return Ok(false);
            }
        }
        gift.contact = self.donors.of_row(row, &mut self.tally, &mut self.batch, self.plan)?;
        Ok(false)
    }

    fn club(&mut self, row: &DonationRow) -> Result<Option<ClubId>> {
        let Some(name) = &row.club else { return Ok(None) };
        Ok(Some(match self.batch.club_named(name) {
            Some(club) => club.id.clone(),
            None => {
                self.batch.save_club(self.plan, None, ClubDetails::new(name, &self.organisation.tenant().currency))?.id
            }
        }))
    }

    /// Counts and shows a row that is of a known gift. Returns whether it changes anything.
    pub fn report(&mut self, row: usize, id: &str, old: &Gift, new: &Gift, donor_completed: bool) -> bool {
        let (before, after) = (self.cells(old), self.cells(new));
        let headings = super::VOCABULARY.shown.iter().zip(before.iter().zip(&after));
        let changes = headings
            .filter(|(_, (old, new))| old != new)
            .map(|(heading, (old, new))| format!("{heading}: {old} → {new}"));
        let mut changes: Vec<_> = changes.collect();
        changes.extend(donor_completed.then(|| "Adds to the donor's details".to_owned()));
        self.tally.changes(row, changes);
        self.tally.show(row, after);
        let is_changed = old != new || donor_completed;
        if is_changed {
            self.tally.updated(row, &format!("{id} {}", before.join(" ")))
        } else {
            self.tally.unchanged(row)
        }
        is_changed
    }

    fn cells(&self, gift: &Gift) -> Vec<String> {
        let money = |cents| currency::format(cents, &gift.currency);
        let state = match gift.refunded_cents() {
            refunded @ 1.. if gift.state == DonationState::Succeeded => format!("{} refunded", money(refunded)),
            _ => gift.state.name().to_owned(),
        };
        let nameless = if gift.contact.is_some() { "Erased contact" } else { "Anonymous" };
        vec![
            self.donors.details(gift.contact.as_ref()).map_or(nameless.to_owned(), |donor| donor.in_a_line()),
            self.organisation.local(gift.created_at),
            money(gift.amount_cents),
            state,
            self.batch.club_name(gift.club.as_ref()).unwrap_or_default().to_owned(),
        ]
    }
}

/// Of the gift's present donor and club.
pub(super) fn marks_of(gift: &Gift, donors: &Donors, batch: &Batch) -> Marks {
    Marks::of(donors.details(gift.contact.as_ref()), batch.club_name(gift.club.as_ref()))
}
