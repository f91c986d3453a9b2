//! Tournament results. Only members' places are kept; other fencers in a file are counted and forgotten.

mod fie;
mod matching;
mod recorder;
pub mod results_list;
pub mod results_record;
mod same_event;
mod standings;
mod table;
pub mod transfer;

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::id::{EventId, MemberId};
use crate::base::text;
use crate::engine::action::Action;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;
use crate::platform::store::Record;
use crate::{Error, Result};

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![Shape::of::<Event>().names(&["tournament", "name"]).people(&["placings.mem_*"]).sets(&["placings"])]
    },
    actions: || vec![Action::lookup::<results_list::ResultsList>(), Action::change::<results_record::ResultsRecord>()],
    filter: None,
    tasks: Vec::new,
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: None,
};

/// One competition of a tournament.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// It starts with the date, so that a season is one range.
    pub id: EventId,
    pub date: Date,
    pub tournament: String,
    pub name: String,
    pub weapon: Option<Weapon>,
    /// How many fenced, members or not.
    pub size: Option<u32>,
    pub placings: BTreeMap<MemberId, Placing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    pub place: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rating: Option<String>,
    /// Given as a row, perhaps because a file's name for them matched no one. A file never removes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
}

impl Record for Event {
    const KIND: &'static str = "event";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Weapon {
    Foil,
    Epee,
    Sabre,
}

impl Weapon {
    /// The one weapon that a cell or an event's name speaks of.
    fn named_in(words: &str) -> Option<Self> {
        let folded = text::fold(words);
        let mut named = folded.split(' ').filter_map(|word| match (word, word == folded) {
            ("foil" | "fleuret", _) | ("f", true) => Some(Self::Foil),
            ("epee", _) | ("e", true) => Some(Self::Epee),
            ("sabre" | "saber", _) | ("s", true) => Some(Self::Sabre),
            _ => None,
        });
        named.next().filter(|first| named.all(|other| other == *first))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Foil => "foil",
            Self::Epee => "epee",
            Self::Sabre => "sabre",
        }
    }
}

/// A weapon argument, in any of its spellings.
fn weapon_argument(given: Option<&str>) -> Result<Option<Weapon>> {
    let unknown = || Error::invalid("The weapon must be foil, epee or sabre.").at("weapon");
    given.map(|given| Weapon::named_in(given).ok_or_else(unknown)).transpose()
}
