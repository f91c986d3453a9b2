//! Stripe's webhook. Events repeat and come in any order, so one only says where to look: what is recorded
//! comes from asking Stripe how things stand now.

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde_json::Value;
use sha2::Sha256;

use super::api::Stripe;
use super::chargeback::Chargeback;
use super::checkout::{CardPayment, RecordCardPayment};
use super::connection::Credentials;
use super::refunds::Reconcile;
use crate::engine::action::Reader;
use crate::engine::pipeline;
use crate::engine::principal::Principal;
use crate::platform::services::Services;
use crate::{App, Error, Result};

/// What the club's endpoint must be set to send.
pub const EVENTS: [&str; 6] = [
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "refund.created",
    "refund.updated",
    "refund.failed",
    DISPUTE_CLOSED,
];
const DISPUTE_CLOSED: &str = "charge.dispute.closed";
const TOLERANCE_SECONDS: u64 = 300;

/// After an error Stripe sends the event again.
pub async fn receive_webhook(app: &App, services: &Services, tenant: &str, signature: &str, body: &[u8]) -> Result<()> {
    let system = Principal::system(app, tenant).await?;
    let club = Reader::new(app, &system)?;
    let credentials = Credentials::of(&club, services).await?;
    if !is_signed(body, signature, &credentials.webhook_secret, club.now()) {
        return Err(Error::invalid(
            "The signature is wrong or too old. Check the signing secret in Settings → Payments.",
        ));
    }
    let event: Value = serde_json::from_slice(body).map_err(|_| Error::invalid("The event is not JSON."))?;
    let Some(kind) = event["type"].as_str().filter(|kind| EVENTS.contains(kind)) else { return Ok(()) };
    let stripe = credentials.client(services)?;
    let object = &event["data"]["object"];
    let payment_intent = if kind.starts_with("checkout.") {
        match stripe_id(&object["id"]).filter(|_| object["metadata"]["club"] == tenant) {
            Some(session) => record_payment(app, &system, &club, &stripe, session).await?,
            None => None,
        }
    } else {
        stripe_id(&object["payment_intent"]).map(str::to_owned)
    };
    // A refund's event is dropped if it outruns its payment's, which is why that one also reads the refunds.
    if let Some(payment_intent) = payment_intent
        && let Some(card) = club.get::<CardPayment>(&payment_intent).await?
    {
        let payment = card.value.payment;
        let at_stripe = stripe.refunds(&payment_intent).await?;
        let refunds = Reconcile { payment: payment.clone(), at_stripe, refused: None };
        pipeline::apply_if_needed(app, &system, &refunds).await?;
        if let Some(dispute) = stripe_id(&object["id"]).filter(|_| kind == DISPUTE_CLOSED) {
            let chargeback = Chargeback { payment, dispute: stripe.dispute(dispute).await? };
            pipeline::apply_if_needed(app, &system, &chargeback).await?;
        }
    }
    Ok(())
}

/// Returns Stripe's id for the payment, if the session is paid.
async fn record_payment(
    app: &App,
    system: &Principal,
    club: &Reader,
    stripe: &Stripe,
    session: &str,
) -> Result<Option<String>> {
    let Some(paid) = RecordCardPayment::of(stripe.session(session).await?, club) else { return Ok(None) };
    if let Err(error) = pipeline::apply(app, system, &paid).await {
        club.get::<CardPayment>(&paid.payment_intent).await?.ok_or(error)?;
    }
    Ok(Some(paid.payment_intent))
}

/// It goes into a path, so it may hold nothing but an id's characters.
fn stripe_id(value: &Value) -> Option<&str> {
    value.as_str().filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// The header is `t=<seconds>,v1=<hex>`, with a second `v1` while a secret is being rolled.
fn is_signed(body: &[u8], header: &str, secret: &str, now: Timestamp) -> bool {
    let values = |name: &'static str| header.split(',').filter_map(move |pair| pair.strip_prefix(name));
    let (Some(time), Ok(mac)) = (values("t=").next(), Hmac::<Sha256>::new_from_slice(secret.as_bytes())) else {
        return false;
    };
    let mac = mac.chain_update(time).chain_update(".").chain_update(body);
    time.parse::<i64>().is_ok_and(|time| time.abs_diff(now.as_second()) <= TOLERANCE_SECONDS)
        && values("v1=")
            .filter_map(|given| hex::decode(given).ok())
            .any(|given| mac.clone().verify_slice(&given).is_ok())
}
