//! A session as results and pages show it.

use jiff::civil::Time;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Seats, Session, Timetable};
use crate::Result;
use crate::base::id::{ClassId, MemberId, SessionId};
use crate::club::roster::Roster;
use crate::engine::action::{Reader, Window};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionView {
    pub id: SessionId,
    pub class_id: ClassId,
    pub name: String,
    /// Local time, with its offset.
    pub start: String,
    #[serde(skip)]
    pub time: Time,
    pub minutes: u16,
    pub status: SessionStatus,
    /// `null` is no limit.
    pub capacity: Option<usize>,
    pub booked: usize,
    pub waiting: usize,
    /// The coach's name.
    pub coach: Option<String>,
    pub room: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SessionStatus {
    Scheduled,
    Cancelled,
}

impl SessionView {
    pub fn of(session: &Session, seats: &Seats, club: &Reader, roster: &Roster) -> Result<Self> {
        let setting = &session.setting;
        let (start, _) = session.instants(club)?;
        let count = |members: &[MemberId]| if setting.cancelled { 0 } else { members.len() };
        Ok(Self {
            id: session.id(),
            class_id: session.class.id.clone(),
            name: session.class.name.clone(),
            start: club.local(start),
            time: club.zone().to_datetime(start).time(),
            minutes: setting.minutes,
            status: if setting.cancelled { SessionStatus::Cancelled } else { SessionStatus::Scheduled },
            capacity: seats.capacity,
            booked: count(&seats.booked),
            waiting: count(&seats.waiting),
            coach: setting.coach.as_ref().map(|coach| roster.name_of(coach).to_owned()),
            room: setting.room.clone(),
        })
    }
}

/// Today's sessions, in order.
pub async fn today(club: &Reader) -> Result<Vec<SessionView>> {
    let window = Window::day(club.today());
    let (timetable, roster) = tokio::try_join!(Timetable::of(club, window), club.roster())?;
    let view = |session: &Session| SessionView::of(session, &timetable.seats(session), club, roster);
    timetable.sessions(window).iter().map(view).collect()
}
