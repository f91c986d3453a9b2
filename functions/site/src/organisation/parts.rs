//! What the organisation's pages share.

use std::collections::{BTreeSet, HashMap};

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::currency;
use shared::base::id::{ClubId, ContactId};
use shared::base::text::capitalised;
use shared::engine::pipeline::{Committed, Planner};
use shared::formats::sheet::{Amounts, currency_in};
use shared::supporter::ledger::Totals;
use shared::supporter::{Club, Contact, Currencies, Position};

use crate::shell::ui::{self, Field, Tone};
use crate::shell::{OrganisationAdmin, with_query};

pub const PAGE_SIZE: usize = 50;

/// Where a page of a list starts.
#[derive(Default, Deserialize)]
pub struct After {
    after: Option<String>,
}

impl After {
    pub fn position(&self) -> Option<Position> {
        self.after.as_deref()?.parse().ok()
    }
}

pub fn next_page(admin: &OrganisationAdmin, after: Option<Position>) -> Markup {
    let url = after.map(|after| with_query(&admin.here(), &[("after", &after.to_string())]));
    html! { @if let Some(url) = url { div.pager { (ui::link_button("Next", &url).small()) } } }
}

/// Makes the change, and goes to the page that it names.
pub async fn saved(admin: &OrganisationAdmin, change: &dyn Planner) -> shared::Result<Response> {
    Ok(to_its_page(admin, &admin.apply(change).await?))
}

pub fn to_its_page(admin: &OrganisationAdmin, change: &Committed) -> Response {
    admin.redirect(change.result.as_str().unwrap_or("/admin"), "Saved.")
}

/// A form that posts to the page that it is on.
pub fn editor(admin: &OrganisationAdmin, fields: Markup) -> Markup {
    ui::card("Details", admin.form(admin.visit.uri.path(), html! { (fields) div.actions { (ui::button("Save")) } }))
}

/// `field` is where it was typed.
pub fn minor_units(field: &str, typed: &str, currency: &str) -> shared::Result<i64> {
    let beside_field = |error: Error| error.at(field);
    let written = currency_in(typed, currency).map_err(beside_field)?;
    if written != currency {
        let mismatch = format!("That amount is in {written}, but the currency chosen is {currency}.");
        return Err(Error::invalid(mismatch).at(field));
    }
    Amounts::TYPED.minor_units(typed, currency).map_err(beside_field)
}

/// A record keeps its currency even if that is no longer enabled.
pub async fn currency_select(admin: &OrganisationAdmin, chosen: &str) -> shared::Result<Field> {
    let mut codes = Currencies::enabled(&admin.reader).await?;
    if !codes.iter().any(|code| code == chosen) {
        codes.push(chosen.to_owned());
    }
    Ok(ui::select("Currency", "currency", codes.iter().map(|code| (code, code))).value(chosen))
}

pub fn state_select(names: impl IntoIterator<Item = &'static str>, chosen: &str) -> Field {
    ui::select("State", "state", names.into_iter().map(|name| (name, capitalised(name)))).value(chosen)
}

pub fn state_badge(name: &str) -> Markup {
    let tone = match name {
        "succeeded" | "active" | "created" => Tone::Good,
        "pending" => Tone::Info,
        "failed" => Tone::Bad,
        "refunded" | "lapsed" => Tone::Warning,
        _ => Tone::Neutral,
    };
    ui::badge(tone, &capitalised(name))
}

pub fn totals(totals: &Totals) -> Markup {
    html! {
        div.stats {
            (ui::stat("Donations", totals.count()))
            @for (code, total) in &totals.0 { (ui::stat(&format!("Total in {code}"), currency::format(total.cents, code))) }
        }
    }
}

/// The names of the contacts and clubs that a page mentions, by id.
pub struct Names<'a> {
    admin: &'a OrganisationAdmin,
    names: HashMap<String, String>,
}

impl<'a> Names<'a> {
    pub async fn of(
        admin: &'a OrganisationAdmin,
        contacts: BTreeSet<&ContactId>,
        clubs: BTreeSet<&ClubId>,
    ) -> shared::Result<Self> {
        let contacts = Vec::from_iter(contacts);
        let clubs = Vec::from_iter(clubs);
        let (contacts, clubs) =
            tokio::try_join!(admin.reader.get_many::<Contact>(&contacts), admin.reader.get_many::<Club>(&clubs))?;
        let contacts = contacts.iter().map(|contact| (contact.id.to_string(), contact.label().to_owned()));
        let clubs = clubs.iter().map(|club| (club.id.to_string(), club.details.name.clone()));
        Ok(Self { admin, names: contacts.chain(clubs).collect() })
    }

    pub fn name<'n>(&'n self, id: &'n str) -> &'n str {
        self.names.get(id).map_or(id, String::as_str)
    }

    pub fn contact(&self, id: &str) -> Markup {
        self.admin.link(&Contact::path(id), self.name(id))
    }

    pub fn club(&self, id: &str) -> Markup {
        self.admin.link(&Club::path(id), self.name(id))
    }
}
