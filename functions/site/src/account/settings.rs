//! Settings → Your account.

use axum::response::Response;
use maud::{Markup, PreEscaped, html};
use qrcode::QrCode;
use qrcode::render::svg;
use serde::Deserialize;
use shared::Error;
use shared::base::secret::Secret;
use shared::identity::accounts::second_factor::{Enrolment, Proof};
use shared::identity::accounts::{second_factor, sign_in};

use super::sign_in::enter;
use super::{code_field, new_password_field, password_field};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, NoFields, Page, Query, Result, TenantAdmin, with_query};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Typed {
    password: String,
    new_password: String,
    code: String,
    salt: Option<String>,
}

pub(super) async fn change_password(admin: TenantAdmin, form: Form<Typed>) -> Result<Response> {
    let changed =
        sign_in::change_password(admin.app(), &admin.visit.arrival, &admin.session, &form.password, &form.new_password);
    Ok(renewed(&admin, &changed.await?, "Your password is changed, and other browsers are signed out."))
}

/// Leads to a new seed, at an address that a reload keeps, or turns codes on once the form comes back with one.
pub(super) async fn enrol(admin: TenantAdmin, form: Form<Typed>) -> Result<Response> {
    let services = &admin.visit.site.services;
    let enrolment = Enrolment::of(services, &admin.session, form.salt.as_deref()).await?;
    if form.salt.is_none() {
        return Ok(admin.redirect(&with_query(&path(&admin, "/two-step"), &[("salt", &enrolment.salt)]), ""));
    }
    let cookie = enrolment.finish(admin.app(), services, proof(&admin, &form)).await?;
    Ok(renewed(&admin, &cookie, "Two-step sign-in is on, and other browsers are signed out."))
}

pub(super) async fn turn_off(admin: TenantAdmin, form: Form<Typed>) -> Result<Response> {
    let cookie = second_factor::turn_off(admin.app(), &admin.visit.site.services, proof(&admin, &form)).await?;
    Ok(renewed(&admin, &cookie, "Two-step sign-in is off."))
}

pub(super) async fn sign_out_everywhere(admin: TenantAdmin, _: Form<NoFields>) -> Result<Response> {
    admin.session.end_all(admin.app()).await?;
    Ok(admin.visit.redirect("/sign-in", "You are signed out everywhere."))
}

fn proof<'a>(admin: &'a TenantAdmin, typed: &'a Typed) -> Proof<'a> {
    Proof { arrival: &admin.visit.arrival, session: &admin.session, password: &typed.password, code: &typed.code }
}

fn renewed(admin: &TenantAdmin, cookie: &Secret, notice: &str) -> Response {
    enter(&admin.visit, cookie, &admin.url(&path(admin, "")), notice)
}

fn path(admin: &TenantAdmin, rest: &str) -> String {
    format!("{}/settings/account{rest}", admin.visit.home())
}

pub(super) async fn show(admin: TenantAdmin) -> Page {
    let form = |rest, fields: Markup| admin.form(&path(&admin, rest), fields);
    let password = html! {
        (password_field("Current password")) (new_password_field("New password", "new_password")) (ui::button("Change password"))
    };
    let two_step = if admin.session.account.has_second_factor() {
        let fields =
            html! { (password_field("Your password")) (code_field()) (ui::button("Turn off").quiet().danger()) };
        html! { p { (ui::badge(Tone::Good, "On")) " Signing in takes a code too." } (form("/two-step-off", fields)) }
    } else {
        html! {
            p { (ui::badge(Tone::Neutral, "Off")) " With a code from your phone, a stolen password is not enough." }
            (form("/two-step", html! { (ui::button("Set up").quiet()) }))
        }
    };
    let browsers = html! {
        p { "A browser stays signed in for 7 days. Connected apps are not affected." }
        (form("/sign-out", html! { (ui::button("Sign out everywhere").quiet()) }))
    };
    let body = html! {
        div.grid {
            (ui::card("Password", form("/password", password)))
            div.stack { (ui::card("Two-step sign-in", two_step)) (ui::card("Browsers", browsers)) }
        }
    };
    admin.page("Your account", body).lead(format!("You sign in as {}.", admin.session.account.email))
}

#[derive(Deserialize)]
pub(super) struct Begun {
    salt: String,
}

pub(super) async fn show_enrolment(admin: TenantAdmin, Query(begun): Query<Begun>) -> Result<Page> {
    let enrolment = Enrolment::of(&admin.visit.site.services, &admin.session, Some(&begun.salt)).await?;
    let image = QrCode::new(&enrolment.uri).map_err(Error::internal)?.render::<svg::Color>().build();
    let without_prolog = &image[image.find("<svg").unwrap_or(0)..];
    let scan = html! {
        div.qr role="img" aria-label="QR code for your authenticator app" { (PreEscaped(without_prolog)) }
        p { "Or type this key into the app:" }
        (ui::code_block(&enrolment.seed))
    };
    let fields = html! { (ui::hidden("salt", &enrolment.salt)) (code_field()) (password_field("Your password")) (ui::button("Turn on")) };
    let body = html! {
        div.grid {
            (ui::card("1. Scan with an authenticator app", scan))
            (ui::card("2. Check that it works", admin.form(&path(&admin, "/two-step"), fields)))
        }
    };
    Ok(admin.page("Set up two-step sign-in", body).back("Your account", &admin.url(&path(&admin, ""))))
}
