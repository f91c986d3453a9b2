//! Settings → Plans.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::club::members::Who;
use shared::club::money::membership_set::MembershipSet;
use shared::club::money::plan_save::{MAX_NAME_LENGTH, PlanSave};
use shared::club::money::plans::{Interval, Plans};
use shared::club::money::subscriptions_list::SubscriptionsList;
use shared::engine::action::{Lookup, Page as Rows};
use shared::formats::table::decimal;

use super::parts::{PAGE_SIZE, amount_field, typed_cents};
use super::{PLANS, membership_changes, memberships, tabs};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Offset, Page, Query, Result, picked};

const INTERVALS: [(&str, &str); 3] = [("monthly", "Every month"), ("yearly", "Every year"), ("one_off", "Once")];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    name: String,
    amount: String,
    interval: Option<Interval>,
    months: Option<u8>,
    closed: bool,
}

#[derive(Deserialize)]
pub struct Joiner {
    #[serde(default)]
    member: Vec<String>,
    starts: Option<Date>,
}

pub async fn add(admin: ClubAdmin, form: Form<Typed>) -> Result<Response> {
    save(&admin, None, &form).await?;
    Ok(admin.redirect(PLANS, "Plan added."))
}

pub async fn edit(admin: ClubAdmin, Path(id): Path<String>, form: Form<Typed>) -> Result<Response> {
    save(&admin, Some(&id), &form).await?;
    Ok(admin.redirect(PLANS, "Plan saved."))
}

pub async fn subscribe(admin: ClubAdmin, Path(id): Path<String>, form: Form<Joiner>) -> Result<Response> {
    let (roster, plans) = tokio::try_join!(admin.reader.roster(), Plans::of(&admin.reader))?;
    let who = Who::ids(picked(roster, "member", &form.member)?.iter().map(|member| member.id.clone()));
    let plan = &plans.find(&id)?.id;
    let change = MembershipSet { who, plan: Some(plan.to_string()), starts: form.starts, ..MembershipSet::default() };
    admin.confirm_then(&form, &change, &format!("{PLANS}/{plan}"), "Saved.").await
}

async fn save(admin: &ClubAdmin, id: Option<&str>, typed: &Typed) -> shared::Result<()> {
    let change = PlanSave {
        id: id.map(str::to_owned),
        name: typed.name.clone(),
        interval: typed.interval.unwrap_or(Interval::Monthly),
        price_cents: typed_cents(&admin.reader, &typed.amount, 0)?,
        months: typed.months,
        closed: typed.closed,
    };
    admin.apply(&change).await.map(drop)
}

pub async fn list(admin: ClubAdmin) -> Result<Page> {
    let (roster, plans) = tokio::try_join!(admin.reader.roster(), Plans::of(&admin.reader))?;
    let rows = plans.all().iter().map(|plan| {
        let name = html! {
            (admin.link(&format!("{PLANS}/{}", plan.id), &plan.name))
            @if plan.closed { " " (ui::badge(Tone::Neutral, "Closed")) }
        };
        let members = roster.members().filter(|member| member.membership.plan.as_ref() == Some(&plan.name));
        [name, plan.terms(&admin.reader).render(), members.count().render()]
    });
    let fields = html! {
        (name_and_price(&admin, "", ""))
        div.row { (ui::select("Billed", "interval", INTERVALS)) (months_field()) }
        div.actions { (ui::button("Add plan")) }
    };
    let body = html! {
        (tabs(&admin))
        (ui::card("", ui::table(&["Plan", "Price", "Members"], rows).numeric(&[2]).empty("No plans yet.")))
        section.card.narrow { h2 { "New plan" } (admin.form(PLANS, fields)) }
    };
    Ok(admin.page("Plans", body).lead("What membership costs. Each period is invoiced on its first day."))
}

pub async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(Offset { offset }): Query<Offset>) -> Result<Page> {
    let club = &admin.reader;
    let page = Rows { limit: Some(PAGE_SIZE), offset };
    let lookup = SubscriptionsList { plan: Some(id.clone()), page, ..SubscriptionsList::default() };
    let (plans, found) = tokio::try_join!(Plans::of(club), lookup.run(club))?;
    let plan = plans.find(&id)?;
    let amount = decimal(plan.price_cents, &club.tenant().currency);
    let path = format!("{PLANS}/{}", plan.id);
    let fields = html! {
        (name_and_price(&admin, &plan.name, &amount))
        @if plan.interval == Interval::OneOff { (months_field().maybe(plan.months)) }
        (ui::checkbox("Closed to new members", "closed", "true", plan.closed).hint("Those on it are still billed."))
        p.muted { "A new price holds from each member’s next invoice." }
        div.actions { (ui::button("Save")) }
    };
    let joiner = html! {
        (admin.picker("Members to add", "member").several())
        (ui::field("Starts", "starts").kind("date").suggest(club.today()))
        div.actions { (ui::button("Put on this plan").quiet()) }
    };
    let body = html! {
        div.grid {
            (ui::card("Edit", admin.form(&path, fields)))
            @if !plan.closed { (ui::card("Add members", admin.form(&format!("{path}/members"), joiner))) }
        }
        section.card {
            h2 { "Members" }
            (memberships::table(&admin, &found.subscriptions).empty("No one is on this plan."))
            (ui::pager(&admin.url(&path), found.page, PAGE_SIZE))
        }
    };
    let page = admin.page(&plan.name, body).lead(plan.terms(club)).back("Plans", &admin.url(PLANS));
    Ok(page.actions(membership_changes::buttons(&admin, &[("plan", &plan.id)])))
}

fn name_and_price(admin: &ClubAdmin, name: &str, price: &str) -> Markup {
    html! {
        div.row {
            (ui::field("Name", "name").value(name).max_length(MAX_NAME_LENGTH).required())
            (amount_field(&admin.reader, "Price").value(price).required())
        }
    }
}

fn months_field() -> ui::Field {
    let field = ui::field("Lasts, in months", "months").kind("numeric");
    field.hint("For a plan that is billed once. Blank means until cancelled.")
}
