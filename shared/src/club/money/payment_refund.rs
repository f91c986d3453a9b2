use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ledger::{Books, NewRefund, Number, Payment, RefundStatus, Share};
use super::payments_list::PaymentView;
use super::stripe::{Connection, SendRefund};
use super::{MAX_CENTS, MAX_TEXT_LENGTH, amount, remark, stripe};
use crate::base::error::At;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::{Error, Result};

const MAX_REFUNDS: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
pub struct PaymentRefund {
    /// An id from payments_list.
    pub payment: String,
    /// Take it all off this invoice: a number or id.
    pub invoice: Option<String>,
    /// All that is left unless given.
    // A sum that came out as 0 must never refund everything.
    #[schemars(range(min = 1, max = MAX_CENTS), extend("x-keeps-zero" = true))]
    pub amount_cents: Option<i64>,
    /// The payer sees it on any credit note.
    #[schemars(length(max = MAX_TEXT_LENGTH))]
    pub reason: Option<String>,
    /// True makes the invoices due again: for a bounced check, or a payment recorded by mistake.
    pub still_owed: Option<bool>,
    /// For a card payment: send nothing, as after a chargeback. Refunds made in Stripe record themselves.
    #[serde(default)]
    pub record_only: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Refunded {
    /// Pending until Stripe has made a card refund.
    pub status: RefundStatus,
    #[serde(flatten)]
    pub payment: PaymentView,
}

impl Change for PaymentRefund {
    const ABOUT: About = About::new("payment_refund", "Refund a payment", Risk::MoneyOrMinors, Permission::Money)
        .description(
            "Refunds all or part of a payment: from the payer's credit first, then by crediting the invoices that \
             it was for, so there is no need for invoice_adjust as well. A card payment goes back through Stripe; \
             for any other, this only records a refund made elsewhere.",
        )
        .example(r#"{"payment": "<payment>", "amount_cents": 2000, "reason": "Two camp days"}"#);
    type Output = Refunded;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Refunded> {
        let reason = remark("reason", self.reason.as_deref()).at("reason")?;
        let ((mut books, payment), connection) =
            tokio::try_join!(Books::open_at_payment(club, &self.payment), Connection::of(club))?;
        let roster = club.roster().await?;
        let payer = &payment.payer;
        let share = self.share(&payment)?;
        let cents = self.cents(club, &payment, share)?;
        let through_stripe = payment.payment_intent.is_some() && connection.is_some() && !self.record_only;
        let money = amount(club, cents);
        let to = mention(payer, roster.name_of(payer));
        if through_stripe {
            stripe::amount::to_stripe(cents, &club.tenant().currency).at("amount_cents")?;
            plan.summary(format!("Refund {money} to the card of {to}"));
            plan.note("Stripe sends the money back. The payment shows the refund as pending, then done or failed.");
        } else {
            plan.summary(format!("Record a refund of {money} to {to}"));
            plan.note(match self.still_owed {
                Some(true) => "This only takes the money off the books, as for a bounced check. No money is sent.",
                _ => "This only records a refund made elsewhere. No money is sent.",
            });
        }
        let paid = amount(club, payment.cents);
        let left = amount(club, payment.refundable_cents() - cents);
        plan.note(format!("Of the {paid} paid on {} ({}), {left} is left", payment.date, payment.method.name()));
        if let Some(reason) = &reason {
            plan.note(format!("Reason: {reason}"));
        }
        let status = if through_stripe { RefundStatus::Pending } else { RefundStatus::Done };
        let invoice = share.map(|share| share.invoice.clone());
        let new = NewRefund { cents, reason, status, stripe_id: None, still_owed: self.still_owed, invoice };
        let refund = books.refund(payer, &payment.id, new).await?;
        if through_stripe {
            plan.enqueue(&SendRefund { payment: payment.id.clone(), refund: refund.id })?;
        }
        books.describe(payer, plan)?;
        plan.touch(payer);
        plan.relies_on(&payment.id);
        plan.moves_money(cents);
        let payment = PaymentView::of(books.account(payer)?.payment(&payment.id)?, roster);
        books.save(plan)?;
        Ok(Refunded { status, payment })
    }
}

impl PaymentRefund {
    /// One of the payment's shares in the invoice that is aimed at.
    fn share<'a>(&self, payment: &'a Payment) -> Result<Option<&'a Share>> {
        let Some(given) = self.invoice.as_deref().map(str::trim) else { return Ok(None) };
        let number = Number::parse(given);
        let share = payment.shares.iter().find(|share| share.invoice == given || Some(share.number) == number);
        let elsewhere = || {
            Error::invalid("None of that payment is on that invoice.")
                .advise("payments_list shows which invoices it pays.", "Choose one that it pays.")
                .at("invoice")
        };
        share.map(Some).ok_or_else(elsewhere)
    }

    fn cents(&self, club: &Reader, payment: &Payment, share: Option<&Share>) -> Result<i64> {
        let left = share.map_or(payment.refundable_cents(), |share| payment.cents_on(&share.invoice));
        match self.amount_cents.unwrap_or(left) {
            _ if left == 0 => Err(Error::blocked("That payment is already refunded in full.")
                .advise("See payments_list.", "")
                .at("payment")),
            cents if !(1..=left).contains(&cents) => {
                let place = share.map_or("left to refund".to_owned(), |share| format!("on {}", share.number));
                let problem = format!("Only {} of that payment is {place}.", amount(club, left));
                Err(Error::invalid(problem)
                    .advise(format!("Give amount_cents from 1 to {left}."), "Give an amount up to that.")
                    .at("amount_cents"))
            }
            cents if cents < payment.refundable_cents() && payment.refunds.len() >= MAX_REFUNDS => {
                Err(Error::blocked(format!("A payment can have {MAX_REFUNDS} partial refunds."))
                    .advise("Leave out amount_cents and invoice to refund the rest.", "Refund all that is left.")
                    .at("amount_cents"))
            }
            cents => Ok(cents),
        }
    }
}
