//! Accepting an invitation to be an admin.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use shared::Error;
use shared::club::staff::invitations::Opened;

use super::new_password_field;
use super::sign_in::{Credentials, enter};
use crate::shell::{Failure, Form, NoFields, Page, PublicForm, Result, SignedIn, Visit, ui, with_query};

const ACCEPT: &str = "Accept invitation";
const WELCOME: &str = "Welcome. You are now an admin.";

pub(super) async fn show(visit: Visit, Path(token): Path<String>) -> Result<Page> {
    let opened = open(&visit, &token).await?;
    if opened.sets_password() {
        let fields = html! { (new_password_field("Choose a password", "password")) (ui::button(ACCEPT)) };
        return Ok(page(&visit, &opened, visit.form(visit.uri.path(), fields)));
    }
    let here = visit.uri.path();
    let body = match SignedIn::of(visit.clone()).await {
        Ok(user) if user.session.account.email == opened.invitation.email => {
            user.form(&format!("{here}/accept"), html! { (ui::button(ACCEPT)) })
        }
        Ok(user) => html! { p { "You are signed in with another address. Sign out first." } (user.sign_out(here)) },
        Err(Failure::SignIn(_)) => html! {
            p { "That address already has an account." }
            (ui::link_button("Sign in to accept", &with_query("/sign-in", &[("next", here)])))
        },
        Err(failure) => return Err(failure),
    };
    Ok(page(&visit, &opened, body))
}

pub(super) async fn with_password(
    visit: Visit,
    Path(token): Path<String>,
    PublicForm(form): PublicForm<Credentials>,
) -> Result<Response> {
    let opened = open(&visit, &token).await?;
    let cookie = opened.accept_with_password(&visit.site.app, &visit.arrival.host, &form.password).await?;
    Ok(enter(&visit, &cookie, &home(&visit, &opened), WELCOME))
}

pub(super) async fn with_account(user: SignedIn, Path(token): Path<String>, _: Form<NoFields>) -> Result<Response> {
    let opened = open(&user.visit, &token).await?;
    opened.accept_as(user.app(), &user.visit.site.services, &user.session).await?;
    Ok(user.visit.redirect(&home(&user.visit, &opened), WELCOME))
}

async fn open(visit: &Visit, token: &str) -> Result<Opened> {
    let opened = Opened::of(&visit.site.app, token).await?;
    if visit.organisation.as_ref().is_some_and(|own| own.id != opened.tenant().id) {
        return Err(
            Error::not_found("This invitation belongs to another address. Open its link as it was sent.").into()
        );
    }
    Ok(opened)
}

fn home(visit: &Visit, opened: &Opened) -> String {
    let club = if opened.invitation.member.is_some() { opened.tenant().slug.as_str() } else { "" };
    with_query(visit.home(), &[("club", club)])
}

fn page(visit: &Visit, opened: &Opened, body: Markup) -> Page {
    let lead = format!("You are invited to be an admin, as {}.", opened.invitation.email);
    visit.page(format!("Join {}", opened.tenant().name), body).lead(lead)
}
