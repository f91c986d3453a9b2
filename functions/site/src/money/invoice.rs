//! One invoice, for an admin.

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::club::money::invoice_adjust::{How, InvoiceAdjust};
use shared::club::money::ledger::finding;

use super::parts::{amount_field, document, reason_field, typed_cents};
use super::{INVOICES, pay_links, payments, refunds};
use crate::shell::{ClubAdmin, Form, Page, Result, ui};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    void: bool,
    amount: String,
    reason: Option<String>,
}

pub async fn adjust(admin: ClubAdmin, Path(id): Path<String>, form: Form<Adjustment>) -> Result<Response> {
    let invoice = finding::invoice(&admin.reader, &id).await?.id;
    let (how, amount_cents, done) = if form.void {
        (How::Void, None, "Voided.")
    } else {
        (How::Credit, Some(typed_cents(&admin.reader, &form.amount, 1)?), "Credited.")
    };
    let next = format!("{INVOICES}/{invoice}");
    let change = InvoiceAdjust { invoice: invoice.into(), how, amount_cents, reason: form.reason.clone() };
    admin.confirm_then(&form, &change, &next, done).await
}

pub async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let club = &admin.reader;
    let (roster, invoice) = tokio::try_join!(club.roster(), finding::invoice(club, &id))?;
    let (paid, pay_url) =
        tokio::try_join!(finding::payments_of(club, &invoice), pay_links::url(&admin, &invoice.payer))?;
    let adjustment = html! {
        (amount_field(club, "Amount to take off"))
        (reason_field().hint("The payer sees it on the invoice."))
        div.actions { (ui::button("Credit").quiet()) (ui::button("Void the invoice").sends("void", "true").danger()) }
    };
    let body = html! {
        p.letterhead { (club.tenant().name) }
        (document(club, roster, &invoice, &paid))
        @if !paid.is_empty() {
            section.card.unprinted {
                h2 { "Payments" }
                (payments::table_of(&admin, roster, &paid))
                (refunds::buttons_for(&admin, &invoice, &paid))
            }
        }
        div.grid.unprinted {
            @if invoice.is_open() { (ui::card("Record a payment", payments::form_for(&admin, &invoice))) }
            @if invoice.charged_cents() > 0 {
                (ui::card("Credit or void", admin.form(&format!("{INVOICES}/{}/adjust", invoice.id), adjustment)))
            }
            @if roster.member(&invoice.payer).is_some() {
                (ui::card("Pay link", html! {
                    (pay_links::offer(&admin, roster, &invoice.payer, &pay_url))
                    p { a href={ (pay_url) "/" (invoice.id) } { "Payer’s copy of this invoice" } }
                }))
            }
        }
    };
    let page = admin.page(format!("Invoice {}", invoice.number), body).back("Invoices", &admin.url(INVOICES));
    Ok(page.actions(ui::print_button()))
}
