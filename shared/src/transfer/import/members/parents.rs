//! Who the parents in a row's columns are. A mistake sends a child's mail and bills to a stranger, so a name alone
//! is never enough.

use std::collections::{HashMap, HashSet};

use super::Run;
use super::cells::last_word;
use super::departures::Fate;
use super::entry::{MemberRow, Parent};
use super::matching::{Pick, SAME};
use super::memory::mark;
use super::people::Clue;
use super::update::{Asking, Standing};
use super::values::FieldValue;
use crate::base::text;
use crate::club::members::family_update::MAX_LINKS;
use crate::club::roster::{Relationship, Status};
use crate::engine::pipeline::Plan;
use crate::transfer::import::Question;

/// One parent in one row.
#[derive(Clone, Copy)]
struct Mention<'e> {
    child: usize,
    entry: &'e MemberRow,
    parent: &'e Parent,
}

#[derive(Default)]
struct Progress {
    /// By row and the parent's number.
    found: HashMap<(usize, u8), usize>,
    /// Each parent's children in this file.
    children: HashMap<usize, Vec<usize>>,
    /// The fields that some row has given each parent. The first to do so counts.
    told: HashSet<(usize, String)>,
    /// The keys of the names that the file seems to give to more than one parent.
    contested: HashSet<String>,
}

impl Mention<'_> {
    fn name(&self) -> &str {
        self.parent.contact.name_or_email()
    }

    fn matter(&self) -> String {
        format!("parent{}", self.parent.number)
    }

    /// Those who say most of a parent come first, so that those who say little see every candidate.
    fn order(&self) -> impl Ord + use<> {
        let contact = &self.parent.contact;
        let vagueness = (contact.name.is_empty(), contact.email.is_none(), contact.phone.is_none());
        (self.parent.same_as.is_some(), self.parent.same_as.is_none().then_some(vagueness))
    }

    /// What all mentions of one parent would have alike.
    fn signs(&self) -> impl Iterator<Item = Clue> {
        let others = self.entry.parents.iter().filter(|other| other.number != self.parent.number);
        let partner = others.map(|other| Clue::Guardian(text::name_key(&other.contact.name)));
        let address = self.entry.household_clues().filter(|clue| matches!(clue, Clue::Address(_)));
        self.parent.contact.clues().chain(address).chain(self.entry.family_clue()).chain(partner)
    }
}

fn contested(mentions: &[Mention]) -> HashSet<String> {
    let mut signs = HashMap::<String, Vec<Clue>>::new();
    let mut contested = HashSet::new();
    for mention in mentions {
        let name = text::name_key(mention.name());
        let known = signs.entry(name.clone()).or_default();
        for sign in mention.signs() {
            if known.iter().any(|other| other.contradicts(&sign)) {
                contested.insert(name.clone());
            } else if !known.contains(&sign) {
                known.push(sign);
            }
        }
    }
    contested
}

impl Run<'_> {
    /// Links each row's parents, and their children to each other. Returns each row's parents.
    pub(super) fn link_parents(&mut self, rows: &[(usize, MemberRow)], plan: &mut Plan) -> Vec<Vec<usize>> {
        let mentions = rows.iter().flat_map(|(child, entry)| {
            entry.parents.iter().map(move |parent| Mention { child: *child, entry, parent })
        });
        let mut mentions: Vec<Mention> = mentions.collect();
        mentions.sort_by_key(Mention::order);
        let mut progress = Progress { contested: contested(&mentions), ..Progress::default() };
        for mention in mentions {
            let Some(at) = self.parent_in(mention, &progress, plan) else { continue };
            self.update_parent(at, mention, &mut progress);
            progress.found.insert((mention.entry.row, mention.parent.number), at);
            progress.children.entry(at).or_default().push(mention.child);
            let id = self.people.all[at].member.id.clone();
            self.people.all[mention.child].memory.note_parent(mention.name(), &id);
        }
        let parents_of = |entry: &MemberRow| {
            [1, 2].into_iter().filter_map(|number| progress.found.get(&(entry.row, number)).copied()).collect()
        };
        let parents: Vec<Vec<usize>> = rows.iter().map(|(_, entry)| parents_of(entry)).collect();
        let links = || {
            rows.iter().zip(&parents).flat_map(|((child, _), parents)| parents.iter().map(|parent| (*child, *parent)))
        };
        links().for_each(|(child, parent)| self.link(child, parent, Relationship::Parent));
        for (child, parent) in links() {
            let siblings = self.children_of(parent);
            if siblings.contains(&child) {
                siblings.into_iter().for_each(|sibling| self.link(child, sibling, Relationship::Sibling));
            }
        }
        parents
    }

    fn parent_in(&mut self, mention: Mention, progress: &Progress, plan: &mut Plan) -> Option<usize> {
        let Mention { child, entry, parent } = mention;
        let child = &self.people.all[child];
        let name = mention.name();
        let relatives = child.member.family.iter().filter(|link| link.relationship != Relationship::Sibling);
        let mut relatives = relatives.filter_map(|link| self.people.with_member_id(&link.person));
        let as_before = child.memory.parent_called(name);
        let is_them = |at: &usize| {
            let member = &self.people.all[*at].member;
            as_before == Some(&mark(&member.id))
                || text::name_key(&member.name) == text::name_key(name)
                || parent.contact.name.is_empty() && member.email == parent.contact.email
        };
        if let Some(linked) = relatives.find(is_them) {
            return Some(linked);
        }
        if as_before.is_some() {
            self.tally
                .doubt(entry.row, format!("{name} was taken out of this family after the import, and stays out."));
            return None;
        }
        if child.member.family.len() >= MAX_LINKS {
            self.links_left_out += 1;
            return None;
        }
        let above = parent.same_as.and_then(|row| progress.found.get(&(row, parent.number)));
        match above.map_or_else(|| self.pick_parent(mention, progress), |at| Pick::Known(*at)) {
            Pick::Known(at) => Some(at),
            Pick::New => match self.fate_of_parent(entry.row, &mention.matter(), &parent.contact) {
                Fate::Stranger => {
                    Some(self.add_person(name, Status::Contact, format!("{}-of-{}", mention.matter(), entry.row), plan))
                }
                Fate::Merged(at) => Some(at).filter(|&at| at != mention.child),
                Fate::LeftOut => None,
            },
            Pick::Open => None,
        }
    }

    fn pick_parent(&mut self, mention: Mention, progress: &Progress) -> Pick {
        let (Mention { child, entry, parent }, today) = (mention, self.club.today());
        let people = &self.people;
        let contact = &parent.contact;
        let own: Vec<Clue> = contact.clues().collect();
        let mut candidates = match &contact.email {
            Some(email) if contact.name.is_empty() => people.with_email(email),
            Some(email) => [people.namesakes(&contact.name, &own), people.namesakes(email, &[])].concat(),
            None => people.namesakes(&contact.name, &own),
        };
        let children =
            |at: usize| [self.children_of(at), progress.children.get(&at).cloned().unwrap_or_default()].concat();
        let has_room =
            |at: usize| people.all[at].member.family.len() + progress.children.get(&at).map_or(0, Vec::len) < MAX_LINKS;
        let is_other_parent = |at: usize| progress.found.get(&(entry.row, 3 - parent.number)) == Some(&at);
        candidates.retain(|&at| at != child && !people.all[at].is_minor(today) && has_room(at));
        candidates.retain(|&at| !is_other_parent(at) || contact.name.is_empty());

        let home: Vec<Clue> = entry.household_clues().chain(entry.family_clue()).collect();
        let shares_home =
            |at: &usize| children(*at).iter().chain([at]).any(|&at| people.all[at].shared_with(&home) > 0);
        let agreeing = people.likeliest(&candidates, &own);
        let at_home: Vec<usize> = candidates.iter().copied().filter(shares_home).collect();
        candidates.retain(|at| at_home.contains(at) || !people.all[*at].disagrees_with(&own));
        let is_unopposed = |at: usize| !people.all[at].disagrees_with(&own);
        let mut question = Question::row(
            entry.row,
            &mention.matter(),
            format!("The parent of {} is given as {}.", entry.contact.name, mention.name()),
        );
        match (&agreeing[..], &at_home[..], &candidates[..]) {
            // A whole family may share an address, so without a name it stands only for a known parent.
            (&[at], ..) if !contact.name.is_empty() || !children(at).is_empty() => return Pick::Known(at),
            ([_, ..], ..) => candidates = agreeing,
            ([], &[at], _) if is_unopposed(at) => return Pick::Known(at),
            ([], [], &[at]) if !progress.contested.contains(&text::name_key(mention.name())) => {
                let surname = |at: usize| last_word(&people.all[at].member.name);
                let siblings = progress.children.get(&at).map_or(&[][..], Vec::as_slice);
                if people.all[at].row.is_none() && siblings.iter().any(|&sibling| surname(sibling) == surname(child)) {
                    question.text.push_str(" Another child of this surname has a parent of that name.");
                    question = question.assuming(SAME);
                }
            }
            _ => {}
        }
        self.people.pick(question, &candidates, &mut self.tally)
    }

    /// What a parent's own row says outranks what their child's does.
    fn update_parent(&mut self, at: usize, mention: Mention, progress: &mut Progress) {
        let person = &mut self.people.all[at];
        let contact = &mention.parent.contact;
        let is_nameless = person.member.email.as_ref() == Some(&person.member.name) && !contact.name.is_empty();
        let known: Vec<String> =
            FieldValue::all_of(&person.member, &person.details).iter().map(FieldValue::key).collect();
        let values = contact.values().chain(is_nameless.then(|| FieldValue::Name(contact.name.clone())));
        let values = values.filter(|value| {
            (person.row.is_none() || !known.contains(&value.key())) && progress.told.insert((at, value.key()))
        });
        let matter = format!("edited-{}", mention.matter());
        let asking = Asking { tally: &mut self.tally, row: mention.entry.row, matter: &matter };
        person.update(values.collect(), Standing::Unknown, None, asking);
        self.people.index(at, contact.clues());
    }
}
