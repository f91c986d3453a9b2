//! Payments: the list, recording one, and refunding one.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::club::money::ledger::{Invoice, Payment, RefundStatus, finding};
use shared::club::money::payment_record::{HandMethod, PaymentRecord};
use shared::club::money::payments_list::{PaymentView, PaymentsList};
use shared::club::money::{MAX_TEXT_LENGTH, amount};
use shared::club::roster::Roster;
use shared::engine::action::Lookup;
use shared::formats::table::decimal;

use super::invoices::Filters;
use super::parts::{PAGE_SIZE, amount_field, money, typed_cents};
use super::{INVOICES, PAYMENTS, refunds, tabs};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Page, Person, Query, Result};

const NEW: &str = "/dashboard/invoices/payments/new";
const METHODS: [(&str, &str); 4] = [("check", "Check"), ("cash", "Cash"), ("transfer", "Transfer"), ("other", "Other")];

pub async fn list(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let club = &admin.reader;
    let lookup = PaymentsList { who: filters.who(), invoice: None, dates: filters.dates(), page: filters.page() };
    let found = lookup.run(club).await?;
    let fields = html! { (filters.fields(&admin).await?) (ui::button("Search").quiet()) };
    let body = html! {
        (tabs(&admin))
        (admin.search_form(PAYMENTS, fields))
        div.stats {
            (ui::stat("Received", money(club, found.totals.amount_cents)))
            (ui::stat("Refunded", money(club, found.totals.refunded_cents)))
        }
        section.card { (table(&admin, &found.payments)) (ui::pager(&admin.here(), found.page, PAGE_SIZE)) }
    };
    let lead = html! { @if let Some(window) = found.window { "Received since " (ui::date(window.from)) "." } };
    let page = admin.page("Payments", body).lead(lead);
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

pub async fn new(admin: ClubAdmin) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let member = admin.visit.parameter("payer").map(|given| roster.find_member(&given)).transpose()?;
    let payer = member.and_then(|member| roster.member(member.payer()));
    let payer = admin.picker("Payer", "payer").chosen(payer.map(|payer| Person::member(payer, roster)));
    let payer = payer.hint("The money goes to their open invoices, oldest first. The rest becomes their credit.");
    let body = html! { section.card.narrow { (receipt_form(&admin, payer.render(), "")) } };
    Ok(admin.page("Record a payment", body).back("Invoices", &admin.url(INVOICES)))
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
            (ui::field("Reference", "reference").max_length(MAX_TEXT_LENGTH).hint("Such as the check’s number."))
            (ui::field("Received", "date").kind("date").suggest(admin.reader.today()))
        }
        div.actions { (ui::button("Record")) }
    };
    admin.form(NEW, fields)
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
    let made = payment.refunds.iter().map(|refund| {
        let status =
            html! { (refund_badge(refund.status)) @if let Some(code) = &refund.failure { " " span.muted { (code) } } };
        [
            ui::date(refund.date),
            refund.reason.as_deref().unwrap_or_default().render(),
            status,
            money(club, refund.cents),
        ]
    });
    let body = html! {
        div.grid {
            div.stack { (ui::card("Details", ui::facts(facts))) (refunds::bounce_card(&admin, &payment)) }
            (refunds::card(&admin, &payment).await?)
        }
        @if !payment.refunds.is_empty() {
            (ui::card("Refunds", ui::table(&["Date", "Reason", "Status", "Amount"], made).numeric(&[3])))
        }
    };
    let title = format!("Payment of {}", amount(club, payment.cents));
    Ok(admin.page(title, body).back("Payments", &admin.url(PAYMENTS)))
}
