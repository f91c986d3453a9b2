//! Settings → Assistant.

use std::collections::BTreeSet;

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::currency;
use shared::club::staff::assistant::RulesSave;
use shared::engine::action::Risk;
use shared::engine::tenant::{Rules, TenantKind};

use crate::shell::{ClubAdmin, Form, Page, ui};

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

pub(super) async fn show(admin: ClubAdmin) -> Page {
    let rules = &admin.tenant().rules;
    let choices = Choices {
        tools_on: tools_except(&rules.tools_off),
        max_audience: rules.max_audience.map(|most| most.to_string()).unwrap_or_default(),
        max_amount: rules.max_amount_cents.map(|most| (most / unit(&admin)).to_string()).unwrap_or_default(),
        approval_for: rules.approval_for.iter().map(|risk| risk.label().to_owned()).collect(),
    };
    page(&admin, &choices)
}

pub(super) async fn save(admin: ClubAdmin, form: Form<Choices>) -> Response {
    let saved = async {
        let rules = Rules {
            tools_off: tools_except(&form.tools_on),
            max_audience: whole_number(&form.max_audience)?.map(|most| most as usize),
            max_amount_cents: whole_number(&form.max_amount)?.map(|most| i64::from(most) * unit(&admin)),
            approval_for: Risk::OF_CHANGES
                .into_iter()
                .filter(|risk| form.approval_for.contains(risk.label()))
                .collect(),
        };
        admin.apply(&RulesSave(rules)).await
    };
    match saved.await {
        Ok(_) => admin.redirect(PATH, "Saved. The rules hold from the next request."),
        Err(error) => page(&admin, &form).error(&error).into_response(),
    }
}

fn tools_except(names: &BTreeSet<String>) -> BTreeSet<String> {
    shared::subjects::FOR_SITE
        .catalogue(TenantKind::Club)
        .all()
        .iter()
        .map(|action| action.about.name.to_owned())
        .filter(|name| !names.contains(name))
        .collect()
}

fn unit(admin: &ClubAdmin) -> i64 {
    10_i64.pow(currency::decimals(&admin.tenant().currency))
}

fn whole_number(typed: &str) -> shared::Result<Option<u32>> {
    let number = Some(typed.trim()).filter(|typed| !typed.is_empty()).map(str::parse).transpose();
    number.map_err(|_| Error::invalid("Write each cap as a whole number, in digits alone, or leave it empty."))
}

fn page(admin: &ClubAdmin, choices: &Choices) -> Page {
    let approvals = html! {
        p.muted { "An app always gets a preview first. For these kinds, an admin must also press Approve on this site." }
        (ui::fieldset("Needs an admin’s approval", html! {
            @for label in Risk::OF_CHANGES.map(Risk::label) {
                (ui::checkbox(label, "approval_for", label, choices.approval_for.contains(label)))
            }
        }))
    };
    let amount = format!("Most money in one change ({})", admin.tenant().currency);
    let caps = html! {
        p.muted { "A larger change is refused. Leave a cap empty for no limit." }
        (ui::field("Most people in one change", "max_audience").kind("numeric").value(&choices.max_audience))
        (ui::field(&amount, "max_amount").kind("numeric").value(&choices.max_amount))
    };
    let tools = html! {
        p.muted { "Apps and keys can neither see nor call a tool that is unticked." }
        @for risk in [Risk::Lookup].into_iter().chain(Risk::OF_CHANGES) { hr; (tools_of(risk, choices)) }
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

fn tools_of(risk: Risk, choices: &Choices) -> Markup {
    let tools = shared::subjects::FOR_SITE
        .catalogue(TenantKind::Club)
        .all()
        .iter()
        .map(|action| action.about)
        .filter(|about| about.risk == risk);
    let boxes = html! {
        @for about in tools {
            (ui::checkbox(about.title, "tools_on", about.name, choices.tools_on.contains(about.name)).hint(about.name))
        }
    };
    ui::fieldset(risk.label(), html! { div.row.choices { (boxes) } })
}
