//! A table of an export.

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::sheet::FORMULA_STARTS;
use crate::base::currency;
use crate::platform::files::Area;
use crate::{Error, Result};

pub struct ExportTable {
    /// Its file is `<name>.csv`.
    pub name: &'static str,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The stored files that its rows describe, for the archive.
    pub files: Vec<ExportFile>,
}

pub struct ExportFile {
    pub area: Area,
    pub stored_name: String,
    /// Unique within the table, such as `<id>-<file name>`.
    pub archive_name: String,
}

impl ExportTable {
    pub fn new<const N: usize>(
        name: &'static str,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let header = header.map(str::to_owned).into();
        let rows = rows.into_iter().map(Vec::from).collect();
        Self { name, header, rows, files: Vec::new() }
    }

    /// UTF-8 with the mark by which Excel knows it, and with no cell that a spreadsheet would run.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = (WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).terminator(Terminator::CRLF))
            .from_writer(Vec::from("\u{feff}"));
        for row in [&self.header].into_iter().chain(&self.rows) {
            writer.write_record(row.iter().map(|cell| guarded(cell))).map_err(Error::internal)?;
        }
        writer.into_inner().map_err(Error::internal)
    }
}

/// An apostrophe makes a cell text. The reader takes it off again.
fn guarded(cell: &str) -> String {
    let is_negative_number =
        cell.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|byte| b"0123456789.".contains(&byte)));
    let cell = cell.trim_start();
    let runs = cell.trim_start_matches('\'').starts_with(FORMULA_STARTS) && !is_negative_number;
    if runs { format!("'{cell}") } else { cell.to_owned() }
}

/// An amount as a spreadsheet can sum it: `1250.50`.
pub fn decimal(minor_units: i64, currency_code: &str) -> String {
    let mut amount = currency::format(minor_units, currency_code);
    amount.retain(|character| character.is_ascii_digit() || matches!(character, '-' | '.'));
    amount
}

/// Empty if there is no value.
pub fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
