//! What the admin's pages and the payer's share.

use maud::{Markup, Render, html};
use shared::base::text;
use shared::club::money::ledger::{Invoice, InvoiceStatus, Payment};
use shared::club::money::{MAX_CENTS, MAX_TEXT_LENGTH, amount};
use shared::club::roster::Roster;
use shared::engine::action::Reader;
use shared::formats::sheet::{Amounts, currency_in};
use shared::{Error, Result};

use crate::shell::ui::{self, Field, Tone};

pub const PAGE_SIZE: usize = 25;

pub fn money(club: &Reader, cents: i64) -> Markup {
    amount(club, cents).render()
}

pub fn amount_field(club: &Reader, label: &str) -> Field {
    ui::field(&format!("{label} ({})", club.tenant().currency), "amount").kind("decimal").argument("price split")
}

pub fn reason_field() -> Field {
    ui::field("Reason", "reason").max_length(MAX_TEXT_LENGTH)
}

/// An amount as it was typed, in minor units.
pub fn typed_cents(club: &Reader, typed: &str, least: i64) -> Result<i64> {
    read_cents(club, typed, least).map_err(|error| error.at("amount"))
}

fn read_cents(club: &Reader, typed: &str, least: i64) -> Result<i64> {
    let currency = &club.tenant().currency;
    if currency_in(typed, currency)? != *currency {
        return Err(Error::invalid(format!("The club's books are in {currency}. Give the amount in that.")));
    }
    let cents = Amounts::TYPED.minor_units(typed, currency)?;
    if !(least..=MAX_CENTS).contains(&cents) {
        let (least, most) = (amount(club, least), amount(club, MAX_CENTS));
        return Err(Error::invalid(format!("The amount must be from {least} to {most}.")));
    }
    Ok(cents)
}

pub fn status_badge(status: InvoiceStatus, overdue_days: Option<i32>) -> Markup {
    match (status, overdue_days) {
        (_, Some(days)) => ui::badge(Tone::Bad, &format!("{} late", text::count(days as usize, "day"))),
        (InvoiceStatus::Open, _) => ui::badge(Tone::Info, "Open"),
        (InvoiceStatus::Paid, _) => ui::badge(Tone::Good, "Paid"),
        (InvoiceStatus::Credited, _) => ui::badge(Tone::Neutral, "Credited"),
        (InvoiceStatus::Void, _) => ui::badge(Tone::Neutral, "Void"),
    }
}

/// The invoice as it is printed: what was issued, then what has settled it.
pub fn document(club: &Reader, roster: &Roster, invoice: &Invoice, payments: &[Payment]) -> Markup {
    let mut rows = Vec::new();
    for line in &invoice.lines {
        rows.push([ui::date(invoice.issued), roster.name_of(&line.member).render(), money(club, line.cents)]);
    }
    for note in &invoice.credit_notes {
        let what = html! {
            (if note.voids { "Voided" } else { "Credit note" }) @if let Some(reason) = &note.reason { ": " (reason) }
        };
        rows.push([ui::date(note.date), what, money(club, -note.cents)]);
    }
    let mut payments = Vec::from_iter(payments);
    payments.sort_by_key(|payment| &payment.id);
    for payment in payments {
        let cents = payment.cents_on(&invoice.id);
        if cents > 0 {
            let what = html! { "Payment (" (payment.method.name()) ")" @if payment.refunded_cents() > 0 { ", after refunds" } };
            rows.push([ui::date(payment.date), what, money(club, -cents)]);
        }
    }
    let facts = [
        ("From", club.tenant().name.render()),
        ("To", roster.name_of(&invoice.payer).render()),
        ("For", invoice.description.render()),
        ("Issued", ui::date(invoice.issued)),
        ("Pay by", ui::date(invoice.due)),
        ("Status", status_badge(invoice.status(), invoice.overdue_days(club.today()))),
    ];
    html! {
        section.card { (ui::facts(facts)) (ui::table(&["Date", "Item", "Amount"], rows).numeric(&[2])) }
        div.stats {
            (ui::stat("Invoiced", money(club, invoice.amount_cents())))
            (ui::stat("Left to pay", money(club, invoice.due_cents())))
        }
    }
}
