//! Changes that wait for a person: their list, and the page on which an admin answers one.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::club::roster::Roster;
use shared::engine::action::Reader;
use shared::engine::pipeline::approval;
use shared::engine::pipeline::approval::{Approval, Decision, Fate};
use shared::engine::principal::Principal;
use shared::engine::tenant::{Admin, Tenant};

use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Failure, Form, Page, Result, SignedIn, with_query};

pub(super) const LIST: &str = "/dashboard/approvals";

#[derive(Deserialize)]
pub(super) struct Answer {
    decision: Decision,
}

pub(super) async fn list(admin: ClubAdmin) -> Result<Page> {
    let (requests, roster) = tokio::try_join!(approval::list(admin.app(), &admin.principal), admin.reader.roster())?;
    let table = |waiting: bool| {
        let shown = requests.iter().filter(|(_, fate)| matches!(fate, Fate::Waiting { .. }) == waiting);
        let rows = shown.map(|(request, fate)| {
            let (label, tone, _) = words(*fate);
            [
                html! { a href=(request.path(&admin.tenant().id)) { (request.preview.summary) } },
                asker(request, roster),
                ui::time(request.asked_at, admin.reader.zone()),
                ui::badge(tone, label),
            ]
        });
        ui::table(&["Change", "Asked by", "When", "State"], rows)
    };
    let body = html! {
        (ui::card("Waiting", table(true).empty("Nothing is waiting.")))
        (ui::card("In the last day", table(false).empty("Nothing else was asked.")))
    };
    Ok(admin.page("Approvals", body).lead("Changes that an app or a key may make only once a person agrees."))
}

pub(super) async fn show(user: SignedIn, Path((tenant, id)): Path<(String, String)>) -> Result<Page> {
    let admin = admin_of(&user, &tenant).await?;
    let club = Reader::new(user.app(), &admin)?;
    let ((request, fate), roster) = tokio::try_join!(approval::find(user.app(), &admin, &id), club.roster())?;
    let (label, tone, outcome) = words(fate);
    let is_waiting = matches!(fate, Fate::Waiting { .. });
    let mut facts = vec![("Club", html! { (club.tenant().name) }), ("Asked by", asker(&request, roster))];
    if let Some(decider) = &request.decided_by {
        let what = if fate == Fate::Declined { "Declined by" } else { "Approved by" };
        facts.push((what, html! { (name_of(decider, roster)) }));
    } else if request.pressed.is_some() {
        facts.push(("Approved", html! { "In the app" }));
    }
    let open_until = if let Fate::Waiting { until } | Fate::Approved { until } = fate { Some(until) } else { None };
    facts.extend(open_until.map(|until| ("Open until", ui::time(until, club.zone()))));
    let buttons = html! {
        div.actions {
            @if is_waiting { (ui::button("Approve").sends("decision", "approve")) }
            (ui::button("Decline").sends("decision", "decline").quiet())
        }
    };
    let body = html! {
        (ui::notice(tone, outcome))
        @if request.is_test { (ui::notice(Tone::Warning, "A test key asked for this, so it saves, charges and sends nothing.")) }
        (ui::facts(facts))
        (ui::card("", ui::preview(&request.preview)))
        @if open_until.is_some() { (user.form(user.visit.uri.path(), buttons)) }
        p { a href=(with_query(LIST, &[("club", &club.tenant().slug)])) { "All approvals" } }
        (user.sign_out(user.visit.uri.path()))
    };
    Ok(user.visit.page(if is_waiting { "Approve this change?" } else { label }, body).wide())
}

pub(super) async fn decide(
    user: SignedIn,
    Path((tenant, id)): Path<(String, String)>,
    form: Form<Answer>,
) -> Result<Response> {
    approval::decide(user.app(), &admin_of(&user, &tenant).await?, &id, form.decision).await?;
    Ok(user.visit.redirect(user.visit.uri.path(), ""))
}

/// A fate's name, its tone, and what it means.
fn words(fate: Fate) -> (&'static str, Tone, &'static str) {
    match fate {
        Fate::Waiting { .. } => ("Waiting", Tone::Info, "Nothing has been changed yet."),
        Fate::Approved { .. } => ("Approved", Tone::Good, "Approved. Go back to the app and confirm the change there."),
        Fate::Declined => ("Declined", Tone::Neutral, "This was declined. Nothing was changed."),
        Fate::Done => ("Done", Tone::Good, "The change was made."),
        Fate::Rehearsed => ("Tested", Tone::Neutral, "The test key confirmed it. Nothing was changed."),
        Fate::Expired => {
            ("Expired", Tone::Neutral, "This ran out of time. Nothing was changed. The app can ask again.")
        }
    }
}

fn asker(request: &Approval, roster: &Roster) -> Markup {
    html! {
        (request.actor.name)
        @if let Some(admin) = &request.actor.admin { ", for " (name_of(admin, roster)) }
        @if request.is_test { " " (ui::badge(Tone::Warning, "Test key")) }
    }
}

fn name_of<'a>(admin: &Admin, roster: &'a Roster) -> &'a str {
    admin.member.as_deref().map_or("an admin", |member| roster.name_of(member))
}

async fn admin_of(user: &SignedIn, tenant: &str) -> Result<Principal> {
    let admin = Tenant::load(user.app(), tenant).await?.and_then(|tenant| user.session.principal(tenant));
    admin.ok_or_else(|| Failure::NotAnAdmin(user.sign_out(user.visit.uri.path())))
}
