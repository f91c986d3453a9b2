//! One invoice, for an admin.

use axum::extract::Path;
use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::club::money::invoice_adjust::{How, InvoiceAdjust};
use shared::club::money::ledger::finding;
use shared::identity::links::PayLink;

use super::parts::{amount_field, document, reason_field, typed_cents};
use super::{INVOICES, payments};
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
    let link = PayLink { tenant: club.tenant().id.clone(), payer: invoice.payer.clone() };
    let signer = &admin.visit.site.services.signer;
    let (paid, pay_url) =
        tokio::try_join!(finding::payments_of(club, &invoice), signer.url(&club.config().url, &link))?;
    let adjustment = html! {
        (amount_field(club, "Amount to take off"))
        (reason_field())
        div.actions { (ui::button("Credit").quiet()) (ui::button("Void the invoice").sends("void", "true").danger()) }
    };
    let body = html! {
        (document(club, roster, &invoice, &paid))
        @if !paid.is_empty() { (ui::card("Payments", payments::table_of(&admin, roster, &paid))) }
        div.grid {
            @if invoice.is_open() { (ui::card("Record a payment", payments::form_for(&admin, &invoice))) }
            @if invoice.charged_cents() > 0 {
                (ui::card("Credit or void", admin.form(&format!("{INVOICES}/{}/adjust", invoice.id), adjustment)))
            }
        }
    };
    let page = admin.page(format!("Invoice {}", invoice.number), body).back("Invoices", &admin.url(INVOICES));
    Ok(match roster.member(&invoice.payer) {
        Some(_) => {
            page.actions(ui::link_button("Payer’s copy, to print", &format!("{pay_url}/{}", invoice.id)).quiet())
        }
        None => page,
    })
}
