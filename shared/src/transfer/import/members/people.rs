//! The roster as an import leaves it, indexed by all that tells one person from another.
//!
//! Every look-up is by hash and examines a bounded number of namesakes.

use std::collections::HashMap;
use std::mem::discriminant;

use jiff::civil::Date;

use super::entry::{Contact, FAMILY_FIELD, MemberRow};
use super::memory::{Memory, mark, name_mark};
use crate::base::text;
use crate::club::members::birthday::Birthday;
use crate::club::members::details::Details;
use crate::club::roster::Member;
use crate::transfer::import::mapping::OWN_EXPORT;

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
    BirthYear(i16),
    Email(String),
    Phone(String),
    Address(String),
    Guardian(String),
    Family(String),
}

pub(super) struct Person {
    pub member: Member,
    /// Without what [`Self::memory`] holds.
    pub details: Details,
    pub memory: Memory,
    /// How an answer names them. A new person's id differs from one preview to the next.
    pub handle: String,
    pub is_new: bool,
    /// The row that is about them.
    pub row: Option<usize>,
    /// Their row has a parent's columns filled.
    pub has_parents: bool,
    pub clues: Vec<Clue>,
}

#[derive(Default)]
pub(super) struct People {
    pub all: Vec<Person>,
    by_member_id: HashMap<String, usize>,
    /// With whether it is a merged duplicate's.
    by_source_id: HashMap<(String, String), (usize, bool)>,
    by_fencing_id: HashMap<String, usize>,
    by_last_row: HashMap<String, usize>,
    /// By the mark of a name, or of none.
    by_name: HashMap<(Option<String>, Option<Clue>), Vec<usize>>,
}

impl Clue {
    pub fn contradicts(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self != other
    }

    fn of_birth(birthday: Option<Birthday>) -> impl Iterator<Item = Self> {
        let day = birthday.and_then(Birthday::day).map(Self::Birthday);
        day.into_iter().chain(birthday.map(|born| Self::BirthYear(born.year())))
    }

    fn of_phone(phone: Option<&str>) -> Option<Self> {
        phone.map(text::phone_key).filter(|digits| !digits.is_empty()).map(Self::Phone)
    }
}

impl Contact {
    pub fn clues(&self) -> impl Iterator<Item = Clue> {
        self.email.clone().map(Clue::Email).into_iter().chain(Clue::of_phone(self.phone.as_deref()))
    }

    /// A parent of whom the file gives only the address goes by it.
    pub fn name_or_email(&self) -> &str {
        self.email.as_deref().filter(|_| self.name.is_empty()).unwrap_or(&self.name)
    }
}

impl MemberRow {
    /// What a whole household may have in common.
    pub fn household_clues(&self) -> impl Iterator<Item = Clue> {
        self.contact.clues().chain(self.address.as_deref().map(|address| Clue::Address(text::name_key(address))))
    }

    pub fn family_clue(&self) -> Option<Clue> {
        self.family.as_deref().map(|family| Clue::Family(text::name_key(family)))
    }

    pub fn clues(&self) -> Vec<Clue> {
        let guardians =
            self.parents.iter().map(|parent| Clue::Guardian(text::name_key(parent.contact.name_or_email())));
        self.household_clues().chain(Clue::of_birth(self.birthday)).chain(guardians).chain(self.family_clue()).collect()
    }

    /// The same for a row that says the same of who it is about.
    pub fn mark(&self) -> String {
        let Contact { name, email, phone } = &self.contact;
        let parents: Vec<&str> = self.parents.iter().map(|parent| parent.contact.name_or_email()).collect();
        let ids = (&self.ids, &self.fencing_id);
        mark(
            &serde_json::json!([name, email, phone, self.birthday, self.address, self.family, parents, ids])
                .to_string(),
        )
    }
}

impl Person {
    pub fn is_minor(&self, today: Date) -> bool {
        self.details
            .birthday
            .map_or(self.has_parents || self.member.guardians().next().is_some(), |born| born.is_under_age(today))
    }

    /// Whether a clue of some kind is known of both, and none of that kind is the same.
    pub fn disagrees_with(&self, clues: &[Clue]) -> bool {
        clues.iter().any(|clue| !self.clues.contains(clue) && self.clues.iter().any(|own| own.contradicts(clue)))
    }

    pub fn shared_with(&self, clues: &[Clue]) -> usize {
        clues.iter().filter(|clue| self.clues.contains(clue)).count()
    }
}

impl People {
    /// Without a handle, they are on the roster.
    pub fn add(&mut self, member: Member, details: Option<Details>, handle: Option<String>) -> usize {
        let mut details = details.unwrap_or_else(|| Details { member: member.id.clone(), ..Details::default() });
        let at = self.all.len();
        let memory = Memory(std::mem::take(&mut details.imported));
        self.by_member_id.insert(member.id.to_string(), at);
        self.by_last_row.extend(memory.last_row().0.map(|row| (row.clone(), at)));
        let is_new = handle.is_some();
        let handle = handle.unwrap_or_else(|| member.id.to_string());
        self.all.push(Person {
            member,
            details,
            memory,
            handle,
            is_new,
            row: None,
            has_parents: false,
            clues: Vec::new(),
        });
        at
    }

    /// Makes a person findable by all that is now known of them, and by these further clues.
    pub fn index(&mut self, at: usize, more: impl IntoIterator<Item = Clue>) {
        let Person { member, details, memory, clues, .. } = &mut self.all[at];
        for (key, id) in &details.source_ids {
            let (source, duplicate) = split_source_key(key);
            self.by_source_id.insert((source.to_owned(), id.clone()), (at, duplicate.is_some()));
        }
        self.by_fencing_id.extend(member.usa_fencing_id.clone().map(|number| (number, at)));
        let email = member.email.clone().map(Clue::Email);
        let known = [
            email.clone(),
            Clue::of_phone(details.phone.as_deref()),
            details.address.as_deref().map(|address| Clue::Address(text::name_key(address))),
            details.custom.get(FAMILY_FIELD).map(|family| Clue::Family(text::name_key(family))),
        ];
        for clue in known.into_iter().flatten().chain(Clue::of_birth(details.birthday)).chain(more) {
            if !clues.contains(&clue) {
                clues.push(clue);
            }
        }
        let name = name_mark(&member.name);
        let former_name = memory.last_row().1.filter(|former| **former != name).cloned();
        let keys = [name]
            .into_iter()
            .chain(former_name)
            .flat_map(|name| clues.iter().cloned().map(Some).chain([None]).map(move |clue| (Some(name.clone()), clue)));
        for key in keys.chain(email.map(|email| (None, Some(email)))) {
            let listed = self.by_name.entry(key).or_default();
            if !listed.iter().rev().take(NAMESAKES_EXAMINED).any(|&other| other == at) {
                listed.push(at);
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

    pub fn with_fencing_id(&self, number: &str) -> Option<usize> {
        self.by_fencing_id
            .get(number)
            .copied()
            .filter(|&at| self.all[at].member.usa_fencing_id.as_deref() == Some(number))
    }

    /// Whom an earlier import found this very row to be about.
    pub fn with_last_row(&self, entry: &MemberRow) -> Option<usize> {
        self.by_last_row.get(&entry.mark()).copied()
    }

    pub fn with_email(&self, email: &str) -> Vec<usize> {
        self.latest(&(None, Some(Clue::Email(email.to_owned())))).collect()
    }

    /// The latest of that name, and the latest who also have each clue, in the order in which they were added.
    pub fn namesakes(&self, name: &str, clues: &[Clue]) -> Vec<usize> {
        let name = Some(name_mark(name));
        let keys = [None].into_iter().chain(clues.iter().cloned().map(Some));
        let mut namesakes: Vec<usize> = keys.flat_map(|clue| self.latest(&(name.clone(), clue))).collect();
        namesakes.sort_unstable();
        namesakes.dedup();
        namesakes
    }

    /// Those of them who have most of the clues, if any has one.
    pub fn likeliest(&self, among: &[usize], clues: &[Clue]) -> Vec<usize> {
        let shared = |at: &usize| self.all[*at].shared_with(clues);
        let most = among.iter().map(shared).max().filter(|most| *most > 0);
        among.iter().copied().filter(|at| Some(shared(at)) == most).collect()
    }

    fn latest(&self, key: &(Option<String>, Option<Clue>)) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(key).into_iter().flatten().rev().take(NAMESAKES_EXAMINED).copied()
    }
}

/// Spreadsheets drop an id's leading zeros.
pub(super) fn unpadded(id: &str) -> &str {
    id.trim_start_matches('0')
}
