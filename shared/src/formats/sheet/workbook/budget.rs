//! What reading one workbook may cost.

use std::cell::{Cell, OnceCell};

use crate::formats::sheet::MAX_BYTES;
use crate::{Error, Result};

pub const MAX_UNPACKED_BYTES: usize = 120 * 1024 * 1024;
const MAX_TEXT_BYTES: usize = 2 * MAX_BYTES;
const MAX_MEMORY_BYTES: usize = 120 * 1024 * 1024;
/// Real workbooks have under two pieces for each byte of the file, so a small file gets little time.
const FREE_PIECES: usize = 500_000;
const PIECES_PER_BYTE: usize = 6;
const MAX_PIECES: usize = 6_000_000;
/// What a string takes beside its text: its handle, and the allocator's share.
pub const STRING_BYTES: usize = 48;

pub struct Budget {
    pub unpacked: Allowance,
    /// Tags, texts, records and repeated cells. They stand for time.
    pub pieces: Allowance,
    /// The cells' text, each time it is shown.
    pub text: Allowance,
    /// What calamine keeps, and the rows that were read.
    pub memory: Allowance,
    /// A refusal that calamine stands in the way of.
    refusal: OnceCell<Error>,
}

pub struct Allowance(Cell<usize>);

impl Allowance {
    pub fn spend(&self, amount: usize) -> Result<()> {
        self.0.set(self.0.get().checked_sub(amount).ok_or_else(too_much)?);
        Ok(())
    }
}

impl Budget {
    pub fn for_file(bytes: usize) -> Self {
        let allow = |most| Allowance(Cell::new(most));
        Self {
            unpacked: allow(MAX_UNPACKED_BYTES),
            pieces: allow(MAX_PIECES.min(FREE_PIECES + PIECES_PER_BYTE * bytes)),
            text: allow(MAX_TEXT_BYTES),
            memory: allow(MAX_MEMORY_BYTES),
            refusal: OnceCell::new(),
        }
    }

    pub fn refuse(&self, reason: Error) {
        self.refusal.get_or_init(|| reason);
    }

    pub fn check(&self) -> Result<()> {
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }
}

pub fn too_much() -> Error {
    Error::too_large("The workbook unpacks to too much data. Save the sheet that you need as CSV, or split it.")
}
