//! One session's bookings and waitlist.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::id::{MemberId, SessionId};
use crate::platform::store::Record;

/// Keeps a sheet under 100 KB.
pub const MAX_BOOKINGS: usize = 5000;

/// Made when a session is first booked or its capacity is first changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BookingSheet {
    pub session: SessionId,
    /// One field, so that no undo can put back a capacity without its bookings, or the reverse.
    pub seats: Seats,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seats {
    pub capacity: Option<usize>,
    pub booked: Vec<MemberId>,
    /// First in line first.
    pub waiting: Vec<MemberId>,
    pub cancelled: Vec<MemberId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BookingStatus {
    Booked,
    Waiting,
    Cancelled,
}

impl BookingStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Booked => "booked",
            Self::Waiting => "waiting",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Record for BookingSheet {
    const KIND: &'static str = "bookings";

    fn id(&self) -> String {
        self.session.to_string()
    }
}

impl Seats {
    /// Those who are booked, then those who wait.
    pub fn expected(&self) -> impl Iterator<Item = &MemberId> {
        self.booked.iter().chain(&self.waiting)
    }

    /// Each member with their status and, if they wait, their place in line.
    pub fn bookings(&self) -> impl Iterator<Item = (&MemberId, BookingStatus, Option<usize>)> {
        let booked = self.booked.iter().map(|id| (id, BookingStatus::Booked, None));
        let waiting = self.waiting.iter().zip(1..).map(|(id, place)| (id, BookingStatus::Waiting, Some(place)));
        booked.chain(waiting).chain(self.cancelled.iter().map(|id| (id, BookingStatus::Cancelled, None)))
    }

    /// Puts members who have no place at the end of the line, and returns how many of them got a seat.
    pub fn add(&mut self, members: &[&MemberId]) -> usize {
        let returning: HashSet<&MemberId> = members.iter().copied().collect();
        self.cancelled.retain(|id| !returning.contains(id));
        let ahead = self.waiting.len();
        self.waiting.extend(members.iter().map(|&id| id.clone()));
        self.promote().len().saturating_sub(ahead)
    }

    /// Returns those of the members who had a seat or were waiting. Their seats stay empty until [`Self::promote`].
    pub(super) fn cancel(&mut self, members: &HashSet<&MemberId>) -> Vec<MemberId> {
        let leaves = |id: &mut MemberId| members.contains(id);
        let left: Vec<MemberId> =
            self.booked.extract_if(.., leaves).chain(self.waiting.extract_if(.., leaves)).collect();
        self.cancelled.extend(left.iter().cloned());
        left
    }

    /// Gives the free seats to the first in line, and returns them.
    pub(super) fn promote(&mut self) -> Vec<MemberId> {
        let free = self.capacity.map_or(usize::MAX, |capacity| capacity.saturating_sub(self.booked.len()));
        let promoted: Vec<MemberId> = self.waiting.drain(..free.min(self.waiting.len())).collect();
        self.booked.extend(promoted.iter().cloned());
        promoted
    }

    /// Hands one member's place to another, who keeps the better of the two, or to no one.
    pub(super) fn reassign(&mut self, from: &MemberId, into: Option<&MemberId>) {
        let mut placed = into.is_none();
        for list in [&mut self.booked, &mut self.waiting, &mut self.cancelled] {
            list.retain_mut(|id| {
                if id != from && Some(&*id) != into {
                    return true;
                }
                *id = into.cloned().unwrap_or_default();
                !std::mem::replace(&mut placed, true)
            });
        }
    }
}
