//! The index behind every list and sum of donations.
//!
//! A [`Book`] is a list of donations in date order, cut into sheets of at most 200 rows. Each sheet has a small
//! cover with its span, its totals and its largest amount. A question reads the book's covers, and then only the
//! sheets that it must open: those of the page, and the two that its dates cut through. Sheets split by size and
//! not by calendar, so this holds even if every donation came in one second.

mod groups;
mod posting;
mod question;
mod sheet;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

pub use groups::{Group, Grouping, Groups};
pub(super) use posting::Postings;
pub use question::{LedgerPage, LedgerQuery, Order, given_by};
use serde::{Deserialize, Serialize};
pub(super) use sheet::{Cover, LedgerSheet};

use super::{Donation, DonationState};
use crate::base::id::{ClubId, MembershipId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Book {
    /// The organisation's donations in one state.
    State(DonationState),
    /// A club's succeeded donations.
    Club(ClubId),
    /// A membership's succeeded donations.
    Membership(MembershipId),
    /// The succeeded donations of all contacts whose ids start alike. A book for each would double an import's writes.
    Donors(char),
}

impl Book {
    fn all_holding(donation: &Donation) -> Vec<Self> {
        let gift = &donation.gift;
        let mut books = vec![Self::State(gift.state)];
        if gift.state == DonationState::Succeeded {
            books.extend(gift.club.clone().map(Self::Club));
            books.extend(gift.membership.clone().map(Self::Membership));
            books.extend(gift.contact.as_deref().map(Self::of_donor));
        }
        books
    }

    fn of_donor(contact: &str) -> Self {
        Self::Donors(contact.chars().next().unwrap_or_default())
    }

    fn state(&self) -> DonationState {
        match self {
            Self::State(state) => *state,
            Self::Club(_) | Self::Membership(_) | Self::Donors(_) => DonationState::Succeeded,
        }
    }
}

impl Display for Book {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(state) => f.write_str(state.name()),
            Self::Club(id) => write!(f, "club:{id}"),
            Self::Membership(id) => write!(f, "membership:{id}"),
            Self::Donors(initial) => write!(f, "donors:{initial}"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Total {
    pub count: usize,
    pub cents: i64,
}

/// By currency, since no sum crosses currencies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals(pub BTreeMap<String, Total>);

impl Totals {
    pub fn count(&self) -> usize {
        self.0.values().map(|total| total.count).sum()
    }

    fn add_all(&mut self, more: &Self) {
        more.0.iter().for_each(|(currency, &total)| self.add(currency, total));
    }

    fn add(&mut self, currency: &str, more: Total) {
        let total = self.0.entry(currency.to_owned()).or_default();
        total.count += more.count;
        total.cents = total.cents.saturating_add(more.cents);
    }
}
