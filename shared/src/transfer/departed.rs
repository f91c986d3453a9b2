//! Who was erased or merged, so that neither an import nor a restore brings them back.
//!
//! Of their name and details it keeps only *marks*: hashes under a key of the tenant's own. A mark confirms a name
//! that an import already has, and says nothing by itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::identity::Identity;
use crate::base::secret::{Digest, Secret};
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::supporter::Contact;
use crate::{Error, Result};

/// 120 bits.
const MARK_LENGTH: usize = 20;
const NAME: &str = "name";
const BIRTHDAY: &str = "birthday";
const BIRTH_YEAR: &str = "birth year";
const FEDERATION_NUMBER: &str = "federation number";
/// Two people who differ in one of these are namesakes, whatever else they share.
const DECISIVE: [&str; 3] = [BIRTHDAY, BIRTH_YEAR, FEDERATION_NUMBER];

/// Something beside the name that a row says of a person.
#[derive(Clone, Copy)]
pub enum Clue<'a> {
    Birthday(Date),
    BirthYear(i16),
    Email(&'a str),
    Phone(&'a str),
    Address(&'a str),
    FederationNumber(&'a str),
    Id { source: &'a str, id: &'a str },
}

impl Clue<'_> {
    /// Kinds and values, in the one spelling that is hashed.
    pub(super) fn facts(self) -> Vec<(String, String)> {
        let fact = |kind: &str, value: String| (kind.to_owned(), value);
        let mut facts = match self {
            Self::Birthday(date) => vec![fact(BIRTHDAY, date.to_string()), fact(BIRTH_YEAR, date.year().to_string())],
            Self::BirthYear(year) => vec![fact(BIRTH_YEAR, year.to_string())],
            Self::Email(email) => vec![fact("email", email.trim().to_lowercase())],
            Self::Phone(phone) => vec![fact("phone", text::phone_key(phone))],
            Self::Address(address) => vec![fact("address", text::name_key(address))],
            Self::FederationNumber(number) => vec![fact(FEDERATION_NUMBER, text::name_key(number))],
            // Spreadsheets drop an id's leading zeros.
            Self::Id { source, id } => vec![fact(&format!("id in {source}"), id.trim_start_matches('0').to_owned())],
        };
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Gone {
    /// The id of whoever stayed. `None` if they were erased.
    pub merged_into: Option<String>,
    /// There was nothing else to go by, so it may be a namesake.
    pub by_name_alone: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Departure {
    pub person: String,
    pub at: Timestamp,
    /// `None` for an erasure.
    pub merged_into: Option<String>,
    /// Of the duplicates that had been merged into them.
    pub former_ids: Vec<String>,
    /// Who took over as the payer of each of their dependants.
    pub new_payers: BTreeMap<String, String>,
    /// The texts that the admin left out of the erasure.
    pub texts_left: BTreeSet<String>,
    /// By kind of fact.
    pub marks: BTreeMap<String, BTreeSet<String>>,
}

impl Record for Departure {
    const KIND: &'static str = "departure";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.person.clone()
    }
}

/// A tenant has one from its first departure on. A restore may bring a second.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MarkKey {
    secret: String,
}

impl Record for MarkKey {
    const KIND: &'static str = "mark-key";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        Digest::of(&self.secret).as_str()[..MARK_LENGTH].to_owned()
    }
}

impl MarkKey {
    async fn in_use(tenant: &Reader, plan: &mut Plan) -> Result<Self> {
        let stored = tenant.list::<Self>(Range::all().limit(1)).await?.pop().map(|key| key.value);
        if let Some(key) = stored.or(plan.edited::<Self>()?.into_values().flatten().next()) {
            return Ok(key);
        }
        let key = Self { secret: Secret::generate("").reveal().to_owned() };
        plan.write_without_undo(tenant.save(None, &key)?);
        Ok(key)
    }

    fn hasher(&self) -> Result<Hasher> {
        Hmac::new_from_slice(self.secret.as_bytes()).map(Hasher).map_err(Error::internal)
    }
}

struct Hasher(Hmac<Sha256>);

impl Hasher {
    /// The name is part of every mark, since a family shares its address and its phone.
    fn mark(&self, name: &str, kind: &str, value: &str) -> String {
        let mac = self.0.clone().chain_update(format!("{name}\n{kind}\n{value}")).finalize();
        Digest::of(mac.into_bytes()).as_str()[..MARK_LENGTH].to_owned()
    }
}

/// The same for "Chen, Maya" and "Maya Chen".
fn in_any_order(name: &str) -> String {
    let folded = text::fold(name);
    let mut words = Vec::from_iter(folded.split(' '));
    words.sort_unstable();
    words.join(" ")
}

impl Departure {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.person].into_iter().chain(&self.former_ids)
    }

    /// Stores it in place of `before`, with the marks of that one and of all that the person went by.
    pub async fn save(
        mut self,
        tenant: &Reader,
        plan: &mut Plan,
        before: Option<&Stored<Self>>,
        person: &Identity,
    ) -> Result<()> {
        let hasher = MarkKey::in_use(tenant, plan).await?.hasher()?;
        before.into_iter().for_each(|before| self.take_marks_of(before));
        for name in person.listed_as.iter().chain(&person.names).map(|name| in_any_order(name)) {
            let facts = person.facts.iter().map(|(kind, value)| (kind.as_str(), value.as_str()));
            for (kind, value) in facts.chain([(NAME, "")]) {
                self.marks.entry(kind.to_owned()).or_default().insert(hasher.mark(&name, kind, value));
            }
        }
        plan.save(before, &self)
    }

    pub fn take_marks_of(&mut self, other: &Self) {
        for (kind, marks) in &other.marks {
            self.marks.entry(kind.clone()).or_default().extend(marks.iter().cloned());
        }
    }

    /// Of someone with their name: `None` for a namesake, and else whether anything beside the name agrees.
    fn compare(&self, marks: &[(&str, String)]) -> Option<bool> {
        let mut agrees_in = BTreeMap::<&str, bool>::new();
        for (kind, mark) in marks {
            if let Some(own) = self.marks.get(*kind) {
                *agrees_in.entry(kind).or_default() |= own.contains(mark);
            }
        }
        let is_namesake = DECISIVE.iter().any(|kind| agrees_in.get(kind) == Some(&false));
        let agrees = agrees_in.values().any(|&agrees| agrees);
        (!is_namesake && (agrees || agrees_in.is_empty())).then_some(agrees)
    }
}

pub(super) async fn note_merge(
    tenant: &Reader,
    plan: &mut Plan,
    (duplicate, into): (&str, &str),
    person: &Identity,
) -> Result<()> {
    let merged_into = Some(into.to_owned());
    let departure = Departure { person: duplicate.to_owned(), at: tenant.now(), merged_into, ..Departure::default() };
    departure.save(tenant, plan, tenant.get(duplicate).await?.as_ref(), person).await
}

pub async fn note_merged_contact(tenant: &Reader, plan: &mut Plan, duplicate: &Contact, into: &str) -> Result<()> {
    let mut person = Identity::default();
    person.add_contact(duplicate);
    note_merge(tenant, plan, (&duplicate.id, into), &person).await
}

/// All of a tenant's departures, ready to be asked of each row of a file.
#[derive(Default)]
pub struct Departed {
    hashers: Vec<Hasher>,
    all: Vec<Departure>,
    by_id: HashMap<String, usize>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Departed {
    pub async fn read(tenant: &Reader) -> Result<Self> {
        let (keys, departures) =
            tokio::try_join!(tenant.list::<MarkKey>(Range::all()), tenant.list::<Departure>(Range::all()))?;
        let hashers = keys.iter().map(|key| key.hasher()).collect::<Result<_>>()?;
        let mut departed = Self { hashers, ..Self::default() };
        for (at, Stored { value: departure, .. }) in departures.into_iter().enumerate() {
            departed.by_id.extend(departure.ids().map(|id| (id.clone(), at)));
            for name in departure.marks.get(NAME).into_iter().flatten() {
                departed.by_name.entry(name.clone()).or_default().push(at);
            }
            departed.all.push(departure);
        }
        Ok(departed)
    }

    /// Whether a row is of someone who was erased or merged. `name` is empty if the row has none.
    pub fn find<'a>(&self, name: &str, clues: impl IntoIterator<Item = Clue<'a>>) -> Option<Gone> {
        if self.all.is_empty() {
            return None;
        }
        let clues = Vec::from_iter(clues);
        let own_id = |clue: &Clue| if let Clue::Id { id, .. } = clue { self.by_id.get(*id) } else { None };
        if let Some(&at) = clues.iter().find_map(own_id) {
            return Some(self.gone(at, false));
        }
        let name = in_any_order(name);
        let facts = Vec::from_iter(clues.into_iter().flat_map(Clue::facts));
        let mut namesakes = BTreeSet::new();
        for hasher in &self.hashers {
            namesakes.extend(self.by_name.get(&hasher.mark(&name, NAME, "")).into_iter().flatten().copied());
        }
        if namesakes.is_empty() {
            return None;
        }
        let mut marks = Vec::new();
        for hasher in &self.hashers {
            marks.extend(facts.iter().map(|(kind, value)| (kind.as_str(), hasher.mark(&name, kind, value))));
        }
        let compared = namesakes.into_iter().filter_map(|at| Some((self.all[at].compare(&marks)?, at)));
        let (agrees, at) = compared.max()?;
        (agrees || !name.is_empty()).then(|| self.gone(at, !agrees))
    }

    /// Whoever stayed after a merge may since have been merged or erased in turn.
    fn gone(&self, at: usize, by_name_alone: bool) -> Gone {
        let next = |departure: &&Departure| Some(&self.all[*self.by_id.get(departure.merged_into.as_ref()?)?]);
        let last = std::iter::successors(self.all.get(at), next).take(self.all.len()).last();
        Gone { merged_into: last.and_then(|last| last.merged_into.clone()), by_name_alone }
    }
}
