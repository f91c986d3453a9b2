//! Both MCP endpoints. Each admits its own callers; from there on they share one path.

mod card;
mod club;
mod envelope;
mod handler;
mod refusal;
mod supporter;
mod tools;
mod transport;
mod version;

use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::routing::any;
use axum::{Router, middleware};
use shared::App;

pub fn router(app: App) -> Router {
    Router::new()
        .route("/api/mcp", any(club::serve))
        .route("/mcp", any(supporter::serve))
        .layer(middleware::from_fn_with_state(app.clone(), shared::platform::origin::guard))
        .layer(middleware::map_response(forbid_caching))
        .with_state(app)
}

async fn forbid_caching(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
