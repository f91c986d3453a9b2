//! A club's members and groups, in memory.

mod facts;
mod family;
mod group;
mod member;
pub mod naming;
mod reading;

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

pub use facts::{Fact, Facts};
pub use family::{FamilyLink, Relationship};
pub use group::Group;
pub use member::{Member, Membership, Status, Waiver};

use crate::base::error::Kind;
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::base::words::Part;
use crate::platform::store::{Item, Key, Stored};
use crate::{Error, Result, words};

/// A member with their name ready for searching. Entries sort by that name.
#[derive(Debug)]
pub struct Listed {
    member: Stored<Member>,
    pub folded_name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Roster {
    by_id: HashMap<MemberId, Arc<Listed>>,
    by_name: BTreeSet<Arc<Listed>>,
    groups: BTreeMap<GroupId, Stored<Group>>,
    /// Whom each merged duplicate became.
    successors: HashMap<MemberId, MemberId>,
    outsiders: Outsiders,
}

/// What a roster that holds only some members says of the others.
#[derive(Clone, Debug, Default)]
enum Outsiders {
    #[default]
    None,
    Nameless,
    NamedIn(Arc<Roster>),
}

impl Roster {
    /// In the order of their names.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &Listed> {
        self.by_name.iter().map(Arc::as_ref)
    }

    pub fn member(&self, id: &str) -> Option<&Listed> {
        self.by_id.get(id).map(Arc::as_ref)
    }

    /// For an id that a record holds; the member may have been erased since.
    pub fn name_of(&self, id: &str) -> &str {
        match (self.member_or_successor(id), &self.outsiders) {
            (Some(member), _) => &member.name,
            (None, Outsiders::None) => "(removed member)",
            (None, Outsiders::Nameless) => "(someone else)",
            (None, Outsiders::NamedIn(whole)) => whole.name_of(id),
        }
    }

    /// The member into whom the one with this id was merged.
    pub fn successor_of(&self, id: &str) -> Option<&Listed> {
        self.member(self.successors.get(id)?)
    }

    /// For an id that came from outside, which may be from before a merge.
    pub fn member_or_successor(&self, id: &str) -> Option<&Listed> {
        self.member(id).or_else(|| self.successor_of(id))
    }

    /// The one member with this id or whole name.
    pub fn find_member(&self, given: &str) -> Result<&Stored<Member>> {
        if let Some(member) = self.member_or_successor(given.trim()) {
            return Ok(member);
        }
        let folded = text::fold(given);
        let letters =
            |name: &'_ str| name.bytes().filter(|&byte| byte != b' ').eq(folded.bytes().filter(|&byte| byte != b' '));
        let namesakes: Vec<_> = self.members().filter(|entry| letters(&entry.folded_name)).map(Deref::deref).collect();
        let alike = || self.members().filter(|entry| entry.has_words(&folded)).map(Deref::deref).collect();
        let alike: Vec<_> = if namesakes.is_empty() { alike() } else { Vec::new() };
        if !alike.is_empty() {
            let kind = if alike.len() > 1 { Kind::Invalid } else { Kind::NotFound };
            let advice = Part::either("Pass the id of one of these: ", "Choose one of these: ");
            return Err(Error::new(
                kind,
                words![format!("No member's whole name is \"{given}\". "), advice, naming::candidates(&alike), "."],
            ));
        }
        naming::one("member", "members_search", given, namesakes)
    }

    /// Each member with one of these ids or whole names, once, in the order given.
    pub fn find_members(&self, given: &[String]) -> Result<Vec<&Listed>> {
        let by_letters = LazyCell::new(|| {
            let mut index = HashMap::<String, Vec<&Listed>>::new();
            self.members()
                .for_each(|member| index.entry(member.folded_name.replace(' ', "")).or_default().push(member));
            index
        });
        let find = |given: &str| match self.member_or_successor(given) {
            Some(member) => Ok(member),
            None if given.starts_with(MemberId::PREFIX) => Err(Error::unknown_id("member", given, "members_search")),
            None => match by_letters.get(&text::name_key(given)).map(Vec::as_slice) {
                Some(&[only]) => Ok(only),
                _ => self.find_member(given).map(|member| &*self.by_id[&member.id]),
            },
        };
        let mut members = given.iter().map(|given| find(given.trim())).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        members.retain(|member| seen.insert(&member.id));
        Ok(members)
    }

    /// In no particular order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &Stored<Group>> {
        self.groups.values()
    }

    pub fn group(&self, id: &str) -> Option<&Stored<Group>> {
        self.groups.get(id)
    }

    pub fn find_group(&self, given: &str) -> Result<&Stored<Group>> {
        naming::one("group", "groups_list", given, self.groups())
    }

    /// The item that a roster key holds, for code that treats every kind of record alike.
    pub fn item(&self, key: Key) -> Option<Item> {
        match key.id_as::<Member>() {
            Some(id) => Some(Stored::item(self.member(id)?, key.clone())),
            None => Some(Stored::item(self.group(key.id_as::<Group>()?)?, key.clone())),
        }
    }
}

impl Listed {
    /// Whether the name holds every word of an already folded query. An empty query matches no one.
    pub fn has_words(&self, folded_query: &str) -> bool {
        !folded_query.is_empty() && folded_query.split(' ').all(|word| self.folded_name.contains(word))
    }
}

impl Deref for Listed {
    type Target = Stored<Member>;

    fn deref(&self) -> &Stored<Member> {
        &self.member
    }
}

impl Ord for Listed {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.folded_name, &self.id).cmp(&(&other.folded_name, &other.id))
    }
}

impl PartialOrd for Listed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Listed {}
