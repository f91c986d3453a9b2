//! Both MCP endpoints. Each admits its own callers; from there on they share one path.

mod card;
mod club;
mod envelope;
mod handler;
mod press;
mod refusal;
mod supporter;
mod tools;
mod transport;
mod version;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::routing::any;
use axum::{Extension, Router, middleware};
use shared::identity::oauth::Issuer;
use shared::platform::http::Arrival;
use shared::platform::spelling;
use shared::{App, Error};

use crate::envelope::{Envelope, stamped};
use crate::handler::Api;

#[derive(Clone)]
struct Instance {
    app: App,
    club: Arc<Api>,
    supporter: Arc<Api>,
}

pub fn router(app: App) -> Router {
    Router::new()
        .route("/api/mcp", any(serve))
        .route("/mcp", any(serve))
        .layer(middleware::from_fn_with_state(Arc::new(app.config.clone()), shared::platform::origin::guard))
        .layer(middleware::map_response(forbid_caching))
        .with_state(Instance { club: club::api(&app).into(), supporter: supporter::api(&app).into(), app })
}

/// The host picks the API, whichever path was typed.
async fn serve(
    State(Instance { app, club, supporter }): State<Instance>,
    Extension(Arrival { host, .. }): Extension<Arrival>,
    request: Request,
) -> Response {
    let typed_path = spelling::typed_path(&request);
    let envelope = Envelope::open(request).await;
    let Ok(issuer) = Issuer::named_by(&app.config, &host) else {
        let error =
            Error::not_found(format!("No server answers at this host. The club API is at {}/api/mcp.", app.config.url));
        return stamped(&envelope.version, envelope.refusal(error).response(&envelope.version));
    };
    let answered = if issuer.is_for_clubs() {
        club::answer(&app, &club, &envelope).await
    } else {
        supporter::answer(&app, &supporter, &host, &envelope).await
    };
    let refuse =
        |error| envelope.refusal(error).with_challenge(issuer.challenge(&host, &typed_path), &envelope.version);
    stamped(&envelope.version, answered.unwrap_or_else(refuse))
}

async fn forbid_caching(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
