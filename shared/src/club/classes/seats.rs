//! One session's bookings and waitlist.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::store::Record;

/// Keeps a sheet under 100 KB.
pub const MAX_BOOKINGS: usize = 5000;

/// Made when a session is first booked or its capacity is first changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub session: String,
    /// One field, so that no undo can put back a capacity without its bookings, or the reverse.
    pub seats: Seats,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seats {
    pub capacity: Option<usize>,
    pub booked: Vec<String>,
    /// First in line first.
    pub waiting: Vec<String>,
    pub cancelled: Vec<String>,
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

impl Record for Sheet {
    const KIND: &'static str = "bookings";

    fn id(&self) -> String {
        self.session.clone()
    }
}

impl Seats {
    /// Those who are booked, then those who wait.
    pub fn expected(&self) -> impl Iterator<Item = &str> {
        self.booked.iter().chain(&self.waiting).map(String::as_str)
    }

    /// Each member with their status and, if they wait, their place in line.
    pub fn bookings(&self) -> impl Iterator<Item = (&str, BookingStatus, Option<usize>)> {
        let booked = self.booked.iter().map(|id| (id.as_str(), BookingStatus::Booked, None));
        let waiting =
            self.waiting.iter().zip(1..).map(|(id, place)| (id.as_str(), BookingStatus::Waiting, Some(place)));
        booked.chain(waiting).chain(self.cancelled.iter().map(|id| (id.as_str(), BookingStatus::Cancelled, None)))
    }

    /// Puts members who have no place at the end of the line, and returns how many of them got a seat.
    pub fn add(&mut self, members: &[&str]) -> usize {
        let returning: HashSet<&str> = members.iter().copied().collect();
        self.cancelled.retain(|id| !returning.contains(id.as_str()));
        let ahead = self.waiting.len();
        self.waiting.extend(members.iter().map(|&id| id.to_owned()));
        self.promote().len().saturating_sub(ahead)
    }

    /// Returns those of the members who had a seat or were waiting. Their seats stay empty until [`Self::promote`].
    pub(super) fn cancel(&mut self, members: &HashSet<&str>) -> Vec<String> {
        let leaves = |id: &mut String| members.contains(id.as_str());
        let left: Vec<String> = self.booked.extract_if(.., leaves).chain(self.waiting.extract_if(.., leaves)).collect();
        self.cancelled.extend(left.iter().cloned());
        left
    }

    /// Gives the free seats to the first in line, and returns them.
    pub(super) fn promote(&mut self) -> Vec<String> {
        let free = self.capacity.map_or(usize::MAX, |capacity| capacity.saturating_sub(self.booked.len()));
        let promoted: Vec<String> = self.waiting.drain(..free.min(self.waiting.len())).collect();
        self.booked.extend(promoted.iter().cloned());
        promoted
    }

    /// Hands one member's place to another, who keeps the better of the two, or to no one.
    pub(super) fn reassign(&mut self, from: &str, into: Option<&str>) {
        let mut placed = into.is_none();
        for list in [&mut self.booked, &mut self.waiting, &mut self.cancelled] {
            list.retain_mut(|id| {
                if id != from && Some(id.as_str()) != into {
                    return true;
                }
                into.unwrap_or_default().clone_into(id);
                !std::mem::replace(&mut placed, true)
            });
        }
    }
}
