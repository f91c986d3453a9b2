//! One box that finds a member, an invoice by its number, or a payment by its check number.

use axum::Router;
use axum::routing::get;
use jiff::ToSpan;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::base::error::Kind;
use shared::base::text;
use shared::club::classes::times::ALL_DATES;
use shared::club::members::Match;
use shared::club::money::amount;
use shared::club::money::ledger::{Invoice, Payment, finding};
use shared::club::roster::{Listed, Roster};
use shared::engine::action::{Reader, Window};

use crate::Site;
use crate::members::{MEMBERS, member_link};
use crate::money::status_badge;
use crate::shell::{ClubAdmin, Page, Person, Query, Result, ui, with_query};

const PATH: &str = "/dashboard/search";
const SHOWN: usize = 20;
/// No number is longer, and a key in the store is bounded.
const MAX_NUMBER_LENGTH: usize = 40;

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
    /// Payments are read by date, so the last year's come first.
    #[serde(default)]
    all_years: bool,
}

pub(crate) fn routes() -> Router<Site> {
    Router::new().route(PATH, get(show))
}

async fn show(admin: ClubAdmin, Query(search): Query<Search>) -> Result<Page> {
    let club = &admin.reader;
    let typed = search.q.trim();
    let number =
        Some(typed).filter(|typed| typed.len() <= MAX_NUMBER_LENGTH && typed.contains(|c: char| c.is_ascii_digit()));
    let (roster, members, invoice, payments) = tokio::try_join!(
        club.roster(),
        members(club, typed),
        invoice(club, number),
        payments(club, number, search.all_years)
    )?;
    let is_empty = members.is_empty() && invoice.is_none() && payments.is_empty();
    let field = ui::field("Member, invoice number or check number", "q").kind("search").value(typed);
    let body = html! {
        (admin.search_form(PATH, html! { (field) (ui::button("Search").quiet()) }))
        @if is_empty && !typed.is_empty() { (ui::empty("Nothing fits that search.")) }
        @if !members.is_empty() { (ui::card("Members", member_lines(&admin, roster, &members, typed))) }
        @if let Some(invoice) = &invoice { (ui::card("Invoice", invoice_table(&admin, roster, invoice))) }
        @if !payments.is_empty() { (ui::card("Payments", payment_table(&admin, roster, &payments))) }
        @if number.is_some() && !search.all_years {
            p.muted {
                "Payments of the last year were searched. "
                (admin.link(&with_query(PATH, &[("q", typed), ("all_years", "true")]), "Search all years"))
            }
        }
    };
    Ok(admin.page("Search", body))
}

async fn members<'a>(club: &'a Reader, typed: &str) -> shared::Result<Vec<&'a Listed>> {
    if typed.is_empty() {
        return Ok(Vec::new());
    }
    Match { query: Some(typed.to_owned()), ..Match::default() }.members(club).await
}

async fn invoice(club: &Reader, number: Option<&str>) -> shared::Result<Option<Invoice>> {
    let Some(number) = number else { return Ok(None) };
    let number = number.to_lowercase();
    match finding::invoice(club, number.trim_start_matches("invoice").trim()).await {
        Err(error) if error.kind == Kind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Those whose reference holds each number that was typed, newest first. "check 0412" finds "#412", and not "4120".
async fn payments(club: &Reader, number: Option<&str>, all_years: bool) -> shared::Result<Vec<Payment>> {
    let Some(typed) = number else { return Ok(Vec::new()) };
    let from = if all_years { ALL_DATES.from } else { club.today().saturating_sub(1.year()) };
    let mut payments = finding::payments(club, None, Window { from, to: club.today() }).await?;
    payments.retain(|payment| {
        let reference = payment.reference.as_deref().unwrap_or_default();
        numbers_in(typed).all(|wanted| numbers_in(reference).any(|number| number == wanted))
    });
    payments.sort_by(|a, b| b.id.cmp(&a.id));
    Ok(payments)
}

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    runs.map(|digits| digits.trim_start_matches('0'))
}

fn member_lines(admin: &ClubAdmin, roster: &Roster, members: &[&Listed], typed: &str) -> Markup {
    html! {
        ul.lines { @for member in members.iter().take(SHOWN) {
            li { (member_link(admin, member)) span.hint { (Person::member(member, roster).details) } }
        } }
        @if members.len() > SHOWN {
            p { (admin.link(&with_query(MEMBERS, &[("query", typed)]), &format!("All {}", text::count(members.len(), "person")))) }
        }
    }
}

fn invoice_table(admin: &ClubAdmin, roster: &Roster, invoice: &Invoice) -> ui::Table {
    let club = &admin.reader;
    let row = [
        admin.link(&format!("/dashboard/invoices/{}", invoice.id), &invoice.number.to_string()),
        roster.name_of(&invoice.payer).render(),
        invoice.description.render(),
        status_badge(invoice.status(), invoice.overdue_days(club.today())),
        amount(club, invoice.amount_cents()).render(),
    ];
    ui::table(&["Number", "To", "For", "Status", "Amount"], [row]).numeric(&[4])
}

fn payment_table(admin: &ClubAdmin, roster: &Roster, payments: &[Payment]) -> Markup {
    let rows = payments.iter().take(SHOWN).map(|payment| {
        let path = format!("/dashboard/invoices/payments/{}", payment.id);
        [
            admin.link(&path, payment.reference.as_deref().unwrap_or_default()),
            roster.name_of(&payment.payer).render(),
            ui::date(payment.date),
            payment.method.name().render(),
            amount(&admin.reader, payment.cents).render(),
        ]
    });
    html! {
        (ui::table(&["Reference", "From", "Received", "By", "Amount"], rows).numeric(&[4]))
        @if payments.len() > SHOWN { p.muted { "The latest " (SHOWN) " of " (payments.len()) "." } }
    }
}
