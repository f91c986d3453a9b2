//! A payer's working papers, and the rules by which payments meet invoices.

use serde::{Deserialize, Serialize};

use super::{Invoice, Payment, Share};
use crate::base::id::{InvoiceId, MemberId, PaymentId};
use crate::club::money::Balance;
use crate::platform::store::Record;
use crate::{Error, Result};

/// How many settled invoices, and spent payments, stay at hand. An older one costs a change a second read.
const RECENT: usize = 6;
/// With this many open invoices, or payments in credit, the record nears its size limit.
const MAX_UNSETTLED: usize = 200;

/// It never has credit and an open invoice at once: [`Self::spend_credit`] follows each movement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PayerAccount {
    pub payer: MemberId,
    pub entry_count: u32,
    /// Every open invoice, and the latest others.
    pub invoices: Vec<Invoice>,
    /// Every payment with credit left, and the latest others.
    pub payments: Vec<Payment>,
}

impl PayerAccount {
    pub fn new(payer: &MemberId) -> Self {
        Self { payer: payer.to_owned(), ..Self::default() }
    }

    pub fn open_invoices(&self) -> impl Iterator<Item = &Invoice> {
        self.invoices.iter().filter(|invoice| invoice.is_open())
    }

    pub fn due_cents(&self) -> i64 {
        self.open_invoices().map(Invoice::due_cents).sum()
    }

    pub fn credit_cents(&self) -> i64 {
        self.payments.iter().map(Payment::credit_cents).sum()
    }

    /// What the payer's member record says.
    pub fn balance(&self) -> Option<Balance> {
        let oldest_due = self.open_invoices().map(|invoice| invoice.due).min()?;
        Some(Balance { due_cents: self.due_cents(), oldest_due })
    }

    pub fn invoice(&self, id: &InvoiceId) -> Result<&Invoice> {
        self.invoices.iter().find(|invoice| invoice.id == *id).ok_or_else(not_at_hand)
    }

    pub fn payment(&self, id: &PaymentId) -> Result<&Payment> {
        self.payments.iter().find(|payment| payment.id == *id).ok_or_else(not_at_hand)
    }

    /// For what people ask for. Billing and card payments are never refused.
    pub fn check_size(&self, payer_name: &str) -> Result<()> {
        let in_credit = self.payments.iter().filter(|payment| payment.credit_cents() > 0).count();
        if self.open_invoices().count().max(in_credit) > MAX_UNSETTLED {
            return Err(Error::blocked(format!(
                "{payer_name} would have over {MAX_UNSETTLED} open invoices or unspent payments. Settle some first."
            )));
        }
        Ok(())
    }

    pub(super) fn invoice_mut(&mut self, id: &InvoiceId) -> Result<&mut Invoice> {
        self.invoices.iter_mut().find(|invoice| invoice.id == *id).ok_or_else(not_at_hand)
    }

    pub(super) fn payment_mut(&mut self, id: &PaymentId) -> Result<&mut Payment> {
        self.payments.iter_mut().find(|payment| payment.id == *id).ok_or_else(not_at_hand)
    }

    /// Puts a new payment to what it was paid for: one invoice, or else all that are open.
    pub(super) fn take_in(&mut self, mut payment: Payment, only: Option<&InvoiceId>) {
        for invoice in oldest_due_first(&mut self.invoices) {
            if only.is_none_or(|id| *id == invoice.id) {
                pay(invoice, &mut payment, false);
            }
        }
        self.payments.push(payment);
    }

    /// Pays open invoices from credit, the oldest of each first.
    pub fn spend_credit(&mut self) {
        self.payments.sort_by(|a, b| a.id.cmp(&b.id));
        let mut open = oldest_due_first(&mut self.invoices);
        for payment in self.payments.iter_mut().filter(|payment| payment.credit_cents() > 0) {
            open.iter_mut().for_each(|invoice| pay(invoice, payment, true));
        }
    }

    /// Turns whatever an invoice is overpaid by back into credit, from its latest payments first.
    pub(super) fn release_excess(&mut self, invoice: &InvoiceId) -> Result<()> {
        let mut excess = -self.invoice(invoice)?.due_cents();
        for payment in self.invoice(invoice)?.payments.clone().iter().rev() {
            while excess > 0
                && let Some(share) = self.payment(payment)?.shares.iter().rposition(|share| share.invoice == *invoice)
            {
                excess -= self.take_back(payment, share, excess)?.cents;
            }
        }
        Ok(())
    }

    /// Takes up to `most` of a payment's share off its invoice, and returns what it took.
    pub(super) fn take_back(&mut self, payment: &PaymentId, share: usize, most: i64) -> Result<Share> {
        let shares = &mut self.payment_mut(payment)?.shares;
        let taken = Share { cents: shares[share].cents.min(most), ..shares[share].clone() };
        shares[share].cents -= taken.cents;
        shares.retain(|share| share.cents > 0);
        self.invoice_mut(&taken.invoice)?.paid_cents -= taken.cents;
        Ok(taken)
    }

    /// Lets go of the copies that are settled and no longer recent.
    pub fn trim(&mut self) {
        self.invoices.sort_by_key(|invoice| invoice.number);
        self.payments.sort_by(|a, b| a.id.cmp(&b.id));
        keep_recent(&mut self.invoices, Invoice::is_open);
        keep_recent(&mut self.payments, |payment| payment.credit_cents() > 0);
    }
}

fn oldest_due_first(invoices: &mut [Invoice]) -> Vec<&mut Invoice> {
    let mut open: Vec<_> = invoices.iter_mut().filter(|invoice| invoice.is_open()).collect();
    open.sort_by_key(|invoice| (invoice.due, invoice.number));
    open
}

fn pay(invoice: &mut Invoice, payment: &mut Payment, from_credit: bool) {
    let cents = invoice.due_cents().min(payment.credit_cents());
    if cents > 0 {
        invoice.paid_cents += cents;
        invoice.payments.insert(payment.id.clone());
        payment.shares.push(Share { invoice: invoice.id.clone(), number: invoice.number, cents, from_credit });
    }
}

fn keep_recent<T>(papers: &mut Vec<T>, is_unsettled: fn(&T) -> bool) {
    let mut settled = papers.iter().filter(|paper| !is_unsettled(paper)).count();
    papers.retain(|paper| {
        let is_old = !is_unsettled(paper) && settled > RECENT;
        settled -= usize::from(is_old);
        !is_old
    });
}

/// Only a plan that read while another change was being saved meets this.
fn not_at_hand() -> Error {
    Error::blocked("The club's books changed while this was being worked out, so nothing was changed. Try again.")
}

impl Record for PayerAccount {
    const KIND: &'static str = "payer";

    fn id(&self) -> String {
        self.payer.to_string()
    }
}
