//! The five movements of money. Each appends an entry and adds to the day's sums.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::{
    Books, CreditNote, EntryKind, Invoice, LedgerEntry, Line, Method, Number, PayerAccount, Payment, Refund,
    RefundStatus, Share, ids,
};
use crate::base::id::{Id, InvoiceId, MemberId, PaymentId, PlanId};
use crate::{Error, Result};

const FIRST_NUMBER: u64 = 1001;

pub struct NewInvoice<'a> {
    pub payer: &'a MemberId,
    pub description: String,
    pub plan: Option<PlanId>,
    pub due: Date,
    pub lines: Vec<Line>,
}

pub struct NewPayment<'a> {
    pub payer: &'a MemberId,
    /// The id of the invoice that it is for. Without one it is for all that are open.
    pub invoice: Option<&'a InvoiceId>,
    pub cents: i64,
    pub method: Method,
    pub reference: Option<String>,
    pub payment_intent: Option<String>,
}

pub struct NewRefund {
    pub cents: i64,
    pub reason: Option<String>,
    pub status: RefundStatus,
    pub stripe_id: Option<String>,
    /// Whether the invoices that lose the money are due again, or are credited. If unsaid, those that the money
    /// was paid for are credited, and those that it reached as leftover credit are due again.
    pub still_owed: Option<bool>,
    /// All the money comes off this invoice, which is credited unless it is still owed.
    pub invoice: Option<InvoiceId>,
}

impl Books<'_> {
    /// Returns the invoice as it stands once the payer's credit has gone to it.
    pub fn issue(&mut self, new: NewInvoice<'_>) -> Result<Invoice> {
        let NewInvoice { payer, description, plan, due, lines } = new;
        let invoice = Invoice {
            id: self.next_id(payer)?,
            number: Number(FIRST_NUMBER + self.register.invoices_issued),
            payer: payer.to_owned(),
            description,
            plan,
            issued: self.date(),
            due,
            lines,
            credit_notes: Vec::new(),
            paid_cents: 0,
            payments: BTreeSet::new(),
        };
        let id = invoice.id.clone();
        let cents = invoice.amount_cents();
        self.register.invoices_issued += 1;
        self.day.billed.entry(invoice.plan.clone().unwrap_or_default()).or_default().invoiced_cents += cents;
        let account = self.append(payer, EntryKind::Invoice, cents, &id)?;
        account.invoices.push(invoice);
        account.spend_credit();
        account.invoice(&id).cloned()
    }

    /// Takes an amount off an invoice. What that leaves overpaid becomes the payer's credit.
    pub async fn credit(&mut self, invoice: &Invoice, cents: i64, reason: Option<String>, voids: bool) -> Result<()> {
        if cents > invoice.due_cents() {
            self.fetch(&invoice.payer, &[], &Vec::from_iter(invoice.payments.iter().cloned())).await?;
        }
        let note = CreditNote { date: self.date(), cents, reason, voids };
        let account = self.add_credit_note(&invoice.payer, &invoice.id, note)?;
        account.release_excess(&invoice.id)?;
        account.spend_credit();
        Ok(())
    }

    /// Returns the payment as it stands once it is spread.
    pub fn receive(&mut self, new: NewPayment<'_>) -> Result<Payment> {
        let NewPayment { payer, invoice, cents, method, reference, payment_intent } = new;
        let id: PaymentId = self.next_id(payer)?;
        let payment = Payment {
            id: id.clone(),
            payer: payer.to_owned(),
            date: self.date(),
            cents,
            method,
            reference,
            payment_intent,
            shares: Vec::new(),
            refunds: Vec::new(),
        };
        self.day.cash.entry(method).or_default().received_cents += cents;
        let account = self.append(payer, EntryKind::Payment, -cents, &id)?;
        account.take_in(payment, invoice);
        account.spend_credit();
        account.payment(&id).cloned()
    }

    /// Gives money back: from the payer's credit first, and then from the invoices that the payment paid.
    pub async fn refund(&mut self, payer: &MemberId, id: &PaymentId, new: NewRefund) -> Result<Refund> {
        let payment = self.account(payer)?.payment(id)?.clone();
        let most = new.invoice.as_ref().map_or(payment.refundable_cents(), |invoice| payment.cents_on(invoice));
        if !(1..=most).contains(&new.cents) {
            return Err(Error::internal("a refund would exceed its payment"));
        }
        let mut wanted = new.cents - payment.credit_cents();
        // Credit from other payments will fill this much of the gap, so it needs no credit note.
        let mut covered = self.account(payer)?.credit_cents() - payment.credit_cents();
        if new.invoice.is_some() {
            (wanted, covered) = (new.cents, 0);
        }
        if wanted > 0 {
            self.fetch(payer, &Vec::from_iter(payment.shares.iter().map(|share| share.invoice.clone())), &[]).await?;
        }
        while wanted > 0 {
            let account = &mut self.draft_mut(payer)?.account;
            let shares = &account.payment(id)?.shares;
            let goes_first = |share: &Share| new.invoice.as_ref().map_or(share.from_credit, |it| *it == share.invoice);
            let share = shares.iter().rposition(goes_first).unwrap_or(shares.len() - 1);
            let taken = account.take_back(id, share, wanted)?;
            wanted -= taken.cents;
            let uncovered = (taken.cents - covered).max(0);
            covered -= taken.cents - uncovered;
            if uncovered > 0 && !new.still_owed.unwrap_or(taken.from_credit && new.invoice.is_none()) {
                let note = CreditNote { date: self.date(), cents: uncovered, reason: new.reason.clone(), voids: false };
                self.add_credit_note(payer, &taken.invoice, note)?;
            }
        }
        let refund = Refund {
            id: format!("{id}_r{}", payment.refunds.len() + 1),
            date: self.date(),
            cents: new.cents,
            reason: new.reason,
            status: new.status,
            stripe_id: new.stripe_id,
            failure: None,
        };
        self.day.cash.entry(payment.method).or_default().refunded_cents += refund.cents;
        let account = self.append(payer, EntryKind::Refund, refund.cents, id)?;
        account.payment_mut(id)?.refunds.push(refund.clone());
        account.spend_credit();
        Ok(refund)
    }

    /// Stores what Stripe says of a refund. The money of a failed one is the payer's credit again.
    pub fn update_refund(&mut self, payer: &MemberId, id: &PaymentId, now: &Refund) -> Result<()> {
        let payment = self.draft_mut(payer)?.account.payment_mut(id)?;
        let refunded = payment.refunded_cents();
        let method = payment.method;
        payment.refunds.iter_mut().filter(|refund| refund.id == now.id).for_each(|refund| refund.clone_from(now));
        let returned = refunded - payment.refunded_cents();
        if returned > 0 {
            self.day.cash.entry(method).or_default().refunded_cents -= returned;
            self.append(payer, EntryKind::FailedRefund, -returned, id)?.spend_credit();
        }
        Ok(())
    }

    fn add_credit_note(
        &mut self,
        payer: &MemberId,
        invoice: &InvoiceId,
        note: CreditNote,
    ) -> Result<&mut PayerAccount> {
        let plan = self.account(payer)?.invoice(invoice)?.plan.clone();
        self.day.billed.entry(plan.unwrap_or_default()).or_default().credited_cents += note.cents;
        let account = self.append(payer, EntryKind::CreditNote, -note.cents, invoice)?;
        account.invoice_mut(invoice)?.credit_notes.push(note);
        Ok(account)
    }

    fn next_id<I: Id>(&self, payer: &MemberId) -> Result<I> {
        Ok(ids::new(self.date(), payer, self.account(payer)?.entry_count + 1))
    }

    fn append(&mut self, payer: &MemberId, kind: EntryKind, cents: i64, document: &str) -> Result<&mut PayerAccount> {
        let date = self.date();
        let position = self.account(payer)?.entry_count + 1;
        self.entries.push(LedgerEntry {
            payer: payer.to_owned(),
            date,
            position,
            kind,
            cents,
            document: document.to_owned(),
        });
        let account = &mut self.draft_mut(payer)?.account;
        account.entry_count = position;
        Ok(account)
    }
}
