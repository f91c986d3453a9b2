//! Picks a workbook's sheet in one pass: a sheet is read past its top only while it is the best so far.

use std::mem;

use super::budget::Budget;
use super::{SHEETS_SEARCHED, unreadable};
use crate::Result;
use crate::formats::sheet::{Known, MAX_COLUMNS, Row, TOP_ROWS, find_header, keep, too_many_columns};

/// A header's known headings, and whether it has several columns.
type Likeness = Option<(usize, bool)>;

pub struct Search<'a> {
    known: Known<'a>,
    budget: &'a Budget,
    sheets_begun: usize,
    reading: Option<Reading>,
    /// A sheet's fault matters only if it is the one chosen.
    best: Option<(Likeness, Result<Vec<Row>>)>,
}

#[derive(Default)]
struct Reading {
    rows: Vec<Row>,
    row: Row,
    leads: bool,
}

impl<'a> Search<'a> {
    pub fn new(known: Known<'a>, budget: &'a Budget) -> Self {
        Self { known, budget, sheets_begun: 0, reading: None, best: None }
    }

    pub fn begin_sheet(&mut self) {
        self.end_sheet(Ok(()));
        self.sheets_begun += 1;
        self.reading = (self.sheets_begun <= SHEETS_SEARCHED).then(Reading::default);
    }

    pub fn wants_cells(&self) -> bool {
        self.reading.is_some()
    }

    /// Cells come row by row, from the left. Both count from 0.
    pub fn put(&mut self, line: usize, column: usize, text: &str) -> Result<()> {
        let Some(reading) = self.reading.as_mut().filter(|_| !text.is_empty()) else { return Ok(()) };
        self.budget.text.spend(text.len())?;
        self.budget.memory.spend(text.len())?;
        match reading.put(line + 1, column, text) {
            Ok(cells_added) => self.budget.memory.spend(cells_added * size_of::<u32>())?,
            Err(fault) => self.end_sheet(Err(fault)),
        }
        if let Some(mut reading) = self.reading.take_if(|reading| !reading.leads && reading.rows.len() >= TOP_ROWS) {
            reading.leads = self.would_lead(self.likeness(&reading.rows));
            self.reading = reading.leads.then_some(reading);
        }
        Ok(())
    }

    pub fn best(mut self) -> Result<Vec<Row>> {
        self.end_sheet(Ok(()));
        let mut rows = self.best.map_or(Ok(Vec::new()), |(_, rows)| rows)?;
        // A cell cannot slip into the wrong column here, so one without a heading is no fault.
        let width = rows.iter().map(|row| row.ends.len()).max().unwrap_or_default();
        rows.iter_mut().take(TOP_ROWS).for_each(|row| row.ends.resize(width, row.text.len() as u32));
        Ok(rows)
    }

    fn end_sheet(&mut self, outcome: Result<()>) {
        let Some(mut reading) = self.reading.take() else { return };
        let outcome = outcome.and(reading.begin_row(0));
        let likeness = self.likeness(&reading.rows);
        if self.would_lead(likeness) {
            self.best = Some((likeness, outcome.map(|()| reading.rows)));
        }
    }

    fn likeness(&self, rows: &[Row]) -> Likeness {
        find_header(rows, self.known).map(|(_, (known, width))| (known, width > 1))
    }

    fn would_lead(&self, likeness: Likeness) -> bool {
        self.best.as_ref().is_none_or(|(best, _)| likeness > *best)
    }
}

impl Reading {
    /// Returns how many cells the row grew by.
    fn put(&mut self, number: usize, column: usize, text: &str) -> Result<usize> {
        if number != self.row.number {
            self.begin_row(number)?;
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let skipped = column.checked_sub(self.row.ends.len()).ok_or_else(|| unreadable(()))?;
        self.row.ends.resize(column, self.row.text.len() as u32);
        self.row.push(text);
        Ok(skipped + 1)
    }

    fn begin_row(&mut self, number: usize) -> Result<()> {
        // The copy has no spare room, which the budget does not count.
        keep(&mut self.rows, mem::replace(&mut self.row, Row::new(number)).clone())
    }
}
