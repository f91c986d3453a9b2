//! The roster as an import leaves it, and the finding of a row's person in it.
//!
//! A row is matched on an id, then on the federation number, then on its name with whatever else it says of
//! the person. Every look-up is by hash and examines a bounded number of namesakes.

use std::collections::HashMap;
use std::mem::discriminant;

use jiff::civil::Date;

use super::entry::{Contact, FAMILY_FIELD, MemberRow};
use crate::base::text;
use crate::club::members::details::Details;
use crate::club::roster::Member;
use crate::formats::sheet::quoted;
use crate::transfer::import::mapping::OWN_EXPORT;
use crate::{Error, Result};

const NAMESAKES_EXAMINED: usize = 50;
const MERGED: &str = " merged from ";

/// The key under which a member keeps an id of the duplicate that was merged into them.
pub fn merged_key(source: &str, duplicate: &str) -> String {
    format!("{source}{MERGED}{duplicate}")
}

/// The source of a key in [`Details::source_ids`], and the duplicate that it came from, if any.
pub fn split_source_key(key: &str) -> (&str, Option<&str>) {
    key.split_once(MERGED).map_or((key, None), |(source, duplicate)| (source, Some(duplicate)))
}

/// Something beside the name that tells one person from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Clue {
    Birthday(Date),
    Email(String),
    Phone(String),
    Address(String),
    Guardian(String),
    Family(String),
}

pub(super) struct Person {
    pub member: Member,
    pub details: Details,
    /// The row that is about them.
    pub row: Option<usize>,
    clues: Vec<Clue>,
}

pub(super) enum Found {
    ById(usize),
    ByClues(usize),
    ByNameAlone(usize),
    /// The row is of a duplicate that has since been merged into someone else.
    Merged,
    Nobody {
        has_namesake: bool,
    },
    Several,
}

#[derive(Default)]
pub(super) struct People {
    pub all: Vec<Person>,
    by_member_id: HashMap<String, usize>,
    /// With whether it is a merged duplicate's.
    by_source_id: HashMap<(String, String), (usize, bool)>,
    by_fencing_id: HashMap<String, usize>,
    by_name: HashMap<(String, Option<Clue>), Vec<usize>>,
}

impl Contact {
    pub fn clues(&self) -> impl Iterator<Item = Clue> {
        self.email.clone().map(Clue::Email).into_iter().chain(self.phone.as_deref().and_then(phone_clue))
    }
}

impl MemberRow {
    /// What a whole household may have in common.
    pub fn household_clues(&self) -> impl Iterator<Item = Clue> {
        self.contact.clues().chain(self.address.as_deref().map(|address| Clue::Address(text::name_key(address))))
    }

    pub fn clues(&self) -> Vec<Clue> {
        let guardians = self.parents.iter().map(|parent| Clue::Guardian(text::name_key(parent.name_or_email())));
        let family = self.family.as_deref().map(|family| Clue::Family(text::name_key(family)));
        self.household_clues().chain(self.birthday.map(Clue::Birthday)).chain(guardians).chain(family).collect()
    }
}

fn phone_clue(phone: &str) -> Option<Clue> {
    let digits: String = text::phone_key(phone);
    (!digits.is_empty()).then_some(Clue::Phone(digits))
}

impl People {
    pub fn add(&mut self, member: Member, details: Option<Details>) -> usize {
        let details = details.unwrap_or_else(|| Details { member: member.id.clone(), ..Details::default() });
        self.by_member_id.insert(member.id.to_string(), self.all.len());
        self.all.push(Person { member, details, row: None, clues: Vec::new() });
        self.all.len() - 1
    }

    /// Makes a person findable by all that is now known of them, and by these further clues.
    pub fn index(&mut self, at: usize, more: impl IntoIterator<Item = Clue>) {
        let Person { member, details, clues, .. } = &mut self.all[at];
        for (key, id) in &details.source_ids {
            let (source, duplicate) = split_source_key(key);
            self.by_source_id.insert((source.to_owned(), id.clone()), (at, duplicate.is_some()));
        }
        self.by_fencing_id.extend(member.usa_fencing_id.clone().map(|number| (number, at)));
        let known = [
            details.birthday.map(Clue::Birthday),
            member.email.clone().map(Clue::Email),
            details.phone.as_deref().and_then(phone_clue),
            details.address.as_deref().map(|address| Clue::Address(text::name_key(address))),
            details.custom.get(FAMILY_FIELD).map(|family| Clue::Family(text::name_key(family))),
        ];
        for clue in known.into_iter().flatten().chain(more) {
            if !clues.contains(&clue) {
                clues.push(clue);
            }
        }
        let name = text::name_key(&member.name);
        for clue in clues.iter().cloned().map(Some).chain([None]) {
            let namesakes = self.by_name.entry((name.clone(), clue)).or_default();
            if !namesakes.iter().rev().take(NAMESAKES_EXAMINED).any(|&other| other == at) {
                namesakes.push(at);
            }
        }
    }

    pub fn with_member_id(&self, id: &str) -> Option<usize> {
        self.by_member_id.get(id).copied()
    }

    /// Whoever has an id from a file, and whether it was a merged duplicate's.
    pub fn with_id(&self, source: &str, id: &str) -> Option<(usize, bool)> {
        let own = self.with_member_id(id).filter(|_| source == OWN_EXPORT.id).map(|at| (at, false));
        own.or_else(|| self.by_source_id.get(&(source.to_owned(), id.to_owned())).copied())
    }

    pub fn find(&self, entry: &MemberRow) -> Result<Found> {
        let own_id = entry.ids.get_key_value(OWN_EXPORT.id);
        let by_id =
            own_id.into_iter().chain(&entry.ids).find_map(|(source, id)| Some((*source, self.with_id(source, id)?)));
        let holder = entry.fencing_id.as_ref().and_then(|number| {
            self.by_fencing_id
                .get(number)
                .copied()
                .filter(|&at| self.all[at].member.usa_fencing_id.as_ref() == Some(number))
        });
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
            (Some((source, (at, _))), _) if source != OWN_EXPORT.id && !self.all[at].could_be(entry) => {
                someone_elses("id", at)
            }
            (Some((_, (at, _))), _) => Ok(Found::ById(at)),
            (None, Some(at)) if !self.all[at].could_be(entry) => someone_elses("USA Fencing id", at),
            (None, Some(at)) => Ok(Found::ByClues(at)),
            (None, None) => {
                Ok(self.find_named(&entry.contact.name, &entry.clues(), &|at| !self.all[at].cannot_be(entry)))
            }
        }
    }

    /// The namesake who agrees with most clues; failing that, the only one who disagrees with none.
    pub fn find_named(&self, name: &str, clues: &[Clue], possible: &dyn Fn(usize) -> bool) -> Found {
        let name = text::name_key(name);
        let namesakes = |clue: Option<Clue>| {
            let all = self.by_name.get(&(name.clone(), clue)).map_or(&[][..], Vec::as_slice);
            all.iter().rev().take(NAMESAKES_EXAMINED).copied()
        };
        if namesakes(None).next().is_none() {
            return Found::Nobody { has_namesake: false };
        }
        let agreeing = clues.iter().flat_map(|clue| namesakes(Some(clue.clone()))).filter(|&at| possible(at));
        let mut ranked: Vec<_> =
            agreeing.map(|at| (clues.iter().filter(|clue| self.all[at].clues.contains(clue)).count(), at)).collect();
        ranked.sort_unstable();
        ranked.dedup();
        match ranked[..] {
            [.., (second, _), (best, _)] if second == best => Found::Several,
            [.., (_, at)] => Found::ByClues(at),
            [] => {
                let same_kind = |own: &Clue| clues.iter().any(|clue| discriminant(clue) == discriminant(own));
                let mut open = namesakes(None).filter(|&at| !self.all[at].clues.iter().any(same_kind) && possible(at));
                match (open.next(), open.next()) {
                    (Some(at), None) => Found::ByNameAlone(at),
                    (Some(_), Some(_)) => Found::Several,
                    (None, _) => Found::Nobody { has_namesake: true },
                }
            }
        }
    }
}

impl Person {
    /// Whether a row with this person's id is plausibly theirs. A surname may change, or a birthday be
    /// corrected, but not everything at once.
    fn could_be(&self, entry: &MemberRow) -> bool {
        let (ours, theirs) = (text::fold(&self.member.name), text::fold(&entry.contact.name));
        let (born, born_in_row) = (self.details.birthday, entry.birthday);
        if differ(born, born_in_row) {
            return ours == theirs;
        }
        let shared = ours.split(' ').filter(|word| theirs.split(' ').any(|other| other == *word)).count();
        let same_initial = ours.chars().next() == theirs.chars().next();
        shared > 1 || shared == 1 && same_initial || born.is_some() && born == born_in_row
    }

    /// Whether the row is surely of a namesake.
    fn cannot_be(&self, entry: &MemberRow) -> bool {
        let other_id = |(source, id): (&&str, &String)| {
            *source != OWN_EXPORT.id
                && differ(self.details.source_ids.get(*source).map(|id| unpadded(id)), Some(unpadded(id)))
        };
        differ(self.details.birthday, entry.birthday)
            || differ(self.member.usa_fencing_id.as_ref(), entry.fencing_id.as_ref())
            || entry.ids.iter().any(other_id)
            || self.row.is_some() && entry.ids.contains_key(OWN_EXPORT.id)
    }
}

/// Spreadsheets drop an id's leading zeros.
pub(super) fn unpadded(id: &str) -> &str {
    id.trim_start_matches('0')
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.is_some() && other.is_some() && one != other
}
