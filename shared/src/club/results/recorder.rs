//! Brings the stored events into line with standings, and says in the plan what that changes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::matching::{Identified, Index};
use super::same_event::{self, Listed, OnRecord};
use super::standings::{Heading, Number, Standings, filled};
use super::{Event, Placing};
use crate::base::id::{EventId, MemberId};
use crate::club::roster::{Roster, naming};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

/// Keeps an event's record under 100 KB.
const MAX_PLACINGS: usize = 1500;
const NAMES_REPORTED: usize = 100;
const CANDIDATES_REPORTED: usize = 10;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recorded {
    pub events: usize,
    pub added: usize,
    pub corrected: usize,
    pub unchanged: usize,
    pub removed: usize,
    pub unmatched_count: usize,
    /// The first hundred names that are no member's.
    pub unmatched: Vec<String>,
    pub ambiguous_count: usize,
    /// The first hundred names that may be a member's. Record each as a row with its member_id.
    pub ambiguous: Vec<Ambiguous>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ambiguous {
    pub name: String,
    pub event: String,
    pub place: Option<u32>,
    pub reason: &'static str,
    pub member_ids: Vec<MemberId>,
}

pub(super) struct Recorder<'a> {
    pub from_file: bool,
    pub replace: Option<bool>,
    pub roster: &'a Roster,
    pub index: Index<'a>,
    pub plan: &'a mut Plan,
    pub tally: Recorded,
    /// The members in any of the events that a file tells apart by more than their names.
    pub listed_in_file: Members,
}

impl Recorder<'_> {
    pub fn record(&mut self, source: &Standings, on_record: &mut OnRecord) -> Result<()> {
        let heading = &source.heading;
        let (listed, in_doubt, unplaced) = self.placings(source)?;
        let present: Listed = (in_doubt.iter().chain(&unplaced).map(|id| (id.clone(), None)))
            .chain(listed.iter().map(|(id, (placing, _))| (id.clone(), Some(placing.place))))
            .collect();
        let before = on_record.take(heading, &present, self.replace)?;
        let renames = before.is_some_and(|before| !heading.has_names_of(before));
        let is_whole = self.from_file && source.is_whole();
        let replaces = self.replace == Some(true);
        match (before, on_record.near(heading)) {
            (Some(before), _) if renames => self.plan.note(format!("{} is now called {}", before.name, heading.event)),
            (Some(before), _) if is_whole && !replaces => same_event::check_corrects(heading, before, &present)?,
            (None, Some(near)) => self.plan.note(format!(
                "{} is also on record for {}, and that stays. Check the date",
                heading.title(),
                near.date
            )),
            _ => {}
        }
        let mut event = before.map(|before| before.value.clone()).unwrap_or_else(|| Event {
            id: format!("{}-{}", heading.date, self.plan.new_id::<EventId>()).into(),
            date: heading.date,
            tournament: heading.tournament.clone(),
            name: heading.event.clone(),
            weapon: None,
            size: None,
            placings: BTreeMap::new(),
        });
        if renames {
            event.name.clone_from(&heading.event);
        }
        event.weapon = heading.weapon.or(event.weapon);
        event.size = source.size.or(event.size);
        self.plan.must_not_change(format!("{} {:?} {:?}", event.id, event.weapon, event.size));

        event.placings.retain(|id, placing| {
            // Under its broad name, the event may have held its siblings' results too.
            let has_moved = renames && self.listed_in_file.contains(id);
            let is_superseded = (is_whole || has_moved) && !placing.by_hand && !in_doubt.contains(id);
            let stays = listed.contains_key(id) || !(is_superseded || replaces);
            if !stays {
                self.tally.removed += 1;
                self.describe(id, heading, &format!("place {} removed", placing.place));
            }
            stays
        });
        for (id, (placing, club)) in listed {
            self.place(&mut event, heading, id, placing, club);
        }
        if event.placings.len() > MAX_PLACINGS {
            return Err(Error::too_large(
                "One event can hold 1,500 members' results. Check that these are of one event.",
            ));
        }
        if event.placings.is_empty() {
            return before.map_or(Ok(()), |before| self.plan.remove(before));
        }
        self.plan.relies_on(&event.id);
        self.plan.save(before, &event)
    }

    /// Each member's placing with the club that they are listed under, the members in doubt, and those without a place.
    fn placings<'s>(&mut self, source: &'s Standings) -> Result<(Placings<'s>, Members, Members)> {
        let mut listed = Placings::new();
        let mut in_doubt = Members::new();
        let mut unplaced = Members::new();
        for (entry, found) in source.entries.iter().zip(self.index.match_all(&source.entries)?) {
            let name = match (&entry.number, &entry.member_id) {
                (Some(Number::UsaFencing(label)), _) | (_, Some(label)) if entry.name.is_empty() => label,
                _ => &entry.name,
            };
            match (found, entry.place) {
                (Identified::Member { member, .. }, Some(place)) => {
                    let placing = Placing { place, rating: entry.rating.clone(), by_hand: !self.from_file };
                    listed.insert(member.id.clone(), (placing, entry.club.as_str()));
                }
                (Identified::Member { member, .. }, None) => {
                    self.plan.skip(&member.name, "has no place");
                    unplaced.insert(member.id.clone());
                }
                (Identified::Stranger, _) => {
                    self.plan.skip(name, "no member has that name");
                    self.tally.unmatched_count += 1;
                    self.tally.unmatched.extend((self.tally.unmatched.len() < NAMES_REPORTED).then(|| name.clone()));
                }
                (Identified::Unsure { why, candidates }, place) => {
                    let reason = format!("{why}; to record one, give it as a row that says which member it is");
                    self.plan.skip(&format!("{name} [{}]", naming::candidates(&candidates).for_models()), reason);
                    let member_ids: Vec<_> =
                        candidates.iter().take(CANDIDATES_REPORTED).map(|member| member.id.clone()).collect();
                    in_doubt.extend(member_ids.iter().cloned());
                    let doubt = Ambiguous {
                        name: name.clone(),
                        event: source.heading.event.clone(),
                        place,
                        reason: why,
                        member_ids,
                    };
                    self.tally.ambiguous_count += 1;
                    self.tally.ambiguous.extend((self.tally.ambiguous.len() < NAMES_REPORTED).then_some(doubt));
                }
            }
        }
        Ok((listed, in_doubt, unplaced))
    }

    fn place(&mut self, event: &mut Event, heading: &Heading, id: MemberId, mut placing: Placing, club: &str) {
        let old = event.placings.get(&id);
        let same_place = old.filter(|old| old.place == placing.place);
        placing.rating = placing.rating.or_else(|| same_place?.rating.clone());
        if same_place.is_some_and(|old| old.rating == placing.rating) {
            self.tally.unchanged += 1;
            return;
        }
        *if old.is_some() { &mut self.tally.corrected } else { &mut self.tally.added } += 1;
        let facts = [
            Some(format!("place {}", placing.place)),
            old.map(|old| format!("was {}", old.place)),
            placing.rating.as_ref().map(|rating| format!("earned {rating}")),
            filled(club).map(|club| format!("listed under {club}")),
        ];
        self.describe(&id, heading, &facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        event.placings.insert(id, placing);
    }

    fn describe(&mut self, member: &str, heading: &Heading, what: &str) {
        self.plan.touch(member);
        self.plan.detail(format!("{}: {what} ({}, {})", self.roster.name_of(member), heading.event, heading.date));
    }
}

type Members = BTreeSet<MemberId>;
type Placings<'s> = BTreeMap<MemberId, (Placing, &'s str)>;
