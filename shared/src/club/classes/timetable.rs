//! Classes together with the bookings of some of their sessions.

use std::borrow::Cow;
use std::collections::HashMap;

use jiff::civil::Date;

use super::{BookingSheet, BookingStatus, Class, Seats, Session};
use crate::Result;
use crate::base::id::{MemberId, SessionId};
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Stored};

pub struct Timetable {
    pub(super) classes: Vec<Stored<Class>>,
    sheets: HashMap<SessionId, Stored<BookingSheet>>,
    /// The slots whose sheets were all read.
    slots: Window,
}

impl Timetable {
    /// All that takes place on these dates. It is one wait, or two if a session was moved here from other dates.
    pub async fn of(club: &Reader, window: Window) -> Result<Self> {
        let mut timetable = Self::read(club, window.from, window).await?;
        let moved_in = timetable.unread(&timetable.sessions(window));
        timetable.add_sheets(club, &moved_in).await?;
        Ok(timetable)
    }

    pub(super) async fn read(club: &Reader, classes_from: Date, slots: Window) -> Result<Self> {
        let sheets =
            club.list::<BookingSheet>(Range::between(Session::id_prefix(slots.from), Session::id_prefix(slots.to)));
        let (classes, sheets) = tokio::try_join!(Class::running_from(club, classes_from), sheets)?;
        Ok(Self { classes, sheets: sheets.into_iter().map(|sheet| (sheet.session.clone(), sheet)).collect(), slots })
    }

    /// The ids of those sessions whose sheets lie outside what was read.
    pub(super) fn unread(&self, sessions: &[Session]) -> Vec<SessionId> {
        sessions.iter().filter(|session| !self.slots.contains(session.slot)).map(Session::id).collect()
    }

    pub(super) async fn add_sheets(&mut self, club: &Reader, sessions: &[SessionId]) -> Result<()> {
        let sheets = club.get_many::<BookingSheet>(sessions).await?;
        self.sheets.extend(sheets.into_iter().map(|sheet| (sheet.session.clone(), sheet)));
        Ok(())
    }

    /// In the order in which they start.
    pub fn sessions(&self, window: Window) -> Vec<Session<'_>> {
        let mut sessions: Vec<_> = self.classes.iter().flat_map(|class| class.sessions(window)).collect();
        sessions.sort_by_key(|session| (session.setting.start, &session.class.name, &session.class.id, session.slot));
        sessions
    }

    pub fn seats(&self, session: &Session) -> Cow<'_, Seats> {
        match self.sheets.get(&session.id()) {
            Some(sheet) => Cow::Borrowed(&sheet.seats),
            None => Cow::Owned(Seats { capacity: session.class.capacity, ..Seats::default() }),
        }
    }

    /// As [`Seats::bookings`], but all of a cancelled session's bookings count as cancelled.
    pub fn bookings(
        &self,
        session: &Session,
    ) -> impl Iterator<Item = (&MemberId, BookingStatus, Option<usize>)> + use<'_> {
        let cancelled = session.setting.cancelled;
        let bookings = self.sheets.get(&session.id()).into_iter().flat_map(|sheet| sheet.seats.bookings());
        bookings.map(move |booking| if cancelled { (booking.0, BookingStatus::Cancelled, None) } else { booking })
    }

    pub(super) fn save_seats(&self, plan: &mut Plan, session: &Session, seats: Seats) -> Result<()> {
        if *self.seats(session) == seats {
            return Ok(());
        }
        plan.save(self.sheets.get(&session.id()), &BookingSheet { session: session.id(), seats })
    }
}
