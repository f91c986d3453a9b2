//! Recording how a dispute over a card payment ended.

use super::amount::from_stripe;
use super::api::Dispute;
use crate::Result;
use crate::base::id::PaymentId;
use crate::club::money::amount;
use crate::club::money::ledger::{Books, NewRefund, Refund, RefundStatus};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;

/// A lost dispute is a refund that leaves its invoices due. If it is won after all, that refund fails.
pub(super) struct Chargeback {
    pub payment: PaymentId,
    pub dispute: Dispute,
}

impl Change for Chargeback {
    const ABOUT: About = About::new("card_chargeback", "Record a chargeback", Risk::MoneyOrMinors, Permission::Money);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (mut books, payment) = Books::open_at_payment(club, &self.payment).await?;
        let payer = &payment.payer;
        let id = &payment.id;
        let dispute = &self.dispute;
        let recorded = payment.refunds.iter().find(|refund| refund.stripe_id.as_ref() == Some(&dispute.id));
        // Exchange rates can make a dispute larger than its payment.
        let lost_cents = from_stripe(dispute.amount, &club.tenant().currency).min(payment.refundable_cents());
        let (verb, cents) = match (dispute.status.as_str(), recorded) {
            ("lost", None) if lost_cents > 0 => {
                let new = NewRefund {
                    cents: lost_cents,
                    reason: Some("Chargeback".to_owned()),
                    status: RefundStatus::Done,
                    stripe_id: Some(dispute.id.clone()),
                    still_owed: Some(true),
                    invoice: None,
                };
                ("Record", books.refund(payer, id, new).await?.cents)
            }
            ("won", Some(refund)) if refund.status == RefundStatus::Done => {
                let failure = Some("dispute_won".to_owned());
                books.update_refund(payer, id, &Refund { status: RefundStatus::Failed, failure, ..refund.clone() })?;
                ("Reverse", refund.cents)
            }
            _ => return Ok(()),
        };
        let by = mention(payer, club.roster().await?.name_of(payer));
        plan.summary(format!("{verb} a chargeback of {} by {by}", amount(club, cents)));
        plan.no_undo("This only records what Stripe did.");
        plan.touch(payer);
        plan.relies_on(id);
        plan.moves_money(cents);
        books.save(plan)
    }
}
