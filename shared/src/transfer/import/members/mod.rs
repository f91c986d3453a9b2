//! Importing members, with their families, groups and private fields. It sends no mail and raises no bill.

mod columns;
mod entry;
mod family;
mod judge;
mod people;
mod update;
mod words;

use std::collections::{HashMap, HashSet};

pub(super) use columns::VOCABULARY;
use columns::WILD_APRICOT;
pub use columns::{CUSTOM_PREFIX, SOURCES};
pub use entry::FURTHER;
use entry::{MemberRow, MemberRows};
pub use family::relatives_cell;
use people::{Found, People, Person};
pub use people::{merged_key, split_source_key};

use super::mapping::Field;
use super::report::Tally;
use super::{Import, Mapping, Question, Report, Topic};
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::club::groups::MAX_GROUPS;
use crate::club::members::details;
use crate::club::members::details::Details;
use crate::club::money::subscription::Subscription;
use crate::club::roster::{Group, Member, Relationship, Roster, Status};
use crate::club::{members, messages};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::formats::sheet::Row;
use crate::platform::store::{Range, Stored};
use crate::{Error, Result};

const NAMES_SHOWN: usize = 10;

pub(super) async fn plan(import: &Import, mapping: &Mapping, club: &Reader, plan: &mut Plan) -> Result<Report> {
    let entries = MemberRows::new(import, mapping, club.today())?;
    let mut tally = Tally::new(import, mapping);
    let only_club = match club_filter(import, mapping, club) {
        Ok(only_club) => only_club,
        Err(question) => {
            tally.ask(*question);
            return Ok(tally.finish());
        }
    };
    let (roster, details, subscriptions) =
        tokio::try_join!(club.roster(), club.list::<Details>(Range::all()), club.list::<Subscription>(Range::all()))?;
    let mut run = Run::start(club, roster, details, mapping, tally);
    let billed = subscriptions.iter().filter(|subscription| subscription.is_live(club.today()));
    run.billed.extend(billed.filter_map(|subscription| run.people.with_member_id(&subscription.member)));
    for row in import.rows() {
        let taken = match &only_club {
            Some(only) if !clubs_of(mapping, row).any(|club| club == *only) => {
                Err(Error::invalid("The row is of another club."))
            }
            _ => entries.read(row, &mut run.tally).and_then(|entry| run.take(row.number, entry, plan)),
        };
        if let Err(error) = taken {
            run.tally.reject(row.number, error)?;
        }
    }
    // Parents come after all rows, since one may have a row of their own further down.
    let parents = run.link_families(plan);
    run.save(&parents, plan).await
}

fn clubs_of<'a>(mapping: &'a Mapping, row: &'a Row) -> impl Iterator<Item = String> {
    mapping.columns(Field::Club).map(|column| text::name_key(row.get(column))).filter(|club| !club.is_empty())
}

/// The federation's list is national, so only one club's rows are taken from a list of several.
fn club_filter(import: &Import, mapping: &Mapping, club: &Reader) -> Result<Option<String>, Box<Question>> {
    let rows = &import.sheet.rows;
    let is_in = |row: &Row, wanted: &str| clubs_of(mapping, row).any(|club| club == wanted);
    let mut with_clubs = rows.iter().filter(|row| clubs_of(mapping, row).next().is_some());
    let Some(first) = with_clubs.next() else { return Ok(None) };
    let wanted = text::name_key(import.options.only_club.as_deref().unwrap_or(&club.tenant().name));
    if rows.iter().any(|row| is_in(row, &wanted)) {
        return Ok(Some(wanted));
    }
    let common = clubs_of(mapping, first).any(|club| with_clubs.clone().all(|row| is_in(row, &club)));
    if common && import.options.only_club.is_none() {
        return Ok(None);
    }
    let text = "The list names other clubs, but not this one. Which club is yours, as the list spells it?";
    Err(Box::new(Question::new(Topic::Club, text)))
}

struct Run<'a> {
    club: &'a Reader,
    roster: &'a Roster,
    details: HashMap<MemberId, Stored<Details>>,
    people: People,
    /// By the keys of their names.
    groups: HashMap<String, Group>,
    /// The status of a new member whose row gives none.
    usual_status: Status,
    /// The people on a plan, which alone names their membership type.
    billed: HashSet<usize>,
    /// Each row that was taken, with its person.
    rows: Vec<(usize, MemberRow)>,
    tally: Tally<'a>,
    by_name_alone: Vec<String>,
    namesakes: Vec<String>,
}

impl<'a> Run<'a> {
    fn start(
        club: &'a Reader,
        roster: &'a Roster,
        details: Vec<Stored<Details>>,
        mapping: &Mapping,
        tally: Tally<'a>,
    ) -> Self {
        let details: HashMap<_, _> = details.into_iter().map(|details| (details.member.clone(), details)).collect();
        let mut people = People::default();
        for member in roster.members() {
            let at = people.add(member.value.clone(), details.get(&member.id).map(|own| own.value.clone()));
            let guardians =
                member.guardians().map(|link| people::Clue::Guardian(text::name_key(roster.name_of(&link.person))));
            people.index(at, guardians);
        }
        let groups = roster.groups().map(|group| (text::name_key(&group.name), group.value.clone())).collect();
        // Wild Apricot lists contacts beside members, and leaves their status blank.
        let lists_contacts = *mapping.source == WILD_APRICOT && mapping.column(Field::Status).is_some();
        let usual_status = if lists_contacts { Status::Contact } else { Status::Active };
        let (billed, rows, by_name_alone, namesakes) = Default::default();
        Self { club, roster, details, people, groups, usual_status, billed, rows, tally, by_name_alone, namesakes }
    }

    /// An error leaves everything as it was.
    fn take(&mut self, row: usize, mut entry: MemberRow, plan: &mut Plan) -> Result<()> {
        let found = self.people.find(&entry)?;
        let known = match found {
            Found::ById(at) | Found::ByClues(at) | Found::ByNameAlone(at) => Some(at),
            Found::Nobody { .. } => None,
            Found::Merged => {
                self.tally.unchanged(row);
                return Ok(());
            }
            Found::Several => {
                return Err(Error::invalid(
                    "Several people have this name, and the row does not say which. Add a birthday, email or id.",
                ));
            }
        };
        if let Some(earlier) = known.and_then(|at| self.people.all[at].row) {
            return Err(Error::invalid(format!(
                "This is the same person as row {earlier}. If it is not, give each a birthday or an id."
            )));
        }
        let born = entry.birthday.map(|born| born.to_string()).unwrap_or_default();
        self.tally.show(row, vec![entry.contact.name.clone(), born]);
        let groups = self.group_ids(&entry.groups, plan)?;
        match found {
            Found::ByNameAlone(_) => {
                self.tally.doubt(row, "Matched by name alone, as nobody else has it.");
                self.by_name_alone.push(entry.contact.name.clone());
            }
            Found::Nobody { has_namesake: true } => self.namesakes.push(entry.contact.name.clone()),
            _ => {}
        }
        let at = known.unwrap_or_else(|| self.add_person(&entry.contact.name, self.usual_status, plan));
        entry.plan.take_if(|_| self.billed.contains(&at));
        let person = &mut self.people.all[at];
        // Without an id, another spelling of the same name is not a correction.
        let is_renamed = match found {
            Found::ById(_) => !update::same_words(&person.member.name, &entry.contact.name),
            _ => text::name_key(&person.member.name) != text::name_key(&entry.contact.name),
        };
        if is_renamed {
            person.member.name.clone_from(&entry.contact.name);
        }
        person.row = Some(row);
        person.member.groups.extend(groups);
        person.update(&entry);
        self.people.index(at, entry.clues());
        self.rows.push((at, entry));
        Ok(())
    }

    fn add_person(&mut self, name: &str, status: Status, plan: &mut Plan) -> usize {
        let (id, name) = (plan.new_id(), name.to_owned());
        let mut member = Member { id, name, joined: self.club.today(), ..Member::default() };
        member.membership.status = status;
        self.people.add(member, None)
    }

    /// Makes the groups that are missing. Those kept by birth year choose their own members.
    fn group_ids(&mut self, names: &[String], plan: &mut Plan) -> Result<Vec<GroupId>> {
        let keys: Vec<String> = names.iter().map(|name| text::name_key(name)).collect();
        let missing: HashSet<&String> = keys.iter().filter(|key| !self.groups.contains_key(*key)).collect();
        if !missing.is_empty() && self.groups.len() + missing.len() > MAX_GROUPS {
            return Err(Error::invalid(format!("A club can have {MAX_GROUPS} groups, and this row would add more.")));
        }
        let mut ids = Vec::new();
        for (key, name) in keys.into_iter().zip(names) {
            let new = || Group { id: plan.new_id(), name: name.clone(), ..Group::default() };
            let group = self.groups.entry(key).or_insert_with(new);
            ids.extend(group.birth_years.is_none().then(|| group.id.clone()));
        }
        Ok(ids)
    }

    /// Returns each row's parents.
    fn link_families(&mut self, plan: &mut Plan) -> Vec<Vec<usize>> {
        let (rows, before) = (std::mem::take(&mut self.rows), self.people.all.len());
        let (mut parents_of_rows, mut left_out) = (Vec::new(), 0);
        for (child, entry) in &rows {
            let mut parents = Vec::new();
            for parent in &entry.parents {
                let known = self.people.find_parent(*child, entry, parent, self.club.today());
                if known.is_none() && self.people.all[*child].member.family.len() >= members::family_update::MAX_LINKS {
                    left_out += 1;
                    continue;
                }
                let at = known.unwrap_or_else(|| self.add_person(parent.name_or_email(), Status::Contact, plan));
                self.people.all[at].update_as_parent(parent);
                self.people.index(at, entry.household_clues().filter(|_| parent.clues().next().is_none()));
                left_out += usize::from(!self.people.link(*child, at, Relationship::Parent));
                parents.push(at);
            }
            left_out += self.people.link_relatives(*child, &entry.relatives);
            parents_of_rows.push(parents);
        }
        left_out += self.people.link_households(&rows, self.club.today());
        if self.people.all.len() > before {
            plan.note(format!(
                "Also adds {}, with the status contact",
                text::count(self.people.all.len() - before, "parent")
            ));
        }
        if left_out > 0 {
            let links = text::count(left_out, "family link");
            plan.note(format!("Warning: leaves out {links}, to someone unknown or in a family of more than 20"));
        }
        self.rows = rows;
        parents_of_rows
    }

    async fn save(mut self, parents_of_rows: &[Vec<usize>], plan: &mut Plan) -> Result<Report> {
        let mut new_groups: Vec<&Group> =
            self.groups.values().filter(|group| self.roster.group(&group.id).is_none()).collect();
        new_groups.sort_by_key(|group| &group.name);
        for group in &new_groups {
            plan.save(None, *group)?;
        }
        let mut changes = Vec::new();
        for person in &self.people.all {
            let (old, old_details) = (self.roster.member(&person.member.id), self.details.get(&person.member.id));
            let changed = old.map(|old| person.changes_from(old, old_details.map(|details| &details.value)));
            if changed.as_ref().is_none_or(|changed| !changed.is_empty()) {
                let member = (old.map(|old| &**old), person.member.clone());
                details::save_member(self.club, self.roster, plan, member, (old_details, person.details.clone()))?;
                plan.touch(&person.member.id);
                person.member.groups.iter().for_each(|group| plan.relies_on(group));
            }
            changes.push(changed);
        }
        let unsubscribed = self.rows.iter().filter(|(_, entry)| entry.unsubscribed);
        let unsubscribed: Vec<&Member> = unsubscribed.map(|(at, _)| &self.people.all[*at].member).collect();
        let unsubscribed = messages::transfer::unsubscribe(self.club, plan, &unsubscribed).await?;

        for ((at, _), parents) in self.rows.iter().zip(parents_of_rows) {
            let Person { member, row, .. } = &self.people.all[*at];
            let Some(mut changed) = changes[*at].clone() else {
                self.tally.created(row.unwrap_or_default());
                continue;
            };
            let reached_anew = |parent: &usize| {
                let changed = changes[*parent].as_deref().unwrap_or_default();
                self.people.all[*parent].row.is_none() && changed.iter().any(|field| ["email", "phone"].contains(field))
            };
            changed.extend(parents.iter().any(reached_anew).then_some("a parent's details"));
            changed.extend(unsubscribed.contains(&member.id).then_some("unsubscribed"));
            if changed.is_empty() {
                self.tally.unchanged(row.unwrap_or_default());
            } else {
                let line = format!("Update {}: {}", self.roster.name_of(&member.id), changed.join(", "));
                self.tally.updated(row.unwrap_or_default(), &format!("{} {line}", member.id));
                self.tally.changes(row.unwrap_or_default(), vec![changed.join(", ")]);
            }
        }
        let new_groups: Vec<String> = new_groups.iter().map(|group| group.name.clone()).collect();
        for (names, says) in [
            (&new_groups, "New groups"),
            (&self.by_name_alone, "Matched by name alone, as nobody else has it"),
            (&self.namesakes, "Warning: added beside someone of the same name, whose other details differ"),
        ] {
            if !names.is_empty() {
                plan.note(format!("{says}: {}", text::sample(names.iter(), NAMES_SHOWN)));
            }
        }
        Ok(self.tally.finish())
    }
}
