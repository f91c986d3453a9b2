use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invoices_list::with_payers;
use super::ledger::{Method, Payment, Refund, RefundStatus, finding};
use crate::Result;
use crate::base::id::{MemberId, PaymentId};
use crate::club::members::Who;
use crate::club::roster::Roster;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};

#[derive(Default, Deserialize, JsonSchema)]
pub struct PaymentsList {
    #[serde(flatten)]
    pub who: Who,
    /// Only payments to this invoice (id or number), of any date.
    pub invoice: Option<String>,
    #[serde(flatten)]
    pub dates: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Payments {
    pub currency: String,
    #[serde(flatten)]
    pub window: Option<Window>,
    #[serde(flatten)]
    pub page: Paged,
    pub totals: Totals,
    pub payments: Vec<PaymentView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub amount_cents: i64,
    pub refunded_cents: i64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PaymentView {
    pub id: PaymentId,
    pub payer_id: MemberId,
    pub payer: String,
    pub date: Date,
    pub method: Method,
    pub reference: Option<String>,
    pub amount_cents: i64,
    /// Pending refunds count, and failed ones do not.
    pub refunded_cents: i64,
    /// What is left as the payer's credit.
    pub credit_cents: i64,
    /// The numbers of the invoices that it pays.
    pub invoices: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refunds: Vec<RefundView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefundView {
    pub date: Date,
    pub amount_cents: i64,
    pub status: RefundStatus,
    pub reason: Option<String>,
    /// Stripe's code for what went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl Lookup for PaymentsList {
    const ABOUT: About = About::new("payments_list", "List payments", Risk::Lookup, Permission::LookAtMoney)
        .description(
            "Lists payments by members or whoever pays for them, newest first, with totals and each refund as \
             pending, done or failed. Covers the last 90 days (a year for a few members) unless from is given.",
        )
        .example(r#"{"from": "2027-02-01"}"#)
        .brief("payments", &["id", "payer", "date", "amountCents"]);
    type Output = Payments;

    async fn run(self, club: &Reader) -> Result<Payments> {
        let roster = club.roster().await?;
        let payers = self.who.optional(club).await?.as_deref().map(with_payers);
        let window = self.dates.past(club, finding::default_days(payers.as_ref()))?;
        let mut payments = match &self.invoice {
            Some(given) => finding::payments_of(club, &finding::invoice(club, given).await?).await?,
            None => finding::payments(club, payers.as_ref(), window).await?,
        };
        let window = (self.invoice.is_none() || self.dates.from.or(self.dates.to).is_some()).then_some(window);
        payments.retain(|payment| {
            window.is_none_or(|window| window.contains(payment.date))
                && payers.as_ref().is_none_or(|payers| payers.contains(&payment.payer))
        });
        payments.sort_by(|a, b| b.id.cmp(&a.id));
        let totals = Totals {
            amount_cents: payments.iter().map(|payment| payment.cents).sum(),
            refunded_cents: payments.iter().map(Payment::refunded_cents).sum(),
        };
        let (page, payments) = self.page.of(&payments);
        let payments = payments.into_iter().map(|payment| PaymentView::of(payment, roster)).collect();
        Ok(Payments { currency: club.tenant().currency.clone(), window, page, totals, payments })
    }
}

impl PaymentView {
    pub fn of(payment: &Payment, roster: &Roster) -> Self {
        let numbers: BTreeSet<_> = payment.shares.iter().map(|share| share.number).collect();
        Self {
            id: payment.id.clone(),
            payer_id: payment.payer.clone(),
            payer: roster.name_of(&payment.payer).to_owned(),
            date: payment.date,
            method: payment.method,
            reference: payment.reference.clone(),
            amount_cents: payment.cents,
            refunded_cents: payment.refunded_cents(),
            credit_cents: payment.credit_cents(),
            invoices: numbers.iter().map(ToString::to_string).collect(),
            refunds: payment.refunds.iter().map(RefundView::of).collect(),
        }
    }
}

impl RefundView {
    fn of(refund: &Refund) -> Self {
        let Refund { date, cents, status, reason, failure, .. } = refund.clone();
        Self { date, amount_cents: cents, status, reason, failure }
    }
}
