//! Reasons for an admin to look at a member.

use jiff::civil::Date;

use crate::club::money::Balance;
use crate::club::roster::{Member, Roster};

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
            Self::Guardian => member.is_minor() && member.guardians().next().is_none(),
            Self::Payment => Balance::of(member).is_some_and(|balance| balance.oldest_due < today),
        }
    }

    pub fn count(self, roster: &Roster, today: Date) -> usize {
        roster.members().filter(|member| self.applies(member, today)).count()
    }
}
