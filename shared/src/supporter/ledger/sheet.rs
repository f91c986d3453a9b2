//! The ledger's two records. A book's sheets span every position between them, with no gap or overlap.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Book, Total, Totals};
use crate::Result;
use crate::base::id::{ClubId, ContactId, DonationId, MembershipId};
use crate::engine::action::Reader;
use crate::platform::store;
use crate::platform::store::{Record, Stored};
use crate::supporter::{Donation, DonationState, Gift, Position};

pub(super) const MAX_ROWS: usize = 200;

/// A donation as a list shows it: position, id, amount less refunds, currency, contact, club and membership. Field names
/// would double a sheet's size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Row(Position, DonationId, i64, String, Option<ContactId>, Option<ClubId>, Option<MembershipId>);

impl Row {
    pub(super) fn of(donation: &Donation) -> Self {
        let Gift { currency, contact, club, membership, .. } = donation.gift.clone();
        let amount_cents = donation.gift.listed_cents();
        Self(donation.position(), donation.id.clone(), amount_cents, currency, contact, club, membership)
    }

    pub(super) fn into_donation(self, state: DonationState) -> Donation {
        let Self(position, id, amount_cents, currency, contact, club, membership) = self;
        let gift = Gift { state, contact, club, membership, ..Gift::new(position.time(), amount_cents, &currency) };
        Donation { id, external_id: None, serial: position.1, gift, imported: None }
    }

    pub(super) fn position(&self) -> Position {
        self.0
    }

    pub(super) fn cents(&self) -> i64 {
        self.2
    }

    pub(super) fn contact(&self) -> Option<&str> {
        self.4.as_deref()
    }

    pub(super) fn club(&self) -> Option<&ClubId> {
        self.5.as_ref()
    }

    pub(super) fn membership(&self) -> Option<&MembershipId> {
        self.6.as_ref()
    }

    pub(super) fn add_to(&self, totals: &mut Totals) {
        totals.add(&self.3, Total { count: 1, cents: self.cents() });
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LedgerSheet {
    pub(super) book: String,
    /// One field, so that undo is refused once either the rows or the span have changed again.
    pub(super) contents: Contents,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Contents {
    pub span: Range<Position>,
    pub rows: Vec<Row>,
}

impl Record for LedgerSheet {
    const KIND: &'static str = "ledger-sheet";

    fn id(&self) -> String {
        format!("{}#{}", self.book, self.contents.span.start)
    }
}

impl LedgerSheet {
    pub(super) fn cover(&self) -> Cover {
        let Contents { span, rows } = &self.contents;
        let mut totals = Totals::default();
        rows.iter().for_each(|row| row.add_to(&mut totals));
        let largest = rows.iter().map(Row::cents).max().unwrap_or(0);
        Cover { book: self.book.clone(), span: span.clone(), totals, largest }
    }
}

/// It has its sheet's id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cover {
    pub book: String,
    pub span: Range<Position>,
    pub totals: Totals,
    pub largest: i64,
}

impl Record for Cover {
    const KIND: &'static str = "ledger-cover";

    fn id(&self) -> String {
        format!("{}#{}", self.book, self.span.start)
    }
}

impl Cover {
    /// In date order.
    pub(super) async fn all(organisation: &Reader, book: &Book) -> Result<Vec<Stored<Self>>> {
        organisation.list(store::Range::prefix(format!("{book}#"))).await
    }
}
