//! A forgotten password.

use axum::extract::Path;
use axum::response::Response;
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
        let form = visit.form("/reset", html! { (email_field()) (ui::button("Send me a link")) });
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
    let reset = Reset::open(&visit.site.app, &token).await?;
    let fields = html! { (new_password_field("New password", "password")) (ui::button("Save password")) };
    let lead = format!("For {}. Every browser will be signed out.", reset.account.email);
    Ok(visit.page(TITLE, visit.form(visit.uri.path(), fields)).lead(lead))
}

pub(super) async fn submit(
    visit: Visit,
    Path(token): Path<String>,
    PublicForm(form): PublicForm<Credentials>,
) -> Result<Response> {
    let reset = Reset::open(&visit.site.app, &token).await?;
    reset.finish(&visit.site.app, &form.password).await?;
    Ok(visit.redirect("/sign-in", "Your password is changed. Sign in with it."))
}
