//! Importing members, with their families, groups and private fields. It sends no mail and raises no bill.

mod ages;
mod cells;
mod columns;
mod departures;
mod ditto;
mod entry;
mod export;
mod family;
mod judge;
mod matching;
mod memory;
mod parent_names;
mod parents;
mod people;
mod reading;
mod saving;
mod sections;
mod update;
mod values;
mod words;

use std::collections::{HashMap, HashSet};

pub(super) use columns::VOCABULARY;
use columns::WILD_APRICOT;
pub use columns::{CUSTOM_PREFIX, SOURCES};
pub use entry::FURTHER;
use entry::MemberRow;
pub use export::{relatives_cell, version_cell, year_groups_cells};
use matching::{Found, Pick};
use memory::{Deed, mark};
use people::{Clue, People};
pub use people::{merged_key, split_source_key};
use update::{Asking, Standing};
use values::FieldValue;

use super::mapping::{Field, OWN_EXPORT};
use super::report::Tally;
use super::{Import, Mapping, Report};
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::groups::MAX_GROUPS;
use crate::club::members::details::Details;
use crate::club::money::subscription::Subscription;
use crate::club::roster::{Group, Member, Roster, Status};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Stored};
use crate::transfer::departed::Departed;
use crate::{Error, Result};

pub(super) async fn plan(import: &Import, mapping: &Mapping, club: &Reader, plan: &mut Plan) -> Result<Report> {
    let mut tally = Tally::new(import, mapping);
    let entries = reading::entries(import, mapping, club, &mut tally)?;
    let (roster, details, subscriptions, departed) = tokio::try_join!(
        club.roster(),
        club.list::<Details>(Range::all()),
        club.list::<Subscription>(Range::all()),
        Departed::read(club)
    )?;
    let mut run = Run::start(club, roster, details, mapping, tally);
    run.departed = departed;
    let billed = subscriptions.iter().filter(|subscription| subscription.is_live(club.today()));
    run.billed.extend(billed.filter_map(|subscription| run.people.with_member_id(&subscription.member)));
    run.claimed = run.people.claimed_by(&entries);
    run.year_groups = entries
        .iter()
        .flat_map(|entry| &entry.year_groups)
        .map(|(name, years)| (text::name_key(name), *years))
        .collect();

    let mut rows = Vec::new();
    for mut entry in entries {
        match run.take(&mut entry, plan) {
            Ok(at) => rows.extend(at.map(|at| (at, entry))),
            Err(error) => run.tally.reject(entry.row, error)?,
        }
    }
    // Families come after all rows, since a parent may have a row of their own further down.
    let parents = run.link_parents(&rows, plan);
    for (at, entry) in &rows {
        run.link_relatives(*at, &entry.relatives, run.overruled.contains(at));
    }
    let places = run.link_households(&rows);
    run.check_ages(&rows, &places);
    run.save(&rows, &parents, plan).await
}

struct Run<'a> {
    club: &'a Reader,
    roster: &'a Roster,
    details: HashMap<MemberId, Stored<Details>>,
    people: People,
    departed: Departed,
    /// By the keys of their names, as are the years that the file gives some.
    groups: HashMap<String, Group>,
    year_groups: HashMap<String, (i16, i16)>,
    /// The status of a new member whose row gives none.
    usual_status: Status,
    /// The people on a plan, which alone names their membership type.
    billed: HashSet<usize>,
    /// The people whom some row is surely about.
    claimed: HashSet<usize>,
    /// The people whose row in our own export is newer than their record.
    overruled: HashSet<usize>,
    links_left_out: usize,
    tally: Tally<'a>,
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
            let at = people.add(member.value.clone(), details.get(&member.id).map(|own| own.value.clone()), None);
            people
                .index(at, member.guardians().map(|link| Clue::Guardian(text::name_key(roster.name_of(&link.person)))));
        }
        let groups = roster.groups().map(|group| (text::name_key(&group.name), group.value.clone())).collect();
        // Wild Apricot lists contacts beside members, and leaves their status blank.
        let lists_contacts = *mapping.source == WILD_APRICOT && mapping.has(Field::Status);
        let usual_status = if lists_contacts { Status::Contact } else { Status::Active };
        Self {
            club,
            roster,
            details,
            people,
            departed: Departed::default(),
            groups,
            year_groups: HashMap::new(),
            usual_status,
            billed: HashSet::new(),
            claimed: HashSet::new(),
            overruled: HashSet::new(),
            links_left_out: 0,
            tally,
        }
    }

    /// Returns the row's person, unless it has none or waits for an answer. An error leaves everything as it was.
    fn take(&mut self, entry: &mut MemberRow, plan: &mut Plan) -> Result<Option<usize>> {
        let found = self.people.find(entry)?;
        let has_id = matches!(found, Found::ById(_));
        if matches!(found, Found::Merged) {
            self.tally.doubt(
                entry.row,
                format!("{} was merged into someone else, and is not added again.", entry.contact.name),
            );
            self.tally.unchanged(entry.row);
        }
        let known = match self.people.settle(entry, found, &self.claimed, &mut self.tally) {
            Pick::Known(at) => Some(at),
            Pick::New if self.is_departed(entry) => {
                self.tally.unchanged(entry.row);
                return Ok(None);
            }
            Pick::New => None,
            Pick::Open => return Ok(None),
        };
        if let Some(earlier) = known.and_then(|at| self.people.all[at].row) {
            return Err(Error::invalid(format!(
                "This is the same person as row {earlier}. If it is not, give each a birthday or an id."
            )));
        }
        self.check_room_for_groups(entry)?;
        let handle = format!("row-{}", entry.row);
        let at = known.unwrap_or_else(|| self.add_person(&entry.contact.name, self.usual_status, handle, plan));
        entry.plan.take_if(|_| self.billed.contains(&at));
        self.update(at, entry, has_id);
        self.join_groups(at, entry, plan);
        self.people.index(at, entry.clues());
        Ok(Some(at))
    }

    fn update(&mut self, at: usize, entry: &mut MemberRow, has_id: bool) {
        let person = &mut self.people.all[at];
        let is_own = entry.ids.get(OWN_EXPORT.id).is_some_and(|id| person.member.id == *id);
        let standing = match entry.version.as_ref().filter(|_| is_own) {
            Some(version) if *version == version_cell(&person.member, &person.details) => Standing::Current,
            Some(_) => Standing::Outdated,
            None => Standing::Unknown,
        };
        entry.year_groups.retain(|_| !is_own);
        // Without an id, another spelling of the same name is not a correction.
        let spelling = if has_id { mark } else { text::name_key };
        let is_renamed = spelling(&person.member.name) != spelling(&entry.contact.name);
        let mut values = Vec::from_iter(is_renamed.then(|| FieldValue::Name(entry.contact.name.clone())));
        values.extend(entry.values(&person.member, &person.details));
        let is_in = |name: &String| {
            self.groups.get(&text::name_key(name)).is_some_and(|group| person.member.groups.contains(&group.id))
        };
        let adds_nothing =
            entry.groups.iter().all(is_in) && entry.relatives.iter().all(|link| person.member.family.contains(link));
        let more =
            (standing == Standing::Outdated && !adds_nothing).then_some("the file has other groups or relatives");
        let prevails =
            person.update(values, standing, more, Asking { tally: &mut self.tally, row: entry.row, matter: "edited" });
        if standing == Standing::Outdated && !prevails {
            (entry.groups, entry.relatives) = Default::default();
        } else if standing != Standing::Unknown {
            self.overruled.insert(at);
        } else {
            person.memory.note_row(entry.mark(), &entry.contact.name);
        }
        person.take_ids(entry);
        (person.row, person.has_parents) = (Some(entry.row), !entry.parents.is_empty());
    }

    fn add_person(&mut self, name: &str, status: Status, handle: String, plan: &mut Plan) -> usize {
        let mut member =
            Member { id: plan.new_id(), name: name.to_owned(), joined: self.club.today(), ..Member::default() };
        member.membership.status = status;
        self.people.add(member, None, Some(handle))
    }

    fn check_room_for_groups(&self, entry: &MemberRow) -> Result<()> {
        let missing: HashSet<String> =
            entry.group_names().map(text::name_key).filter(|key| !self.groups.contains_key(key)).collect();
        if !missing.is_empty() && self.groups.len() + missing.len() > MAX_GROUPS {
            return Err(Error::invalid(format!("A club can have {MAX_GROUPS} groups, and this row would add more.")));
        }
        Ok(())
    }

    /// Makes the groups that are missing. Those kept by birth year choose their own members.
    fn join_groups(&mut self, at: usize, entry: &MemberRow, plan: &mut Plan) {
        let person = &mut self.people.all[at];
        for name in entry.group_names() {
            if !person.memory.note(Deed::Grouped(name)) && !self.overruled.contains(&at) {
                continue;
            }
            let key = text::name_key(name);
            let birth_years = self.year_groups.get(&key).copied();
            let group = self.groups.entry(key).or_insert_with(|| Group {
                id: plan.new_id(),
                name: name.to_owned(),
                birth_years,
            });
            if group.birth_years.is_none() && entry.groups.iter().any(|own| own == name) {
                person.member.groups.insert(group.id.clone());
            }
        }
    }
}

impl MemberRow {
    fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().chain(self.year_groups.iter().map(|(name, _)| name)).map(String::as_str)
    }
}
