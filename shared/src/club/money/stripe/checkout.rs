//! Sending a payer to Stripe Checkout, and recording what they paid there.

use serde::{Deserialize, Serialize};

use super::amount::{chargeable, from_stripe, to_stripe};
use super::api::{CheckoutSession, Refusal};
use super::connection::Credentials;
use crate::base::id::{InvoiceId, MemberId, PaymentId};
use crate::base::secret::Digest;
use crate::base::text;
use crate::club::money::amount;
use crate::club::money::ledger::{Books, Invoice, Method, NewPayment, PayerAccount, finding};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::platform::services::Services;
use crate::platform::store::Record;
use crate::{Error, Result};

/// Within this time, asking again for the same payment leads to the same session, which can be paid only once.
const SAME_SESSION_SECONDS: i64 = 3600;

pub struct Checkout<'a> {
    pub payer: &'a MemberId,
    /// The id of the invoice to pay. Without one, all that are open.
    pub invoice: Option<&'a InvoiceId>,
    /// Where the payer comes back to; `?paid` is added once they have.
    pub return_url: &'a str,
}

/// Returns the address of Stripe's page.
pub async fn start_checkout(club: &Reader, services: &Services, checkout: Checkout<'_>) -> Result<String> {
    let (credentials, account) =
        tokio::try_join!(Credentials::of(club, services), club.get::<PayerAccount>(checkout.payer))?;
    let tenant = club.tenant();
    let account = account.map(|account| account.value).unwrap_or_default();
    let invoices: Vec<&Invoice> =
        account.open_invoices().filter(|invoice| checkout.invoice.is_none_or(|id| *id == invoice.id)).collect();
    if invoices.is_empty() {
        return Err(Error::blocked("Nothing is left to pay."));
    }
    let cents = chargeable(invoices.iter().map(|invoice| invoice.due_cents()).sum(), &tenant.currency);
    // Stripe is told numbers and ids, and no member's name.
    let numbers = text::sample(invoices.iter().map(|invoice| invoice.number.to_string()), 5);
    let mut form = vec![
        ("mode", "payment".to_owned()),
        ("line_items[0][quantity]", "1".to_owned()),
        ("line_items[0][price_data][currency]", tenant.currency.to_lowercase()),
        ("line_items[0][price_data][unit_amount]", to_stripe(cents, &tenant.currency)?.to_string()),
        ("line_items[0][price_data][product_data][name]", format!("{}: {numbers}", tenant.name)),
        ("adaptive_pricing[enabled]", "false".to_owned()),
        // On by default in newer accounts, where it makes Stripe the seller and refuses a line without a tax code.
        ("managed_payments[enabled]", "false".to_owned()),
        ("success_url", format!("{}?paid", checkout.return_url)),
        ("cancel_url", checkout.return_url.to_owned()),
        ("metadata[club]", tenant.id.to_string()),
        ("metadata[first_invoice]", invoices[0].id.to_string()),
    ];
    form.extend(checkout.invoice.map(|id| ("metadata[invoice]", id.to_string())));
    let attempt = (&form, account.entry_count, club.now().as_second() / SAME_SESSION_SECONDS);
    let key = Digest::of(serde_json::to_vec(&attempt)?);
    match credentials.client(services)?.create_session(&form, key.as_str()).await {
        Ok(Ok(CheckoutSession { url: Some(url), .. })) => Ok(url),
        Ok(Err(Refusal(code))) => Err(Error::blocked(format!(
            "Stripe cannot take this payment ({}), and nothing was charged. Ask the club for another way to pay.",
            code.replace('_', " ")
        ))),
        _ => Err(Error::blocked("Stripe did not answer, and nothing was charged. Try again in a minute.")),
    }
}

/// Leads from Stripe's id for a payment to ours, and so also marks it as recorded.
#[derive(Serialize, Deserialize)]
pub(crate) struct CardPayment {
    payment_intent: String,
    pub payment: PaymentId,
}

impl Record for CardPayment {
    const KIND: &'static str = "card-payment";

    fn id(&self) -> String {
        self.payment_intent.clone()
    }
}

pub(super) struct RecordCardPayment {
    pub payment_intent: String,
    cents: i64,
    live: bool,
    /// An invoice tells who the payer is now, even if members were merged while they paid.
    first_invoice: InvoiceId,
    only_that_invoice: bool,
}

impl RecordCardPayment {
    /// `None` if the session is not paid yet, or is something else that the Stripe account sells.
    pub fn of(session: CheckoutSession, club: &Reader) -> Option<Self> {
        let mut metadata = session.metadata?;
        let tenant = club.tenant();
        let is_ours = metadata.get("club").is_some_and(|club| *club == tenant.id)
            && session.currency?.eq_ignore_ascii_case(&tenant.currency);
        let payment = Self {
            payment_intent: session.payment_intent?,
            cents: from_stripe(session.amount_total?, &tenant.currency),
            live: session.livemode,
            first_invoice: metadata.remove("first_invoice")?.into(),
            only_that_invoice: metadata.contains_key("invoice"),
        };
        (is_ours && session.payment_status == "paid" && payment.cents > 0).then_some(payment)
    }
}

impl Change for RecordCardPayment {
    const ABOUT: About = About::new("card_payment", "Record a card payment", Risk::MoneyOrMinors, Permission::Money);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (recorded, invoice) = tokio::try_join!(
            club.get::<CardPayment>(&self.payment_intent),
            finding::invoice(club, &self.first_invoice)
        )?;
        if recorded.is_some() {
            return Err(Error::blocked("That card payment is already recorded."));
        }
        let payer = &invoice.payer;
        let mut books = Books::open(club, &[payer]).await?;
        let payment = books.receive(NewPayment {
            payer,
            invoice: self.only_that_invoice.then_some(&invoice.id),
            cents: self.cents,
            method: Method::Card,
            reference: (!self.live).then(|| "Stripe test mode".to_owned()),
            payment_intent: Some(self.payment_intent.clone()),
        })?;
        let from = mention(payer, club.roster().await?.name_of(payer));
        plan.summary(format!("Record a card payment of {} from {from}", amount(club, self.cents)));
        plan.touch(payer);
        plan.moves_money(self.cents);
        plan.write_without_undo(
            club.save(None, &CardPayment { payment_intent: self.payment_intent.clone(), payment: payment.id })?,
        );
        books.save(plan)
    }
}
