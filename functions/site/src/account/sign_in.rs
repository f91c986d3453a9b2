//! Signing in and out.

use axum::response::{IntoResponse, Response};
use jiff::SignedDuration;
use maud::html;
use serde::Deserialize;
use shared::accounts::session::{self, Session};
use shared::accounts::sign_in;
use shared::secret::Secret;

use crate::shell::{Form, Page, PublicForm, Result, SESSION_COOKIE, Visit, ui, with_query};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Credentials {
    email: String,
    password: String,
    next: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Nothing {}

pub(super) async fn show(visit: Visit) -> Page {
    page(&visit, &Credentials { next: visit.parameter("next"), ..Credentials::default() })
}

pub(super) async fn submit(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Response {
    match sign_in::with_password(&visit.site.app, &visit.arrival, &form.email, &form.password).await {
        Ok(cookie) => enter(&visit, &cookie, own_path(&visit, form.next.as_deref()), ""),
        Err(error) => page(&visit, &form).error(&error).into_response(),
    }
}

pub(super) async fn sign_out(visit: Visit, _: Form<Nothing>) -> Result<Response> {
    Session::end(&visit.site.app, &visit.cookie(SESSION_COOKIE).unwrap_or_default()).await?;
    let sign_in = with_query("/sign-in", &[("next", &visit.parameter("next").unwrap_or_default())]);
    let forget = visit.set_cookie(SESSION_COOKIE, "", SignedDuration::ZERO);
    Ok(with_cookies(visit.redirect(&sign_in, "You are signed out."), forget))
}

/// Gives the browser its session, and sends it on.
pub(super) fn enter(visit: &Visit, cookie: &Secret, to: &str, notice: &str) -> Response {
    with_cookies(visit.redirect(to, notice), visit.set_cookie(SESSION_COOKIE, cookie.reveal(), session::LIFETIME))
}

fn with_cookies(mut response: Response, cookies: axum::http::HeaderMap) -> Response {
    for (name, value) in &cookies {
        response.headers_mut().append(name, value.clone());
    }
    response
}

/// Browsers read `//host` and `/\host` as other sites, and skip tabs and line breaks on the way.
fn own_path<'a>(visit: &Visit, next: Option<&'a str>) -> &'a str {
    let is_own = |next: &&str| {
        let rest = next.strip_prefix('/').filter(|rest| !rest.starts_with(['/', '\\']));
        rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_graphic()))
    };
    next.filter(is_own).unwrap_or(visit.home())
}

fn page(visit: &Visit, typed: &Credentials) -> Page {
    let body = html! {
        form method="post" action="/sign-in" {
            (ui::hidden("next", own_path(visit, typed.next.as_deref())))
            (ui::field("Email", "email").kind("email").autocomplete("username").value(&typed.email).required())
            (ui::field("Password", "password").kind("password").autocomplete("current-password").required())
            (ui::button("Sign in"))
        }
    };
    let whose = visit.organisation.as_ref().map_or("your club", |organisation| &organisation.name);
    visit.page("Sign in", body).lead(format!("For the admins of {whose}."))
}
