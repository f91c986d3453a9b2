//! The club API over plain HTTP: `/api/v1`.

mod actions;
mod openapi;
mod problem;

use std::sync::Arc;

use axum::routing::get;
use axum::{Router, middleware};
use problem::Problem;
use shared::{App, Error};

pub fn router(app: App) -> Router {
    Router::new()
        .route("/api/v1/actions", get(actions::list))
        .route("/api/v1/actions/{name}", get(actions::call_by_query).post(actions::call_by_body))
        .method_not_allowed_fallback(async || Problem::wrong_method("Use POST, or GET for a lookup."))
        .fallback(async || Problem::from(Error::not_found("No such path. GET /api/v1/actions lists the actions.")))
        .layer(middleware::from_fn_with_state(app.clone(), problem::add_challenge))
        .layer(middleware::from_fn_with_state(Arc::new(app.config.clone()), shared::platform::origin::guard))
        .route("/api/v1/openapi.json", get(openapi::serve))
        .with_state(app)
}
