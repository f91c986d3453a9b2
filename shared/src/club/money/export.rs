//! The books as tables.

use super::ledger::{Invoice, LedgerEntry, Payment};
use super::plans::Plans;
use super::subscription::Subscription;
use super::subscriptions_list::SubscriptionView;
use crate::Result;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::formats::table::{ExportTable, decimal, optional};
use crate::platform::store::{Range, Stored};

pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (roster, plans, subscriptions, mut invoices, payments, entries) = tokio::try_join!(
        club.roster(),
        Plans::of(club),
        club.list::<Subscription>(Range::all()),
        club.list::<Invoice>(Range::all()),
        club.list::<Payment>(Range::all()),
        club.list::<LedgerEntry>(Range::all()),
    )?;
    invoices.sort_by_key(|invoice| invoice.number);
    let export = Export { club, roster };
    Ok(vec![
        export.plans(&plans),
        export.subscriptions(&subscriptions, &plans),
        export.invoices(&invoices),
        export.invoice_lines(&invoices),
        export.payments(&payments),
        export.refunds(&payments),
        export.ledger(entries),
    ])
}

struct Export<'a> {
    club: &'a Reader,
    roster: &'a Roster,
}

impl Export<'_> {
    fn plans(&self, plans: &Plans) -> ExportTable {
        let rows = plans.all().iter().map(|plan| {
            let interval = plan.interval.name().into();
            let closed = if plan.closed { "yes" } else { "no" }.into();
            [
                plan.id.to_string(),
                plan.name.clone(),
                interval,
                self.money(plan.price_cents),
                optional(plan.months),
                closed,
            ]
        });
        ExportTable::new("plans", ["Plan ID", "Plan", "Interval", "Price", "Months", "Closed"], rows)
    }

    fn subscriptions(&self, subscriptions: &[Stored<Subscription>], plans: &Plans) -> ExportTable {
        let terms =
            subscriptions.iter().flat_map(|subscription| subscription.terms().map(move |term| (subscription, term)));
        let rows = terms.map(|(subscription, term)| {
            let row = SubscriptionView::of(subscription, term, plans, self.roster, self.club.today());
            let [ends, next, from, until] = [row.ends, row.next_invoice, row.pause_from, row.pause_until].map(optional);
            [
                row.member_id.into(),
                row.name,
                row.plan,
                row.status.name().into(),
                row.starts.to_string(),
                ends,
                next,
                from,
                until,
            ]
        });
        let header =
            ["Member ID", "Member", "Plan", "Status", "Starts", "Ends", "Next invoice", "Pause from", "Pause until"];
        ExportTable::new("subscriptions", header, rows)
    }

    fn invoices(&self, invoices: &[Stored<Invoice>]) -> ExportTable {
        let rows = invoices.iter().map(|invoice| {
            let cents = [invoice.amount_cents(), invoice.credited_cents(), invoice.paid_cents, invoice.due_cents()];
            let [total, credited, paid, left] = cents.map(|cents| self.money(cents));
            let Invoice { id, number, payer, description, issued, due, .. } = invoice.value.clone();
            let number = number.to_string();
            let issued = issued.to_string();
            let due = due.to_string();
            let status = invoice.status();
            [
                id.into(),
                number,
                self.name(&payer),
                payer.into(),
                description,
                issued,
                due,
                status.name().into(),
                total,
                credited,
                paid,
                left,
            ]
        });
        let header = [
            "Invoice ID",
            "Number",
            "Payer",
            "Payer ID",
            "Description",
            "Issued",
            "Due date",
            "Status",
            "Amount",
            "Credited",
            "Paid",
            "Due",
        ];
        ExportTable::new("invoices", header, rows)
    }

    fn invoice_lines(&self, invoices: &[Stored<Invoice>]) -> ExportTable {
        let mut rows = Vec::new();
        for invoice in invoices {
            let row = |date: jiff::civil::Date, member: &str, note: String, cents| {
                let who = if member.is_empty() { String::new() } else { self.name(member) };
                [
                    invoice.id.to_string(),
                    invoice.number.to_string(),
                    date.to_string(),
                    member.into(),
                    who,
                    note,
                    self.money(cents),
                ]
            };
            rows.extend(invoice.lines.iter().map(|line| row(invoice.issued, &line.member, String::new(), line.cents)));
            rows.extend(
                invoice.credit_notes.iter().map(|note| row(note.date, "", optional(note.reason.as_ref()), -note.cents)),
            );
        }
        let header = ["Invoice ID", "Number", "Date", "Member ID", "Member", "Reason for credit", "Amount"];
        ExportTable::new("invoice-lines", header, rows)
    }

    fn payments(&self, payments: &[Stored<Payment>]) -> ExportTable {
        let rows = payments.iter().map(|payment| {
            let [total, refunded, credit] =
                [payment.cents, payment.refunded_cents(), payment.credit_cents()].map(|cents| self.money(cents));
            let shares: Vec<_> =
                payment.shares.iter().map(|share| format!("{} {}", share.number, self.money(share.cents))).collect();
            let Payment { id, payer, date, method, reference, payment_intent, .. } = payment.value.clone();
            let method = method.name().into();
            let reference = optional(reference.or(payment_intent));
            [
                id.into(),
                self.name(&payer),
                payer.into(),
                date.to_string(),
                method,
                reference,
                total,
                refunded,
                credit,
                shares.join("; "),
            ]
        });
        let header = [
            "Payment ID",
            "Payer",
            "Payer ID",
            "Date",
            "Method",
            "Reference",
            "Amount",
            "Refunded",
            "Credit",
            "Invoices",
        ];
        ExportTable::new("payments", header, rows)
    }

    fn refunds(&self, payments: &[Stored<Payment>]) -> ExportTable {
        let refunds = payments.iter().flat_map(|payment| payment.refunds.iter().map(move |refund| (payment, refund)));
        let rows = refunds.map(|(payment, refund)| {
            let status = refund.status.name().into();
            let reason = optional(refund.reason.as_ref());
            [
                payment.id.to_string(),
                self.name(&payment.payer),
                refund.date.to_string(),
                self.money(refund.cents),
                status,
                reason,
            ]
        });
        ExportTable::new("refunds", ["Payment ID", "Payer", "Date", "Amount", "Status", "Reason"], rows)
    }

    fn ledger(&self, entries: Vec<Stored<LedgerEntry>>) -> ExportTable {
        let rows = entries.into_iter().map(|entry| {
            let LedgerEntry { payer, date, kind, cents, document, .. } = entry.value;
            [self.name(&payer), payer.into(), date.to_string(), kind.name().into(), document, self.money(cents)]
        });
        let header = ["Payer", "Payer ID", "Date", "Entry", "Invoice or payment ID", "Amount"];
        ExportTable::new("ledger", header, rows)
    }

    fn money(&self, cents: i64) -> String {
        decimal(cents, &self.club.tenant().currency)
    }

    fn name(&self, member: &str) -> String {
        self.roster.name_of(member).to_owned()
    }
}
