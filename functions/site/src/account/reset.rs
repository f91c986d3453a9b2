//! A forgotten password.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::html;
use shared::identity::accounts::reset;
use shared::identity::accounts::reset::Reset;

use super::sign_in::Credentials;
use super::{email_field, new_password_field};
use crate::Site;
use crate::shell::{Page, PublicForm, Result, Visit, ui};

const TITLE: &str = "Reset your password";

pub(super) async fn ask(visit: Visit) -> Page {
    let page = if visit.site.services.mailer.is_some() {
        let form = html! { form method="post" action="/reset" { (email_field("")) (ui::button("Send me a link")) } };
        visit.page(TITLE, form).lead("We will mail you a link to choose a new one.")
    } else {
        visit.page(TITLE, html! { p { "This service sends no mail. Ask its operator for a reset link." } })
    };
    page.back("Sign in", "/sign-in")
}

pub(super) async fn request(visit: Visit, PublicForm(form): PublicForm<Credentials>) -> Result<Response> {
    let Site { app, services } = &visit.site;
    let origin = visit.organisation.as_ref().map_or_else(|| app.config.url.clone(), |own| own.url(&app.config));
    reset::request(app, services, &visit.arrival, &origin, &form.email).await?;
    Ok(visit.redirect("/sign-in", "If that address has an account, a link is on its way. It works for an hour."))
}

pub(super) async fn show(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    Ok(page(&visit, &Reset::open(&visit.site.app, &token).await?))
}

pub(super) async fn submit(
    visit: Visit,
    Path(token): Path<String>,
    PublicForm(form): PublicForm<Credentials>,
) -> Result<Response> {
    let reset = Reset::open(&visit.site.app, &token).await?;
    Ok(match reset.finish(&visit.site.app, &form.password).await {
        Ok(()) => visit.redirect("/sign-in", "Your password is changed. Sign in with it."),
        Err(error) => page(&visit, &reset).error(&error).into_response(),
    })
}

fn page(visit: &Visit, reset: &Reset) -> Page {
    let form =
        html! { form method="post" { (new_password_field("New password", "password")) (ui::button("Save password")) } };
    visit.page(TITLE, form).lead(format!("For {}. Every browser will be signed out.", reset.account.email))
}
