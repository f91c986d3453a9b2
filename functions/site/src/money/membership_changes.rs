//! Starting, changing, pausing and ending plans, for one member or many.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::club::money::membership_cancel::{CancelSeveral, MembershipCancel};
use shared::club::money::membership_set::MembershipSet;
use shared::club::money::plans::Plans;
use shared::club::money::subscriptions_list::SubscriptionView;
use shared::engine::pipeline::Planner;

use super::{MEMBERSHIPS, PLANS};
use crate::audience::{self, Audience};
use crate::shell::{ClubAdmin, Failure, Form, Page, Result, ui, with_query};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Change,
    Pause,
    Resume,
    End,
}

/// Each with its path's last segment, and its title.
const STEPS: [(Step, &str, &str); 4] = [
    (Step::Change, "change", "Start or change a plan"),
    (Step::Pause, "pause", "Pause"),
    (Step::Resume, "resume", "Resume"),
    (Step::End, "end", "End"),
];

#[derive(Deserialize)]
pub struct Terms {
    plan: Option<String>,
    starts: Option<Date>,
    bill_from: Option<Date>,
    pause_from: Option<Date>,
    pause_until: Option<Date>,
    effective: Option<Date>,
}

impl Step {
    fn named(given: &str) -> Result<Self> {
        STEPS.iter().find(|(_, name, _)| *name == given).map(|(step, ..)| *step).ok_or_else(Failure::no_such_page)
    }
}

/// `chosen` says whom the forms open with.
pub fn buttons(admin: &ClubAdmin, chosen: &[(&str, &str)]) -> Markup {
    html! {
        @for (_, name, title) in STEPS {
            (ui::link_button(title, &admin.url(&with_query(&format!("{MEMBERSHIPS}/{name}"), chosen))).quiet())
        }
    }
}

pub fn row_button(admin: &ClubAdmin, row: &SubscriptionView) -> Markup {
    let path = with_query(&format!("{MEMBERSHIPS}/change"), &[("member", &row.member_id)]);
    ui::link_button("Change", &admin.url(&path)).small().render()
}

pub async fn show(admin: ClubAdmin, Path(given): Path<String>) -> Result<Page> {
    let club = &admin.reader;
    let step = Step::named(&given)?;
    let (who, plans) = tokio::try_join!(audience::fields(&admin), Plans::of(club))?;
    let open = Vec::from_iter(plans.all().iter().filter(|plan| !plan.closed));
    let date = |label, name| ui::field(label, name).kind("date");
    let (title, lead, terms) = match step {
        Step::Change => (
            "Start or change a plan",
            "The new plan takes the place of their present one. Nothing is prorated.",
            html! {
                @let offered = open.iter().map(|plan| (plan.id.as_str(), format!("{} ({})", plan.name, plan.terms(club))));
                (ui::select("New plan", "plan", [("", "Choose a plan".to_owned())].into_iter().chain(offered)).required())
                div.row {
                    (date("Starts", "starts").suggest(club.today()).hint("Renewals fall on this day."))
                    (date("Invoice from", "bill_from").hint("Only if earlier periods were paid elsewhere."))
                }
            },
        ),
        Step::Pause => (
            "Pause plans",
            "A month that starts in the pause is free. A yearly renewal waits for it to end.",
            html! {
                div.row {
                    (date("First day", "pause_from").suggest(club.today()).required())
                    (date("Last day", "pause_until").hint("If blank, until you resume it."))
                }
            },
        ),
        Step::Resume => ("Resume plans", "Their pause ends today.", Markup::default()),
        Step::End => (
            "End memberships",
            "Billing stops. Their records, bookings and invoices stay, and nothing is refunded.",
            date("First day without membership", "effective").suggest(club.today()).render(),
        ),
    };
    let query = admin.visit.uri.query().unwrap_or_default();
    let tabs = STEPS.map(|(it, name, text)| (text, admin.url(&format!("{MEMBERSHIPS}/{name}?{query}")), it == step));
    let body = html! {
        (ui::tabs("What to do", tabs))
        @if step == Step::Change && open.is_empty() {
            (ui::empty(html! { "The club has no open plan. " (admin.link(PLANS, "Add one")) " first." }))
        } @else {
            section.card.narrow {
                (admin.form(admin.visit.uri.path(), html! { (who) (terms) div.actions { (ui::button("Preview")) } }))
            }
        }
    };
    Ok(admin.page(title, body).lead(lead).back("Memberships", &admin.url(MEMBERSHIPS)))
}

pub async fn make(
    admin: ClubAdmin,
    Path(given): Path<String>,
    audience: Form<Audience>,
    form: Form<Terms>,
) -> Result<Response> {
    let step = Step::named(&given)?;
    let who = audience.who(&admin.reader).await?;
    let only = who.member_ids.as_ref().filter(|ids| ids.len() == 1).map(|ids| ids[0].clone());
    let next = with_query(MEMBERSHIPS, &[("member", only.as_deref().unwrap_or_default())]);
    let Terms { starts, bill_from, pause_from, pause_until, effective, .. } = form.value;
    let plain = MembershipSet { who, ..MembershipSet::default() };
    let (change, done): (Box<dyn Planner>, _) = match (step, only) {
        (Step::Change, _) => {
            let plan = form.plan.clone().ok_or_else(|| Error::invalid("Choose a plan.").at("plan"))?;
            (Box::new(MembershipSet { plan: Some(plan), starts, bill_from, ..plain }), "Saved.")
        }
        (Step::Pause, _) => {
            let pause_from = pause_from.or(Some(admin.reader.today()));
            (Box::new(MembershipSet { pause_from, pause_until, ..plain }), "The pause is saved.")
        }
        (Step::Resume, _) => (Box::new(MembershipSet { resume: true, ..plain }), "Saved."),
        (Step::End, Some(member)) => (Box::new(MembershipCancel { member, effective }), "The end is saved."),
        (Step::End, None) => (Box::new(CancelSeveral { who: plain.who, effective }), "The end is saved."),
    };
    admin.confirm_then(&form, change.as_ref(), &next, done).await
}
