//! Listing and calling actions.

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::rejection::PathRejection;
use axum::extract::{FromRequestParts, Path, RawQuery, State};
use axum::http::{header, request::Parts};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use serde_json::{Map, Value, json};
use shared::action::{Action, Reply};
use shared::auth::{self, Principal};
use shared::club::CATALOGUE;
use shared::config::Address;
use shared::error::Kind;
use shared::http::{Arrival, MAX_BODY_BYTES, bearer_token};
use shared::{App, Error};

use crate::problem::Problem;

pub struct Caller(Principal);

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let address = parts.extensions.get::<Arrival>().and_then(|arrival| app.config.address_of(&arrival.host));
        if address != Some(Address::Main) {
            return Err(Error::not_found(format!("The club API is at {}/api/v1.", app.config.url)).into());
        }
        Ok(Self(auth::authenticate(app, bearer_token(&parts.headers), 1).await?))
    }
}

pub async fn list(Caller(principal): Caller) -> Json<Value> {
    let describe = |action: &Action| {
        let about = action.about;
        json!({
            "name": about.name, "title": about.title, "description": about.description, "risk": about.risk,
            "inputSchema": action.input_schema(),
        })
    };
    Json(json!({ "actions": CATALOGUE.usable_by(&principal).map(describe).collect::<Vec<_>>() }))
}

pub async fn call_by_body(
    State(app): State<App>,
    Caller(principal): Caller,
    name: Result<Path<String>, PathRejection>,
    body: Body,
) -> Result<Response, Problem> {
    let action = named(name)?;
    let too_large = |_| Error::too_large("The body is over 1 MB. Send less at once.");
    let body = to_bytes(body, MAX_BODY_BYTES).await.map_err(too_large)?;
    let arguments: Map<String, Value> = match body.trim_ascii() {
        [] => Map::new(),
        json => serde_json::from_slice(json)
            .map_err(|error| Error::new(Kind::Arguments, format!("The body must be a JSON object: {error}.")))?,
    };
    Ok(respond(action.call(&app, &principal, Value::Object(arguments)).await?))
}

pub async fn call_by_query(
    State(app): State<App>,
    Caller(principal): Caller,
    name: Result<Path<String>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let action = named(name)?;
    if action.is_change() {
        return Ok(
            ([(header::ALLOW, "POST")], Problem::wrong_method("This action makes a change. Use POST.")).into_response()
        );
    }
    let mut arguments = json!({});
    for (name, value) in url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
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
    Ok(respond(action.call(&app, &principal, arguments).await?))
}

fn named(name: Result<Path<String>, PathRejection>) -> shared::Result<&'static Action> {
    CATALOGUE.find(name.as_deref().map_or("", String::as_str))
}

fn respond(Reply { mut data, attachment }: Reply) -> Response {
    if let Some(file) = attachment {
        data["contentBase64"] = base64::engine::general_purpose::STANDARD.encode(file.bytes).into();
    }
    ([(header::CACHE_CONTROL, "no-store")], Json(data)).into_response()
}
