//! Signing in and out.

use axum::response::{IntoResponse, Response};
use jiff::SignedDuration;
use maud::html;
use serde::Deserialize;
use shared::base::error::Kind;
use shared::base::secret::Secret;
use shared::identity::accounts::session::{BrowserSession, Stage};
use shared::identity::accounts::{session, sign_in};

use super::{code_field, email_field, password_field};
use crate::Site;
use crate::shell::{Form, NoFields, Page, PublicForm, Result, SESSION_COOKIE, Visit, ui, with_query};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Credentials {
    pub email: String,
    pub password: String,
    pub code: String,
    next: String,
}

pub(super) async fn show(visit: Visit) -> Page {
    password_page(&visit, "", &visit.parameter("next").unwrap_or_default())
}

pub(super) async fn submit(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Response {
    let next = own_path(&visit, &form.next);
    match sign_in::with_password(&visit.site.app, &visit.arrival, &form.email, &form.password).await {
        Ok((cookie, Stage::SignedIn)) => enter(&visit, &cookie, next, ""),
        Ok((cookie, Stage::AwaitsCode)) => enter(&visit, &cookie, &with_query("/sign-in/code", &[("next", next)]), ""),
        Err(error) => password_page(&visit, &form.email, next).error(&error).into_response(),
    }
}

pub(super) async fn ask_for_code(visit: Visit) -> Page {
    code_page(&visit, &visit.parameter("next").unwrap_or_default())
}

pub(super) async fn submit_code(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Response {
    let (Site { app, services }, cookie) = (&visit.site, visit.cookie(SESSION_COOKIE).unwrap_or_default());
    let next = own_path(&visit, &form.next);
    match sign_in::with_code(app, services, &visit.arrival.host, &cookie, &form.code).await {
        Ok(cookie) => enter(&visit, &cookie, next, ""),
        Err(error) if error.kind == Kind::Unauthenticated => visit.redirect(&address(next), &error.for_people()),
        Err(error) => code_page(&visit, next).error(&error).into_response(),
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

/// Browsers read `//host` and `/\host` as other sites, and skip tabs and line breaks on the way.
fn own_path<'a>(visit: &Visit, next: &'a str) -> &'a str {
    let rest = next.strip_prefix('/').filter(|rest| !rest.starts_with(['/', '\\']));
    if rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_graphic())) { next } else { visit.home() }
}

fn password_page(visit: &Visit, email: &str, next: &str) -> Page {
    let body = html! {
        form method="post" action="/sign-in" {
            (ui::hidden("next", own_path(visit, next)))
            (email_field(email))
            (password_field("Password"))
            (ui::button("Sign in"))
        }
        p { a href="/reset" { "Can’t sign in?" } }
    };
    let whose = visit.organisation.as_ref().map_or("your club", |organisation| &organisation.name);
    visit.page("Sign in", body).lead(format!("For the admins of {whose}."))
}

fn code_page(visit: &Visit, next: &str) -> Page {
    let body = html! {
        form method="post" action="/sign-in/code" {
            (ui::hidden("next", own_path(visit, next))) (code_field()) (ui::button("Continue"))
        }
        p.muted { "Lost your phone? The operator of this service can reset your account." }
    };
    visit.page("One more step", body)
}
