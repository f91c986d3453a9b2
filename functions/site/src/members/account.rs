//! A member's plan, and what is owed for them.

use maud::{Markup, Render, html};
use shared::Result;
use shared::base::text::capitalised;
use shared::club::money::invoices_list::{InvoicesList, StatusFilter};
use shared::club::money::subscriptions_list::{SubscriptionView, SubscriptionsList};
use shared::club::money::{Balance, amount};
use shared::club::roster::{Member, Roster};
use shared::engine::action::Lookup;

use super::member_link;
use super::records::only;
use crate::money::status_badge;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, with_query};

pub(super) async fn card(admin: &ClubAdmin, member: &Member, roster: &Roster) -> Result<Markup> {
    let club = &admin.reader;
    let (plans, open) = tokio::try_join!(
        SubscriptionsList { who: only(member), ..SubscriptionsList::default() }.run(club),
        InvoicesList { who: only(member), status: Some(StatusFilter::Open), ..InvoicesList::default() }.run(club)
    )?;
    let owed_by = |payer: &Member| amount(club, Balance::of(payer).map_or(0, |balance| balance.due_cents));
    let payer = roster.member(member.payer()).filter(|payer| payer.id != member.id);
    let plan = html! {
        @for plan in &plans.subscriptions { div { (terms(admin, plan)) } }
        @if plans.subscriptions.is_empty() { (member.membership.plan.as_deref().unwrap_or_default()) }
    };
    let mut facts = vec![("Plan", plan)];
    if let Some(payer) = payer {
        facts.push(("Paid for by", html! { (member_link(admin, payer)) ", who owes " (owed_by(payer)) }));
    }
    if payer.is_none() || Balance::of(member).is_some() {
        facts.push(("Owes", owed_by(member).render()));
    }
    let credit = amount(club, open.credit_cents.unwrap_or_default());
    facts.push((if payer.is_some() { "Family’s credit" } else { "Credit" }, credit.render()));
    let page = |text, path: &str, parameter, id: &str| {
        ui::link_button(text, &admin.url(&with_query(path, &[(parameter, id)]))).small()
    };
    let body = html! {
        (ui::facts(facts))
        @if !open.invoices.is_empty() { ul.lines { @for invoice in &open.invoices { li {
            (admin.link(&format!("/dashboard/invoices/{}", invoice.id), &invoice.number)) " "
            (status_badge(invoice.status, invoice.overdue_days))
            span.hint { (amount(club, invoice.due_cents)) " left to pay · " (invoice.description) }
        } } } }
        div.actions {
            (page("Invoices", "/dashboard/invoices", "member", &member.id))
            (page("New invoice", "/dashboard/invoices/new", "member", &member.id))
            (page("Record a payment", "/dashboard/invoices/payments/new", "payer", &member.id))
            (page("Pay link", "/dashboard/invoices/pay-links", "member", &member.id))
            (page("Change, pause or end the plan", "/dashboard/memberships/change", "member", &member.id))
        }
    };
    Ok(ui::card("Plan and balance", body))
}

fn terms(admin: &ClubAdmin, plan: &SubscriptionView) -> Markup {
    let dates = [
        ("starts", Some(plan.starts).filter(|&starts| starts > admin.reader.today())),
        ("paused from", plan.pause_from),
        ("paused until", plan.pause_until),
        ("ends", plan.ends),
        ("next invoice", plan.next_invoice),
    ];
    html! {
        (plan.plan) " " (ui::badge(Tone::Neutral, &capitalised(plan.status.name())))
        span.hint {
            (amount(&admin.reader, plan.price_cents)) " " (plan.interval.name())
            @for (what, date) in dates { @if let Some(date) = date { " · " (what) " " (ui::date(date)) } }
        }
    }
}
