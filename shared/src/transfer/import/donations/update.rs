//! What a row changes in a gift on record: only what the file has changed since, and no admin has.

use super::entry::{DonationRow, Role};
use crate::supporter::{AsImported, DonationState, Gift, Refund};
use crate::{Error, Result};

/// A gift as the import leaves it, with what its file says of it.
#[derive(Clone, PartialEq)]
pub(super) struct Draft {
    pub gift: Gift,
    pub said: AsImported,
}

impl Draft {
    /// Without its contact and club.
    pub fn new(row: &DonationRow) -> Result<Self> {
        let AsImported { created_at, amount_cents, currency, state, .. } = &row.said;
        let gift = Gift { state: *state, ..Gift::new(*created_at, *amount_cents, currency) };
        let mut draft = Self { gift, said: AsImported { refunded_cents: 0, ..row.said.clone() } };
        draft.follow_refunded(row)?;
        Ok(draft)
    }

    /// Returns what the file has changed in vain, since an admin changed it too. `is_typed` means that the file is a
    /// person's own, and not a provider's record of payments.
    pub fn follow(&mut self, row: &DonationRow, is_typed: bool) -> Result<Vec<&'static str>> {
        let (Self { gift, said }, new, mut kept) = (&mut *self, &row.said, Vec::new());
        if row.role == Role::Echo {
            return Ok(kept);
        }
        let mut sum = (gift.amount_cents, gift.currency.clone());
        let (was, now) = ((said.amount_cents, said.currency.clone()), (new.amount_cents, new.currency.clone()));
        // Refunds are in the old currency, and of the old amount.
        if was != now && sum != now && !gift.refunds.is_empty() || !follow(&mut sum, &was, &now) {
            kept.push("amount");
        }
        ((gift.amount_cents, gift.currency), (said.amount_cents, said.currency)) = (sum, now);
        if is_typed
            && !follow(&mut gift.created_at, &std::mem::replace(&mut said.created_at, new.created_at), &new.created_at)
        {
            kept.push("date");
        }
        // A provider's older file must not take back the news that a payment went through, or failed.
        let is_older = !is_typed && new.state == DonationState::Pending;
        if row.has_state
            && !is_older
            && !follow(&mut gift.state, &std::mem::replace(&mut said.state, new.state), &new.state)
        {
            kept.push("state");
        }
        self.follow_refunded(row)?;
        Ok(kept)
    }

    /// A file gives the sum of a gift's refunds, some of which may be on record already.
    fn follow_refunded(&mut self, row: &DonationRow) -> Result<()> {
        let more = (row.said.refunded_cents - self.gift.refunded_cents()).min(self.gift.kept_cents());
        if row.said.refunded_cents > self.said.refunded_cents && more > 0 {
            self.gift.refund(Refund { refunded_at: row.refunded_at, amount_cents: more, external_id: None })?;
        }
        self.said.refunded_cents = self.said.refunded_cents.max(row.said.refunded_cents);
        Ok(())
    }

    /// A refund that is a row of its own. It may be on record without its id.
    pub fn add_refund(&mut self, id: &str, refund: &AsImported) -> Result<()> {
        if refund.state != DonationState::Succeeded {
            return Err(Error::invalid("This refund has not gone through."));
        }
        if refund.currency != self.gift.currency {
            return Err(Error::invalid(
                "This refund is in another currency than its gift. Record it on the gift's page.",
            ));
        }
        if self.said.refund_ids.iter().any(|known| known == id) {
            return Ok(());
        }
        let refunded_at = Some(refund.created_at);
        let external_id = Some(id.to_owned());
        let is_it = |known: &&mut Refund| known.external_id.is_none() && known.amount_cents == refund.amount_cents;
        match self.gift.refunds.iter_mut().find(is_it) {
            Some(known) => (known.refunded_at, known.external_id) = (known.refunded_at.or(refunded_at), external_id),
            None if self.gift.state == DonationState::Refunded => return Ok(()),
            None => self.gift.refund(Refund { refunded_at, amount_cents: refund.amount_cents, external_id })?,
        }
        self.said.refund_ids.push(id.to_owned());
        Ok(())
    }
}

/// Takes the file's new value unless the present one is an admin's. Returns false if that leaves the two apart.
fn follow<T: PartialEq + Clone>(present: &mut T, was: &T, now: &T) -> bool {
    if present == was {
        present.clone_from(now);
    }
    was == now || present == now
}
