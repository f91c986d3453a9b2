//! What every request passes through.

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use shared::base::config::Address;
use shared::engine::tenant::Tenant;
use shared::platform::http::Arrival;
use tower_http::compression::CompressionLayer;

use super::forms::MAX_UPLOAD_BYTES;
use super::page::content_policy;
use super::{Result, Visit, assets, forms, picker, strays, with_query};
use crate::Site;

/// Each is set unless the page set its own. `no-referrer` would also blank the `Origin` of our own forms.
const HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("x-robots-tag", "noindex"),
    ("permissions-policy", "camera=(), microphone=(), geolocation=()"),
];

pub(crate) fn around(pages: Router<Site>, site: Site) -> Router {
    let pages = (pages.merge(assets::routes()).merge(strays::routes()))
        .route(picker::SEARCH_PATH, get(picker::matches))
        .fallback(strays::unknown_path)
        .method_not_allowed_fallback(strays::wrong_method)
        .with_state(site.clone());
    // The pages are a service of their own, so that they are routed after the path is rewritten.
    Router::new()
        .fallback_service(pages)
        .layer(middleware::from_fn_with_state(site, enter))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES))
        .layer(CompressionLayer::new())
}

async fn enter(
    State(site): State<Site>,
    Extension(arrival): Extension<Arrival>,
    request: Request,
    next: Next,
) -> Response {
    let is_https = site.app.config.is_https();
    let mut response = serve(site, arrival, request, next).await.into_response();
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert_with(|| content_policy(""));
    if is_https {
        headers.insert(header::STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    response
}

async fn serve(site: Site, mut arrival: Arrival, mut request: Request, next: Next) -> Result<Response> {
    arrival.host.make_ascii_lowercase();
    let address = site.app.config.address_of(&arrival.host);
    let organisation = Tenant::organisation_at(&site.app, &arrival.host).await?;
    if address != Some(Address::Main) && organisation.is_none() {
        return Ok(strays::not_found(request.headers()));
    }
    let uri = request.uri().clone();
    let method = request.method().clone();
    let headers = request.headers().clone();
    let mut visit = Visit {
        site,
        arrival,
        organisation,
        uri,
        method,
        headers,
        submission: None,
        redraw: None,
        known: Default::default(),
    };
    if let Some(uri) = settings_page(&visit) {
        (visit.uri, *request.uri_mut()) = (uri.clone(), uri);
    }
    forms::serve(visit, request, next).await
}

/// The published address of the settings is `/dashboard/members?settings=<page>`.
fn settings_page(visit: &Visit) -> Option<Uri> {
    let page = visit.parameter("settings").filter(|page| page.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    let rest = with_query(visit.target(), &[("settings", "")]);
    let query = rest.strip_prefix("/dashboard/members").filter(|query| query.is_empty() || query.starts_with('?'))?;
    format!("/dashboard/settings/{page}{query}").parse().ok()
}
