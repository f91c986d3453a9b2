//! Finding the session that a caller means, and the rest of its series, in one wait.

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::times::ALL_DATES;
use super::{Class, Session, Timetable};
use crate::base::error::At;
use crate::base::id::SessionId;
use crate::base::words::{Part, Words};
use crate::base::{dates, text};
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::{Error, Result, words};

const CANDIDATES_SHOWN: usize = 5;
/// Sheets are read this far around the dates asked for, so that a session moved within its week costs no second wait.
const MARGIN_DAYS: i64 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    This,
    Following,
}

impl Scope {
    pub(super) fn until(self) -> Option<Date> {
        (self == Self::Following).then_some(ALL_DATES.to)
    }
}

/// What a `session` argument holds.
#[derive(Clone, Copy)]
pub(super) enum Reference<'a> {
    Id {
        id: &'a str,
        slot: Date,
    },
    /// A class's name or id. With no date, it must have just one session to come.
    Class {
        name: &'a str,
        date: Option<Date>,
    },
}

impl<'a> Reference<'a> {
    pub(super) fn parse(given: &'a str) -> Self {
        let given = given.trim();
        let date_in = |text: &str| text.parse().ok().filter(|date| ALL_DATES.contains(*date));
        if let Some(slot) = given.strip_prefix(SessionId::PREFIX).and_then(|rest| date_in(rest.get(..8)?)) {
            return Self::Id { id: given, slot };
        }
        match given.rsplit_once(' ').and_then(|(name, last)| Some((name.trim(), date_in(last)?))) {
            Some((name, date)) => Self::Class { name, date: Some(date) },
            None => Self::Class { name: given, date: None },
        }
    }

    /// Takes a bare name to mean the session on this date.
    pub(super) fn or_on(self, default: Date) -> Self {
        match self {
            Self::Class { name, date: None } => Self::Class { name, date: Some(default) },
            dated => dated,
        }
    }

    /// Where to look. A session that was moved takes place on another date than its id says.
    pub(super) fn dates(self, today: Date) -> Window {
        match self {
            Self::Id { slot: date, .. } | Self::Class { date: Some(date), .. } => Window::day(date),
            Self::Class { date: None, .. } => Window { from: today, to: ALL_DATES.to },
        }
    }

    /// The position of the class, and the slot.
    fn locate(self, classes: &[Stored<Class>], today: Date) -> Result<(usize, Date)> {
        match self {
            Self::Id { id, slot } => {
                let found = classes.iter().position(|class| class.has_slot(slot) && class.session(slot).id() == id);
                let unknown = || Error::unknown_id("session", id, "classes_list");
                Ok((found.ok_or_else(unknown)?, slot))
            }
            Self::Class { name, date } => {
                let key = text::name_key(name);
                let mut found = Vec::new();
                for (position, class) in classes.iter().enumerate() {
                    if class.id == name || text::name_key(&class.name) == key {
                        found.extend(class.sessions(self.dates(today)).map(|session| (position, session)));
                    }
                }
                if found.iter().any(|(_, session)| !session.setting.cancelled) {
                    found.retain(|(_, session)| !session.setting.cancelled);
                }
                found.sort_by_key(|(_, session)| session.setting.start);
                match &found[..] {
                    [(position, session)] => Ok((*position, session.slot)),
                    [] => Err(no_session(name, date)),
                    _ => Err(several_sessions(name, found.iter().map(|(_, session)| session))),
                }
            }
        }
    }
}

fn no_session(name: &str, date: Option<Date>) -> Error {
    const ADVICE: &str = "Put the session's date after the name, as 2027-03-09, or pass its id from classes_list.";
    let when = date.map_or_else(|| "from today on".to_owned(), |date| format!("on {date}"));
    Error::not_found(words!["No class called ", Part::given(name), format!(" meets {when}.")])
        .advise(ADVICE, "Choose a session from the schedule.")
}

fn several_sessions<'a>(name: &str, sessions: impl ExactSizeIterator<Item = &'a Session<'a>>) -> Error {
    let shown = sessions.map(|session| Part::record(&dates::moment(session.setting.start), &session.id()));
    let shown = Words::sample(shown, CANDIDATES_SHOWN);
    Error::invalid(words!["More than one session is called ", Part::given(name), ": ", shown, "."])
        .advise("Pass the id of one.", "Choose one from the schedule.")
}

/// One session, or a class's sessions from that one to a date, with their bookings.
pub struct Choice {
    pub timetable: Timetable,
    class: usize,
    slot: Date,
    until: Option<Date>,
}

impl Choice {
    /// `given` is a session's id, or a class's name with or without a date after it.
    pub async fn one(club: &Reader, given: &str) -> Result<Self> {
        Self::find(club, Reference::parse(given), None).await
    }

    pub(super) async fn find(club: &Reader, reference: Reference<'_>, until: Option<Date>) -> Result<Self> {
        let today = club.today();
        let dates = reference.dates(club.today());
        let margin = if matches!(reference, Reference::Id { .. }) && until.is_none() { 0 } else { MARGIN_DAYS }.days();
        let to = until.map_or(dates.to, |until| until.max(dates.to));
        let slots = Window { from: dates.from.saturating_sub(margin), to: to.saturating_add(margin) };
        // From yesterday at the latest, which brings every class that a change to come could clash with.
        let timetable = Timetable::read(club, dates.from.min(today).yesterday()?, slots).await?;
        let (class, slot) = reference.locate(&timetable.classes, today).at("session")?;
        let mut choice = Self { timetable, class, slot, until };
        let first = choice.session();
        if let Some(until) = until.filter(|&until| until < first.date()) {
            let problem = format!(" ({until}) is before {}. Give a later date.", first.label());
            return Err(Error::invalid(words![Part::either("until", "The last date"), problem]).at("until"));
        }
        let moved_far = choice.timetable.unread(&Vec::from_iter(choice.chosen().chain([first])));
        choice.timetable.add_sheets(club, &moved_far).await?;
        Ok(choice)
    }

    pub fn class(&self) -> &Stored<Class> {
        &self.timetable.classes[self.class]
    }

    /// The one that was named.
    pub fn session(&self) -> Session<'_> {
        self.class().session(self.slot)
    }

    /// Every class, with the chosen one as a change leaves it.
    pub(super) fn classes_with<'a>(&'a self, changed: &'a Class) -> Vec<&'a Class> {
        let classes = self.timetable.classes.iter().map(|class| &class.value);
        classes.filter(|class| class.id != changed.id).chain([changed]).collect()
    }

    fn chosen(&self) -> impl Iterator<Item = Session<'_>> {
        let class = self.class();
        let slots = class.slots(self.slot, self.until.map_or(self.slot, |_| class.until));
        slots.map(|slot| class.session(slot)).filter(|session| self.until.is_none_or(|until| session.date() <= until))
    }

    /// All that were chosen, but for those that are cancelled.
    pub(super) fn sessions(&self) -> Vec<Session<'_>> {
        self.chosen().filter(|session| !session.setting.cancelled).collect()
    }

    pub(super) fn cancelled(&self) -> Vec<Session<'_>> {
        self.chosen().filter(|session| session.setting.cancelled).collect()
    }

    /// The sessions that a change applies to: at least one. Its confirm is held to them, at their present times.
    pub(super) fn for_change(&self, plan: &mut Plan) -> Result<Vec<Session<'_>>> {
        let sessions = self.sessions();
        if sessions.is_empty() {
            let label = self.session().label();
            return Err(Error::blocked(format!("{label} is cancelled."))
                .advise("Call classes_list for another session.", "Choose another session.")
                .at("session"));
        }
        for session in &sessions {
            plan.relies_on(&session.id());
            plan.must_not_change(format!("{} at {}", session.id(), session.setting.start));
        }
        Ok(sessions)
    }

    /// As [`Self::for_change`], without the days that have passed.
    pub(super) fn for_booking(&self, club: &Reader, plan: &mut Plan) -> Result<Vec<Session<'_>>> {
        let mut sessions = self.for_change(plan)?;
        sessions.retain(|session| session.date() >= club.today());
        if sessions.is_empty() {
            let problem =
                format!("{} has passed, so its bookings cannot change. To note who came,", self.session().label());
            return Err(Error::blocked(problem).advise("call checkins_record.", "check them in.").at("session"));
        }
        Ok(sessions)
    }
}

/// "Youth foil on Tue 9 Mar 2027 at 18:00 and 3 later sessions, to Tue 30 Mar 2027".
pub(super) fn label(sessions: &[Session]) -> String {
    match sessions {
        [] => String::new(),
        [only] => only.label(),
        [first, .., last] => {
            let later = text::count(sessions.len() - 1, "later session");
            format!("{} and {later}, to {}", first.label(), dates::day(last.date()))
        }
    }
}
