//! Settings → Assistant.

use std::collections::BTreeSet;

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::currency;
use shared::base::error::At;
use shared::club::staff::assistant::RulesSave;
use shared::engine::action::{About, Risk};
use shared::engine::tenant::{Rules, TenantKind};

use crate::shell::{ClubAdmin, Form, Page, Result, ui};

const PATH: &str = "/dashboard/settings/assistant";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Choices {
    tools_on: BTreeSet<String>,
    max_audience: String,
    /// In whole units of the club's currency.
    max_amount: String,
    /// By label.
    approval_for: BTreeSet<String>,
}

pub(super) async fn save(admin: ClubAdmin, form: Form<Choices>) -> Result<Response> {
    let rules = Rules {
        tools_off: tools().map(|about| about.name.to_owned()).filter(|name| !form.tools_on.contains(name)).collect(),
        max_audience: whole_number(&form.max_audience).at("max_audience")?.map(|most| most as usize),
        max_amount_cents: whole_number(&form.max_amount).at("max_amount")?.map(|most| i64::from(most) * unit(&admin)),
        approval_for: Risk::OF_CHANGES.into_iter().filter(|risk| form.approval_for.contains(risk.label())).collect(),
    };
    admin.apply(&RulesSave(rules)).await?;
    Ok(admin.redirect(PATH, "Saved. The rules hold from the next request."))
}

fn tools() -> impl Iterator<Item = About> {
    shared::subjects::FOR_SITE.catalogue(TenantKind::Club).all().iter().map(|action| action.about)
}

fn unit(admin: &ClubAdmin) -> i64 {
    10_i64.pow(currency::decimals(&admin.tenant().currency))
}

fn whole_number(typed: &str) -> shared::Result<Option<u32>> {
    let number = Some(typed.trim()).filter(|typed| !typed.is_empty()).map(str::parse).transpose();
    number.map_err(|_| Error::invalid("Write each cap as a whole number, in digits alone, or leave it empty."))
}

pub(super) async fn show(admin: ClubAdmin) -> Page {
    let rules = &admin.tenant().rules;
    let approvals = html! {
        p.muted {
            "A connected app already waits for a person’s press before it sends, bills or redirects anything. "
            "For these kinds, every app and key needs an admin to press Approve on this site."
        }
        (ui::fieldset("Needs an admin’s approval", html! {
            @for kind in Risk::OF_CHANGES {
                (ui::checkbox(kind.label(), "approval_for", kind.label(), rules.approval_for.contains(&kind)))
            }
        }))
    };
    let amount = format!("Most money in one change ({})", admin.tenant().currency);
    let caps = html! {
        p.muted { "A larger change is refused. Leave a cap empty for no limit." }
        (ui::field("Most people in one change", "max_audience").kind("numeric").maybe(rules.max_audience))
        (ui::field(&amount, "max_amount").kind("numeric").maybe(rules.max_amount_cents.map(|most| most / unit(&admin))))
    };
    let tools = html! {
        p.muted { "Apps and keys can neither see nor call a tool that is unticked." }
        @for risk in [Risk::Lookup].into_iter().chain(Risk::OF_CHANGES) { hr; (tools_of(risk, rules)) }
    };
    let form = html! {
        div.grid.even { (ui::card("Approval", approvals)) (ui::card("Caps", caps)) }
        (ui::card("Tools", tools))
        (ui::button("Save rules"))
    };
    admin
        .page("Assistant", admin.form(PATH, form))
        .lead("What AI apps and keys may do in this club. These rules do not bind admins on this site.")
}

fn tools_of(risk: Risk, rules: &Rules) -> Markup {
    let boxes = html! {
        @for about in tools().filter(|about| about.risk == risk) {
            (ui::checkbox(about.title, "tools_on", about.name, !rules.tools_off.contains(about.name)))
        }
    };
    ui::fieldset(risk.label(), html! { div.row.choices { (boxes) } })
}
