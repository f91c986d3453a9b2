use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::times::ALL_DATES;
use super::{Class, Day, MAX_NAME_LENGTH, Seats, Session, SessionView, Setting, choice, clashes, class, times};
use crate::base::error::At;
use crate::base::id::{ClassId, MemberId};
use crate::base::words::Part;
use crate::base::{dates, text};
use crate::engine::action::{About, Change, Permission, Reader, Risk, Window};
use crate::engine::pipeline::Plan;
use crate::{Error, Result, words};

const DEFAULT_MINUTES: u16 = 60;
/// Keeps a class's record small even if every session is edited.
const MAX_SESSIONS: usize = 500;
const SESSIONS_RETURNED: usize = 10;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ClassCreate {
    pub name: String,
    /// Local time: 2027-03-09T18:00.
    pub start: String,
    /// 60 unless given.
    #[schemars(range(min = 1, max = super::MAX_MINUTES))]
    pub minutes: Option<u16>,
    /// Weekly. Leave out for a single session.
    pub repeat: Option<Repeat>,
    /// Seats; no limit unless given.
    #[schemars(range(min = 1, max = super::MAX_BOOKINGS))]
    pub capacity: Option<usize>,
    /// A member's id or whole name.
    pub coach: Option<String>,
    pub room: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Repeat {
    /// The weekday of start unless given.
    #[schemars(length(max = 7))]
    pub days: Vec<Day>,
    /// Last date, included; 52 weeks unless given.
    pub until: Option<Date>,
    /// Dates with no session.
    #[schemars(length(max = 500))]
    pub skip: Vec<Date>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    /// The class's id.
    pub id: ClassId,
    pub name: String,
    pub session_count: usize,
    /// The first ten.
    pub sessions: Vec<SessionView>,
}

impl Change for ClassCreate {
    const ABOUT: About = About::new("class_create", "Create a class", Risk::ChangesData, Permission::Schedule)
        .description(
            "Creates one session or a weekly series, which keeps its local time when the clocks change. \
             The preview warns of coach and room clashes.",
        )
        .example(
            r#"{"name": "Spring footwork", "start": "2027-03-09T18:00", "minutes": 90, "capacity": 12,
                "repeat": {"days": ["tue"], "until": "2027-05-25", "skip": ["2027-03-30"]}}"#,
        );
    type Output = Created;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Created> {
        let start = times::parse_start(&self.start, club)?;
        let (others, roster) = tokio::try_join!(Class::running_from(club, start.date().yesterday()?), club.roster())?;
        let coach = class::coach(self.coach.as_deref().unwrap_or_default(), roster)?;
        let class = self.class(plan, start, coach.map(|coach| coach.id.clone()))?;
        let sessions = sessions_of(&class)?;

        plan.summary(format!("Create {}", choice::label(&sessions)));
        let seats = class.capacity.map_or_else(|| "no limit on seats".to_owned(), |seats| text::count(seats, "seat"));
        let coach = coach.map(|coach| format!(", coach {}", coach.name)).unwrap_or_default();
        let room = class.usual.room.as_ref().map(|room| format!(", room {room}")).unwrap_or_default();
        let minutes = class.usual.minutes;
        let zone = &club.tenant().zone;
        plan.note(format!("{}, {seats}{coach}{room}. Times are in {zone}.", text::count(minutes.into(), "minute")));
        self.note_surprises(club, plan, &class, &sessions);
        times::note_clock_changes(club, plan, &sessions)?;
        let others: Vec<&Class> = others.iter().map(|other| &other.value).collect();
        note_double(plan, &sessions[0], &others);
        clashes::warn(club, roster, plan, &sessions, &others)?;
        for session in &sessions {
            plan.detail(dates::moment(session.setting.start));
            plan.relies_on(&session.id());
        }
        class.usual.coach.iter().for_each(|coach| plan.relies_on(coach));
        plan.relies_on(&class.id);
        plan.save(None, &class)?;

        let seats = Seats { capacity: class.capacity, ..Seats::default() };
        let views =
            sessions.iter().take(SESSIONS_RETURNED).map(|session| SessionView::of(session, &seats, club, roster));
        let session_count = sessions.len();
        let sessions = views.collect::<Result<_>>()?;
        Ok(Created { id: class.id, name: class.name, session_count, sessions })
    }
}

impl ClassCreate {
    fn class(&self, plan: &mut Plan, start: DateTime, coach: Option<MemberId>) -> Result<Class> {
        let first = start.date();
        let once = Repeat { until: Some(start.date()), ..Repeat::default() };
        let repeat = self.repeat.as_ref().unwrap_or(&once);
        let until = repeat.until.unwrap_or_else(|| first.saturating_add(363.days()).min(ALL_DATES.to));
        if until < first {
            let problem = Part::either(
                format!("repeat.until ({until}) is before start."),
                format!("The last date ({until}) is before the first."),
            );
            return Err(Error::invalid(words![problem, " Give a later date."]).at("repeat.until"));
        }
        let days = if repeat.days.is_empty() { &[Day::of(first)] } else { &repeat.days[..] };
        let room = class::room(self.room.as_deref().unwrap_or_default())?;
        Ok(Class {
            id: plan.new_id(),
            name: text::line("class's name", &self.name, MAX_NAME_LENGTH).at("name")?,
            usual: Setting { start, minutes: self.minutes.unwrap_or(DEFAULT_MINUTES), coach, room, cancelled: false },
            days: days.iter().copied().collect(),
            until,
            skip: repeat.skip.iter().copied().collect(),
            capacity: self.capacity,
            ends: until,
            exceptions: BTreeMap::new(),
        })
    }

    /// What the caller may not have meant.
    fn note_surprises(&self, club: &Reader, plan: &mut Plan, class: &Class, sessions: &[Session]) {
        let unskipped = Class { skip: BTreeSet::new(), ..class.clone() };
        let (skipped, idle): (Vec<Date>, Vec<Date>) = class.skip.iter().partition(|&&date| unskipped.has_slot(date));
        if !skipped.is_empty() {
            plan.note(format!("No session on {}.", dates::days(&skipped)));
        }
        if !idle.is_empty() {
            plan.note(format!("Nothing to skip on {}: the class would not meet then anyway.", dates::days(&idle)));
        }
        if !unskipped.has_slot(class.usual.start.date()) {
            plan.note(format!(
                "{} is not one of the class's weekdays, so it has no session.",
                dates::day(class.usual.start.date())
            ));
        }
        if self.repeat.as_ref().is_some_and(|repeat| repeat.until.is_none()) {
            plan.note("No last date was given, so the class runs for 52 weeks.");
        }
        let past = sessions.iter().filter(|session| session.date() < club.today()).count();
        if past > 0 {
            plan.note(format!("In the past: {}.", text::count(past, "session")));
        }
    }
}

/// At least one.
fn sessions_of(class: &Class) -> Result<Vec<Session<'_>>> {
    let sessions: Vec<_> = class.sessions(ALL_DATES).take(MAX_SESSIONS + 1).collect();
    match sessions.len() {
        0 => Err(Error::invalid("That leaves no session. Check")
            .advise("repeat.days, repeat.until and repeat.skip.", "the weekdays, the last date and the dates to skip.")
            .at("repeat.days")),
        1..=MAX_SESSIONS => Ok(sessions),
        _ => Err(Error::invalid(format!("A class can have {MAX_SESSIONS} sessions. Give an earlier"))
            .advise("repeat.until.", "last date.")
            .at("repeat.until")),
    }
}

fn note_double(plan: &mut Plan, first: &Session, others: &[&Class]) {
    let name = text::name_key(&first.class.name);
    let day = Window::day(first.date());
    let namesakes = others.iter().filter(|other| text::name_key(&other.name) == name);
    let mut doubles = namesakes.flat_map(|other| other.sessions(day));
    if doubles.any(|other| other.setting.start == first.setting.start && !other.setting.cancelled) {
        plan.note(format!("{} already exists; this would make a second one.", first.label()));
    }
}
