//! Creation order.

use std::fmt::{self, Display};
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A record's place in its list: a Unix second, then a serial number that orders the records of one second.
/// Its text sorts as it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(pub(super) u64, pub(super) u64);

impl Position {
    pub(super) const LAST: Self = Self(u64::MAX, u64::MAX);

    pub(super) fn new(created_at: Timestamp, serial: u64) -> Self {
        Self(created_at.as_second().try_into().unwrap_or(0), serial)
    }

    pub(super) fn next(self) -> Self {
        Self(self.0, self.1.saturating_add(1))
    }

    pub(super) fn time(self) -> Timestamp {
        self.0.try_into().ok().and_then(|second| Timestamp::from_second(second).ok()).unwrap_or(Timestamp::MAX)
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:09x}-{:016x}", self.0, self.1)
    }
}

impl FromStr for Position {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (second, serial) = text.split_once('-').unwrap_or_default();
        Ok(Self(u64::from_str_radix(second, 16)?, u64::from_str_radix(serial, 16)?))
    }
}
