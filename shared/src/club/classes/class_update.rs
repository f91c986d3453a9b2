use std::collections::HashSet;

use jiff::civil::DateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choice::Reference;
use super::notices::{News, Promotions};
use super::{
    CheckinRegister, Choice, MAX_NAME_LENGTH, Scope, Seats, Session, SessionView, Setting, Timetable, choice, clashes,
    class, times,
};
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::words::Part;
use crate::base::{dates, text};
use crate::club::messages::{Gate, Told};
use crate::club::roster::{Member, Roster};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::deeds::Deed;
use crate::engine::pipeline::{Plan, mention};
use crate::platform::store::Stored;
use crate::{Error, Result};

#[derive(Default, Deserialize, JsonSchema)]
pub struct ClassUpdate {
    /// An id, or as "Youth foil 2027-03-09".
    pub session: String,
    /// This session (the default), or it and all that follow.
    pub scope: Option<Scope>,
    /// New local time: 2027-03-10T18:00.
    pub start: Option<String>,
    #[schemars(range(min = 1, max = super::MAX_MINUTES))]
    pub minutes: Option<u16>,
    /// A member's id or whole name.
    pub coach: Option<String>,
    pub room: Option<String>,
    /// Fields to empty.
    #[serde(default)]
    pub clear: Vec<Clearable>,
    #[schemars(range(min = 1, max = super::MAX_BOOKINGS))]
    pub capacity: Option<usize>,
    /// Renames the whole class.
    pub rename_to: Option<String>,
    /// Email those booked or waiting; true unless given.
    pub notify: Option<bool>,
    /// Added to that email.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearable {
    Coach,
    Room,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Updated {
    /// The first session, as it is now.
    pub session: SessionView,
    pub session_count: usize,
    /// The ids of the members who came off a waitlist.
    pub promoted: Vec<MemberId>,
    pub told: Told,
}

impl Change for ClassUpdate {
    const ABOUT: About = About::new("class_update", "Change a class", Risk::Messages, Permission::Schedule)
        .description(
            "Moves a session or changes its length, coach, room or capacity, and emails those booked or waiting \
             (guardians for minors). Ids and bookings stay. New seats go to the waitlist, which is always told.",
        )
        .example(r#"{"session": "<session>", "room": "Studio"}"#);
    type Output = Updated;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Updated> {
        let (choice, todays, roster, gate) = tokio::try_join!(
            Choice::find(club, Reference::parse(&self.session), self.scope.unwrap_or_default().until()),
            async { if self.start.is_some() { CheckinRegister::on(club, club.today()).await } else { Ok(Vec::new()) } },
            club.roster(),
            Gate::open(club)
        )?;
        let edit = Edit::of(self, club, roster)?;
        let named = choice.session();
        let before = choice.for_change(plan)?;
        let mut class = choice.class().value.clone();
        edit.coach.flatten().iter().for_each(|coach| plan.relies_on(&coach.id));
        plan.relies_on(&class.id);
        for session in &before {
            let setting = edit.applied_to(session, &named)?;
            check_move(club, session, &setting, &todays)?;
            class.set(session.slot, setting);
        }
        class.name = edit.name.clone().unwrap_or(class.name);
        class.save_over(choice.class(), plan)?;
        let after: Vec<Session> = before.iter().map(|session| class.session(session.slot)).collect();

        let mut promotions = Promotions::default();
        let mut first_seats = None;
        for session in &after {
            let mut seats = choice.timetable.seats(session).into_owned();
            edit.reseat(plan, session, &mut seats)?;
            promotions.fill(club, session, &mut seats)?;
            first_seats.get_or_insert_with(|| seats.clone());
            choice.timetable.save_seats(plan, session, seats)?;
        }

        let pairs = || before.iter().zip(&after).filter(|(old, new)| old.setting != new.setting);
        let (were, are): (Vec<Session>, Vec<Session>) = pairs().map(|(old, new)| (old.clone(), new.clone())).unzip();
        let changes = edit.in_words(&named, &before, &choice.timetable, roster);
        plan.summary(format!("Change {}: {changes}", choice::label(&before)));
        if plan.changes_nothing() {
            plan.note("All of that is so already.");
        }
        times::note_clock_changes(club, plan, &are)?;
        clashes::warn(club, roster, plan, &are, &choice.classes_with(&class))?;
        for (old, new) in pairs().filter(|(old, new)| old.setting.start != new.setting.start) {
            plan.detail(format!("{} → {}", dates::moment(old.setting.start), dates::moment(new.setting.start)));
        }
        let promoted_told = promotions.tell(club, &gate, plan)?;
        let told = if were.is_empty() {
            promoted_told
        } else {
            let news = News {
                subject: &format!("Changed: {}", were[0].label()),
                text: &format!("There is a change to {}: {}.", choice::label(&were), mention::with_names(&changes)),
                reason: self.reason.as_deref(),
                notify: self.notify.unwrap_or(true),
            };
            let told = news.tell(club, roster, &gate, plan, &choice.timetable, &were)?;
            Told {
                queued: told.queued + promoted_told.queued,
                held_back: told.held_back + promoted_told.held_back,
                message_id: told.message_id.or(promoted_told.message_id),
                ..told
            }
        };
        let session = SessionView::of(&after[0], &first_seats.unwrap_or_default(), club, roster)?;
        Ok(Updated { session, session_count: after.len(), promoted: promotions.members(club), told })
    }
}

/// The arguments, checked. `Some(None)` takes a coach or room away.
struct Edit<'a> {
    start: Option<DateTime>,
    minutes: Option<u16>,
    coach: Option<Option<&'a Member>>,
    room: Option<Option<String>>,
    capacity: Option<usize>,
    name: Option<String>,
}

impl<'a> Edit<'a> {
    fn of(given: &ClassUpdate, club: &Reader, roster: &'a Roster) -> Result<Self> {
        let ClassUpdate { start, rename_to, minutes, capacity, clear, .. } = given;
        let coach = text::edited(given.coach.as_deref(), clear.contains(&Clearable::Coach), "coach")?;
        let room = text::edited(given.room.as_deref(), clear.contains(&Clearable::Room), "room")?;
        if [start.as_deref(), coach, room, rename_to.as_deref()].iter().all(Option::is_none)
            && minutes.is_none()
            && capacity.is_none()
        {
            return Err(Error::invalid(Part::either(
                "Say what to change: start, minutes, coach, room, capacity, rename_to or clear.",
                "Nothing is different. Change something, then save.",
            )));
        }
        Ok(Self {
            start: start.as_deref().map(|start| times::parse_start(start, club)).transpose()?,
            minutes: *minutes,
            coach: coach.map(|coach| class::coach(coach, roster)).transpose()?,
            room: room.map(class::room).transpose()?,
            capacity: *capacity,
            name: rename_to
                .as_deref()
                .map(|name| text::line("class's name", name, MAX_NAME_LENGTH))
                .transpose()
                .at("rename_to")?,
        })
    }

    /// A new time of day applies to every session. A new day applies to those of the named session's weekday,
    /// so that moving the Tuesdays of a Tuesday and Thursday class leaves its Thursdays alone.
    fn applied_to(&self, session: &Session, named: &Session) -> Result<Setting> {
        let old = &session.setting;
        let start = match self.start {
            Some(start) if start.date() == named.date() => session.date().to_datetime(start.time()),
            Some(start) if session.slot.weekday() == named.slot.weekday() => {
                start.checked_add(session.slot - named.slot)?
            }
            _ => old.start,
        };
        Ok(Setting {
            start,
            minutes: self.minutes.unwrap_or(old.minutes),
            coach: self.coach.map_or_else(|| old.coach.clone(), |coach| coach.map(|coach| coach.id.clone())),
            room: self.room.as_ref().unwrap_or(&old.room).clone(),
            cancelled: false,
        })
    }

    fn reseat(&self, plan: &mut Plan, session: &Session, seats: &mut Seats) -> Result<()> {
        if let Some(Some(coach)) = self.coach
            && !seats.cancel(&HashSet::from([&coach.id])).is_empty()
        {
            plan.touch(&coach.id);
            plan.does(Deed::Ends);
            plan.detail(format!("{} gives up their booking for {}: coaches take no seat", coach.name, session.label()));
        }
        if let Some(capacity) = self.capacity {
            if capacity < seats.booked.len() {
                let problem = format!(
                    "{} has {} booked, so it cannot have {}.",
                    session.label(),
                    seats.booked.len(),
                    text::count(capacity, "seat")
                );
                return Err(Error::blocked(problem)
                    .advise("Free some with bookings_cancel first.", "Cancel some bookings first.")
                    .at("capacity"));
            }
            seats.capacity = Some(capacity);
        }
        Ok(())
    }

    /// "moves to Wed 10 Mar 2027 at 18:00; the room is Studio (was Main hall)".
    fn in_words(&self, named: &Session, sessions: &[Session], timetable: &Timetable, roster: &Roster) -> String {
        let start = self.start.map(|start| {
            if start.date() == named.date() {
                format!("starts at {}", start.strftime("%H:%M"))
            } else if sessions.len() == 1 && sessions[0].slot == named.slot {
                format!("moves to {}", dates::moment(start))
            } else {
                let (old, new) = (named.setting.start.strftime("%A"), start.strftime("%As at %H:%M"));
                format!("the {old} sessions move to {new}, from {}", dates::day(start.date()))
            }
        });
        let none = |what: &str| format!("has no {what}");
        let minutes = self.minutes.map(|minutes| {
            let was = former(sessions, &minutes.to_string(), |old| Some(old.setting.minutes.to_string()));
            format!("lasts {}{was}", text::count(minutes.into(), "minute"))
        });
        let coach = self.coach.map(|coach| {
            let new = coach.map(Member::mention).unwrap_or_default();
            let was = former(sessions, &new, |old| Some(roster.member(old.setting.coach.as_ref()?)?.mention()));
            coach.map_or_else(|| none("coach"), |_| format!("the coach is {new}")) + &was
        });
        let room = self.room.as_ref().map(|room| {
            let was = former(sessions, room.as_deref().unwrap_or_default(), |old| old.setting.room.clone());
            room.as_ref().map_or_else(|| none("room"), |room| format!("the room is {room}")) + &was
        });
        let seats = self.capacity.map(|seats| {
            let was = former(sessions, &seats.to_string(), |old| Some(timetable.seats(old).capacity?.to_string()));
            format!("has {}{was}", text::count(seats, "seat"))
        });
        let phrases = [
            start,
            minutes,
            coach,
            room,
            seats,
            self.name.as_ref().map(|name| format!("the whole class is renamed {name}")),
        ];
        phrases.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// " (was Main hall)", if all the sessions had that one other value.
fn former(sessions: &[Session], new: &str, value: impl Fn(&Session) -> Option<String>) -> String {
    let old = value(&sessions[0]).filter(|old| old != new && sessions.iter().all(|it| value(it).as_ref() == Some(old)));
    old.map(|old| format!(" (was {old})")).unwrap_or_default()
}

fn check_move(club: &Reader, session: &Session, new: &Setting, todays: &[Stored<CheckinRegister>]) -> Result<()> {
    let date = new.start.date();
    if date == session.date() {
        return Ok(());
    }
    if date < club.today() {
        return Err(Error::invalid(format!("{} has passed. Give a start from today on.", dates::day(date))).at("start"));
    }
    check_may_leave_its_day(club, session, todays).at("start")
}

/// Check-ins belong to a day, so a session leaves its day only before anyone has come.
pub(super) fn check_may_leave_its_day(
    club: &Reader,
    session: &Session,
    todays: &[Stored<CheckinRegister>],
) -> Result<()> {
    let id = Some(session.id());
    let attended = todays.iter().any(|register| register.session == id && !register.arrivals.is_empty());
    if attended || session.date() < club.today() {
        let label = session.label();
        let why = if attended { "has check-ins" } else { "has passed" };
        return Err(Error::blocked(format!("{label} {why}, so its day cannot change."))
            .advise("Add a session with class_create.", "Add a new session instead."));
    }
    Ok(())
}
