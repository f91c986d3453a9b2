//! The one reader of CSV files and workbooks, as people really save them.

mod amounts;
mod dates;
mod delimited;
mod workbook;

pub use amounts::{Amounts, DecimalMark, currency_in};
pub use dates::{DateOrder, Dates, is_no_date, lacks_year, looks_like_date, year_in};
pub use delimited::decode;

use crate::base::text;
use crate::{Error, Result};

pub const MAX_BYTES: usize = 20 * 1024 * 1024;
pub const MAX_ROWS: usize = 50_000;
pub const MAX_COLUMNS: usize = 250;
/// How far down the header may stand.
const TOP_ROWS: usize = 30;
/// A spreadsheet runs a cell that starts with one of these.
pub(super) const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
const AMBIGUITY: &str = "ambiguity";

/// Says whether the caller knows a heading, given as its [`key`].
pub type Known<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug)]
pub struct Sheet {
    pub header: Vec<String>,
    /// Without titles, blank rows, repeated headers and totals.
    pub rows: Vec<Row>,
}

/// A row's cells share one string, since a large file has millions.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    text: String,
    ends: Vec<u32>,
}

/// What a column's cells can leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ambiguity {
    DateOrder,
    DecimalMark,
}

/// A heading without case, accents, spaces or punctuation: `E-mail 1 - Value` is `email1value`.
pub fn key(heading: &str) -> String {
    text::name_key(heading)
}

impl Sheet {
    /// The header is the row near the top with the most known headings; in a workbook, on any of its sheets.
    pub fn read(bytes: &[u8], known: Known) -> Result<Self> {
        check_size(bytes.len())?;
        let read = if workbook::is_one(bytes) { workbook::rows } else { delimited::rows };
        let mut rows = read(bytes, known)?;
        let empty = || Error::invalid("The file is empty. It needs a row of headings, and rows below it.");
        let (position, (found, _)) = find_header(&rows, known).ok_or_else(empty)?;
        if found == 0 && rows[position].holds_values() {
            return Err(Error::invalid("The file has no row of headings. Add one above the first row."));
        }
        let header: Vec<String> = rows[position].cells().map(str::to_owned).collect();
        rows.drain(..=position);
        rows.retain(|row| !row.is_total() && !row.filled().eq(header.iter().filter(|heading| !heading.is_empty())));
        if rows.len() > MAX_ROWS {
            return Err(too_many_rows());
        }
        Ok(Self { header, rows })
    }

    /// The column under the first of these [`key`]s that the header has.
    pub fn column(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|wanted| self.header.iter().position(|heading| key(heading) == *wanted))
    }

    /// Refuses a row that is longer than the header, since its cells may stand under the wrong headings.
    pub fn check(&self, row: &Row) -> Result<()> {
        if row.cells().skip(self.header.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::invalid(
                "The row has more cells than the header. Put quotes around a value that holds the separator.",
            ));
        }
        Ok(())
    }

    /// For a source that writes `&#39;` for an apostrophe.
    pub fn decode_entities(&mut self) {
        for row in self.rows.iter_mut().filter(|row| row.text.contains('&')) {
            let mut decoded = Row::new(row.number);
            row.cells().for_each(|cell| decoded.push(&html_escape::decode_html_entities(cell)));
            *row = decoded;
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.get(column))
    }
}

impl Row {
    fn new(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    /// The trimmed cell. Empty if there is no such column.
    pub fn get(&self, column: impl Into<Option<usize>>) -> &str {
        let Some(column) = column.into().filter(|&column| column < self.ends.len()) else { return "" };
        let start = column.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[column] as usize]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.get(column))
    }

    /// The row with other cells in some columns.
    pub fn replacing<'a>(&self, other: impl Fn(usize) -> Option<&'a str>) -> Self {
        let mut row = Self::new(self.number);
        for (column, cell) in self.cells().enumerate() {
            row.text.push_str(other(column).unwrap_or(cell));
            row.ends.push(row.text.len() as u32);
        }
        row
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    fn push(&mut self, cell: &str) {
        let cell = unguarded(cell.trim());
        self.text.extend(cell.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t'));
        self.ends.push(self.text.len() as u32);
    }

    fn is_blank(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }

    /// Whether it has a cell that no heading would be.
    fn holds_values(&self) -> bool {
        self.filled().any(|cell| text::email(cell).is_ok() || looks_like_date(cell))
    }

    /// `Total`, `Grand total:`, `Total records: 52` and the like.
    fn is_total(&self) -> bool {
        const LABELS: [&str; 8] =
            ["total", "totals", "subtotal", "summe", "gesamt", "gesamtsumme", "totaux", "totales"];
        const BESIDE: [&str; 9] =
            ["grand", "sub", "records", "rows", "members", "donations", "gifts", "count", "amount"];
        let label = self.filled().find(|cell| cell.contains(char::is_alphabetic)).filter(|cell| cell.len() < 40);
        let label = text::fold(label.unwrap_or_default());
        let words = || label.split(' ').filter(|word| word.contains(char::is_alphabetic));
        words().any(|word| LABELS.contains(&word))
            && words().all(|word| LABELS.contains(&word) || BESIDE.contains(&word))
            && !self.text.contains('@')
    }
}

/// Undoes what exports do to keep a spreadsheet from running or reformatting a cell: `'+1 555` and `="00417"`.
fn unguarded(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(rest) if rest.trim_start_matches('\'').starts_with(FORMULA_STARTS) => rest,
        _ => cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell),
    }
}

/// How much a row looks like a header: its known headings, then its width.
type Likeness = (usize, usize);

fn find_header(rows: &[Row], known: Known) -> Option<(usize, Likeness)> {
    let top = &rows[..rows.len().min(TOP_ROWS)];
    let words = |row: &Row| row.filled().filter(|cell| cell.contains(char::is_alphabetic)).count();
    let widest = top.iter().map(words).max()?;
    let is_wide = |row: &Row| words(row) * 2 > widest;
    let found = |(position, row): (usize, &Row)| {
        // Under the wrong separator, several headings run together into what may be spelt like one.
        let is_heading = |cell: &&str| cell.len() < 200 && !cell.contains([',', ';', '|', '\t']) && known(&key(cell));
        let found = row.filled().filter(is_heading).count();
        let is_like_header = |above: &Row| {
            words(above) >= words(row).max(2) && !above.text.contains(|character: char| character.is_ascii_digit())
        };
        // One familiar word is more likely a value: among many, beside other values, or below what could head it.
        let is_value = || words(row) > 2 || row.holds_values() || top[..position].iter().any(is_like_header);
        if found == 1 && is_value() { 0 } else { found }
    };
    let (position, row) =
        top.iter().enumerate().rev().max_by_key(|&(position, row)| (found((position, row)), is_wide(row)))?;
    Some((position, (found((position, row)), words(row))))
}

/// Adds a row unless it is blank, and stops a file that is plainly too long.
fn keep(rows: &mut Vec<Row>, row: Row) -> Result<()> {
    if !row.is_blank() {
        rows.push(row);
    }
    if rows.len() > MAX_ROWS + 2 * TOP_ROWS { Err(too_many_rows()) } else { Ok(()) }
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Error::too_large("The file is larger than 20 MB. Split it, and import each part."));
    }
    Ok(())
}

fn too_many_rows() -> Error {
    Error::too_large("The file has more than 50,000 rows. Split it, and import each part.")
}

fn too_many_columns() -> Error {
    Error::too_large(format!("The file has more than {MAX_COLUMNS} columns. Delete those that you do not need."))
}

/// The start of a cell, in quotes, for a message.
pub fn quoted(cell: &str) -> String {
    let start: String = cell.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{start}{}\"", if start.len() < cell.len() { "…" } else { "" })
}

impl Ambiguity {
    /// Such an error holds for the whole file: ask, instead of rejecting one row.
    pub fn of(error: &Error) -> Option<Self> {
        let asks = |ambiguity: &Self| error.ids.iter().any(|(name, id)| *name == AMBIGUITY && id == ambiguity.id());
        [Self::DateOrder, Self::DecimalMark].into_iter().find(asks)
    }

    fn id(self) -> &'static str {
        match self {
            Self::DateOrder => "date_order",
            Self::DecimalMark => "decimal_mark",
        }
    }

    fn ask(self, message: String) -> Error {
        Error::invalid(message).with_id(AMBIGUITY, self.id())
    }
}

/// The one answer that all of a column's telling cells agree on.
fn unanimous<T: PartialEq>(mut evidence: impl Iterator<Item = T>) -> Option<T> {
    let first = evidence.next()?;
    evidence.all(|other| other == first).then_some(first)
}
