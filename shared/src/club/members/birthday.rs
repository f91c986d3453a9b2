//! When someone was born: the day, or only the year.

use std::fmt::{self, Display};
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::Error;

pub const AGE_OF_MAJORITY: i16 = 18;

/// Stored and exported as `2013-04-25` or `2013`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Birthday {
    Day(Date),
    Year(i16),
}

impl Birthday {
    pub fn year(self) -> i16 {
        match self {
            Self::Day(day) => day.year(),
            Self::Year(year) => year,
        }
    }

    pub fn day(self) -> Option<Date> {
        match self {
            Self::Day(day) => Some(day),
            Self::Year(_) => None,
        }
    }

    /// Someone who might be under age is.
    pub fn is_under_age(self, today: Date) -> bool {
        let latest = self.day().or_else(|| Date::new(self.year(), 12, 31).ok());
        latest.is_none_or(|born| today < born.saturating_add(AGE_OF_MAJORITY.years()))
    }

    /// Whether both can be true of one person.
    pub fn agrees_with(self, other: Self) -> bool {
        self.day().zip(other.day()).map_or(self.year() == other.year(), |(own, others)| own == others)
    }
}

impl From<Date> for Birthday {
    fn from(day: Date) -> Self {
        Self::Day(day)
    }
}

impl Display for Birthday {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(f),
            Self::Year(year) => year.fmt(f),
        }
    }
}

impl From<Birthday> for String {
    fn from(birthday: Birthday) -> Self {
        birthday.to_string()
    }
}

impl TryFrom<String> for Birthday {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let year = text.parse().ok().filter(|_| text.len() == 4);
        Ok(year.map_or_else(|| Date::from_str(&text).map(Self::Day), |year| Ok(Self::Year(year)))?)
    }
}
