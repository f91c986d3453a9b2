//! Signing in and out.

use axum::response::Response;
use jiff::SignedDuration;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::error::Kind;
use shared::base::secret::Secret;
use shared::identity::accounts::session::{BrowserSession, Stage};
use shared::identity::accounts::{session, sign_in};

use super::{code_field, email_field, password_field};
use crate::Site;
use crate::shell::{Form, NoFields, Page, PublicForm, Result, SESSION_COOKIE, Visit, is_own_path, ui, with_query};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Credentials {
    pub email: String,
    pub password: String,
    pub code: String,
    next: String,
}

pub(super) async fn submit(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Result<Response> {
    let next = own_path(&visit, &form.next);
    Ok(match sign_in::with_password(&visit.site.app, &visit.arrival, &form.email, &form.password).await? {
        (cookie, Stage::SignedIn) => enter(&visit, &cookie, next, ""),
        (cookie, Stage::AwaitsCode) => enter(&visit, &cookie, &with_query("/sign-in/code", &[("next", next)]), ""),
    })
}

pub(super) async fn submit_code(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Result<Response> {
    let (Site { app, services }, cookie) = (&visit.site, visit.cookie(SESSION_COOKIE).unwrap_or_default());
    let next = own_path(&visit, &form.next);
    match sign_in::with_code(app, services, &visit.arrival.host, &cookie, &form.code).await {
        Ok(cookie) => Ok(enter(&visit, &cookie, next, "")),
        Err(error) if error.kind == Kind::Unauthenticated => Ok(visit.redirect(&address(next), &error.for_people())),
        Err(error) => Err(error.at("code").into()),
    }
}

pub(super) async fn sign_out(visit: Visit, _: Form<NoFields>) -> Result<Response> {
    BrowserSession::end(&visit.site.app, &visit.cookie(SESSION_COOKIE).unwrap_or_default()).await?;
    let response = visit.redirect(&address(&visit.parameter("next").unwrap_or_default()), "You are signed out.");
    Ok(with_session(response, &visit, "", SignedDuration::ZERO))
}

/// Gives the browser its session, and sends it on.
pub(super) fn enter(visit: &Visit, cookie: &Secret, to: &str, notice: &str) -> Response {
    with_session(visit.redirect(to, notice), visit, cookie.reveal(), session::LIFETIME)
}

fn with_session(mut response: Response, visit: &Visit, cookie: &str, lifetime: SignedDuration) -> Response {
    for (name, value) in &visit.set_cookie(SESSION_COOKIE, cookie, lifetime) {
        response.headers_mut().append(name, value.clone());
    }
    response
}

fn address(next: &str) -> String {
    with_query("/sign-in", &[("next", next)])
}

fn own_path<'a>(visit: &Visit, next: &'a str) -> &'a str {
    if is_own_path(next) { next } else { visit.home() }
}

fn next_field(visit: &Visit) -> Markup {
    ui::hidden("next", own_path(visit, &visit.parameter("next").unwrap_or_default()))
}

pub(super) async fn show(visit: Visit) -> Page {
    let fields = html! { (next_field(&visit)) (email_field()) (password_field("Password")) (ui::button("Sign in")) };
    let body = html! {
        (visit.form("/sign-in", fields))
        p { a href="/reset" { "Can’t sign in?" } }
    };
    let whose = visit.organisation.as_ref().map_or("your club", |organisation| &organisation.name);
    visit.page("Sign in", body).lead(format!("For the admins of {whose}."))
}

pub(super) async fn ask_for_code(visit: Visit) -> Page {
    let body = html! {
        (visit.form("/sign-in/code", html! { (next_field(&visit)) (code_field()) (ui::button("Continue")) }))
        p.muted { "Lost your phone? The operator of this service can reset your account." }
    };
    visit.page("One more step", body)
}
