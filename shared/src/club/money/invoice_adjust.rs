use schemars::JsonSchema;
use serde::Deserialize;

use super::invoices_list::InvoiceView;
use super::ledger::{Books, Invoice};
use super::{MAX_CENTS, MAX_TEXT_LENGTH, amount, remark};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::{Error, Result};

const MAX_CREDIT_NOTES: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct InvoiceAdjust {
    /// An id, or a number such as INV-1001.
    pub invoice: String,
    /// void cancels all of it; credit takes amount_cents off.
    pub how: How,
    #[schemars(range(min = 1, max = MAX_CENTS))]
    pub amount_cents: Option<i64>,
    /// The payer sees it on the invoice.
    #[schemars(length(max = MAX_TEXT_LENGTH))]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Void,
    Credit,
}

impl Change for InvoiceAdjust {
    const ABOUT: About =
        About::new("invoice_adjust", "Void or credit an invoice", Risk::MoneyOrMinors, Permission::Money)
            .description(
                "Adds a credit note to an invoice, or voids it; an issued invoice is never rewritten. What that leaves \
             overpaid becomes the payer's credit. No money goes back: that is payment_refund.",
            )
            .example(r#"{"invoice": "<invoice>", "how": "credit", "amount_cents": 1500, "reason": "Missed a week"}"#);
    type Output = InvoiceView;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<InvoiceView> {
        let reason = remark("reason", self.reason.as_deref())?;
        let (mut books, invoice) = Books::open_at_invoice(club, &self.invoice).await?;
        let (roster, cents) = (club.roster().await?, self.cents(club, &invoice)?);
        let (number, money) = (invoice.number, amount(club, cents));
        let payer = mention(&invoice.payer, roster.name_of(&invoice.payer));
        plan.summary(match self.how {
            How::Void => format!("Void {number} to {payer}, for {money}"),
            How::Credit => format!("Credit {money} on {number} to {payer}"),
        });
        if let Some(reason) = &reason {
            plan.note(format!("Reason: {reason}"));
        }
        if cents <= invoice.due_cents() {
            plan.note("No refund is owed");
        }
        books.credit(&invoice, cents, reason, self.how == How::Void).await?;
        books.describe(&invoice.payer, plan)?;
        plan.touch(&invoice.payer);
        plan.relies_on(&invoice.id);
        plan.moves_money(cents);
        let view = InvoiceView::of(books.account(&invoice.payer)?.invoice(&invoice.id)?, roster, club.today());
        books.save(plan)?;
        Ok(view)
    }
}

impl InvoiceAdjust {
    fn cents(&self, club: &Reader, invoice: &Invoice) -> Result<i64> {
        let (number, left) = (invoice.number, invoice.charged_cents());
        if left == 0 {
            let status = invoice.status().name();
            return Err(Error::blocked(format!("{number} is already {status}. To charge again, use invoices_create.")));
        }
        match (self.how, self.amount_cents) {
            (How::Void, cents) if cents.is_none_or(|cents| cents == left) => Ok(left),
            (How::Void, _) => Err(Error::invalid("void cancels the whole invoice. For part of it, use credit.")),
            (How::Credit, _) if invoice.credit_notes.len() >= MAX_CREDIT_NOTES => Err(Error::blocked(format!(
                "An invoice can have {MAX_CREDIT_NOTES} credit notes. Void {number} and issue a new one."
            ))),
            (How::Credit, Some(cents)) if (1..=left).contains(&cents) => Ok(cents),
            (How::Credit, _) => Err(Error::invalid(format!(
                "Give amount_cents, from 1 to {left}: {} of {number} is left to credit.",
                amount(club, left)
            ))),
        }
    }
}
