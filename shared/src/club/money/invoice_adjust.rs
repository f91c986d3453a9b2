use schemars::JsonSchema;
use serde::Deserialize;

use super::invoices_list::InvoiceView;
use super::ledger::{Books, Invoice};
use super::{MAX_CENTS, MAX_TEXT_LENGTH, amount, remark};
use crate::base::error::At;
use crate::base::words::Part;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::deeds::Deed;
use crate::engine::pipeline::mention::mention;
use crate::{Error, Result, words};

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
        let reason = remark("reason", self.reason.as_deref()).at("reason")?;
        let (mut books, invoice) = Books::open_at_invoice(club, &self.invoice).await?;
        let roster = club.roster().await?;
        let cents = self.cents(club, &invoice)?;
        let number = invoice.number;
        let money = amount(club, cents);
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
        if cents == invoice.charged_cents() {
            plan.does(Deed::Ends);
        }
        let view = InvoiceView::of(books.account(&invoice.payer)?.invoice(&invoice.id)?, roster, club.today());
        books.save(plan)?;
        Ok(view)
    }
}

impl InvoiceAdjust {
    fn cents(&self, club: &Reader, invoice: &Invoice) -> Result<i64> {
        let number = invoice.number;
        let left = invoice.charged_cents();
        if left == 0 {
            let status = invoice.status().name();
            return Err(Error::blocked(format!("{number} is already {status}. To charge again,"))
                .advise("use invoices_create.", "create a new invoice.")
                .at("invoice"));
        }
        match (self.how, self.amount_cents) {
            (How::Void, cents) if cents.is_none_or(|cents| cents == left) => Ok(left),
            (How::Void, _) => Err(Error::invalid(Part::either(
                "void cancels the whole invoice. For part of it, use credit.",
                "Voiding cancels the whole invoice. For part of it, credit that part.",
            ))
            .at("amount_cents")),
            (How::Credit, _) if invoice.credit_notes.len() >= MAX_CREDIT_NOTES => Err(Error::blocked(format!(
                "An invoice can have {MAX_CREDIT_NOTES} credit notes. Void {number} and issue a new one."
            ))),
            (How::Credit, Some(cents)) if (1..=left).contains(&cents) => Ok(cents),
            (How::Credit, _) => {
                let currency = &club.tenant().currency;
                let range = words![Part::amount(1, currency), " to ", Part::amount(left, currency)];
                let why = format!(": {} of {number} is left to credit.", amount(club, left));
                Err(Error::invalid(words!["Give ", Part::either("amount_cents,", "an amount"), " from ", range, why])
                    .at("amount_cents"))
            }
        }
    }
}
