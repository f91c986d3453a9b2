//! Whom a row is about.
//!
//! A row is matched on an id, then on the federation number, then on its name with whatever else it says of
//! the person. Where that leaves it open, a person says.

use std::collections::HashSet;

use super::entry::MemberRow;
use super::memory::name_mark;
use super::people::{People, Person, unpadded};
use crate::base::text;
use crate::formats::sheet::quoted;
use crate::transfer::import::Question;
use crate::transfer::import::mapping::OWN_EXPORT;
use crate::transfer::import::report::Tally;
use crate::{Error, Result};

const CANDIDATES_OFFERED: usize = 10;
pub(super) const SAME: &str = "same";

pub(super) enum Found {
    ById(usize),
    ByClues(usize),
    /// The row is of a duplicate that has since been merged into someone else.
    Merged,
    ByNameAlone(usize),
    Several(Vec<usize>),
    /// With the namesakes who differ only in what a person might have corrected.
    Nobody(Vec<usize>),
}

/// What a person, or what is assumed, makes of some candidates.
pub(super) enum Pick {
    Known(usize),
    New,
    Open,
}

impl People {
    pub fn find(&self, entry: &MemberRow) -> Result<Found> {
        let own_id = entry.ids.get_key_value(OWN_EXPORT.id);
        let by_id =
            own_id.into_iter().chain(&entry.ids).find_map(|(source, id)| Some((*source, self.with_id(source, id)?)));
        let holder = entry.fencing_id.as_ref().and_then(|number| self.with_fencing_id(number));
        let as_before = self.with_last_row(entry);
        let could_be = |at: usize| as_before == Some(at) || self.all[at].could_be(entry);
        let someone_elses = |what: &str, at: usize| {
            let name = quoted(&self.all[at].member.name);
            Err(Error::invalid(format!(
                "The {what} belongs to {name}, who seems to be someone else. Correct or remove it."
            )))
        };
        match (by_id, holder) {
            (Some((_, (_, true))), _) => Ok(Found::Merged),
            (Some((_, (at, _))), Some(holder)) if holder != at => someone_elses("USA Fencing id", holder),
            // Two spreadsheets may each number their rows from 1.
            (Some((source, (at, _))), _) if source != OWN_EXPORT.id && !could_be(at) => someone_elses("id", at),
            (Some((_, (at, _))), _) => Ok(Found::ById(at)),
            (None, Some(at)) if !could_be(at) => someone_elses("USA Fencing id", at),
            (None, Some(at)) => Ok(Found::ByClues(at)),
            (None, None) => Ok(as_before.map_or_else(|| self.find_named(entry), Found::ByClues)),
        }
    }

    /// The namesake who agrees with most clues; failing that, the only one who disagrees with none.
    fn find_named(&self, entry: &MemberRow) -> Found {
        let clues = entry.clues();
        let mut namesakes = self.namesakes(&entry.contact.name, &clues);
        // With the same birthday, it is more likely the id that was mistyped.
        namesakes.retain(|&at| !self.all[at].has_other_id(entry) || self.all[at].shares_birthday(entry));
        let mut possible = namesakes.clone();
        possible.retain(|&at| !self.all[at].has_other_id(entry) && !self.all[at].was_born_otherwise(entry));
        let likeliest = self.likeliest(&possible, &clues);
        possible.retain(|&at| !self.all[at].disagrees_with(&clues));
        match (&likeliest[..], &possible[..]) {
            (&[at], _) => Found::ByClues(at),
            ([], &[at]) => Found::ByNameAlone(at),
            ([], []) => Found::Nobody(namesakes),
            ([], _) => Found::Several(possible),
            _ => Found::Several(likeliest),
        }
    }

    /// The members whom some row is surely about, and whom no other row therefore is.
    pub fn claimed_by(&self, entries: &[MemberRow]) -> HashSet<usize> {
        let sure = |entry| match self.find(entry) {
            Ok(Found::ById(at) | Found::ByClues(at)) => Some(at),
            _ => None,
        };
        entries.iter().filter_map(sure).collect()
    }

    pub fn settle(&self, entry: &MemberRow, found: Found, claimed: &HashSet<usize>, tally: &mut Tally) -> Pick {
        let name = &entry.contact.name;
        let row = entry.row;
        let (candidates, question) = match found {
            Found::ById(at) | Found::ByClues(at) => return Pick::Known(at),
            Found::Merged => return Pick::Open,
            Found::ByNameAlone(at) => {
                let question =
                    Question::row(row, SAME, format!("Only the name ties this row to someone called {name}."));
                // A wrong match would hand a child's mail to a stranger.
                let is_harmless =
                    self.all[at].member.family.is_empty() && entry.parents.is_empty() && entry.family.is_none();
                (vec![at], if is_harmless && !claimed.contains(&at) { question.assuming(SAME) } else { question })
            }
            Found::Several(several) => {
                (several, Question::row(row, SAME, format!("Several people are called {name}.")))
            }
            Found::Nobody(mut namesakes) => {
                let has_namesake = !namesakes.is_empty();
                namesakes.retain(|at| !self.all[*at].is_new && self.all[*at].row.is_none() && !claimed.contains(at));
                if has_namesake && namesakes.is_empty() {
                    tally.doubt(row, "Someone else has this name, with other details.");
                }
                (namesakes, Question::row(row, SAME, format!("{name} is on the roster with other details.")))
            }
        };
        self.pick(question, &candidates, tally)
    }

    /// Asks which of the candidates is meant, if there are any.
    pub fn pick(&self, mut question: Question, candidates: &[usize], tally: &mut Tally) -> Pick {
        let offered = &candidates[candidates.len().saturating_sub(CANDIDATES_OFFERED)..];
        match *offered {
            [] => return Pick::New,
            [only] => {
                question.text = format!("{} Is it {}?", question.text, self.describe(only));
                question = question.choice(SAME, "The same person");
            }
            _ => {
                question.text.push_str(" Which is it?");
                question = offered
                    .iter()
                    .fold(question, |question, &at| question.choice(&self.all[at].handle, self.describe(at)));
            }
        }
        let Some(answer) = tally.ask(question.choice("new", "Someone else: add them")) else { return Pick::Open };
        offered
            .iter()
            .find(|&&at| answer == SAME || answer == self.all[at].handle)
            .map_or(Pick::New, |&at| Pick::Known(at))
    }

    /// Enough to tell namesakes apart.
    fn describe(&self, at: usize) -> String {
        let Person { member, details, row, handle, is_new, .. } = &self.all[at];
        let relative = member.family.first().map(|link| link.person.as_str()).and_then(|id| self.with_member_id(id));
        let first_named_in = handle.rsplit('-').next().filter(|_| *is_new && row.is_none());
        let facts = [
            row.map(|row| format!("row {row}")),
            first_named_in.map(|row| format!("the parent in row {row}")),
            details.birthday.map(|born| format!("born {born}")),
            member.email.clone(),
            details.phone.clone(),
            relative.map(|relative| format!("family of {}", self.all[relative].member.name)),
            (!is_new).then(|| format!("joined {}", member.joined)),
        ];
        format!("{} ({})", member.name, facts.into_iter().flatten().take(3).collect::<Vec<_>>().join(", "))
    }
}

impl Person {
    /// Whether a row with this person's id is plausibly theirs. A surname may change, or a birthday be
    /// corrected, but not everything at once.
    fn could_be(&self, entry: &MemberRow) -> bool {
        let (ours, theirs) = (text::fold(&self.member.name), text::fold(&entry.contact.name));
        if ours == theirs || self.memory.last_row().1 == Some(&name_mark(&entry.contact.name)) {
            return true;
        }
        let shared = ours.split(' ').filter(|word| theirs.split(' ').any(|other| other == *word)).count();
        let same_initial = ours.chars().next() == theirs.chars().next();
        !self.was_born_otherwise(entry) && (shared > 1 || shared == 1 && same_initial || self.shares_birthday(entry))
    }

    fn shares_birthday(&self, entry: &MemberRow) -> bool {
        entry.birthday.is_some_and(|born| born.day().is_some() && self.details.birthday == Some(born))
    }

    fn was_born_otherwise(&self, entry: &MemberRow) -> bool {
        self.details.birthday.zip(entry.birthday).is_some_and(|(own, given)| !own.agrees_with(given))
    }

    /// Whether the row is surely of a namesake.
    fn has_other_id(&self, entry: &MemberRow) -> bool {
        let other_id = |(source, id): (&&str, &String)| {
            *source != OWN_EXPORT.id
                && self.details.source_ids.get(*source).is_some_and(|own| unpadded(own) != unpadded(id))
        };
        self.member.usa_fencing_id.as_ref().zip(entry.fencing_id.as_ref()).is_some_and(|(own, given)| own != given)
            || entry.ids.iter().any(other_id)
            || self.row.is_some() && entry.ids.contains_key(OWN_EXPORT.id)
    }
}
