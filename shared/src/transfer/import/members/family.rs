//! Family links: making them, and those that a key shared by relatives or our own export calls for.

use std::collections::{BTreeMap, HashMap};

use super::Run;
use super::ages::Place;
use super::cells::last_word;
use super::entry::MemberRow;
use super::memory::Deed;
use super::people::{Clue, Person};
use crate::base::text;
use crate::club::members::birthday::AGE_OF_MAJORITY;
use crate::club::members::family_update::MAX_LINKS;
use crate::club::roster::{FamilyLink, Relationship};
use crate::transfer::import::Question;
use crate::transfer::import::mapping::OWN_EXPORT;

/// How much older than a minor a relative must be to pass for a parent, and neither a sibling nor a grandparent.
const PARENTS_LEAD: std::ops::RangeInclusive<i16> = 22..=55;
/// A relative who is no more older than this is no parent.
const SIBLINGS_LEAD: i16 = 14;

/// What someone is to the others who share their family key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Guardian,
    Minor,
    OtherAdult,
    /// A question is open.
    Unknown,
}

struct Household<'e> {
    key: String,
    members: Vec<(usize, &'e MemberRow)>,
}

impl Run<'_> {
    /// Links two people, unless they are linked already, or were until a person parted them.
    pub(super) fn link(&mut self, holder: usize, relative: usize, relationship: Relationship) {
        let is_wanted = !self.is_settled(holder, relative);
        let Ok([holder, relative]) = self.people.all.get_disjoint_mut([holder, relative]) else { return };
        if is_wanted && holder.member.family.len().max(relative.member.family.len()) >= MAX_LINKS {
            self.links_left_out += 1;
            return;
        }
        holder.memory.note(Deed::Linked(&relative.member.id));
        if is_wanted {
            let (holder, relative) = (&mut holder.member, &mut relative.member);
            let gets_mail = relationship.is_guardian();
            let pays = gets_mail && holder.guardians().next().is_none() && *holder.payer() == holder.id;
            holder.set_link(FamilyLink { person: relative.id.clone(), relationship, pays, gets_mail });
            relative.mirror_link(&holder.id, relationship);
        }
    }

    fn is_settled(&self, one: usize, other: usize) -> bool {
        let (one, other) = (&self.people.all[one], &self.people.all[other]);
        one.member.link_to(&other.member.id).is_some()
            || one.memory.has_done(Deed::Linked(&other.member.id))
            || other.memory.has_done(Deed::Linked(&one.member.id))
    }

    pub(super) fn children_of(&self, parent: usize) -> Vec<usize> {
        let links =
            self.people.all[parent].member.family.iter().filter(|link| link.relationship == Relationship::Child);
        links.filter_map(|link| self.people.with_member_id(&link.person)).collect()
    }

    /// Makes the links that our export lists. One that the roster had stays as it is, unless the file `prevails`.
    pub(super) fn link_relatives(&mut self, holder: usize, links: &[FamilyLink], prevails: bool) {
        let id = self.people.all[holder].member.id.clone();
        for link in links {
            let Some((relative, _)) = self.people.with_id(OWN_EXPORT.id, &link.person).filter(|(at, _)| *at != holder)
            else {
                self.links_left_out += 1;
                continue;
            };
            let person = self.people.all[relative].member.id.clone();
            self.link(holder, relative, link.relationship);
            let is_old = self.roster.member(&id).is_some_and(|member| member.link_to(&person).is_some());
            if self.people.all[holder].member.link_to(&person).is_some() && (prevails || !is_old) {
                self.people.all[holder].member.set_link(FamilyLink { person, ..link.clone() });
                self.people.all[relative].member.mirror_link(&id, link.relationship);
            }
        }
    }

    /// Links everyone who shares a family key. Returns what that tells of their ages.
    pub(super) fn link_households(&mut self, rows: &[(usize, MemberRow)]) -> HashMap<usize, Place> {
        let mut places = HashMap::new();
        for mut household in households(rows) {
            if household.members.len() > MAX_LINKS {
                self.links_left_out += household.members.len();
                continue;
            }
            let head = self.head_of(&household);
            // The first guardian pays.
            household.members.sort_by_key(|(at, _)| Some(*at) != head);
            let roles: Vec<(usize, Role)> =
                household.members.iter().map(|&(at, entry)| (at, self.role_of(at, entry, &household, head))).collect();
            for (position, &(one, role)) in roles.iter().enumerate() {
                for &(other, others_role) in &roles[position + 1..] {
                    match (role, others_role) {
                        (Role::Unknown, _) | (_, Role::Unknown) => {}
                        (Role::Guardian, Role::Minor) => self.link(other, one, Relationship::Guardian),
                        (Role::Minor, Role::Guardian) => self.link(one, other, Relationship::Guardian),
                        (Role::Minor, Role::Minor) => self.link(one, other, Relationship::Sibling),
                        _ => self.link(one, other, Relationship::Other),
                    }
                }
            }
            for &(at, role) in &roles {
                let place = match role {
                    Role::Minor => Place::Child,
                    _ if roles.len() == 1 && head.is_none() => Place::Alone,
                    _ => Place::Settled,
                };
                places.insert(at, place);
            }
        }
        places
    }

    /// The one adult whose own id or address the key is.
    fn head_of(&self, household: &Household) -> Option<usize> {
        let is_head = |person: &Person| {
            person.details.source_ids.values().chain(&person.member.email).any(|own| *own == household.key)
                && !person.is_minor(self.club.today())
        };
        let heads: Vec<usize> =
            household.members.iter().map(|(at, _)| *at).filter(|at| is_head(&self.people.all[*at])).collect();
        (heads.len() == 1).then(|| heads[0])
    }

    fn role_of(&mut self, at: usize, entry: &MemberRow, household: &Household, head: Option<usize>) -> Role {
        let all = &self.people.all;
        let today = self.club.today();
        if all[at].is_minor(today) {
            return Role::Minor;
        }
        let others = || household.members.iter().map(|(other, _)| *other).filter(|other| *other != at);
        let is_adult = |at: usize| match all[at].details.birthday {
            Some(born) => !born.is_under_age(today),
            None => head == Some(at) || !self.children_of(at).is_empty(),
        };
        let unlinked: Vec<usize> = others().filter(|other| !self.is_settled(at, *other)).collect();
        let wards: Vec<usize> = unlinked.iter().copied().filter(|other| !is_adult(*other)).collect();
        if unlinked.is_empty() || is_adult(at) && wards.is_empty() {
            return Role::OtherAdult;
        }
        let lead = |elder: usize, younger: usize| {
            Some(all[younger].details.birthday?.year() - all[elder].details.birthday?.year())
        };
        if head == Some(at) && wards.iter().all(|&ward| lead(at, ward).is_none_or(|lead| lead >= AGE_OF_MAJORITY)) {
            return Role::Guardian;
        }
        let names = text::sample(unlinked.iter().map(|&other| &all[other].member.name), 4);
        let age = if is_adult(at) { "" } else { " has no birthday and" };
        let text = format!("{}{age} is in one family with {names}. What are they to its children?", entry.contact.name);
        let mut question = Question::row(entry.row, "family", text)
            .choice("guardian", "A parent or guardian")
            .choice("adult", "An adult who is not their guardian");
        let is_parent_of = |&ward: &usize| {
            lead(at, ward).is_some_and(|lead| PARENTS_LEAD.contains(&lead))
                && all[ward].member.guardians().next().is_none()
                && lives_with(entry, &all[ward], &household.key)
        };
        let is_elder = |other: &usize| {
            is_adult(*other) && wards.iter().any(|&ward| lead(*other, ward).is_none_or(|lead| lead > SIBLINGS_LEAD))
        };
        if !is_adult(at) {
            question = question.choice("child", "One of the children");
        } else if wards.iter().all(|&ward| lead(at, ward).is_some_and(|lead| lead <= SIBLINGS_LEAD)) {
            question = question.assuming("adult");
        } else if wards.iter().all(is_parent_of)
            && others().filter(is_elder).count() < 2
            && others().all(|other| lead(other, at).is_none_or(|lead| lead < AGE_OF_MAJORITY))
        {
            question = question.assuming("guardian");
        }
        match self.tally.ask(question).as_deref() {
            Some("guardian") => Role::Guardian,
            Some("child") => Role::Minor,
            Some(_) => Role::OtherAdult,
            None => Role::Unknown,
        }
    }
}

/// A key that is only a surname may be two families', so it needs something else in common.
fn lives_with(adult: &MemberRow, child: &Person, key: &str) -> bool {
    let clues: Vec<Clue> = adult.household_clues().collect();
    let addresses: Vec<Clue> = clues.iter().filter(|clue| matches!(clue, Clue::Address(_))).cloned().collect();
    let is_surname = !key.contains(|character: char| character.is_ascii_digit() || character == '@')
        && [&adult.contact.name, &child.member.name].iter().any(|name| text::name_key(key).contains(&last_word(name)));
    child.shared_with(&clues) > 0 || !is_surname && !child.disagrees_with(&addresses)
}

fn households(rows: &[(usize, MemberRow)]) -> impl Iterator<Item = Household<'_>> {
    let mut households = BTreeMap::<String, Vec<_>>::new();
    for (at, entry) in rows {
        if let Some(key) = &entry.family {
            households.entry(key.to_lowercase()).or_default().push((*at, entry));
        }
    }
    // The head of a bundle may leave the key blank, since it is their own id or address.
    for (at, entry) in rows.iter().filter(|(_, entry)| entry.family.is_none()) {
        let key = entry.ids.values().chain(&entry.contact.email).find(|key| households.contains_key(*key));
        if let Some(household) = key.and_then(|key| households.get_mut(key)) {
            household.push((*at, entry));
        }
    }
    households.into_iter().map(|(key, members)| Household { key, members })
}
