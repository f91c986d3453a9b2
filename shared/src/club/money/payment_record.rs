use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ledger::{Books, Invoice, Method, NewPayment};
use super::payments_list::PaymentView;
use super::{MAX_CENTS, MAX_TEXT_LENGTH, amount, remark};
use crate::base::dates::check_year;
use crate::base::id::MemberId;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct PaymentRecord {
    /// An id, or a number such as INV-1001. It is paid first.
    pub invoice: Option<String>,
    /// Instead of invoice: the id or whole name of whoever paid.
    pub payer: Option<String>,
    /// In the currency's minor unit.
    #[schemars(range(min = 1, max = MAX_CENTS))]
    pub amount_cents: i64,
    pub method: HandMethod,
    /// Such as a check's number.
    #[schemars(length(max = MAX_TEXT_LENGTH))]
    pub reference: Option<String>,
    /// When it was received; today unless given.
    pub date: Option<Date>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HandMethod {
    Cash,
    Check,
    Transfer,
    Other,
}

impl Change for PaymentRecord {
    const ABOUT: About = About::new("payment_record", "Record a payment", Risk::MoneyOrMinors, Permission::Money)
        .description(
            "Records money that the club has received; it charges no one. The payment goes to the invoice if one is \
             given, then to the payer's open invoices, oldest due first. The rest becomes their credit.",
        )
        .example(r#"{"invoice": "<invoice>", "amount_cents": 5000, "method": "check", "reference": "1187"}"#);
    type Output = PaymentView;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<PaymentView> {
        let (reference, cents) = (remark("reference", self.reference.as_deref())?, self.amount_cents);
        let (method, date) = (Method::from(self.method), self.date.unwrap_or(club.today()));
        if date > club.today() {
            return Err(Error::invalid("date is when the money was received, which cannot be in the future."));
        }
        check_year(date)?;
        let (mut books, payer, invoice) = self.open(club).await?;
        let (roster, payer) = (club.roster().await?, &payer);
        let name = roster.name_of(payer);
        let money = amount(club, cents);
        plan.summary(format!("Record a payment of {money} ({}) from {}", method.name(), mention(payer, name)));
        if date != club.today() {
            plan.note(format!("Received on {date}"));
        }
        if let Some(given) = &reference {
            plan.note(format!("Reference: {given}"));
            let mut earlier = books.account(payer)?.payments.iter();
            if let Some(same) = earlier.find(|old| old.reference == reference && old.refundable_cents() == cents) {
                plan.note(format!("Warning: {money} with this reference was already recorded for {}", same.date));
            }
        }
        books.turn_to(date).await?;
        let invoice = invoice.as_ref().map(|invoice| &invoice.id);
        let payment = books.receive(NewPayment { payer, invoice, cents, method, reference, payment_intent: None })?;
        if payment.credit_cents() > 0 {
            books.account(payer)?.check_size(name)?;
        }
        books.describe(payer, plan)?;
        plan.touch(payer);
        plan.moves_money(cents);
        books.save(plan)?;
        Ok(PaymentView::of(&payment, roster))
    }
}

impl PaymentRecord {
    /// The books, with the payer's id and the invoice to pay first.
    async fn open<'a>(&self, club: &'a Reader) -> Result<(Books<'a>, MemberId, Option<Invoice>)> {
        let roster = club.roster().await?;
        let named: Option<&Member> = match &self.payer {
            Some(given) => Some(roster.find_member(given)?),
            None => None,
        };
        let Some(given) = &self.invoice else {
            let payer = named.ok_or_else(|| Error::invalid("Say what was paid, with invoice or payer."))?;
            if *payer.payer() != payer.id && payer.balance.is_none() {
                let advice = format!("Their invoices go to {}: pass that id as payer.", payer.payer());
                return Err(Error::invalid(format!("That member has no open invoice of their own. {advice}")));
            }
            return Ok((Books::open(club, &[&payer.id]).await?, payer.id.clone(), None));
        };
        let (books, invoice) = Books::open_at_invoice(club, given).await?;
        let (number, payer) = (invoice.number, invoice.payer.clone());
        if named.is_some_and(|named| named.id != payer) {
            return Err(Error::invalid(format!(
                "{number} is billed to another payer, {payer}. Give only the invoice."
            )));
        }
        if !invoice.is_open() {
            return Err(Error::blocked(format!(
                "{number} is already {}. To record the money all the same, pass {payer} as payer, without invoice.",
                invoice.status().name()
            )));
        }
        Ok((books, payer, Some(invoice)))
    }
}

impl From<HandMethod> for Method {
    fn from(method: HandMethod) -> Self {
        match method {
            HandMethod::Cash => Self::Cash,
            HandMethod::Check => Self::Check,
            HandMethod::Transfer => Self::Transfer,
            HandMethod::Other => Self::Other,
        }
    }
}
