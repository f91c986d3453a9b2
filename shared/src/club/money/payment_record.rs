use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ledger::{Books, Invoice, Method, NewPayment};
use super::payments_list::PaymentView;
use super::{Balance, MAX_CENTS, MAX_TEXT_LENGTH, amount, remark};
use crate::base::dates::check_year;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::words::Part;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::{Error, Result, words};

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
        let reference = remark("reference", self.reference.as_deref()).at("reference")?;
        let cents = self.amount_cents;
        let method = Method::from(self.method);
        let date = self.date.unwrap_or(club.today());
        if date > club.today() {
            return Err(Error::invalid(words![
                Part::either("date", "The date"),
                " is when the money was received, which cannot be in the future."
            ])
            .at("date"));
        }
        check_year(date).at("date")?;
        let (mut books, payer, invoice) = self.open(club).await?;
        let roster = club.roster().await?;
        let payer = &payer;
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
            Some(given) => Some(roster.find_member(given).at("payer")?),
            None => None,
        };
        let Some(given) = &self.invoice else {
            let payer = named.ok_or_else(|| {
                Error::invalid(Part::either(
                    "Say what was paid, with invoice or payer.",
                    "Choose who paid, or the invoice.",
                ))
                .at("payer")
            })?;
            if *payer.payer() != payer.id && Balance::of(payer).is_none() {
                let models = format!("{}: pass that id as payer.", payer.payer());
                let people = format!("{}: record the payment from them.", roster.name_of(payer.payer()));
                return Err(Error::invalid("That member has no open invoice of their own. Their invoices go to")
                    .advise(models, people)
                    .at("payer"));
            }
            return Ok((Books::open(club, &[&payer.id]).await?, payer.id.clone(), None));
        };
        let (books, invoice) = Books::open_at_invoice(club, given).await?;
        let number = invoice.number;
        let payer = invoice.payer.clone();
        if named.is_some_and(|named| named.id != payer) {
            let other = Part::either(payer.as_str(), roster.name_of(&payer));
            return Err(Error::invalid(words![
                format!("{number} is billed to another payer, "),
                other,
                ". Give only the invoice."
            ])
            .at("payer"));
        }
        if !invoice.is_open() {
            let problem = format!("{number} is already {}. To record the money all the same,", invoice.status().name());
            let people = format!("record it from {}, for no invoice.", roster.name_of(&payer));
            return Err(Error::blocked(problem)
                .advise(format!("pass {payer} as payer, without invoice."), people)
                .at("invoice"));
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
