//! Dates and times. Whether the day or the month comes first is settled for a whole column, never guessed.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::{Ambiguity, Sheet, quoted, unanimous};
use crate::base::text;
use crate::{Error, Result};

/// In English, German, French and Spanish.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero",
    "february februar fevrier febrero",
    "march marz maerz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre setiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
];
const FILLERS: &str = "st nd rd th of at t mon tue wed thu fri sat sun er de del le den um";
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
                    return Err(Ambiguity::DateOrder.ask(format!(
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
        let date = self.date(cell)?;
        let clock = split_time(cell).1;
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

/// Whether it is what a system writes for a date that it does not know: `0/0/00`, or its first or last day.
pub fn is_no_date(cell: &str) -> bool {
    const ENDS_OF_TIME: &str = "0001-01-01 1899-12-30 1899-12-31 1900-01-01 4501-01-01 9999-12-31 1/1/4501 01/01/4501 \
        1/1/1900 01/01/1900 01.01.1900 1/1/0001 01/01/0001 01.01.0001 12/30/1899 30/12/1899 30.12.1899";
    let date = split_time(cell).0.trim_end_matches([' ', 'T']);
    let mut parts = date.split(['/', '-', '.']);
    parts.clone().count() == 3
        && (parts.all(|part| !part.is_empty() && part.bytes().all(|digit| digit == b'0'))
            || ENDS_OF_TIME.split_whitespace().any(|end| end == date))
}

/// Whether it has the shape of a date, in any language: `25.08.16`, `25 sierpnia 2016`, `2016年8月25日`.
pub fn looks_like_date(cell: &str) -> bool {
    let date = split_time(cell).0;
    let numbers: Vec<&str> = date.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).take(4).collect();
    let is_year = |digits: &str| digits.parse().is_ok_and(|year: i16| (1900..2200).contains(&year));
    let is_day = |digits: &str| number_up_to(31, digits);
    let words = text::fold(date.get(..60).unwrap_or(date));
    let words = words.split(' ').filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic)).count();
    match numbers[..] {
        [first, second, last] if is_year(first) => is_day(second) && is_day(last) && words <= 1,
        [first, second, last] => is_day(first) && is_day(second) && (is_year(last) || last.len() == 2) && words <= 1,
        [day, year] if is_day(day) && is_year(year) && words == 1 => true,
        [digits] if digits.len() == 8 => {
            digits == date && is_year(&digits[..4]) && is_day(&digits[4..6]) && is_day(&digits[6..])
        }
        _ => spell(date).is_some(),
    }
}

/// The year of a cell that gives no day: `2013`, `03/2013`, `March 2013`.
pub fn year_in(cell: &str) -> Option<i16> {
    let year = |digits: &str| digits.parse().ok().filter(|year| digits.len() == 4 && (1900..2200).contains(year));
    let is_month = |word: &str| number_up_to(12, word) || month_named(word).is_some();
    match &words_of(cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell))[..] {
        [alone] => year(alone),
        // 2,013 is how a spreadsheet shows the number.
        [thousands, rest] if thousands.len() == 1 && rest.len() == 3 => year(&format!("{thousands}{rest}")),
        [first, second] => year(first).filter(|_| is_month(second)).or(year(second).filter(|_| is_month(first))),
        _ => None,
    }
}

/// Whether a cell gives a day and a month but no year: `03/15`, `15 March`, `--03-15`, or Apple's `1604-03-15`.
pub fn lacks_year(cell: &str) -> bool {
    let is_day_of =
        |day: &str, month: &str| number_up_to(31, day) && (number_up_to(12, month) || month_named(month).is_some());
    let mut words = words_of(cell);
    words.retain(|word| !["0000", "1604"].contains(&word.as_str()));
    matches!(&words[..], [first, second] if is_day_of(first, second) || is_day_of(second, first))
}

fn words_of(cell: &str) -> Vec<String> {
    let short = if cell.len() < 30 { text::fold(cell) } else { String::new() };
    short.split(' ').map(str::to_owned).collect()
}

fn number_up_to(most: u8, digits: &str) -> bool {
    digits.len() <= 2 && digits.parse().is_ok_and(|number| (1..=most).contains(&number))
}

/// The one month whose name starts so.
fn month_named(start: &str) -> Option<i8> {
    let fits = |names: &str| start.len() >= 3 && names.split(' ').any(|name| name.starts_with(start));
    unanimous((1..).zip(MONTHS).filter(|(_, names)| fits(names)).map(|(month, _)| month))
}

fn spell(date: &str) -> Option<Spelling> {
    let date =
        (date.len() <= 60).then(|| text::fold(&date.replace(['\'', '’', 'ʼ'], " "))).filter(|date| date.is_ascii())?;
    let runs = date.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic())
    });
    let mut numbers = Vec::new();
    let mut month = None;
    for run in runs.filter(|run| run[0].is_ascii_alphanumeric()).filter_map(|run| str::from_utf8(run).ok()) {
        if run.as_bytes()[0].is_ascii_digit() {
            numbers.push(run);
        } else if let Some(named) = month_named(run) {
            month = Some(named);
        } else if !FILLERS.split(' ').any(|filler| filler == run) && !run.ends_with("day") {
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
