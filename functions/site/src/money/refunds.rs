//! Giving money back, and taking a payment off the books.

use std::collections::BTreeSet;

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::club::money::amount;
use shared::club::money::ledger::{Invoice, Method, Payment, finding};
use shared::club::money::payment_refund::PaymentRefund;

use super::PAYMENTS;
use super::parts::{amount_field, reason_field, typed_cents};
use crate::shell::{ClubAdmin, Form, NoFields, Result, ui, with_query};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Repayment {
    invoice: Option<String>,
    amount: String,
    reason: Option<String>,
    still_owed: Option<bool>,
    record_only: bool,
}

pub async fn refund(admin: ClubAdmin, Path(id): Path<String>, form: Form<Repayment>) -> Result<Response> {
    let cents = typed_cents(&admin.reader, &form.amount, 1)?;
    let payment = finding::payment(&admin.reader, &id).await?;
    let reaches_invoices =
        form.invoice.is_some() || (payment.credit_cents() + 1..=payment.refundable_cents()).contains(&cents);
    if reaches_invoices && form.still_owed.is_none() {
        return Err(Error::invalid("Choose what becomes of the invoices that this money paid.")
            .at("still_owed")
            .into());
    }
    let change = PaymentRefund {
        payment: id,
        invoice: form.invoice.clone(),
        amount_cents: Some(cents),
        reason: form.reason.clone(),
        still_owed: form.still_owed,
        record_only: form.record_only,
    };
    admin.confirm_then(&form, &change, &path(&payment), "Refund recorded.").await
}

pub async fn bounce(admin: ClubAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    let payment = finding::payment(&admin.reader, &id).await?;
    let reason = if payment.method == Method::Check { "Bounced check" } else { "Payment not received" };
    let change = PaymentRefund {
        payment: id,
        reason: Some(reason.to_owned()),
        still_owed: Some(true),
        record_only: true,
        ..PaymentRefund::default()
    };
    admin.confirm_then(&form, &change, &path(&payment), "The payment is off the books.").await
}

fn path(payment: &Payment) -> String {
    format!("{PAYMENTS}/{}", payment.id)
}

/// On an invoice's page: for each payment that stands on it, the way to a refund that is aimed at it.
pub fn buttons_for(admin: &ClubAdmin, invoice: &Invoice, payments: &[Payment]) -> Markup {
    let standing = Vec::from_iter(payments.iter().filter(|payment| payment.cents_on(&invoice.id) > 0));
    html! {
        @if !standing.is_empty() {
            div.actions { @for payment in standing {
                @let text = format!("Refund from the {} payment of {}", payment.method.name(), payment.date.strftime("%-d %b"));
                (ui::link_button(&text, &admin.url(&with_query(&path(payment), &[("invoice", &invoice.id)]))).quiet())
            } }
        }
    }
}

pub async fn card(admin: &ClubAdmin, payment: &Payment) -> shared::Result<Markup> {
    let club = &admin.reader;
    if payment.refundable_cents() == 0 {
        return Ok(Markup::default());
    }
    let ids = BTreeSet::from_iter(payment.shares.iter().map(|share| &share.invoice));
    let mut invoices = club.get_many::<Invoice>(&Vec::from_iter(ids)).await?;
    invoices.sort_by_key(|invoice| invoice.number);
    let targets = invoices.iter().map(|invoice| {
        let most = amount(club, payment.cents_on(&invoice.id));
        (invoice.id.as_str(), format!("{}: up to {most} ({})", invoice.number, invoice.description))
    });
    let whole = ("", format!("The payment as a whole: up to {}", amount(club, payment.refundable_cents())));
    let source = match payment.credit_cents() {
        0 => String::new(),
        _ if invoices.is_empty() => "It has paid no invoice, so a refund comes out of their credit.".to_owned(),
        credit => {
            format!("Unless you choose an invoice, the first {} comes out of their credit.", amount(club, credit))
        }
    };
    // Money that was paid ahead may be going back with the charge or without it, so nothing is assumed.
    let was_paid_ahead = payment.shares.iter().any(|share| share.from_credit);
    let fields = html! {
        (ui::premise("Refunded so far", "refunded", &amount(club, payment.refunded_cents())))
        @if !invoices.is_empty() {
            (ui::select("Refund from", "invoice", [whole].into_iter().chain(targets))
                .suggest(admin.visit.parameter("invoice").unwrap_or_default()))
        }
        (amount_field(club, "Amount").required().hint(format!("Up to {}. {source}", amount(club, payment.refundable_cents()))))
        @if !invoices.is_empty() {
            (ui::fieldset("An invoice that loses this money", html! {
                (ui::radio("Is credited", "still_owed", "false", !was_paid_ahead)
                    .hint("The club drops that much of the charge, so they owe no more than now."))
                (ui::radio("Is due again", "still_owed", "true", false)
                    .hint("The charge stands, as when they only want a prepayment back."))
            }))
        }
        (reason_field().hint(if invoices.is_empty() { "For the club’s records." } else { "The payer sees it on an invoice that is credited." }))
        @if payment.payment_intent.is_some() {
            (ui::checkbox("Send nothing to the card", "record_only", "true", false)
                .hint("For a chargeback, or a refund in cash. Refunds made in Stripe record themselves."))
        } @else {
            p.muted { "This records the refund. You hand over the money yourself." }
        }
        div.actions { (ui::button("Refund")) }
    };
    Ok(ui::card("Refund", admin.form(&path(payment), fields)))
}

pub fn bounce_card(admin: &ClubAdmin, payment: &Payment) -> Markup {
    if payment.refundable_cents() == 0 || payment.payment_intent.is_some() {
        return Markup::default();
    }
    let title = if payment.method == Method::Check { "If the check bounced" } else { "If the money never came" };
    let button = html! { div.actions { (ui::button("Take it off the books").quiet().danger()) } };
    let body = html! {
        p {
            "This takes " (amount(&admin.reader, payment.refundable_cents())) " off the books, and sends nothing."
            @if !payment.shares.is_empty() { " What it paid is due again." }
            @if payment.credit_cents() > 0 { " The credit that it left goes." }
        }
        (admin.form(&format!("{}/bounced", path(payment)), button))
    };
    ui::card(title, body)
}
