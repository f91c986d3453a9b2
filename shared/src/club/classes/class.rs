//! A class is a weekly rule in the club's wall-clock time, with the sessions that depart from it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::{Date, DateTime, Weekday};
use jiff::{SignedDuration, Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MAX_ROOM_LENGTH;
use crate::Result;
use crate::base::error::At;
use crate::base::id::{ClassId, MemberId, SessionId};
use crate::base::{dates, text};
use crate::club::roster::{Member, Roster};
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record, Stored};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub id: ClassId,
    pub name: String,
    /// Its `start` is where the rule begins.
    pub usual: Setting,
    pub days: BTreeSet<Day>,
    pub until: Date,
    pub skip: BTreeSet<Date>,
    /// For sessions that have no [`super::BookingSheet`].
    pub capacity: Option<usize>,
    /// No slot or session is later. It leads the key, so that a read can leave out classes that have ended.
    pub ends: Date,
    /// By slot. Each is a field of its own, so that edits to different sessions can be undone separately.
    #[serde(flatten)]
    pub exceptions: BTreeMap<Date, Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub start: DateTime,
    pub minutes: u16,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coach: Option<MemberId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

/// One meeting of a class.
#[derive(Clone, Debug)]
pub struct Session<'a> {
    pub class: &'a Class,
    /// The date that the rule gave it. It stays, and so does the id, when the session is moved.
    pub slot: Date,
    pub setting: Setting,
}

impl Record for Class {
    const KIND: &'static str = "class";

    fn id(&self) -> String {
        format!("{}#{}", self.ends, self.id)
    }
}

impl Class {
    /// Those that have not ended before the date.
    pub async fn running_from(club: &Reader, date: Date) -> Result<Vec<Stored<Self>>> {
        club.list(Range::between(date, Date::MAX)).await
    }

    /// The id of the class that a session belongs to.
    pub fn id_of_session(session: &SessionId) -> ClassId {
        format!("{}{}", ClassId::PREFIX, session.rsplit('_').next().unwrap_or_default()).into()
    }

    pub fn has_slot(&self, date: Date) -> bool {
        (self.usual.start.date()..=self.until).contains(&date)
            && self.days.contains(&Day::of(date))
            && !self.skip.contains(&date)
    }

    pub fn slots(&self, from: Date, to: Date) -> impl Iterator<Item = Date> {
        let (from, to) = (from.max(self.usual.start.date()), to.min(self.until));
        from.series(1.day()).take_while(move |date| *date <= to).filter(|date| self.has_slot(*date))
    }

    pub fn session(&self, slot: Date) -> Session<'_> {
        let setting = self.exceptions.get(&slot).cloned().unwrap_or_else(|| self.usual_on(slot));
        Session { class: self, slot, setting }
    }

    /// Those that take place on these dates, in no order.
    pub fn sessions(&self, window: Window) -> impl Iterator<Item = Session<'_>> {
        let usual = self.slots(window.from, window.to).filter(|slot| !self.exceptions.contains_key(slot));
        let excepted = self.exceptions.iter().filter(move |(_, setting)| window.contains(setting.start.date()));
        usual.chain(excepted.map(|(slot, _)| *slot)).map(|slot| self.session(slot))
    }

    pub(super) fn set(&mut self, slot: Date, setting: Setting) {
        self.ends = self.ends.max(setting.start.date());
        if setting == self.usual_on(slot) {
            self.exceptions.remove(&slot);
        } else {
            self.exceptions.insert(slot, setting);
        }
    }

    /// Stores the class, under a new key if it now ends later.
    pub(super) fn save_over(&self, before: &Stored<Self>, plan: &mut Plan) -> Result<()> {
        if self.ends == before.ends {
            return plan.save(Some(before), self);
        }
        plan.remove(before)?;
        plan.save(None, self)
    }

    fn usual_on(&self, slot: Date) -> Setting {
        Setting { start: slot.to_datetime(self.usual.start.time()), ..self.usual.clone() }
    }
}

impl Session<'_> {
    /// `ses_20270309_<class>`. Ids sort by slot, and say where to read.
    pub fn id(&self) -> SessionId {
        format!("{}_{}", Self::id_prefix(self.slot), self.class.id.trim_start_matches(ClassId::PREFIX)).into()
    }

    pub(super) fn id_prefix(slot: Date) -> String {
        format!("{}{}", SessionId::PREFIX, slot.strftime("%Y%m%d"))
    }

    pub fn date(&self) -> Date {
        self.setting.start.date()
    }

    /// The date of its class's last session, unless it is that one.
    pub fn last_to_follow(&self) -> Option<Date> {
        let later = self.class.slots(self.slot, self.class.until).skip(1).map(|slot| self.class.session(slot));
        later.filter(|session| !session.setting.cancelled).map(|session| session.date()).max()
    }

    /// The first and last instant.
    pub fn instants(&self, club: &Reader) -> Result<(Timestamp, Timestamp)> {
        let start = club.zone().to_timestamp(self.setting.start)?;
        Ok((start, start.checked_add(SignedDuration::from_mins(self.setting.minutes.into()))?))
    }

    pub fn is_over(&self, club: &Reader) -> Result<bool> {
        Ok(self.instants(club)?.1 <= club.now())
    }

    /// "Youth foil on Tue 9 Mar 2027 at 18:00".
    pub fn label(&self) -> String {
        format!("{} on {}", self.class.name, dates::moment(self.setting.start))
    }
}

impl Day {
    pub fn of(date: Date) -> Self {
        match date.weekday() {
            Weekday::Monday => Self::Mon,
            Weekday::Tuesday => Self::Tue,
            Weekday::Wednesday => Self::Wed,
            Weekday::Thursday => Self::Thu,
            Weekday::Friday => Self::Fri,
            Weekday::Saturday => Self::Sat,
            Weekday::Sunday => Self::Sun,
        }
    }
}

/// A room as it was typed; blank is none.
pub(super) fn room(given: &str) -> Result<Option<String>> {
    text::optional_line("room", given, MAX_ROOM_LENGTH).at("room")
}

/// A coach by id or name; blank is none.
pub(super) fn coach<'a>(given: &str, roster: &'a Roster) -> Result<Option<&'a Member>> {
    (!given.trim().is_empty()).then(|| roster.find_member(given).map(|member| &member.value)).transpose().at("coach")
}
