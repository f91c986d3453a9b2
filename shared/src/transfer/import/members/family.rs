//! The three ways in which a file ties families: parents' columns, a key that relatives share, and the links
//! in our own export.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::entry::{Contact, MemberRow};
use super::people::{Clue, Found, People, Person};
use crate::base::text;
use crate::club::members::family_update::MAX_LINKS;
use crate::club::roster::{FamilyLink, Member, Relationship, Roster};
use crate::formats::sheet::quoted;
use crate::transfer::import::mapping::OWN_EXPORT;
use crate::{Error, Result};

/// A relative who is this much older than a minor is taken for their guardian, and not for a sibling.
const GENERATION_YEARS: i16 = 18;

impl Contact {
    /// A parent of whom the file gives only the address goes by it.
    pub fn name_or_email(&self) -> &str {
        self.email.as_deref().filter(|_| self.name.is_empty()).unwrap_or(&self.name)
    }
}

/// One line a link: `mem_… parent, pays, gets mail: Wei Chen`.
pub fn relatives_cell(member: &Member, roster: &Roster) -> String {
    let line = |link: &FamilyLink| {
        let (pays, gets_mail) =
            (if link.pays { ", pays" } else { "" }, if link.gets_mail { ", gets mail" } else { "" });
        format!("{} {}{pays}{gets_mail}: {}", link.person, link.relationship.name(), roster.name_of(&link.person))
    };
    member.family.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn read_relatives(cell: &str) -> Result<Vec<FamilyLink>> {
    let link = |line: &str| {
        let words: Vec<&str> = line.split(':').next()?.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let relationship = Relationship::ALL.into_iter().find(|known| words.get(1) == Some(&known.name()))?;
        let (pays, gets_mail) = (words.contains(&"pays"), words.contains(&"mail"));
        Some(FamilyLink { person: words[0].into(), relationship, pays, gets_mail })
    };
    let unclear = |line| Error::invalid(format!("{} is not a relative as our export writes one.", quoted(line)));
    cell.lines().map(|line| link(line).ok_or_else(|| unclear(line))).collect()
}

impl People {
    /// Who a row's parent is, if they are known. A mistake here would send a child's mail to a stranger, so
    /// a name alone is enough only where it hands nobody's mail to a new address.
    pub fn find_parent(&self, child: usize, entry: &MemberRow, parent: &Contact, today: Date) -> Option<usize> {
        let name = text::name_key(parent.name_or_email());
        let is_them = |at: &usize| {
            let member = &self.all[*at].member;
            text::name_key(&member.name) == name || parent.name.is_empty() && member.email == parent.email
        };
        let relatives = self.all[child].member.family.iter().filter(|link| link.relationship != Relationship::Sibling);
        if let Some(linked) = relatives.filter_map(|link| self.with_member_id(&link.person)).find(is_them) {
            return Some(linked);
        }
        let own: Vec<Clue> = parent.clues().collect();
        let possible =
            |at: usize| at != child && !is_minor(&self.all[at], today) && self.all[at].member.family.len() < MAX_LINKS;
        let by_household =
            || self.find_named(parent.name_or_email(), &entry.household_clues().collect::<Vec<_>>(), &possible);
        match self.find_named(parent.name_or_email(), &own, &possible) {
            Found::ByClues(at) => Some(at),
            Found::ByNameAlone(at) if self.all[at].member.family.is_empty() => Some(at),
            by_name => match (by_household(), by_name) {
                (Found::ByClues(at), _) => Some(at),
                (Found::ByNameAlone(at), Found::ByNameAlone(same)) if at == same && own.is_empty() => Some(at),
                _ => None,
            },
        }
    }

    /// Links two people, unless they are linked already. Returns false if either has too many relatives.
    pub fn link(&mut self, holder: usize, relative: usize, relationship: Relationship) -> bool {
        let Ok([holder, relative]) = self.all.get_disjoint_mut([holder, relative]) else { return true };
        let (holder, relative) = (&mut holder.member, &mut relative.member);
        if holder.link_to(&relative.id).is_some() {
            return true;
        }
        if holder.family.len().max(relative.family.len()) >= MAX_LINKS {
            return false;
        }
        let gets_mail = relationship.is_guardian();
        let pays = gets_mail && holder.guardians().next().is_none() && *holder.payer() == holder.id;
        holder.set_link(FamilyLink { person: relative.id.clone(), relationship, pays, gets_mail });
        relative.mirror_link(&holder.id, relationship);
        true
    }

    /// Sets the links that our export lists. Returns how many could not be made.
    pub fn link_relatives(&mut self, holder: usize, links: &[FamilyLink]) -> usize {
        let mut left_out = 0;
        for link in links {
            match self.with_id(OWN_EXPORT.id, &link.person) {
                Some((relative, _)) if relative != holder && self.link(holder, relative, link.relationship) => {
                    let (person, id) = (self.all[relative].member.id.clone(), self.all[holder].member.id.clone());
                    self.all[holder].member.set_link(FamilyLink { person, ..link.clone() });
                    self.all[relative].member.mirror_link(&id, link.relationship);
                }
                _ => left_out += 1,
            }
        }
        left_out
    }

    /// Links everyone who shares a family key. Returns how many people could not be linked.
    pub fn link_households(&mut self, rows: &[(usize, MemberRow)], today: Date) -> usize {
        let mut households = BTreeMap::<String, Vec<usize>>::new();
        for (at, key) in rows.iter().filter_map(|(at, entry)| Some((*at, entry.family.as_ref()?))) {
            households.entry(key.to_lowercase()).or_default().push(at);
        }
        // The head of a bundle may leave the key blank, since it is their own id or address.
        for (at, entry) in rows.iter().filter(|(_, entry)| entry.family.is_none()) {
            let key = entry.ids.values().chain(&entry.contact.email).find(|key| households.contains_key(*key));
            if let Some(household) = key.and_then(|key| households.get_mut(key)) {
                household.insert(0, *at);
            }
        }
        let mut left_out = 0;
        for (key, mut household) in households {
            if household.len() > MAX_LINKS {
                left_out += household.len();
                continue;
            }
            let is_head = |person: &Person| {
                let named = person.details.source_ids.values().chain(&person.member.email).any(|own| *own == key);
                named && !is_minor(person, today)
            };
            household.sort_by_key(|&at| !is_head(&self.all[at]));
            let head = household.first().copied().filter(|&at| is_head(&self.all[at]));
            for (position, &one) in household.iter().enumerate() {
                for &other in &household[position + 1..] {
                    let guards = |adult: usize, child: usize| {
                        let years = self.all[child].details.birthday.zip(self.all[adult].details.birthday);
                        let elder = years.map(|(child, adult)| child.year() - adult.year() >= GENERATION_YEARS);
                        is_minor(&self.all[child], today) && elder.unwrap_or(head == Some(adult))
                    };
                    let both_minors = is_minor(&self.all[one], today) && is_minor(&self.all[other], today);
                    let (holder, relative, relationship) = match (guards(one, other), guards(other, one)) {
                        (true, _) => (other, one, Relationship::Guardian),
                        (_, true) => (one, other, Relationship::Guardian),
                        _ if both_minors => (one, other, Relationship::Sibling),
                        _ => (one, other, Relationship::Other),
                    };
                    left_out += usize::from(!self.link(holder, relative, relationship));
                }
            }
        }
        left_out
    }
}

fn is_minor(person: &Person, today: Date) -> bool {
    let mut member = Member::default();
    person.details.derive_flags(&mut member, today, "");
    member.is_minor()
}
