//! What a pay link opens: one payer's invoices, and the way to Stripe Checkout.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::base::id::{InvoiceId, MemberId};
use shared::club::members::Who;
use shared::club::money::invoices_list::{InvoiceView, InvoicesList};
use shared::club::money::ledger::{PayerAccount, finding};
use shared::club::money::stripe::amount::chargeable;
use shared::club::money::stripe::{Checkout, Connection};
use shared::club::money::{amount, stripe};
use shared::engine::action::{Lookup, Page as Rows, Reader};
use shared::identity::links::PayLink;

use super::parts::{document, money, status_badge};
use crate::shell::ui::{self, Tone};
use crate::shell::{Failure, Page, PublicForm, Result, Visit};

struct Payer {
    id: MemberId,
    club: Reader,
    path: String,
    takes_cards: bool,
}

#[derive(Deserialize)]
pub struct Choice {
    invoice: Option<InvoiceId>,
}

pub async fn statement(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let payer = Payer::of(&visit, &token).await?;
    let club = &payer.club;
    let every_row = Rows { limit: Some(usize::MAX), offset: None };
    let lookup = InvoicesList { who: Who::ids([payer.id.clone()]), page: every_row, ..InvoicesList::default() };
    let (found, account) = tokio::try_join!(lookup.run(club), club.get::<PayerAccount>(&payer.id))?;
    let account = account.map(|account| account.value).unwrap_or_default();
    // The lookup also finds invoices that a relative pays for them, which are the relative's own business.
    let own = found.invoices.iter().filter(|invoice| invoice.payer_id == payer.id);
    let (open, settled): (Vec<_>, Vec<_>) = own.partition(|invoice| invoice.due_cents > 0);
    let body = html! {
        @if visit.parameter("paid").is_some() {
            (ui::notice(Tone::Good, "Thank you. Your payment shows here once Stripe confirms it, so there is no need to pay again."))
        }
        div.stats {
            (ui::stat("Left to pay", money(club, account.due_cents())))
            @if account.credit_cents() > 0 { (ui::stat("Your credit", money(club, account.credit_cents()))) }
        }
        @if !open.is_empty() {
            section.card { h2 { "To pay" } (payer.table(&open)) (payer.way_to_pay(&visit, None, account.due_cents())) }
        }
        @if !settled.is_empty() { (ui::card("Settled in the last year", payer.table(&settled))) }
    };
    let lead = format!("From {} to {}", club.tenant().name, club.roster().await?.name_of(&payer.id));
    Ok(visit.page("Your invoices", body).lead(lead).wide().forms_lead_elsewhere())
}

pub async fn invoice(visit: Visit, Path((token, id)): Path<(String, String)>) -> Result<Page> {
    let payer = Payer::of(&visit, &token).await?;
    let club = &payer.club;
    let invoice = match finding::invoice(club, &id).await {
        Ok(invoice) if invoice.payer == payer.id => invoice,
        Err(error) if error.kind == shared::base::error::Kind::Internal => return Err(error.into()),
        _ => return Err(Failure::no_such_page()),
    };
    let body = html! {
        (document(club, club.roster().await?, &invoice, &finding::payments_of(club, &invoice).await?))
        @if invoice.is_open() { (payer.way_to_pay(&visit, Some(&invoice.id), invoice.due_cents())) }
    };
    let page = visit.page(format!("Invoice {}", invoice.number), body).back("Your invoices", &payer.path);
    Ok(page.wide().forms_lead_elsewhere())
}

pub async fn checkout(visit: Visit, Path(token): Path<String>, choice: PublicForm<Choice>) -> Result<Response> {
    let payer = Payer::of(&visit, &token).await?;
    let return_url = format!("{}{}", payer.club.config().url, payer.path);
    let checkout = Checkout { payer: &payer.id, invoice: choice.0.invoice.as_ref(), return_url: &return_url };
    Ok(Redirect::to(&stripe::start_checkout(&payer.club, &visit.site.services, checkout).await?).into_response())
}

impl Payer {
    async fn of(visit: &Visit, token: &str) -> Result<Self> {
        let (link, holder) = visit.open_link::<PayLink>(token).await?;
        let club = Reader::new(&visit.site.app, &holder)?;
        let (roster, connection) = tokio::try_join!(club.roster(), Connection::of(&club))?;
        if club.tenant().suspended || roster.member(&link.payer).is_none() {
            return Err(Error::not_found("This link no longer works. Ask the club for a new one.").into());
        }
        Ok(Self { id: link.payer, club, path: format!("/pay/{token}"), takes_cards: connection.is_some() })
    }

    fn table(&self, invoices: &[&InvoiceView]) -> Markup {
        let rows = invoices.iter().map(|invoice| {
            [
                html! { a.nowrap href={ (self.path) "/" (invoice.id) } { (invoice.number) } },
                invoice.description.render(),
                ui::date(invoice.due),
                status_badge(invoice.status, invoice.overdue_days),
                money(&self.club, if invoice.due_cents > 0 { invoice.due_cents } else { invoice.paid_cents }),
            ]
        });
        ui::table(&["Invoice", "For", "Pay by", "Status", "Amount"], rows).numeric(&[4]).render()
    }

    fn way_to_pay(&self, visit: &Visit, invoice: Option<&str>, cents: i64) -> Markup {
        let total = amount(&self.club, chargeable(cents, &self.club.tenant().currency));
        html! {
            @if self.takes_cards {
                (visit.form(&self.path, html! {
                    @if let Some(id) = invoice { (ui::hidden("invoice", id)) }
                    div.actions { (ui::button(&format!("Pay {total} by card"))) }
                }))
            } @else {
                p.muted { "Ask " (self.club.tenant().name) " how to pay, and quote the invoice’s number." }
            }
        }
    }
}
