//! The dashboard, members, groups and the activity log.

mod account;
mod activity;
mod dashboard;
mod editing;
mod family;
mod first_steps;
mod groups;
mod list;
mod organisation_log;
mod profile;
mod records;

use axum::Router;
use axum::routing::{get, post};
use maud::Markup;
use shared::Error;
use shared::base::text::capitalised;
use shared::club::roster::{Member, Roster, Status};
use shared::engine::action::Page;

use crate::Site;
use crate::shell::ui::{self, Tone};
use crate::shell::{Result, TenantAdmin};

pub(crate) const MEMBERS: &str = "/dashboard/members";
const GROUPS: &str = "/dashboard/groups";
const PAGE_SIZE: usize = 50;

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route("/dashboard", get(dashboard::show))
        .route(first_steps::SKIP, post(first_steps::skip))
        .route(MEMBERS, get(list::show))
        .route("/dashboard/members/new", get(editing::blank).post(editing::add))
        .route("/dashboard/members/{id}", get(profile::show))
        .route("/dashboard/members/{id}/edit", get(editing::show).post(editing::save))
        .route("/dashboard/members/{id}/family", post(family::link))
        .route("/dashboard/members/{id}/family/{person}", get(family::edit).post(family::change))
        .route(GROUPS, get(groups::list).post(groups::create))
        .route("/dashboard/groups/{id}", get(groups::show).post(groups::save))
        .route("/dashboard/groups/{id}/add", post(groups::add_members))
        .route("/dashboard/groups/{id}/remove", post(groups::remove_member))
        .route("/dashboard/groups/{id}/delete", post(groups::delete))
        .route("/dashboard/activity", get(activity::show))
        .route("/dashboard/activity/undo", post(activity::undo))
        .route("/admin/activity", get(activity::show))
        .route("/admin/activity/undo", post(activity::undo))
}

fn page_at(offset: Option<usize>) -> Page {
    Page { limit: Some(PAGE_SIZE), offset }
}

pub(crate) fn member_path(id: &str) -> String {
    format!("{MEMBERS}/{id}")
}

pub(crate) fn member_link(admin: &TenantAdmin, member: &Member) -> Markup {
    admin.link(&member_path(&member.id), &member.name)
}

fn existing<'a>(roster: &'a Roster, id: &str) -> Result<&'a Member> {
    let gone = || Error::not_found("This club has no such member. They may have been merged or erased.");
    Ok(&roster.member(id).ok_or_else(gone)?.value)
}

fn status_options() -> impl Iterator<Item = (&'static str, String)> {
    Status::ALL.into_iter().map(|status| (status.name(), capitalised(status.name())))
}

fn status_badge(status: Status) -> Markup {
    let tone = match status {
        Status::Active => Tone::Good,
        Status::Trial => Tone::Info,
        Status::Paused | Status::Lapsed => Tone::Warning,
        Status::Cancelled | Status::Inactive | Status::Contact => Tone::Neutral,
    };
    ui::badge(tone, &capitalised(status.name()))
}
