//! Dates as people read them, and the years that the product takes.

use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, date};

use super::text;
use crate::{Error, Result};

/// Every date that an argument can name.
pub const NAMEABLE: RangeInclusive<Date> = date(1900, 1, 1)..=date(2199, 12, 31);
const DATES_SHOWN: usize = 5;

/// "Tue 9 Mar 2027".
pub fn day(date: Date) -> String {
    date.strftime("%a %-d %b %Y").to_string()
}

/// "Tue 9 Mar 2027 at 18:00".
pub fn moment(time: DateTime) -> String {
    format!("{} at {}", day(time.date()), time.strftime("%H:%M"))
}

/// The first few, then how many more there are.
pub fn days(dates: &[Date]) -> String {
    text::sample(dates.iter().copied().map(day), DATES_SHOWN)
}

pub fn monday_of(date: Date) -> Date {
    date.saturating_sub(i64::from(date.weekday().to_monday_zero_offset()).days())
}

/// The site's forms pass through no schema, and a browser's date field takes a year typed as 27 for 0027.
pub fn check_year(date: Date) -> Result<()> {
    if !NAMEABLE.contains(&date) {
        return Err(Error::invalid(format!("{date} is not in the years 1900 to 2199. Check the year.")));
    }
    Ok(())
}
