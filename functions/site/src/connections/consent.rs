//! The authorization endpoint: the page on which an admin says yes or no to an app.
//!
//! The form posts to the page's own address, so the request is checked afresh and nothing is stored until a yes.
//! Every redirect is a 303, which no browser follows with the form's fields (RFC 9700 §4.12).

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::engine::principal::{Access, Principal};
use shared::identity::oauth::authorize::{Allowed, Authorization, Rejection};
use shared::identity::oauth::{Code, Issuer, Parameters, Refusal, scope};

use crate::shell::ui::{self, Tone};
use crate::shell::{Failure, Form, Page, Result, SignedIn, Visit};

/// The site's policy without `form-action`, which browsers hold against every redirect that follows a form:
/// an app's callback may pass the code on to any host or scheme.
fn policy() -> [(header::HeaderName, header::HeaderValue); 1] {
    [(header::CONTENT_SECURITY_POLICY, crate::shell::policy_with(""))]
}

#[derive(Deserialize)]
pub(super) struct Answer {
    decision: Decision,
    /// Its slug.
    club: Option<String>,
    #[serde(default)]
    access: Allowed,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Allow,
    Deny,
}

pub(super) async fn ask(visit: Visit) -> Result<Response> {
    let admin = match SignedIn::of(visit.clone()).await {
        Err(Failure::SignIn(_)) => None,
        admin => Some(admin?),
    };
    match (read(&visit, admin.is_some()).await, admin) {
        (Ok(request), Some(admin)) => Ok((policy(), page(&admin, &request, &tenants(&admin).await?)).into_response()),
        (Ok(_), None) => Ok(rejected(&visit, Rejection::SignInFirst)),
        (Err(rejection), _) => Ok(rejected(&visit, rejection)),
    }
}

pub(super) async fn answer(visit: Visit, form: Result<Form<Answer>>) -> Result<Response> {
    // A session that ended while the page was open leads back to this page.
    let admin = match SignedIn::of(visit.clone()).await {
        Err(Failure::SignIn(_)) => return Ok(rejected(&visit, Rejection::SignInFirst)),
        admin => admin?,
    };
    let form = form?;
    let request = match read(&visit, true).await {
        Ok(request) => request,
        Err(rejection) => return Ok(rejected(&visit, rejection)),
    };
    if form.decision == Decision::Deny {
        return Ok(Redirect::to(&request.deny()).into_response());
    }
    let tenants = tenants(&admin).await?;
    let picked = match (&form.club, tenants.as_slice()) {
        (Some(slug), _) if visit.organisation.is_none() => tenants.iter().find(|club| club.tenant().slug == *slug),
        (_, [only]) => Some(only),
        _ => None,
    };
    let picked = picked.ok_or_else(|| Failure::NotAnAdmin(admin.sign_out(visit.target())))?;
    let location = request.approve(admin.app(), picked, form.access).await?;
    Ok(Redirect::to(&location).into_response())
}

async fn read(visit: &Visit, signed_in: bool) -> Result<Authorization, Rejection> {
    let app = &visit.site.app;
    let query = Parameters::from_form(visit.uri.query().unwrap_or_default().as_bytes());
    Authorization::read(app, &Issuer::named_by(&app.config, &visit.arrival.host)?, &query, signed_in).await
}

/// What the account runs at this address.
async fn tenants(admin: &SignedIn) -> shared::Result<Vec<Principal>> {
    match &admin.visit.organisation {
        Some(organisation) => Ok(Vec::from_iter(admin.session.principal(organisation.clone()))),
        None => admin.session.clubs(admin.app()).await,
    }
}

fn rejected(visit: &Visit, rejection: Rejection) -> Response {
    match rejection {
        Rejection::SignInFirst => Failure::SignIn(visit.target().to_owned()).into_response(),
        Rejection::Unanswerable(refusal) => explain(&refusal, Markup::default()),
        Rejection::ForApp { location, unasked: true, .. } => Redirect::to(&location).into_response(),
        Rejection::ForApp { refusal, location, host, .. } => {
            explain(&refusal, html! { (ui::link_button(&format!("Go back to {host}"), &location).quiet()) })
        }
    }
}

fn explain(refusal: &Refusal, way_back: Markup) -> Response {
    let body = html! {
        (ui::notice(Tone::Bad, html! { (refusal.description) " (" code { (refusal.code.name()) } ")" }))
        p { "Nothing was shared. Start again from the app. If this comes back, remove the server there and add it anew." }
        (way_back)
    };
    let status = if refusal.code == Code::ServerError { refusal.code.status() } else { StatusCode::BAD_REQUEST };
    (status, Page::public("This app cannot be connected", body)).into_response()
}

fn page(admin: &SignedIn, request: &Authorization, tenants: &[Principal]) -> Page {
    let here = admin.visit.target();
    let organisation = admin.visit.organisation.as_ref();
    let yes = if organisation.is_some() { "Authorize" } else { "Allow" };
    let choices = html! {
        @if tenants.is_empty() {
            (ui::notice(Tone::Warning, "This account is not an admin here. Sign out, and sign in as one who is."))
        } @else if organisation.is_some() {
            (scopes(&request.asked))
        } @else {
            (club_choices(&request.asked, tenants))
        }
        (destination(request))
        div.actions {
            @if !tenants.is_empty() { (ui::button(yes).sends("decision", "allow")) }
            (ui::button("Deny").sends("decision", "deny").quiet())
        }
    };
    let body = html! { (admin.form(here, choices)) (admin.sign_out(here)) };
    let whose = organisation.map_or("your club", |organisation| &organisation.name);
    let lead = html! { strong.prose { bdi { (request.client.name) } } " asks for access to " (whose) "." };
    Page::public("Connect an app", body).lead(lead)
}

fn club_choices(asked: &Access, clubs: &[Principal]) -> Markup {
    let look = "Members’ names and emails, classes, payments, results and shared files. Never phone numbers, \
                birthdays, home addresses or cards.";
    let change = "It acts as you. It waits for your press before it sends a message, moves money, or changes someone’s \
                  email or guardians.";
    let unattended = "It does those too without asking. Text that it reads could mislead it into them.";
    let not_asked = "Changes are not offered, because this app asked only to look things up. To let it make changes, \
                     set its OAuth scope to “read write”, or give it a key from Settings → Connections.";
    html! {
        (ui::fieldset("Which club?", html! {
            @for (position, club) in clubs.iter().map(|admin| admin.tenant()).enumerate() {
                (ui::radio(&club.name, "club", &club.slug, position == 0))
            }
        }))
        (ui::fieldset("What may it do?", html! {
            (ui::radio("Look things up", "access", "read", true).hint(look))
            @if *asked == Access::Write {
                (ui::radio("Make changes too", "access", "write", false).hint(change))
                (ui::radio("Make changes, unattended", "access", "unattended", false).hint(unattended))
            } @else {
                p.hint { (not_asked) }
            }
        }))
    }
}

fn scopes(asked: &Access) -> Markup {
    let asked = scope::names(asked);
    html! {
        ul.lines { @for scope in scope::SUPPORTER.iter().filter(|scope| asked.contains(&scope.name)) {
            li { (scope.allows) " " span.hint { code { (scope.name) } } }
        } }
        p { "It can change nothing, and sees no donor’s name, email address or phone number." }
    }
}

/// An app can call itself anything, so the page also shows what it cannot choose freely.
fn destination(request: &Authorization) -> Markup {
    let redirect = &request.callback.redirect;
    let words = html! {
        @if redirect.is_on_device() {
            "Access goes to a program on this device, at " strong { (redirect.host()) } ". Any program there can use this name. "
        } @else {
            "Access goes to " strong { (redirect.host()) } ". "
        }
        @if let Some(publisher) = request.client.publisher() { "Its details are published by " strong { (publisher) } ". " }
        "Go on only if you have just started connecting this app yourself."
    };
    ui::notice(if redirect.is_on_device() { Tone::Warning } else { Tone::Info }, words)
}
