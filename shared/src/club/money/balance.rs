//! What a member owes, as the roster keeps it, and choosing members by it.

use jiff::Span;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::club::roster::{Fact, Member};
use crate::engine::action::{Criteria, Reader, Test};

/// What a member owes as the payer of invoices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    pub due_cents: i64,
    /// The earliest due date of an unpaid invoice.
    pub oldest_due: Date,
}

impl Fact for Balance {
    const NAME: &'static str = "balance";
}

impl Balance {
    /// `None` if nothing is due.
    pub fn of(member: &Member) -> Option<Self> {
        member.facts.get()
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Debts {
    /// They, or whoever pays for them, have an unpaid invoice
    owes: Option<bool>,
    /// As owes, at least this late
    #[schemars(range(max = 36500))]
    overdue_days: Option<u32>,
    /// Only those who owe as the payer, not those whom they pay for
    #[serde(default)]
    payers_only: bool,
}

impl Criteria for Debts {
    async fn tests(self, club: &Reader) -> Result<Vec<Test<'_>>> {
        let roster = club.roster().await?;
        let follows_payer = !self.payers_only;
        // Someone else may pay for a member who still owes on older invoices of their own.
        let oldest_due = move |id: &str| {
            let member = roster.member(id)?;
            let payer = roster.member(member.payer()).filter(|_| follows_payer);
            payer.into_iter().chain([member]).filter_map(|debtor| Some(Balance::of(debtor)?.oldest_due)).min()
        };
        let mut tests: Vec<Test<'_>> = Vec::new();
        if let Some(owes) = self.owes.or(self.payers_only.then_some(true)) {
            tests.push(Box::new(move |id| oldest_due(id).is_some() == owes));
        }
        if let Some(days) = self.overdue_days {
            let due_by = club.today().checked_sub(Span::new().try_days(days.max(1))?)?;
            tests.push(Box::new(move |id| oldest_due(id).is_some_and(|due| due <= due_by)));
        }
        Ok(tests)
    }
}
