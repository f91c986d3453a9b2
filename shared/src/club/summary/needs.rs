//! Reasons for an admin to look at a member.

use jiff::civil::Date;
use serde_json::{Value, json};

use crate::club::money::Balance;
use crate::club::roster::{Member, Roster, Status};

#[derive(Clone, Copy)]
pub enum Need {
    Waiver,
    Guardian,
    Payment,
}

impl Need {
    pub const ALL: [Self; 3] = [Self::Waiver, Self::Guardian, Self::Payment];

    pub fn name(self) -> &'static str {
        match self {
            Self::Waiver => "waiver",
            Self::Guardian => "guardian",
            Self::Payment => "payment",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Waiver => "No valid waiver",
            Self::Guardian => "Minor without a guardian",
            Self::Payment => "Payment overdue",
        }
    }

    pub fn applies(self, member: &Member, today: Date) -> bool {
        match self {
            Self::Waiver => member.membership.status.is_current() && !member.has_waiver_on(today),
            Self::Guardian => member.lacks_guardian(),
            Self::Payment => Balance::of(member).is_some_and(|balance| balance.oldest_due < today),
        }
    }

    /// The `match` that lists those to whom it applies.
    pub fn filter(self, today: Date) -> Value {
        match self {
            Self::Waiver => {
                json!({ "status": Vec::from_iter(Status::ALL.into_iter().filter(|status| status.is_current())), "no_waiver_on": today })
            }
            Self::Guardian => json!({ "without_guardian": true }),
            Self::Payment => json!({ "overdue_days": 1, "payers_only": true }),
        }
    }

    pub fn count(self, roster: &Roster, today: Date) -> usize {
        roster.members().filter(|member| self.applies(member, today)).count()
    }
}
