//! The dashboard's card for a new club. It stays until each step is done or skipped.

use std::collections::HashSet;

use axum::response::Response;
use maud::{Markup, html};
use shared::club::staff::invitations;
use shared::club::summary::first_steps::{FirstStep, SkippedSteps, StepSkip};
use shared::engine::tenant::Rules;
use shared::identity::keys;
use shared::identity::oauth::grants;

use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Result};

pub(super) const SKIP: &str = "/dashboard/first-steps";

struct Step {
    step: FirstStep,
    name: &'static str,
    path: &'static str,
    text: [&'static str; 2],
    is_done: bool,
}

pub(super) async fn card(admin: &ClubAdmin) -> shared::Result<Markup> {
    let club = &admin.reader;
    let (roster, skipped, invitations, keys, grants) = tokio::try_join!(
        club.roster(),
        club.get::<SkippedSteps>(""),
        invitations::list(club),
        keys::list(admin.app(), &admin.principal),
        grants::list(admin.app(), &admin.principal)
    )?;
    let admins = club.tenant().admins.iter().map(|admin| &admin.member);
    let staff: HashSet<&str> =
        admins.chain(invitations.iter().map(|it| &it.member)).flatten().map(|id| id.as_str()).collect();
    let steps = [
        Step {
            step: FirstStep::Members,
            name: "members",
            path: "/dashboard/import",
            text: ["Import your members", " from a spreadsheet or your old system."],
            is_done: roster.members().any(|member| !staff.contains(member.id.as_str())),
        },
        Step {
            step: FirstStep::Assistant,
            name: "assistant",
            path: "/dashboard/settings/connections",
            text: ["Connect an assistant", " such as Claude or ChatGPT."],
            is_done: !keys.is_empty() || !grants.is_empty(),
        },
        Step {
            step: FirstStep::Rules,
            name: "rules",
            path: "/dashboard/settings/assistant",
            text: ["Choose what it may do", " without your approval, or skip this to keep the usual rules."],
            is_done: club.tenant().rules != Rules::default(),
        },
    ];
    let is_skipped = |step: &Step| skipped.as_ref().is_some_and(|skipped| skipped.steps.contains(&step.step));
    if steps.iter().all(|step| step.is_done || is_skipped(step)) {
        return Ok(Markup::default());
    }
    let list = html! { ol.lines { @for step in &steps { li { div.title {
        span { (admin.link(step.path, step.text[0])) (step.text[1]) }
        @if step.is_done {
            (ui::badge(Tone::Good, "Done"))
        } @else if is_skipped(step) {
            (ui::badge(Tone::Neutral, "Skipped"))
        } @else {
            (admin.form(SKIP, html! { (ui::hidden("step", step.name)) (ui::button("Skip").small()) }))
        }
    } } } } };
    Ok(ui::card("First steps", list))
}

pub(super) async fn skip(admin: ClubAdmin, form: Form<StepSkip>) -> Result<Response> {
    admin.apply(&form.value).await?;
    Ok(admin.redirect(admin.visit.home(), "That step is skipped."))
}
