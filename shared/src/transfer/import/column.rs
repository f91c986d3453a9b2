//! Judging a column by its cells, which works whatever the language of its heading.

use super::mapping::{Field, is_nothing};
use crate::formats::sheet::Sheet;

const CELLS_SAMPLED: usize = 200;

pub(super) struct Column<'a> {
    pub heading: &'a str,
    pub key: &'a str,
    /// What its heading makes it.
    pub field: Field,
    /// Whether the importer knows its heading.
    pub is_known: bool,
    /// The first that are filled. There is at least one.
    pub cells: Vec<&'a str>,
    pub sheet: &'a Sheet,
    pub at: usize,
}

pub(super) enum Verdict {
    Stands,
    /// The cells leave no doubt that it is this.
    Is(Field),
    /// A person must say. With what the cells seem to be, such as `dates`.
    MayBe(Field, &'static str),
    /// The same, on account of this one cell.
    MayHold(Field, &'static str, String),
}

impl Column<'_> {
    /// Whether at least half of the cells are such.
    pub fn mostly(&self, is_such: impl Fn(&str) -> bool) -> bool {
        self.cells.iter().filter(|cell| is_such(cell)).count() * 2 >= self.cells.len()
    }

    /// The first such cell of the whole column.
    pub fn find(&self, is_such: impl Fn(&str) -> bool) -> Option<&str> {
        self.sheet.rows.iter().map(|row| row.get(self.at)).find(|cell| is_such(cell))
    }

    /// Whether the heading's key holds one of these words, which spaces divide.
    pub fn hints_at(&self, words: &str) -> bool {
        words.split_whitespace().any(|word| self.key.contains(word))
    }
}

pub(super) fn sample(sheet: &Sheet, column: usize) -> Vec<&str> {
    let cells = sheet.rows.iter().map(|row| row.get(column));
    cells.filter(|cell| !is_nothing(cell)).take(CELLS_SAMPLED).collect()
}
