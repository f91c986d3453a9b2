use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::base::id::MemberId;
use crate::engine::action::Window;
use crate::platform::store::{Range, Record};

/// One movement on a payer's account. It is written once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub payer: MemberId,
    pub date: Date,
    /// Counts from 1 for each payer.
    pub position: u32,
    pub kind: EntryKind,
    /// What it adds to the payer's debt.
    pub cents: i64,
    /// The id of its invoice or payment.
    pub document: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Invoice,
    CreditNote,
    Payment,
    Refund,
    FailedRefund,
}

impl LedgerEntry {
    pub fn range(payer: &MemberId, window: Window) -> Range {
        Range::between(format!("{payer}#{}", window.from), format!("{payer}#{}", window.to))
    }
}

impl EntryKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Invoice => "invoice",
            Self::CreditNote => "credit note",
            Self::Payment => "payment",
            Self::Refund => "refund",
            Self::FailedRefund => "failed refund",
        }
    }
}

impl Record for LedgerEntry {
    const KIND: &'static str = "ledger";

    fn id(&self) -> String {
        format!("{}#{}#{:06}", self.payer, self.date, self.position)
    }
}
