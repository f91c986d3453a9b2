//! Refunds. A gift keeps the amount that was given, and totals count what is left of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{DonationState, Gift, currencies};
use crate::base::currency;
use crate::{Error, Result};

const MAX_REFUNDS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refund {
    /// Absent if a file told of the refund, but not of its date.
    pub refunded_at: Option<Timestamp>,
    pub amount_cents: i64,
    /// What the system that it was imported from calls it.
    pub external_id: Option<String>,
}

impl Gift {
    pub fn refunded_cents(&self) -> i64 {
        self.refunds.iter().fold(0, |sum, refund| sum.saturating_add(refund.amount_cents))
    }

    /// What can still be given back.
    pub fn kept_cents(&self) -> i64 {
        if self.state == DonationState::Succeeded { self.amount_cents - self.refunded_cents() } else { 0 }
    }

    /// What lists and totals show: a succeeded gift less its refunds, and any other as it was given.
    pub fn listed_cents(&self) -> i64 {
        if self.state == DonationState::Succeeded { self.kept_cents() } else { self.amount_cents }
    }

    /// The last of the money makes the gift refunded.
    pub fn refund(&mut self, refund: Refund) -> Result<()> {
        if self.state != DonationState::Succeeded {
            return Err(Error::blocked(format!("This gift is {}, so there is nothing to refund.", self.state.name())));
        }
        currencies::check_amount("refund", refund.amount_cents, 1).map_err(|error| error.at("refund"))?;
        if refund.amount_cents > self.kept_cents() {
            let kept = currency::format(self.kept_cents(), &self.currency);
            return Err(Error::invalid(format!("Only {kept} of this gift is left to refund.")).at("refund"));
        }
        if self.refunds.len() >= MAX_REFUNDS {
            return Err(Error::blocked(format!("A gift can have {MAX_REFUNDS} refunds. Join two of them into one.")));
        }
        self.refunds.push(refund);
        if self.kept_cents() == 0 {
            self.state = DonationState::Refunded;
        }
        Ok(())
    }

    /// An edit of this gift, with its refunds in line with the new state. Marking it refunded gives back the rest
    /// `now`, and unmarking it takes that last refund back.
    pub(super) fn edited_to(&self, edit: Self, now: Timestamp) -> Result<Self> {
        let mut gift = Self { refunds: self.refunds.clone(), ..edit };
        if gift.currency != self.currency && !gift.refunds.is_empty() {
            return Err(Error::blocked("Remove this gift's refunds before you change its currency.").at("currency"));
        }
        match (self.state, gift.state) {
            (DonationState::Refunded, DonationState::Refunded) => {
                if let Some(last) = gift.refunds.last_mut() {
                    last.amount_cents = (last.amount_cents + gift.amount_cents - self.amount_cents).max(1);
                }
            }
            (DonationState::Refunded, _) => drop(gift.refunds.pop()),
            (_, DonationState::Refunded) => {
                gift.state = DonationState::Succeeded;
                gift.refund(Refund { refunded_at: Some(now), amount_cents: gift.kept_cents(), external_id: None })?;
            }
            _ => {}
        }
        Ok(gift)
    }

    pub(super) fn check_refunds(&self) -> Result<()> {
        let most = self.amount_cents - i64::from(self.state != DonationState::Refunded);
        if self.refunded_cents() > most {
            let refunded = currency::format(self.refunded_cents(), &self.currency);
            let problem = format!("{refunded} of this gift has been refunded, so its amount must be more than that.");
            return Err(Error::invalid(problem).at("amount"));
        }
        Ok(())
    }
}
