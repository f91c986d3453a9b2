//! Saving what an import has worked out, and telling of each row how it was read and what it changes.

use std::collections::{HashMap, HashSet};

use super::Run;
use super::entry::MemberRow;
use super::memory::Deed;
use super::people::Person;
use super::values::FieldValue;
use crate::Result;
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::club::members::details::{self, Details};
use crate::club::messages;
use crate::club::roster::{FamilyLink, Group, Member};
use crate::engine::pipeline::Plan;
use crate::formats::sheet::quoted;
use crate::transfer::import::Report;

const NAMES_SHOWN: usize = 10;
/// Starts a line about a link that is new or altered.
const FAMILY: &str = "In the family: ";

impl Run<'_> {
    pub(super) async fn save(
        mut self,
        rows: &[(usize, MemberRow)],
        parents: &[Vec<usize>],
        plan: &mut Plan,
    ) -> Result<Report> {
        let unsubscribed = self.unsubscribe(rows, parents, plan).await?;
        let mut new_groups: Vec<&Group> =
            self.groups.values().filter(|group| self.roster.group(&group.id).is_none()).collect();
        new_groups.sort_by_key(|group| &group.name);
        new_groups.iter().try_for_each(|group| plan.save(None, *group))?;
        let by_year: Vec<&Group> = self.groups.values().filter(|group| group.birth_years.is_some()).collect();
        for Person { member, details, .. } in &mut self.people.all {
            details.derive_groups(member, by_year.iter().copied());
        }
        let group_names: HashMap<&GroupId, &str> =
            self.groups.values().map(|group| (&group.id, &*group.name)).collect();
        let changes: Vec<Vec<String>> =
            self.people.all.iter().map(|person| self.changes_in(person, &group_names)).collect();
        for (person, changes) in self.people.all.iter().zip(&changes) {
            let Person { member, memory, is_new, .. } = person;
            let old = self.roster.member(&member.id);
            let old_details = self.details.get(&member.id);
            let details = Details { imported: memory.0.clone(), ..person.details.clone() };
            if *is_new || !changes.is_empty() {
                details::save_member(
                    self.club,
                    self.roster,
                    plan,
                    (old.map(|old| &**old), member.clone()),
                    (old_details, details),
                )?;
                plan.touch(&member.id);
                member.groups.iter().for_each(|group| plan.relies_on(group));
            } else if !memory.is_empty() && old_details.is_none_or(|old| old.imported != memory.0) {
                plan.save(old_details, &details)?;
            }
        }
        let new_parents = self.people.all.iter().filter(|person| person.is_new && person.row.is_none()).count();
        if new_parents > 0 {
            plan.note(format!("Also adds {}, with the status contact", text::count(new_parents, "parent")));
        }
        if self.links_left_out > 0 {
            let links = text::count(self.links_left_out, "family link");
            plan.note(format!("Warning: leaves out {links}, to someone unknown or in a family of more than 20"));
        }
        if !new_groups.is_empty() {
            plan.note(format!("New groups: {}", text::sample(new_groups.iter().map(|group| &group.name), NAMES_SHOWN)));
        }
        for ((at, entry), parents) in rows.iter().zip(parents) {
            let mut lines = changes[*at].clone();
            for parent in parents.iter().filter(|parent| self.people.all[**parent].row.is_none()) {
                let of_details = changes[*parent].iter().filter(|line| !line.starts_with(FAMILY));
                lines.extend(of_details.map(|line| format!("{}. {line}", self.people.all[*parent].member.name)));
            }
            let is_stopped = |at: &usize| unsubscribed.contains(&self.people.all[*at].member.id);
            if entry.unsubscribed && parents.iter().chain([at]).any(is_stopped) {
                lines.push("Gets no more marketing".to_owned());
            }
            self.account_for(*at, entry.row, lines);
        }
        Ok(self.tally.finish())
    }

    /// A child with no address of their own is written to at their parents'.
    async fn unsubscribe(
        &mut self,
        rows: &[(usize, MemberRow)],
        parents: &[Vec<usize>],
        plan: &mut Plan,
    ) -> Result<HashSet<MemberId>> {
        let mut leaving = Vec::new();
        for ((at, _), parents) in rows.iter().zip(parents).filter(|((_, entry), _)| entry.unsubscribed) {
            let readers = if self.people.all[*at].member.email.is_some() { std::slice::from_ref(at) } else { parents };
            for &reader in readers {
                let Person { member, memory, .. } = &mut self.people.all[reader];
                leaving.extend(
                    member.email.as_ref().is_some_and(|email| memory.note(Deed::Unsubscribed(email))).then_some(reader),
                );
            }
        }
        let leaving: Vec<&Member> = leaving.into_iter().map(|at| &self.people.all[at].member).collect();
        messages::transfer::unsubscribe(self.club, plan, &leaving).await
    }

    /// What changes from what, in someone who is on the roster.
    fn changes_in(&self, person: &Person, group_names: &HashMap<&GroupId, &str>) -> Vec<String> {
        let (Person { member, details, .. }, nothing) = (person, Details::default());
        let Some(old) = self.roster.member(&member.id) else { return Vec::new() };
        let old_details = self.details.get(&member.id).map_or(&nothing, |details| &details.value);
        let before = FieldValue::all_of(old, old_details);
        let before: HashMap<_, _> = before.iter().map(|value| ((value.key(), value.label()), value.text())).collect();
        let changed = FieldValue::all_of(member, details).into_iter().filter_map(|value| {
            let (was, now) = (before.get(&(value.key(), value.label())), value.text());
            let from = was.map_or("blank".to_owned(), |was| quoted(was));
            (was != Some(&now)).then(|| format!("{}: {from} → {}", value.label(), quoted(&now)))
        });
        let name = |id: &GroupId| group_names.get(id).copied().unwrap_or_default();
        let joins = member.groups.difference(&old.groups).map(|id| format!("Joins {}", name(id)));
        let leaves = old.groups.difference(&member.groups).map(|id| format!("Leaves {}", name(id)));
        let links = member.family.iter().filter(|link| !old.family.contains(link));
        let links = links.map(|link| format!("{FAMILY}{}", self.worded(link)));
        let id = (details.source_ids != old_details.source_ids).then(|| "Takes the file's id".to_owned());
        changed.chain(joins).chain(leaves).chain(links).chain(id).collect()
    }

    fn account_for(&mut self, at: usize, row: usize, changes: Vec<String>) {
        let person = &self.people.all[at];
        let Person { member, details, is_new, .. } = person;
        let age = if person.is_minor(self.club.today()) { "minor" } else { "adult" };
        let born = details.birthday.map_or(format!("None: {age}"), |born| format!("{born}, {age}"));
        let family = member.family.iter().map(|link| self.worded(link)).collect::<Vec<_>>().join("; ");
        self.tally.show(row, vec![member.name.clone(), born, family]);
        let on_roster = member.family.iter().filter(|link| self.roster.member(&link.person).is_some());
        on_roster
            .for_each(|link| self.tally.must_not_change(row, &format!("{} {}", link.person, link.relationship.name())));
        match (is_new, changes.is_empty()) {
            (true, _) => {
                self.tally.created(row);
                self.tally.must_not_change(row, &changes.join("\n"));
            }
            (false, true) => self.tally.unchanged(row),
            (false, false) => self.tally.updated(row, &format!("{} {}", member.id, changes.join("\n"))),
        }
        self.tally.changes(row, changes);
    }

    fn worded(&self, link: &FamilyLink) -> String {
        let name = self.people.with_member_id(&link.person).map_or("", |at| &self.people.all[at].member.name);
        format!("{name} ({}{})", link.relationship.name(), if link.pays { ", pays" } else { "" })
    }
}
