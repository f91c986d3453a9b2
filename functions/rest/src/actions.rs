//! Listing and calling actions.

use std::future::ready;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path, RawQuery};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use serde_json::{Map, Value, json};
use shared::base::config::Address;
use shared::base::error::Kind;
use shared::engine::action::{Action, Catalogue, Reply};
use shared::engine::principal::Presumed;
use shared::engine::tenant::TenantKind;
use shared::platform::http::{Arrival, MAX_BODY_BYTES, bearer_token};
use shared::{App, Error, identity};

use crate::problem::Problem;

/// Whoever sent a request to the main address. No other fault is told to them until they are admitted.
pub struct Client {
    app: App,
    token: Option<String>,
}

impl FromRequestParts<App> for Client {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let address = parts.extensions.get::<Arrival>().and_then(|arrival| app.config.address_of(&arrival.host));
        if address != Some(Address::Main) {
            return Err(Error::not_found(format!("The club API is at {}/api/v1.", app.config.url)).into());
        }
        Ok(Self { app: app.clone(), token: bearer_token(&parts.headers).map(str::to_owned) })
    }
}

impl Client {
    fn catalogue(&self) -> &'static Catalogue {
        self.app.subjects.catalogue(TenantKind::Club)
    }

    fn named(&self, name: Result<Path<String>, PathRejection>) -> shared::Result<&'static Action> {
        self.catalogue().find(name.as_deref().map_or("", String::as_str))
    }

    async fn admit<F: Future>(&self, serve: impl Fn(Presumed) -> F) -> shared::Result<F::Output> {
        identity::admit(&self.app, self.token.as_deref(), 1, serve).await
    }

    async fn call(&self, request: shared::Result<(&'static Action, Value)>) -> Result<Response, Problem> {
        let request = &request;
        let call = |presumed| async move {
            let (action, arguments) = request.clone()?;
            action.call(&self.app, presumed, arguments).await
        };
        Ok(respond(self.admit(call).await??))
    }
}

pub async fn list(client: Client) -> Result<Json<Value>, Problem> {
    let describe = |action: &Action| {
        let about = action.about;
        json!({
            "name": about.name, "title": about.title, "description": about.description, "risk": about.risk,
            "inputSchema": action.input_schema(),
        })
    };
    let usable =
        |presumed: Presumed| ready(client.catalogue().usable_by(presumed.caller()).map(describe).collect::<Vec<_>>());
    Ok(Json(json!({ "actions": client.admit(usable).await? })))
}

pub async fn call_by_body(
    client: Client,
    name: Result<Path<String>, PathRejection>,
    body: Body,
) -> Result<Response, Problem> {
    let arguments = body_arguments(body).await;
    client.call(client.named(name).and_then(|action| Ok((action, arguments?)))).await
}

pub async fn call_by_query(
    client: Client,
    name: Result<Path<String>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let action = client.named(name);
    if action.as_ref().is_ok_and(|action| action.is_change()) {
        client.admit(ready).await?;
        let problem = Problem::wrong_method("This action makes a change. Use POST.");
        return Ok(([(header::ALLOW, "POST")], problem).into_response());
    }
    client.call(action.map(|action| (action, query_arguments(&query.unwrap_or_default())))).await
}

async fn body_arguments(body: Body) -> shared::Result<Value> {
    let too_large = |_| Error::too_large("The body is over 1 MB. Send less at once.");
    let malformed = |error| Error::new(Kind::Arguments, format!("The body must be a JSON object: {error}."));
    Ok(Value::Object(match to_bytes(body, MAX_BODY_BYTES).await.map_err(too_large)?.trim_ascii() {
        [] => Map::new(),
        json => serde_json::from_slice(json).map_err(malformed)?,
    }))
}

fn query_arguments(query: &str) -> Value {
    let mut arguments = json!({});
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        let slot = match name.split_once('.') {
            Some((outer, inner)) if arguments[outer].is_null() || arguments[outer].is_object() => {
                &mut arguments[outer][inner]
            }
            _ => &mut arguments[name.as_ref()],
        };
        match slot {
            Value::Null => *slot = value.into(),
            Value::Array(values) => values.push(value.into()),
            first => *first = json!([first, value]),
        }
    }
    arguments
}

fn respond(Reply { mut data, attachment }: Reply) -> Response {
    if let Some(file) = attachment {
        data["contentBase64"] = base64::engine::general_purpose::STANDARD.encode(file.bytes).into();
    }
    ([(header::CACHE_CONTROL, "no-store")], Json(data)).into_response()
}
