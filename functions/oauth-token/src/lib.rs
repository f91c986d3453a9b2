//! OAuth's token and revocation endpoints.

mod basic;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use shared::App;
use shared::identity::oauth;
use shared::identity::oauth::{Code, Issuer, Parameters, Refusal, Tokens, endpoint};
use shared::platform::http::Arrival;

pub fn router(app: App) -> Router {
    let routes = Router::new().route(oauth::TOKEN_PATH, post(token)).route(oauth::REVOKE_PATH, post(revoke));
    endpoint::open_to_all(routes, app)
}

async fn token(
    State(app): State<App>,
    Extension(arrival): Extension<Arrival>,
    headers: HeaderMap,
    request: Parameters,
) -> Response {
    match issue(&app, &arrival.host, &headers, &request).await {
        // RFC 6749 §5.1 asks for this beside `Cache-Control`.
        Ok(tokens) => ([(header::PRAGMA, "no-cache")], Json(tokens.reply())).into_response(),
        // RFC 6749 §5.2: the challenge goes to a client that tried the header. A browser would prompt any other.
        Err(refusal) if refusal.code == Code::InvalidClient && headers.contains_key(header::AUTHORIZATION) => {
            ([(header::WWW_AUTHENTICATE, "Basic realm=\"OAuth client\"")], refusal).into_response()
        }
        Err(refusal) => refusal.into_response(),
    }
}

async fn issue(app: &App, host: &str, headers: &HeaderMap, request: &Parameters) -> Result<Tokens, Refusal> {
    let issuer = Issuer::named_by(&app.config, host)?;
    let outcome = oauth::token(app, &issuer, basic::credentials(headers)?, request).await;
    // Every grant checks its own tenant, so only a refusal need wait to learn whether the organisation exists.
    if outcome.is_err() {
        Issuer::at(app, host).await?;
    }
    outcome
}

async fn revoke(
    State(app): State<App>,
    Extension(arrival): Extension<Arrival>,
    request: Parameters,
) -> Result<Json<Value>, Refusal> {
    let issuer = Issuer::at(&app, &arrival.host).await?;
    if let Some(token) = request.optional("token")? {
        oauth::revoke(&app, &issuer, token).await?;
    }
    Ok(Json(json!({})))
}
