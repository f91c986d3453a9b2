//! A club's members and groups, in memory.

mod cache;
mod family;
mod group;
mod member;
pub mod naming;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Deref;
use std::sync::Arc;

pub(crate) use cache::RosterCache;
pub use family::{FamilyLink, Relationship};
pub use group::Group;
pub use member::{Balance, Member, Membership, Status, Waiver};

use crate::base::error::Kind;
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::platform::store::{Item, Key, Stored};
use crate::{Error, Result};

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
    /// To compare with the head's `roster_sum`.
    sum: u64,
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
        self.member(id).map_or("(removed member)", |member| &member.name)
    }

    /// The one member with this id or whole name.
    pub fn find_member(&self, given: &str) -> Result<&Stored<Member>> {
        if let Some(member) = self.member(given.trim()) {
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
            let alike = naming::with_ids(&alike);
            return Err(Error::new(
                kind,
                format!("No member's whole name is \"{given}\". Pass the id of one of these: {alike}."),
            ));
        }
        naming::one("member", "members_search", given, namesakes)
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
    pub fn item(&self, key: Key) -> Result<Option<Item>> {
        let (version, document) = if let Some(member) = key.id_as::<Member>().and_then(|id| self.member(id)) {
            (member.version, serde_json::to_string(&member.value)?)
        } else if let Some(group) = key.id_as::<Group>().and_then(|id| self.group(id)) {
            (group.version, serde_json::to_string(&group.value)?)
        } else {
            return Ok(None);
        };
        Ok(Some(Item { key, version, document: Some(document), expires: None, revision: None }))
    }

    /// Takes in an item that was written or deleted.
    fn apply(&mut self, item: &Item) -> Result<()> {
        let replaced = if let Some(id) = item.key.id_as::<Member>() {
            let old = self.by_id.remove(id);
            if let Some(old) = &old {
                self.by_name.remove(old);
            }
            if item.document.is_some() {
                let member: Stored<Member> = item.parse()?;
                let entry = Arc::new(Listed { folded_name: text::fold(&member.name), member });
                self.by_id.insert(id.into(), entry.clone());
                self.by_name.insert(entry);
            }
            old.map(|old| old.version)
        } else if let Some(id) = item.key.id_as::<Group>() {
            let old = if item.document.is_some() {
                self.groups.insert(id.into(), item.parse()?)
            } else {
                self.groups.remove(id)
            };
            old.map(|old| old.version)
        } else {
            return Err(Error::internal("the roster holds an item of an unknown kind"));
        };
        self.sum ^= replaced.unwrap_or(0) ^ item.document.as_ref().map_or(0, |_| item.version);
        Ok(())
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
