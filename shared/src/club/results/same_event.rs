//! Which stored event, if any, standings are of. Names alone do not settle it: two events may be called the same.

use std::collections::{BTreeMap, HashMap};

use super::Event;
use super::standings::Heading;
use crate::base::id::MemberId;
use crate::base::text;
use crate::platform::store::Stored;
use crate::{Error, Result};

/// The same event on another date this near is more likely a slip than a repeat.
pub(super) const NEAR_DAYS: i32 = 6;

/// The members whom standings list or may list, each with their place if it is certain.
pub(super) type Listed = BTreeMap<MemberId, Option<u32>>;

/// The stored events that no standings have been found to be of yet, by their names.
pub(super) struct OnRecord<'e>(HashMap<(String, String), Vec<&'e Stored<Event>>>);

impl<'e> OnRecord<'e> {
    pub fn of(events: &'e [Stored<Event>]) -> Self {
        let mut by_names: HashMap<_, Vec<_>> = HashMap::new();
        for event in events {
            by_names.entry(Heading::names_key(&event.tournament, &event.name)).or_default().push(event);
        }
        Self(by_names)
    }

    /// `replace` is the caller's word on whether this corrects an event that it does not plainly match.
    pub fn take(
        &mut self,
        heading: &Heading,
        listed: &Listed,
        replace: Option<bool>,
    ) -> Result<Option<&'e Stored<Event>>> {
        let mut found = self.named(heading, &heading.event)?;
        if let (None, Some(broad_name)) = (found, &heading.broad_name) {
            // It may have been recorded without what tells it from its siblings, and so may one of them.
            found = self.named(heading, broad_name)?;
            let places = found.map(|event| shared_places(event, listed)).unwrap_or_default();
            let agree = places.iter().all(|(stored, given)| stored == given);
            match (found, replace) {
                _ if places.is_empty() => found = None,
                _ if agree => {}
                (Some(event), None) => return Err(may_be_another(heading, event, "pass replace: false")),
                _ => found = found.filter(|_| replace == Some(true)),
            }
        }
        if let Some(event) = found {
            let namesakes = self.0.entry(Heading::names_key(&event.tournament, &event.name)).or_default();
            namesakes.retain(|other| other.id != event.id);
        }
        Ok(found)
    }

    /// An event of the same names on a date close by.
    pub fn near(&self, heading: &Heading) -> Option<&'e Stored<Event>> {
        self.namesakes(heading, &heading.event).find(|event| (event.date - heading.date).get_days().abs() <= NEAR_DAYS)
    }

    fn namesakes(&self, heading: &Heading, name: &str) -> impl Iterator<Item = &'e Stored<Event>> {
        let namesakes = self.0.get(&Heading::names_key(&heading.tournament, name)).into_iter().flatten().copied();
        namesakes.filter(|event| event.weapon.zip(heading.weapon).is_none_or(|(stored, given)| stored == given))
    }

    fn named(&self, heading: &Heading, name: &str) -> Result<Option<&'e Stored<Event>>> {
        let same: Vec<_> = self.namesakes(heading, name).filter(|event| event.date == heading.date).collect();
        match (same.iter().find(|event| event.weapon == heading.weapon), same.as_slice()) {
            (Some(event), _) | (None, [event]) => Ok(Some(event)),
            (None, []) => Ok(None),
            _ => Err(Error::invalid(format!("{} is on record for several weapons.", heading.title()))
                .advise("Pass weapon.", "Choose the weapon.")
                .at("weapon")),
        }
    }
}

/// A correction lists most of the same fencers. A whole field that does not would wipe out another event.
pub(super) fn check_corrects(heading: &Heading, stored: &Event, listed: &Listed) -> Result<()> {
    let from_files = || stored.placings.iter().filter(|(_, placing)| !placing.by_hand);
    if 2 * from_files().filter(|(member, _)| listed.contains_key(*member)).count() < from_files().count() {
        return Err(may_be_another(heading, stored, "pass event with a name of its own"));
    }
    Ok(())
}

/// The stored and the given place of each member who has both.
fn shared_places(stored: &Event, listed: &Listed) -> Vec<(u32, u32)> {
    stored.placings.iter().filter_map(|(member, placing)| Some((placing.place, (*listed.get(member)?)?))).collect()
}

fn may_be_another(heading: &Heading, stored: &Event, if_another: &str) -> Error {
    let results = text::count(stored.placings.len(), "result");
    Error::blocked(format!(
        "{}, {} is on record for {} with {results} that this file does not bear out.",
        stored.tournament, stored.name, heading.date
    ))
    .advise(
        format!("If the file is of another event, {if_another}. If it corrects that one, pass replace: true."),
        "If the file is of another event, give it a name of its own. If it corrects that one, replace the results.",
    )
    .at("event")
}
