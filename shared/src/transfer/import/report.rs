//! The account of every row of an import.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::base::error::Kind;
use crate::formats::sheet::Question;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// In the file's order.
    pub rejected: Vec<Rejected>,
    /// Stands for what happens to each row.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
    /// As a spreadsheet numbers it.
    pub row: usize,
    pub reason: String,
}

impl Report {
    pub fn changes_nothing(&self) -> bool {
        self.created + self.updated == 0
    }

    pub fn counts(&self) -> String {
        let Self { created, updated, unchanged, rejected, .. } = self;
        format!("{created} created, {updated} updated, {unchanged} unchanged, {} rejected", rejected.len())
    }
}

#[derive(Default)]
pub(super) struct Tally {
    report: Report,
    outcomes: Sha256,
}

impl Tally {
    pub fn created(&mut self, row: usize) {
        self.report.created += 1;
        self.outcomes.update(format!("{row} created\n"));
    }

    /// `what` names the record and all that would be overwritten in it.
    pub fn updated(&mut self, row: usize, what: &str) {
        self.report.updated += 1;
        self.outcomes.update(format!("{row} updated {what}\n"));
    }

    pub fn unchanged(&mut self) {
        self.report.unchanged += 1;
    }

    /// Fails if the error is not the row's own fault.
    pub fn reject(&mut self, row: usize, error: Error) -> Result<()> {
        if error.kind == Kind::Internal {
            return Err(error);
        }
        if Question::of(&error).is_some() {
            return Err(error.within(format!("Row {row}. ")));
        }
        self.report.rejected.push(Rejected { row, reason: error.for_people() });
        Ok(())
    }

    pub fn finish(mut self) -> Report {
        self.report.rejected.sort_by_key(|rejected| rejected.row);
        Report { fingerprint: hex::encode(self.outcomes.finalize()), ..self.report }
    }
}
