//! The arguments and result fields that lists share.

use jiff::civil::Date;
use jiff::{Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Reader;
use crate::base::words::Part;
use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 25;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Page {
    /// Rows to return; 25 unless given.
    #[schemars(range(min = 0, max = 100), extend("x-listed-as" = { "type": "integer", "maximum": 100 }))]
    pub limit: Option<usize>,
    /// Rows to skip: the last result's nextOffset.
    #[schemars(extend("x-listed-as" = { "type": "integer" }))]
    pub offset: Option<usize>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paged {
    /// All that match, not only this page.
    pub total: usize,
    pub offset: usize,
    pub next_offset: Option<usize>,
}

impl Page {
    /// Counts every row, and keeps this page's.
    pub fn of<T>(self, rows: impl IntoIterator<Item = T>) -> (Paged, Vec<T>) {
        let offset = self.offset.unwrap_or(0);
        let end = offset.saturating_add(self.limit.unwrap_or(DEFAULT_LIMIT));
        let mut total = 0;
        let mut kept = Vec::new();
        for row in rows {
            if (offset..end).contains(&total) {
                kept.push(row);
            }
            total += 1;
        }
        (Paged { total, offset, next_offset: (offset < end && end < total).then_some(end) }, kept)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct WindowInput {
    /// First date, in the club's zone.
    #[schemars(extend("x-listed-as" = { "type": "string", "format": "date" }))]
    pub from: Option<Date>,
    /// Included.
    pub to: Option<Date>,
}

/// The dates that a result covers, both included.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Window {
    pub from: Date,
    pub to: Date,
}

impl WindowInput {
    /// Unless told otherwise, the `days` days that end today.
    pub fn past(self, club: &Reader, days: i32) -> Result<Window> {
        let to = self.to.unwrap_or_else(|| self.from.map_or(club.today(), |from| from.max(club.today())));
        Window::new(self.from.unwrap_or_else(|| to.saturating_sub(Span::new().days(days - 1))), to)
    }

    /// Unless told otherwise, the `days` days that start today.
    pub fn coming(self, club: &Reader, days: i32) -> Result<Window> {
        let from = self.from.unwrap_or_else(|| self.to.map_or(club.today(), |to| to.min(club.today())));
        Window::new(from, self.to.unwrap_or_else(|| from.saturating_add(Span::new().days(days - 1))))
    }
}

impl Window {
    pub fn new(from: Date, to: Date) -> Result<Self> {
        if from > to {
            return Err(Error::invalid(Part::either(
                format!("from ({from}) is after to ({to}). Swap them."),
                format!("The first date ({from}) is after the last ({to}). Swap them."),
            ))
            .at("from"));
        }
        Ok(Self { from, to })
    }

    pub fn day(date: Date) -> Self {
        Self { from: date, to: date }
    }

    pub fn contains(self, date: Date) -> bool {
        (self.from..=self.to).contains(&date)
    }

    /// The first and last second.
    pub fn instants(self, club: &Reader) -> Result<(Timestamp, Timestamp)> {
        let zone = club.zone();
        Ok((zone.to_timestamp(self.from.at(0, 0, 0, 0))?, zone.to_timestamp(self.to.at(23, 59, 59, 0))?))
    }
}
