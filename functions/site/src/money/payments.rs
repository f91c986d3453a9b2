//! Payments: the list, recording one, and refunding one.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::club::money::ledger::{Invoice, Payment, RefundStatus, finding};
use shared::club::money::payment_record::{HandMethod, PaymentRecord};
use shared::club::money::payment_refund::PaymentRefund;
use shared::club::money::payments_list::{PaymentView, PaymentsList};
use shared::club::money::{MAX_TEXT_LENGTH, amount};
use shared::club::roster::Roster;
use shared::engine::action::Lookup;
use shared::formats::table::decimal;

use super::invoices::Filters;
use super::parts::{PAGE_SIZE, amount_field, money, reason_field, typed_cents};
use super::{INVOICES, PAYMENTS};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Page, Query, Result};

const NEW: &str = "/dashboard/invoices/payments/new";
const METHODS: [(&str, &str); 4] = [("check", "Check"), ("cash", "Cash"), ("transfer", "Transfer"), ("other", "Other")];

pub async fn list(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let club = &admin.reader;
    let lookup = PaymentsList { who: filters.who(), invoice: None, dates: filters.dates(), page: filters.page() };
    let found = lookup.run(club).await?;
    let fields = html! { (filters.fields(&admin).await?) (ui::button("Search").quiet()) };
    let body = html! {
        (admin.search_form(PAYMENTS, fields))
        div.stats {
            (ui::stat("Received", money(club, found.totals.amount_cents)))
            (ui::stat("Refunded", money(club, found.totals.refunded_cents)))
        }
        section.card { (table(&admin, &found.payments)) (ui::pager(&admin.here(), found.page, PAGE_SIZE)) }
    };
    let lead = html! { @if let Some(window) = found.window { "Received since " (ui::date(window.from)) "." } };
    let page = admin.page("Payments", body).lead(lead).back("Invoices", &admin.url(INVOICES));
    Ok(page.actions(ui::link_button("Record a payment", &admin.url(NEW))))
}

pub fn table_of(admin: &ClubAdmin, roster: &Roster, payments: &[Payment]) -> Markup {
    let mut views: Vec<_> = payments.iter().map(|payment| PaymentView::of(payment, roster)).collect();
    views.sort_by(|a, b| b.id.cmp(&a.id));
    table(admin, &views)
}

fn table(admin: &ClubAdmin, payments: &[PaymentView]) -> Markup {
    let rows = payments.iter().map(|payment| {
        let refunded = html! {
            @if let Some(last) = payment.refunds.last() {
                (money(&admin.reader, payment.refunded_cents))
                @if last.status != RefundStatus::Done { " " (refund_badge(last.status)) }
            }
        };
        [
            html! { a href=(admin.url(&format!("{PAYMENTS}/{}", payment.id))) { (ui::date(payment.date)) } },
            payment.payer.render(),
            html! { (payment.method.name()) @if let Some(reference) = &payment.reference { " " span.muted { (reference) } } },
            payment.invoices.join(", ").render(),
            money(&admin.reader, payment.amount_cents),
            refunded,
        ]
    });
    let table = ui::table(&["Received", "Payer", "Method", "Invoices", "Amount", "Refunded"], rows);
    table.numeric(&[4, 5]).empty("No payments to show.").render()
}

fn refund_badge(status: RefundStatus) -> Markup {
    match status {
        RefundStatus::Pending => ui::badge(Tone::Warning, "Pending"),
        RefundStatus::Done => ui::badge(Tone::Good, "Done"),
        RefundStatus::Failed => ui::badge(Tone::Bad, "Failed"),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Receipt {
    invoice: Option<String>,
    payer: Option<String>,
    amount: String,
    method: Option<HandMethod>,
    reference: Option<String>,
    date: Option<Date>,
}

pub async fn new(admin: ClubAdmin) -> Page {
    let payer = admin.picker("Payer", "payer");
    let payer = payer.hint("The money goes to their open invoices, oldest first. The rest becomes their credit.");
    let body = html! { section.card.narrow { (receipt_form(&admin, payer.render(), "")) } };
    admin.page("Record a payment", body).back("Invoices", &admin.url(INVOICES))
}

pub async fn record(admin: ClubAdmin, form: Form<Receipt>) -> Result<Response> {
    let next = match (&form.invoice, &form.payer) {
        (Some(given), _) => format!("{INVOICES}/{}", finding::invoice(&admin.reader, given).await?.id),
        (None, Some(_)) => PAYMENTS.to_owned(),
        (None, None) => return Err(Error::invalid("Choose who paid.").at("payer").into()),
    };
    let change = PaymentRecord {
        invoice: form.invoice.clone(),
        payer: form.payer.clone(),
        amount_cents: typed_cents(&admin.reader, &form.amount, 1)?,
        method: form.method.unwrap_or(HandMethod::Other),
        reference: form.reference.clone(),
        date: form.date,
    };
    admin.confirm_then(&form, &change, &next, "Payment recorded.").await
}

pub fn form_for(admin: &ClubAdmin, invoice: &Invoice) -> Markup {
    receipt_form(admin, ui::hidden("invoice", &invoice.id), &decimal(invoice.due_cents(), &admin.tenant().currency))
}

fn receipt_form(admin: &ClubAdmin, whose: Markup, amount: &str) -> Markup {
    let fields = html! {
        (whose)
        div.row {
            (amount_field(&admin.reader, "Amount").value(amount).required())
            (ui::select("Method", "method", METHODS))
        }
        div.row {
            (ui::field("Reference", "reference").max_length(MAX_TEXT_LENGTH))
            (ui::field("Received", "date").kind("date").suggest(admin.reader.today()))
        }
        div.actions { (ui::button("Record")) }
    };
    admin.form(NEW, fields)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Repayment {
    amount: String,
    reason: Option<String>,
    still_owed: bool,
    record_only: bool,
}

pub async fn refund(admin: ClubAdmin, Path(id): Path<String>, form: Form<Repayment>) -> Result<Response> {
    let change = PaymentRefund {
        payment: id,
        amount_cents: Some(typed_cents(&admin.reader, &form.amount, 1)?),
        reason: form.reason.clone(),
        still_owed: form.still_owed.then_some(true),
        record_only: form.record_only,
    };
    admin.confirm_then(&form, &change, admin.visit.uri.path(), "Refund recorded.").await
}

pub async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let club = &admin.reader;
    let (roster, payment) = tokio::try_join!(club.roster(), finding::payment(club, &id))?;
    let shares = html! {
        @for share in &payment.shares {
            div { (admin.link(&format!("{INVOICES}/{}", share.invoice), &share.number.to_string())) ": " (money(club, share.cents)) }
        }
    };
    let facts = [
        ("From", roster.name_of(&payment.payer).render()),
        ("Received", ui::date(payment.date)),
        ("Method", payment.method.name().render()),
        ("Reference", payment.reference.as_deref().or(payment.payment_intent.as_deref()).unwrap_or_default().render()),
        ("Pays", shares),
        ("Left as credit", money(club, payment.credit_cents())),
    ];
    let refunds = payment.refunds.iter().map(|refund| {
        let status =
            html! { (refund_badge(refund.status)) @if let Some(code) = &refund.failure { " " span.muted { (code) } } };
        [
            ui::date(refund.date),
            refund.reason.as_deref().unwrap_or_default().render(),
            status,
            money(club, refund.cents),
        ]
    });
    let fields = html! {
        (ui::premise("Refunded so far", "refunded", &amount(club, payment.refunded_cents())))
        (amount_field(club, "Amount").required()
            .hint(format!("Up to {}.", amount(club, payment.refundable_cents()))))
        (reason_field())
        (ui::checkbox("The money is still owed", "still_owed", "true", false)
            .hint("For a bounced check, or a payment recorded by mistake. Otherwise the invoice is credited."))
        @if payment.payment_intent.is_some() {
            (ui::checkbox("Send nothing to the card", "record_only", "true", false)
                .hint("For a chargeback, or a refund in cash. Refunds made in Stripe record themselves."))
        }
        div.actions { (ui::button("Refund")) }
    };
    let body = html! {
        div.grid {
            (ui::card("Details", ui::facts(facts)))
            @if payment.refundable_cents() > 0 { (ui::card("Refund", admin.form(&format!("{PAYMENTS}/{}", payment.id), fields))) }
        }
        @if !payment.refunds.is_empty() {
            (ui::card("Refunds", ui::table(&["Date", "Reason", "Status", "Amount"], refunds).numeric(&[3])))
        }
    };
    let title = format!("Payment of {}", amount(club, payment.cents));
    Ok(admin.page(title, body).back("Payments", &admin.url(PAYMENTS)))
}
