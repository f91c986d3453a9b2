//! Workbooks: XLSX, XLSB, XLS and ODS.
//!
//! A few kilobytes of any of these can describe gigabytes, and calamine builds whatever it is given. So each kind
//! charges a [`Budget`] for what calamine will do, before calamine sees the bytes.

mod archive;
mod budget;
mod ods;
mod search;
mod xls;
mod xlsb;
mod xlsx;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, SheetType, SheetVisible};

use self::archive::Archive;
use self::budget::Budget;
use self::search::Search;
use super::{Known, Row};
use crate::{Error, Result};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
const SHEETS_SEARCHED: usize = 20;

pub(super) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// The rows of the visible sheet whose top looks most like a header.
pub(super) fn rows(bytes: &[u8], known: Known) -> Result<Vec<Row>> {
    let budget = Budget::for_file(bytes.len());
    let mut search = Search::new(known, &budget);
    // calamine indexes past the end of some damaged records.
    let outcome = catch_unwind(AssertUnwindSafe(|| read(bytes, &budget, &mut search)));
    budget.check()?;
    outcome.map_err(unreadable)??;
    search.best()
}

fn read(bytes: &[u8], budget: &Budget, search: &mut Search) -> Result<()> {
    if bytes.starts_with(COMPOUND_FILE) {
        return xls::read(bytes, budget, search);
    }
    let archive = Archive::open(bytes, budget)?;
    if archive.has(ods::CONTENT) {
        ods::read(archive, search)
    } else if archive.has(xlsb::WORKBOOK) {
        xlsb::read(archive, search)
    } else {
        xlsx::read(archive, search)
    }
}

fn searched_sheets(sheets: &[calamine::Sheet]) -> Vec<String> {
    let visible =
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    visible.take(SHEETS_SEARCHED).map(|sheet| sheet.name.clone()).collect()
}

fn text_of(value: &Data) -> Cow<'_, str> {
    match value {
        Data::Empty => "".into(),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => text.into(),
        Data::Int(number) => number.to_string().into(),
        Data::Float(number) => number_text(*number).into(),
        Data::Bool(truth) => truth.to_string().into(),
        Data::Error(error) => error.to_string().into(),
        Data::DateTime(moment) if !(0.0..3e6).contains(&moment.as_f64()) => moment.as_f64().to_string().into(),
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let (date, time) = (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            match (moment.as_f64() < 1.0, time.as_str()) {
                (true, _) => time.into(),
                (false, "00:00:00") => date.into(),
                (false, _) => format!("{date} {time}").into(),
            }
        }
    }
}

/// A spreadsheet shows 15 digits, so 0.30000000000000004 is 0.3.
fn number_text(number: f64) -> String {
    let plain = number.to_string();
    if plain.len() <= 15 { plain } else { format!("{number:.14e}").parse().unwrap_or(number).to_string() }
}

fn unreadable<E>(_: E) -> Error {
    Error::invalid("The file is not a workbook, or is damaged. Save it again as XLSX or CSV.")
}

fn has_password() -> Error {
    Error::invalid("The workbook has a password. Save a copy without one.")
}
