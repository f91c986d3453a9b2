//! Addresses that are no page, but that people arrive at.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use shared::Error;

use super::{Failure, Visit, is_own_path};
use crate::Site;

pub(super) fn routes() -> Router<Site> {
    Router::new()
        .route("/", get(async |visit: Visit| visit.redirect(visit.home(), "")))
        .route("/dashboard/settings", get(async |visit: Visit| go(&visit, "/dashboard/settings/connections")))
        .route("/admin/settings", get(async |visit: Visit| go(&visit, "/admin/organisation")))
}

pub(super) async fn unknown_path(visit: Visit) -> Response {
    match visit.uri.path().strip_suffix('/').filter(|_| visit.method.is_safe() && wants_a_page(&visit.headers)) {
        Some(path) => go(&visit, path),
        None => not_found(&visit.headers),
    }
}

/// A form's own address, opened from the history or a bookmark, leads to the page above it.
pub(super) async fn wrong_method(visit: Visit) -> Response {
    match visit.uri.path().rsplit_once('/').filter(|_| visit.method.is_safe() && wants_a_page(&visit.headers)) {
        Some((above, _)) => go(&visit, above),
        None => {
            let failure = Failure::from(Error::invalid("This address does not take that kind of request."));
            (StatusCode::METHOD_NOT_ALLOWED, failure).into_response()
        }
    }
}

/// Apps probe for paths, and some of them parse any answer as JSON.
pub(super) fn not_found(headers: &HeaderMap) -> Response {
    if wants_a_page(headers) {
        return Failure::no_such_page().into_response();
    }
    let error = json!({ "error": "not_found", "error_description": "There is nothing at this address." });
    (StatusCode::NOT_FOUND, Json(error)).into_response()
}

fn wants_a_page(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).is_some_and(|it| it.contains("text/html"))
}

/// Keeps the query.
fn go(visit: &Visit, path: &str) -> Response {
    let target = format!("{path}{}", &visit.target()[visit.uri.path().len()..]);
    visit.redirect(if is_own_path(&target) { &target } else { "/" }, "")
}
