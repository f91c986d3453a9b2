//! Dates and times. Whether the day or the month comes first is settled for a whole column, never guessed.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::{Question, Sheet, quoted, unanimous};
use crate::{Error, Result};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const FILLERS: [&str; 14] = ["st", "nd", "rd", "th", "of", "at", "t", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// The abbreviations that payment providers write, with their hours from UTC.
const ZONES: [(&str, i8); 17] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EST", -5),
    ("EDT", -4),
    ("CST", -6),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("JST", 9),
    ("AEST", 10),
    ("AEDT", 11),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Reads the cells of one column.
#[derive(Clone, Copy, Debug)]
pub struct Dates {
    order: Option<DateOrder>,
    this_year: i16,
}

impl Sheet {
    /// `order` holds where the column's own dates leave it open. A year of two digits is the latest that is
    /// not after `today`'s.
    pub fn dates(&self, column: usize, order: Option<DateOrder>, today: Date) -> Dates {
        let evidence = self.cells(column).filter_map(|cell| match spell(split_time(cell).0)? {
            Spelling::Either { first: 13..=31, second: 1..=12, .. } => Some(DateOrder::DayFirst),
            Spelling::Either { first: 1..=12, second: 13..=31, .. } => Some(DateOrder::MonthFirst),
            _ => None,
        });
        Dates { order: unanimous(evidence).or(order), this_year: today.year() }
    }
}

impl Dates {
    /// The date as written, whatever time follows it.
    pub fn date(&self, cell: &str) -> Result<Date> {
        let (year, month, day) = match spell(split_time(cell).0).ok_or_else(|| not_a_date(cell))? {
            Spelling::Plain { year, month, day } => (year, month, day),
            Spelling::Either { first, second, year } => match self.order {
                Some(DateOrder::DayFirst) => (year, second, first),
                Some(DateOrder::MonthFirst) => (year, first, second),
                None if first == second || first.min(second) > 12 || first.min(second) == 0 => (year, first, second),
                None => {
                    return Err(Question::DateOrder.ask(format!(
                        "The column does not settle whether the day or the month comes first in {}. \
                         Say which, or write dates like 2027-03-25.",
                        quoted(cell)
                    )));
                }
            },
        };
        let year = match year {
            Year::Whole(year) => year,
            Year::Short(year) => self.this_year - (self.this_year - year).rem_euclid(100),
        };
        Date::new(year, month, day).ok().filter(|_| (1900..2200).contains(&year)).ok_or_else(|| not_a_date(cell))
    }

    /// The instant, in `zone` unless the cell names its own. A date alone is noon, which is that date in
    /// nearly every zone.
    pub fn moment(&self, cell: &str, zone: &TimeZone) -> Result<Timestamp> {
        let (date, clock) = (self.date(cell)?, split_time(cell).1);
        let unclear = || Error::invalid(format!("{} has no clear time. Write it like 2027-03-25 18:30.", quoted(cell)));
        let (time, own_zone) = match clock {
            "" => (Time::constant(12, 0, 0, 0), None),
            clock => read_clock(clock).ok_or_else(unclear)?,
        };
        Ok(own_zone.as_ref().unwrap_or(zone).to_timestamp(date.to_datetime(time))?)
    }
}

#[derive(Clone, Copy)]
enum Year {
    Whole(i16),
    Short(i16),
}

enum Spelling {
    Plain { year: Year, month: i8, day: i8 },
    Either { first: i8, second: i8, year: Year },
}

fn split_time(cell: &str) -> (&str, &str) {
    let before_hour = cell.split_once(':').map(|(head, _)| head.trim_end_matches(|c: char| c.is_ascii_digit()));
    cell.split_at(before_hour.map_or(cell.len(), str::len))
}

fn spell(date: &str) -> Option<Spelling> {
    if date.len() > 60 || !date.is_ascii() && date.contains(|c: char| !c.is_ascii() && c.is_alphanumeric()) {
        return None;
    }
    let date = date.to_ascii_lowercase();
    let runs = date.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic())
    });
    let (mut numbers, mut month) = (Vec::new(), None);
    for run in runs.filter(|run| run[0].is_ascii_alphanumeric()).filter_map(|run| str::from_utf8(run).ok()) {
        if run.as_bytes()[0].is_ascii_digit() {
            numbers.push(run);
        } else if let Some(index) = MONTHS.iter().position(|name| run.len() >= 3 && name.starts_with(run)) {
            month = Some(index as i8 + 1);
        } else if !FILLERS.contains(&run) && !run.ends_with("day") {
            return None;
        }
    }
    let small = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() <= 2);
    let year_of = |digits: &str| match digits.len() {
        2 => digits.parse().ok().map(Year::Short),
        4 => digits.parse().ok().map(Year::Whole),
        _ => None,
    };
    let plain =
        |year, month: Option<i8>, day| Some(Spelling::Plain { year: year_of(year)?, month: month?, day: small(day)? });
    match (numbers.as_slice(), month) {
        (&[year, day], Some(_)) if year.len() == 4 => plain(year, month, day),
        (&[day, year], Some(_)) => plain(year, month, day),
        (&[year, month, day], None) if year.len() == 4 => plain(year, small(month), day),
        (&[first, second, year], None) => {
            Some(Spelling::Either { first: small(first)?, second: small(second)?, year: year_of(year)? })
        }
        (&[digits], None) if digits.len() == 8 => plain(&digits[..4], small(&digits[4..6]), &digits[6..]),
        _ => None,
    }
}

/// `18:30`, `6:30:15 PM`, `18:30:15.250Z`, `18:30 +01:00`, `18:30 PST`.
fn read_clock(clock: &str) -> Option<(Time, Option<TimeZone>)> {
    let end = clock.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(clock.len());
    let mut parts = clock[..end].split('.').next()?.split(':').map(|part| part.parse::<i8>().ok());
    let (mut hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let mut rest = clock[end..].trim();
    let half = rest.split(' ').next().unwrap_or_default();
    if let Some(index) = ["am", "pm"].iter().position(|name| half.eq_ignore_ascii_case(name)) {
        hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * index as i8)?;
        rest = rest[2..].trim();
    }
    let zone = if rest.is_empty() { None } else { Some(read_zone(rest)?) };
    Some((Time::new(hour, minute, second, 0).ok()?, zone))
}

fn read_zone(name: &str) -> Option<TimeZone> {
    if let Some((_, hours)) = ZONES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) {
        return Offset::from_hours(*hours).ok().map(TimeZone::fixed);
    }
    let offset = name.strip_prefix("GMT").or(name.strip_prefix("UTC")).unwrap_or(name);
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(offset).ok()
}

fn not_a_date(cell: &str) -> Error {
    let is_serial = cell.parse::<f64>().is_ok_and(|number| (3_000.0..100_000.0).contains(&number));
    let advice = if is_serial { "Format the column as dates in your spreadsheet" } else { "Write it like 2027-03-25" };
    Error::invalid(format!("{} is not a date. {advice}.", quoted(cell)))
}
