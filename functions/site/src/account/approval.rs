//! An admin's approval of a change that an app previewed. Only this page proves that a person agreed.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;
use shared::engine::action::Reader;
use shared::engine::pipeline;
use shared::engine::principal::Principal;
use shared::engine::tenant::Tenant;

use crate::shell::ui::{self, Tone};
use crate::shell::{Failure, Form, Page, Result, SignedIn};

#[derive(Deserialize)]
pub(super) struct Answer {
    decision: Decision,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Approve,
    Decline,
}

pub(super) async fn show(user: SignedIn, Path((tenant, id)): Path<(String, String)>) -> Result<Page> {
    let admin = admin_of(&user, &tenant).await?;
    let club = Reader::new(user.app(), &admin)?;
    let (pending, roster) = tokio::try_join!(pipeline::pending_approval(user.app(), &admin, &id), club.roster())?;
    let member = pending.actor.admin.as_ref().and_then(|admin| admin.member.as_deref());
    let buttons = html! {
        div.actions {
            @if !pending.approved { (ui::button("Approve").sends("decision", "approve")) }
            (ui::button("Decline").sends("decision", "decline").quiet())
        }
    };
    let body = html! {
        @if pending.approved { (ui::notice(Tone::Good, "Approved. Go back to the app and confirm the change there.")) }
        (ui::facts([
            ("Club", html! { (club.tenant().name) }),
            ("Asked by", html! { (pending.actor.name) @if let Some(member) = member { ", for " (roster.name_of(member)) } }),
            ("Open until", ui::time(pending.expires, club.zone())),
        ]))
        @if let Some(preview) = &pending.preview { (ui::card("", ui::preview(preview))) }
        (user.form(user.visit.uri.path(), buttons))
        (user.sign_out(user.visit.uri.path()))
    };
    Ok(user.visit.page("Approve this change?", body).lead("Nothing has been changed yet.").wide())
}

pub(super) async fn decide(
    user: SignedIn,
    Path((tenant, id)): Path<(String, String)>,
    form: Form<Answer>,
) -> Result<Response> {
    let admin = admin_of(&user, &tenant).await?;
    match form.decision {
        Decision::Approve => {
            pipeline::approve(user.app(), &admin, &id).await?;
            Ok(user.visit.redirect(user.visit.uri.path(), ""))
        }
        Decision::Decline => {
            pipeline::decline(user.app(), &admin, &id).await?;
            Ok(user
                .visit
                .page("Declined", html! { p { "Nothing was changed. You can close this page." } })
                .into_response())
        }
    }
}

async fn admin_of(user: &SignedIn, tenant: &str) -> Result<Principal> {
    let admin = Tenant::load(user.app(), tenant).await?.and_then(|tenant| user.session.principal(tenant));
    admin.ok_or_else(|| Failure::NotAnAdmin(user.sign_out(user.visit.uri.path())))
}
