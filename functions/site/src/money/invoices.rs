//! The list of invoices, and making new ones.

use axum::response::Response;
use jiff::civil::Date;
use maud::{Render, html};
use serde::Deserialize;
use shared::club::members::{Match, Who};
use shared::club::money::MAX_TEXT_LENGTH;
use shared::club::money::invoices_create::InvoicesCreate;
use shared::club::money::invoices_list::{InvoicesList, StatusFilter};
use shared::engine::action::{Lookup, Page as Rows, WindowInput};

use super::parts::{PAGE_SIZE, amount_field, money, status_badge, typed_cents};
use super::{INVOICES, PAYMENTS, tabs};
use crate::audience::{self, Audience};
use crate::shell::{ClubAdmin, Form, Page, Query, Result, ui};

const NEW: &str = "/dashboard/invoices/new";
const STATUSES: [(&str, &str); 6] = [
    ("", "Any"),
    ("open", "Open"),
    ("overdue", "Overdue"),
    ("paid", "Paid"),
    ("credited", "Credited"),
    ("void", "Void"),
];

#[derive(Deserialize)]
pub struct Filters {
    member: Option<String>,
    name: Option<String>,
    status: Option<StatusFilter>,
    from: Option<Date>,
    offset: Option<usize>,
}

impl Filters {
    pub fn who(&self) -> Who {
        match (&self.member, self.name.as_deref().filter(|name| !name.trim().is_empty())) {
            (Some(id), _) => Who::ids([id.clone()]),
            (None, name) => Who {
                member_ids: None,
                filter: name.map(|name| Match { query: Some(name.to_owned()), ..Match::default() }),
            },
        }
    }

    pub fn dates(&self) -> WindowInput {
        WindowInput { from: self.from, to: None }
    }

    pub fn page(&self) -> Rows {
        Rows { limit: Some(PAGE_SIZE), offset: self.offset }
    }

    /// The fields that invoices and payments share.
    pub async fn fields(&self, admin: &ClubAdmin) -> Result<maud::Markup> {
        let roster = admin.reader.roster().await?;
        let name = self.member.as_deref().map(|id| roster.name_of(id)).or(self.name.as_deref());
        Ok(html! {
            (ui::field("Member or payer", "name").kind("search").maybe(name))
            (ui::field("Since", "from").kind("date").maybe(self.from))
        })
    }
}

pub async fn list(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let club = &admin.reader;
    let lookup =
        InvoicesList { who: filters.who(), status: filters.status, dates: filters.dates(), page: filters.page() };
    let found = lookup.run(club).await?;
    let rows = found.invoices.iter().map(|invoice| {
        [
            html! { a.nowrap href=(admin.url(&format!("{INVOICES}/{}", invoice.id))) { (invoice.number) } },
            invoice.payer.render(),
            invoice.description.render(),
            ui::date(invoice.due),
            status_badge(invoice.status, invoice.overdue_days),
            money(club, invoice.amount_cents),
            money(club, invoice.due_cents),
        ]
    });
    let fields = html! {
        (filters.fields(&admin).await?)
        (ui::select("Status", "status", STATUSES).maybe(admin.visit.parameter("status")))
        (ui::button("Search").quiet())
    };
    let body = html! {
        (tabs(&admin))
        (admin.search_form(INVOICES, fields))
        div.stats {
            (ui::stat("Invoiced", money(club, found.totals.amount_cents - found.totals.credited_cents)))
            (ui::stat("Paid", money(club, found.totals.paid_cents)))
            (ui::stat("Left to pay", money(club, found.totals.due_cents)))
            @if let Some(credit @ 1..) = found.credit_cents { (ui::stat("Credit", money(club, credit))) }
        }
        section.card {
            (ui::table(&["Invoice", "Payer", "For", "Pay by", "Status", "Amount", "Left to pay"], rows)
                .numeric(&[5, 6])
                .empty("No invoices to show."))
            (ui::pager(&admin.here(), found.page, PAGE_SIZE))
        }
    };
    let lead = html! {
        @match (found.window, filters.from) {
            (_, Some(from)) => { "Issued since " (ui::date(from)) "." }
            (Some(window), None) => { "Open invoices, and others issued since " (ui::date(window.from)) "." }
            (None, None) => "The longest due come first.",
        }
    };
    let actions = html! {
        (ui::link_button("Record a payment", &admin.url(&format!("{PAYMENTS}/new"))).quiet())
        (ui::link_button("New invoice", &admin.url(NEW)))
    };
    Ok(admin.page("Invoices", body).lead(lead).actions(actions))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    description: String,
    amount: String,
    split: bool,
    due: Option<Date>,
}

pub async fn create(admin: ClubAdmin, audience: Form<Audience>, form: Form<Draft>) -> Result<Response> {
    let who = audience.who(&admin.reader).await?;
    let cents = Some(typed_cents(&admin.reader, &form.amount, 1)?);
    let (amount_cents, split_cents) = if form.split { (None, cents) } else { (cents, None) };
    let change =
        InvoicesCreate { who, description: form.description.clone(), amount_cents, split_cents, due: form.due };
    admin.confirm_then(&form, &change, INVOICES, "Invoiced.").await
}

pub async fn new(admin: ClubAdmin) -> Result<Page> {
    let fields = html! {
        (audience::fields(&admin).await?)
        (ui::field("Description", "description").max_length(MAX_TEXT_LENGTH).required())
        div.row {
            (amount_field(&admin.reader, "Amount").required())
            (ui::field("Pay by", "due").kind("date").hint("In 14 days, if left blank."))
        }
        (ui::checkbox("Split the amount among them, instead of charging it to each", "split", "true", false))
        div.actions { (ui::button("Preview")) }
    };
    let body = html! { section.card.narrow { (admin.form(NEW, fields)) } };
    Ok(admin.page("New invoice", body).back("Invoices", &admin.url(INVOICES)))
}
