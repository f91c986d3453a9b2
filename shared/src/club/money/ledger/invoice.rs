use std::collections::BTreeSet;
use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::id::{InvoiceId, MemberId, PaymentId, PlanId};
use crate::platform::store::Record;

/// How long a payer has, unless an invoice is given a due date.
pub const DAYS_TO_PAY: i32 = 14;

/// Shown as `INV-1001`. A club's numbers have no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Number(pub(super) u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invoice {
    pub id: InvoiceId,
    pub number: Number,
    pub payer: MemberId,
    pub description: String,
    /// The id of the plan whose period it bills.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    pub issued: Date,
    pub due: Date,
    pub lines: Vec<Line>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub credit_notes: Vec<CreditNote>,
    pub paid_cents: i64,
    /// The ids of all payments that have ever gone to it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub payments: BTreeSet<PaymentId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub member: MemberId,
    pub cents: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CreditNote {
    pub date: Date,
    pub cents: i64,
    pub reason: Option<String>,
    pub voids: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InvoiceStatus {
    Open,
    Paid,
    // Credit notes cover all of it.
    Credited,
    Void,
}

/// Finds an invoice by the number that people know it by.
#[derive(Serialize, Deserialize)]
pub(crate) struct Numbered {
    pub number: Number,
    pub invoice: InvoiceId,
}

impl Invoice {
    pub fn amount_cents(&self) -> i64 {
        self.lines.iter().map(|line| line.cents).sum()
    }

    pub fn credited_cents(&self) -> i64 {
        self.credit_notes.iter().map(|note| note.cents).sum()
    }

    /// The amount, less its credit notes.
    pub fn charged_cents(&self) -> i64 {
        self.amount_cents() - self.credited_cents()
    }

    pub fn due_cents(&self) -> i64 {
        self.charged_cents() - self.paid_cents
    }

    pub fn is_open(&self) -> bool {
        self.due_cents() > 0
    }

    pub fn overdue_days(&self, today: Date) -> Option<i32> {
        (self.is_open() && self.due < today).then(|| (today - self.due).get_days())
    }

    pub fn status(&self) -> InvoiceStatus {
        if self.is_open() {
            InvoiceStatus::Open
        } else if self.paid_cents > 0 {
            InvoiceStatus::Paid
        } else if self.credit_notes.iter().any(|note| note.voids) {
            InvoiceStatus::Void
        } else {
            InvoiceStatus::Credited
        }
    }
}

impl InvoiceStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Paid => "paid",
            Self::Credited => "credited",
            Self::Void => "void",
        }
    }
}

impl Number {
    /// Reads `INV-1001`, `inv 1001`, `#1001` or `1001`.
    pub(crate) fn parse(given: &str) -> Option<Self> {
        given.to_lowercase().trim_start_matches("inv").trim_start_matches(['-', ' ', '#']).parse().ok().map(Self)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "INV-{}", self.0)
    }
}

impl Record for Invoice {
    const KIND: &'static str = "invoice";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Record for Numbered {
    const KIND: &'static str = "invoice-number";

    fn id(&self) -> String {
        self.number.to_string()
    }
}
