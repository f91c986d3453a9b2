//! Who is on which plan.

use maud::{Render, html};
use serde::Deserialize;
use shared::base::text;
use shared::club::members::Who;
use shared::club::money::plans::Plans;
use shared::club::money::subscriptions_list::{SubscriptionStatus as Status, SubscriptionView, SubscriptionsList};
use shared::engine::action::{Lookup, Page as Rows};

use super::parts::PAGE_SIZE;
use super::{MEMBERSHIPS, membership_changes, tabs};
use crate::members::member_path;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Page, Query, Result};

const STATUSES: [Status; 5] = [Status::Active, Status::Upcoming, Status::Paused, Status::Cancelled, Status::Ended];

#[derive(Deserialize)]
pub struct Filters {
    member: Option<String>,
    plan: Option<String>,
    status: Option<Status>,
    offset: Option<usize>,
}

pub async fn list(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let club = &admin.reader;
    let lookup = SubscriptionsList {
        who: filters.member.clone().map(|id| Who::ids([id])).unwrap_or_default(),
        plan: filters.plan.clone(),
        status: filters.status,
        page: Rows { limit: Some(PAGE_SIZE), offset: filters.offset },
    };
    let (found, plans, member) =
        tokio::try_join!(lookup.run(club), Plans::of(club), admin.filter_by(filters.member.as_deref()))?;
    let plans = plans.all().iter().map(|plan| (plan.id.as_str(), plan.name.as_str()));
    let statuses = STATUSES.map(|status| (status.name(), text::capitalised(status.name())));
    let body = html! {
        (tabs(&admin))
        (admin.search_form(MEMBERSHIPS, html! {
            (member)
            (ui::select("Plan", "plan", [("", "Any")].into_iter().chain(plans)).maybe(filters.plan.as_ref()))
            (ui::select("Status", "status", [("", "Any".to_owned())].into_iter().chain(statuses)).maybe(filters.status.map(Status::name)))
            (ui::button("Search").quiet())
        }))
        section.card {
            (table(&admin, &found.subscriptions).empty("No memberships to show."))
            (ui::pager(&admin.here(), found.page, PAGE_SIZE))
        }
    };
    let chosen = filters.member.as_deref().map(|member| ("member", member));
    let page = admin.page("Memberships", body).lead("Who is on which plan. Each change can be for one member or many.");
    Ok(page.actions(membership_changes::buttons(&admin, chosen.as_slice())))
}

pub fn table(admin: &ClubAdmin, subscriptions: &[SubscriptionView]) -> ui::Table {
    let rows = subscriptions.iter().map(|row| {
        let tone = match row.status {
            Status::Active => Tone::Good,
            Status::Upcoming => Tone::Info,
            Status::Paused => Tone::Warning,
            Status::Cancelled | Status::Ended => Tone::Neutral,
        };
        let status = html! {
            (ui::badge(tone, row.status.name()))
            @if let Some(from) = row.pause_from {
                span.hint { "Pause from " (ui::date(from)) @if let Some(until) = row.pause_until { " through " (ui::date(until)) } }
            }
            @if let Some(ends) = row.ends { span.hint { "Without it from " (ui::date(ends)) } }
        };
        [
            admin.link(&member_path(&row.member_id), &row.name),
            row.plan.render(),
            status,
            ui::date(row.starts),
            row.next_invoice.map(ui::date).unwrap_or_default(),
            membership_changes::row_button(admin, row),
        ]
    });
    ui::table(&["Member", "Plan", "Status", "Since", "Next invoice", ""], rows)
}
