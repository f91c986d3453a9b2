//! Finding a gift's donor among the contacts.

use std::collections::HashMap;

use super::entry::DonationRow;
use crate::Result;
use crate::base::id::ContactId;
use crate::base::text;
use crate::engine::pipeline::Plan;
use crate::formats::sheet::quoted;
use crate::platform::store::Stored;
use crate::supporter::{Batch, Contact, ContactDetails, MergedContact};
use crate::transfer::departed::{Clue, Departed};
use crate::transfer::import::Question;
use crate::transfer::import::mapping::OWN_EXPORT;
use crate::transfer::import::report::Tally;

const NAMESAKES_COMPARED: usize = 50;
const NAMESAKES_OFFERED: usize = 10;

/// The organisation's contacts. Relatives share an address, so a different name is a different donor.
pub(super) struct Donors {
    stored: HashMap<ContactId, Stored<Contact>>,
    /// Without those who were erased.
    current: HashMap<ContactId, ContactDetails>,
    by_key: HashMap<DonorKey, Vec<ContactId>>,
    departed: Departed,
}

#[derive(PartialEq, Eq, Hash)]
enum DonorKey {
    /// The source's id for them, within this file.
    Id(String),
    /// Either may be empty.
    Exactly {
        name: String,
        email: String,
    },
    AnyWith {
        email: String,
    },
    AnyCalled {
        name: String,
    },
}

impl Donors {
    pub fn new(mut contacts: Vec<Stored<Contact>>, merged: &[Stored<MergedContact>], departed: Departed) -> Self {
        contacts.sort_by_key(|contact| contact.created_at);
        let mut donors = Self { stored: HashMap::new(), current: HashMap::new(), by_key: HashMap::new(), departed };
        for contact in contacts {
            if !contact.erased {
                donors.remember(&contact.id, &contact.details, "");
                donors.current.insert(contact.id.clone(), contact.details.clone());
            }
            donors.stored.insert(contact.id.clone(), contact);
        }
        merged.iter().for_each(|merged| donors.remember(&merged.into, &merged.details, ""));
        donors
    }

    pub fn details(&self, contact: Option<&ContactId>) -> Option<&ContactDetails> {
        self.current.get(contact?)
    }

    /// The row's donor, who is added if new, unless they were erased.
    pub fn of_row(
        &mut self,
        row: &DonationRow,
        tally: &mut Tally,
        batch: &mut Batch,
        plan: &mut Plan,
    ) -> Result<Option<ContactId>> {
        let Some(donor) = &row.donor else { return Ok(None) };
        let id = match self.certain(donor, &row.donor_id).or_else(|| self.namesake(row, donor, tally)) {
            Some(known) => {
                self.complete(&known, donor, plan)?;
                known
            }
            None if self.was_erased(row, donor, tally) => return Ok(None),
            None => {
                let contact = batch.save_contact(plan, None, donor.clone())?;
                self.current.insert(contact.id.clone(), contact.details);
                contact.id
            }
        };
        self.remember(&id, donor, &row.donor_id);
        Ok(Some(id))
    }

    fn certain(&self, donor: &ContactDetails, donor_id: &str) -> Option<ContactId> {
        let (name, email) = name_and_email(donor);
        let first = |key| self.by_key.get(&key)?.first().cloned();
        first(DonorKey::Id(donor_id.to_owned())).or_else(|| match (name.is_empty(), email.is_empty()) {
            (true, true) => None,
            (true, false) => first(DonorKey::AnyWith { email }),
            // With an id, a name alone may be a namesake's.
            (false, true) => match self.by_key.get(&DonorKey::Exactly { name, email })?.as_slice() {
                [only] if donor_id.is_empty() => Some(only.clone()),
                _ => None,
            },
            (false, false) => first(DonorKey::Exactly { name, email: email.clone() }).or_else(|| {
                let nameless = first(DonorKey::Exactly { name: String::new(), email });
                nameless.filter(|id| self.current.get(id).is_some_and(|details| details.name.is_none()))
            }),
        })
    }

    /// A contact who has only the name in common with the donor, and nothing that speaks against it.
    fn namesake(&self, row: &DonationRow, donor: &ContactDetails, tally: &mut Tally) -> Option<ContactId> {
        let name = donor.name.as_deref()?;
        let called = self.by_key.get(&DonorKey::AnyCalled { name: text::name_key(name) })?.iter();
        let fitting = called.filter_map(|id| self.current.get_key_value(id)).filter(|(id, known)| {
            // Within one file, two ids are two donors.
            (donor.email.is_none() || known.email.is_none())
                && (row.donor_id.is_empty() || self.stored.contains_key(*id))
        });
        let fitting: Vec<_> = fitting.take(NAMESAKES_OFFERED).collect();
        let text = format!("Only the name ties {} to a contact. Who gave this gift?", quoted(name));
        let choices = (1_usize..).zip(&fitting);
        let question = choices.fold(Question::row(row.row, "donor", text), |question, (number, (_, known))| {
            question.choice(number.to_string(), known.in_a_line())
        });
        let question = question.choice("new", "Someone else: add a contact");
        let answer = match fitting.len() {
            0 => return None,
            1 => tally.ask(question.assuming("1"))?,
            _ => tally.ask(question)?,
        };
        Some(fitting.get(answer.parse::<usize>().ok()? - 1)?.0.clone())
    }

    fn was_erased(&self, row: &DonationRow, donor: &ContactDetails, tally: &mut Tally) -> bool {
        let clues = [donor.email.as_deref().map(Clue::Email), donor.phone.as_deref().map(Clue::Phone)];
        let clues = clues.into_iter().flatten().chain([Clue::Id { source: OWN_EXPORT.id, id: &row.donor_id }]);
        let gone = self.departed.find(donor.name.as_deref().unwrap_or_default(), clues);
        let Some(erased) = gone.filter(|gone| gone.merged_into.is_none()) else { return false };
        if !erased.by_name_alone {
            tally.doubt(row.row, "This donor was erased, so the gift is kept without them.");
            return true;
        }
        let question = Question::row(row.row, "erased", "A contact of this name was erased. Is this that person?")
            .choice("yes", "Yes: keep the gift without them")
            .choice("no", "No: add a contact");
        tally.ask(question).as_deref() != Some("no")
    }

    /// Fills what a contact lacks. Returns whether that changed them.
    pub fn complete(&mut self, id: &ContactId, given: &ContactDetails, plan: &mut Plan) -> Result<bool> {
        let Some(old) = self.current.get(id) else { return Ok(false) };
        let details = old.clone().or(given.clone());
        if details == *old {
            return Ok(false);
        }
        let before = self.stored.get(id);
        if let Some(contact) = plan.planned::<Contact>(id)?.or(before.map(|before| before.value.clone())) {
            plan.save(before, &Contact { details: details.clone(), ..contact })?;
            plan.touch(id);
        }
        self.remember(id, &details, "");
        self.current.insert(id.clone(), details);
        Ok(true)
    }

    fn remember(&mut self, id: &ContactId, details: &ContactDetails, donor_id: &str) {
        let (name, email) = name_and_email(details);
        let keys = [
            (!donor_id.is_empty()).then(|| DonorKey::Id(donor_id.to_owned())),
            (!email.is_empty()).then(|| DonorKey::AnyWith { email: email.clone() }),
            (!name.is_empty()).then(|| DonorKey::AnyCalled { name: name.clone() }),
            Some(DonorKey::Exactly { name, email }),
        ];
        for key in keys.into_iter().flatten() {
            let ids = self.by_key.entry(key).or_default();
            if ids.len() < NAMESAKES_COMPARED && !ids.contains(id) {
                ids.push(id.clone());
            }
        }
    }
}

fn name_and_email(donor: &ContactDetails) -> (String, String) {
    (text::name_key(donor.name.as_deref().unwrap_or_default()), donor.email.clone().unwrap_or_default())
}
