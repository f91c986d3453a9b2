//! A table of an export.

use crate::club::currency;
use crate::services::files::Area;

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
        let (header, rows) = (header.map(str::to_owned).into(), rows.into_iter().map(Vec::from).collect());
        Self { name, header, rows, files: Vec::new() }
    }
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
