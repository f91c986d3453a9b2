//! The stretches of time that reports count by.

use jiff::civil::Date;
use jiff::{Span, ToSpan};

use crate::base::dates;
use crate::engine::action::Window;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Period {
    Day,
    /// From Monday.
    Week,
    Month,
}

impl Period {
    pub(super) fn length(self) -> Span {
        match self {
            Self::Day => 1.day(),
            Self::Week => 1.week(),
            Self::Month => 1.month(),
        }
    }

    pub(super) fn start(self, date: Date) -> Date {
        match self {
            Self::Day => date,
            Self::Week => dates::monday_of(date),
            Self::Month => date.first_of_month(),
        }
    }

    /// The start of each period that the window touches.
    pub(super) fn starts(self, window: Window) -> impl Iterator<Item = Date> {
        self.start(window.from).series(self.length()).take_while(move |start| *start <= window.to)
    }

    /// The window of the `count` periods that end with the one that holds `to`.
    pub(super) fn last(self, count: i32, to: Date) -> Window {
        Window { from: self.start(to).saturating_sub(self.length() * i64::from(count - 1)), to }
    }

    /// `2027-03` for a month, or else the first date.
    pub(super) fn key(self, date: Date) -> String {
        if self == Self::Month { date.strftime("%Y-%m").to_string() } else { self.start(date).to_string() }
    }
}
