//! Settings → Payments, and Stripe's webhook.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;
use serde_json::json;
use shared::club::money::stripe;
use shared::club::money::stripe::{API_VERSION, Connection, EVENTS};
use shared::platform::http::status_of;

use super::STRIPE;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, NoFields, Page, Result, Visit};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Credentials {
    key: String,
    webhook_secret: String,
}

pub async fn settings(admin: ClubAdmin) -> Result<Page> {
    let club = &admin.reader;
    let connection = Connection::of(&admin.reader).await?;
    let endpoint = format!("{}/webhooks/stripe/{}", club.config().url, club.tenant().id);
    let since = |connection: &Connection| club.zone().to_datetime(connection.since).strftime("%FT%T").to_string();
    let connected =
        ui::premise("Connected since", "since", &connection.as_ref().map(|it| since(it)).unwrap_or_default());
    let fields = html! {
        (connected)
        p { "In Stripe, create a restricted key that may write Checkout Sessions and Refunds, and read Disputes. Then add a webhook for this address:" }
        (ui::code_block(&endpoint))
        p { "Give it API version " (API_VERSION) " and these events:" }
        (ui::code_block(&EVENTS.join("\n")))
        (ui::field("Restricted key", "key").kind("password").required().hint("It starts with rk_."))
        (ui::field("Webhook signing secret", "webhook_secret").kind("password").required().hint("It starts with whsec_."))
        div.actions { (ui::button(if connection.is_some() { "Replace" } else { "Connect" })) }
    };
    let body = html! {
        @if let Some(connection) = &connection {
            section.card.narrow {
                h2 { "Stripe is connected" }
                p { "Since " (ui::time(connection.since, club.zone())) ". The key and the secret are never shown again." }
                @if !connection.live {
                    (ui::notice(Tone::Warning, "This key is for Stripe’s test mode. A test card will mark real invoices as paid."))
                }
                p.muted { "Without Stripe, card payments and refunds that are under way wait until it is connected again." }
                (admin.form(&format!("{STRIPE}/disconnect"), html! { (connected) div.actions { (ui::button("Disconnect").danger()) } }))
            }
        }
        section.card.narrow {
            h2 { @if connection.is_some() { "Replace the credentials" } @else { "Connect Stripe" } }
            (admin.form(STRIPE, fields))
        }
    };
    let lead = "Let payers pay by card, into the club’s own Stripe account. Cash, checks and transfers need no setup.";
    Ok(admin.page("Payments", body).lead(lead))
}

pub async fn connect(admin: ClubAdmin, form: Form<Credentials>) -> Result<Response> {
    let services = &admin.visit.site.services;
    stripe::connect(admin.app(), services, &admin.principal, &form.key, &form.webhook_secret).await?;
    Ok(admin.redirect(STRIPE, "Saved. Invoices can now be paid by card."))
}

pub async fn disconnect(admin: ClubAdmin, _: Form<NoFields>) -> Result<Response> {
    stripe::disconnect(admin.app(), &admin.visit.site.services, &admin.principal).await?;
    Ok(admin.redirect(STRIPE, "Stripe is disconnected, and its credentials are deleted."))
}

pub async fn webhook(visit: Visit, Path(tenant): Path<String>, headers: HeaderMap, body: Bytes) -> Response {
    let signature = headers.get("stripe-signature").and_then(|value| value.to_str().ok()).unwrap_or_default();
    match stripe::receive_webhook(&visit.site.app, &visit.site.services, &tenant, signature, &body).await {
        Ok(()) => Json(json!({ "received": true })).into_response(),
        Err(error) => (status_of(error.kind), Json(json!({ "error": error.for_people() }))).into_response(),
    }
}
