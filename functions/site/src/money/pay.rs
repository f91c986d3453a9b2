//! What a pay link opens: one payer's invoices, and the way to Stripe Checkout.

use axum::extract::Path;
use axum::response::{Redirect, Response};
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::base::error::Kind;
use shared::base::id::InvoiceId;
use shared::club::members::Who;
use shared::club::money::invoices_list::{InvoiceView, InvoicesList};
use shared::club::money::ledger::{PayerAccount, finding};
use shared::club::money::stripe::amount::chargeable;
use shared::club::money::stripe::{Checkout, Connection};
use shared::club::money::{amount, stripe};
use shared::engine::action::{Lookup, Page as Rows};
use shared::identity::links::PayLink;
use shared::{Error, Result};

use super::parts::{document, money, status_badge};
use crate::shell::ui::{self, Tone};
use crate::shell::{Holder, Page, PublicForm};

struct Payer<'a> {
    holder: &'a Holder<PayLink>,
    takes_cards: bool,
}

#[derive(Deserialize)]
pub struct Choice {
    invoice: Option<InvoiceId>,
}

pub async fn statement(holder: Holder<PayLink>) -> Response {
    holder.answer(statement_page(&holder).await)
}

pub async fn invoice(holder: Holder<PayLink>, Path((_, id)): Path<(String, String)>) -> Response {
    holder.answer(invoice_page(&holder, &id).await)
}

pub async fn checkout(holder: Holder<PayLink>, PublicForm(choice): PublicForm<Choice>) -> Response {
    let return_url = format!("{}{}", holder.club.config().url, holder.path);
    let checkout = Checkout { payer: &holder.link.payer, invoice: choice.invoice.as_ref(), return_url: &return_url };
    let start = async {
        Payer::of(&holder).await?;
        stripe::start_checkout(&holder.club, &holder.visit.site.services, checkout).await
    };
    holder.answer(start.await.map(|url| Redirect::to(&url)))
}

async fn statement_page(holder: &Holder<PayLink>) -> Result<Page> {
    let payer = Payer::of(holder).await?;
    let club = &holder.club;
    let id = &holder.link.payer;
    let every_row = Rows { limit: Some(usize::MAX), offset: None };
    let lookup = InvoicesList { who: Who::ids([id.clone()]), page: every_row, ..InvoicesList::default() };
    let (found, account) = tokio::try_join!(lookup.run(club), club.get::<PayerAccount>(id))?;
    let account = account.map(|account| account.value).unwrap_or_default();
    // The lookup also finds invoices that a relative pays for them, which are the relative's own business.
    let own = found.invoices.iter().filter(|invoice| invoice.payer_id == *id);
    let (open, settled): (Vec<_>, Vec<_>) = own.partition(|invoice| invoice.due_cents > 0);
    let body = html! {
        @if holder.visit.parameter("paid").is_some() {
            (ui::notice(Tone::Good, "Thank you. Your payment shows here once Stripe confirms it, so there is no need to pay again."))
        }
        div.stats {
            (ui::stat("Left to pay", money(club, account.due_cents())))
            @if account.credit_cents() > 0 { (ui::stat("Your credit", money(club, account.credit_cents()))) }
        }
        @if !open.is_empty() {
            section.card { h2 { "To pay" } (payer.table(&open)) (payer.way_to_pay(None, account.due_cents())) }
        }
        @if !settled.is_empty() { (ui::card("Settled in the last year", payer.table(&settled))) }
    };
    let lead = format!("For {}", club.roster().await?.name_of(id));
    Ok(holder.page("Your invoices", body).lead(lead).wide().forms_lead_elsewhere())
}

async fn invoice_page(holder: &Holder<PayLink>, id: &str) -> Result<Page> {
    let payer = Payer::of(holder).await?;
    let club = &holder.club;
    let invoice = match finding::invoice(club, id).await {
        Ok(invoice) if invoice.payer == holder.link.payer => invoice,
        Err(error) if error.kind == Kind::Internal => return Err(error),
        _ => return Err(Error::not_found("There is no page at this address. Check the link.")),
    };
    let body = html! {
        (document(club, club.roster().await?, &invoice, &finding::payments_of(club, &invoice).await?))
        @if invoice.is_open() { (payer.way_to_pay(Some(&invoice.id), invoice.due_cents())) }
    };
    let page = holder.page(format!("Invoice {}", invoice.number), body).back("Your invoices", &holder.path);
    Ok(page.actions(ui::print_button()).wide().forms_lead_elsewhere().with_script())
}

impl<'a> Payer<'a> {
    async fn of(holder: &'a Holder<PayLink>) -> Result<Self> {
        let club = &holder.club;
        let (roster, connection) = tokio::try_join!(club.roster(), Connection::of(club))?;
        club.tenant().check_open_to_links()?;
        if roster.member(&holder.link.payer).is_none() {
            return Err(Error::not_found("This link no longer works. Ask the club for a new one."));
        }
        Ok(Self { holder, takes_cards: connection.is_some() })
    }

    fn table(&self, invoices: &[&InvoiceView]) -> Markup {
        let rows = invoices.iter().map(|invoice| {
            [
                html! { a.nowrap href={ (self.holder.path) "/" (invoice.id) } { (invoice.number) } },
                invoice.description.render(),
                ui::date(invoice.due),
                status_badge(invoice.status, invoice.overdue_days),
                money(&self.holder.club, if invoice.due_cents > 0 { invoice.due_cents } else { invoice.paid_cents }),
            ]
        });
        ui::table(&["Invoice", "For", "Pay by", "Status", "Amount"], rows).numeric(&[4]).render()
    }

    fn way_to_pay(&self, invoice: Option<&str>, cents: i64) -> Markup {
        let total = amount(&self.holder.club, chargeable(cents, &self.holder.club.tenant().currency));
        html! {
            @if self.takes_cards {
                (self.holder.visit.form(&self.holder.path, html! {
                    @if let Some(id) = invoice { (ui::hidden("invoice", id)) }
                    div.actions { (ui::button(&format!("Pay {total} by card"))) }
                }))
            } @else {
                p.muted { "Ask " (self.holder.club.tenant().name) " how to pay, and quote the invoice’s number." }
            }
        }
    }
}
