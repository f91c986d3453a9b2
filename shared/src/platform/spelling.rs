//! The ways in which people type the server URL. A host has one MCP server, so each of them can mean only that.
//!
//! API Gateway matches a route letter for letter and gives the rest to the site, which hands these on. A redirect
//! would not do: apps drop their token, or the body, when they follow one.

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use tower::ServiceExt;

use super::http::{Arrival, MAX_BODY_BYTES};
use super::web;
use crate::base::config::{Address, Config};
use crate::{Error, Result};

/// Tells the MCP function what was typed, since apps hold that against the resource metadata.
const TYPED_PATH: &str = "x-typed-path";
/// As long as the gateway waits.
const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(29);

/// Whether a path is an MCP path or the root, whatever its case, its slashes and what was pasted after it.
pub fn means_mcp(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let parts: Vec<_> =
        path.trim_end_matches("%20").trim_end_matches('.').split('/').filter(|part| !part.is_empty()).collect();
    // Some apps add `/mcp` to what they are given.
    matches!(parts[..], [] | ["mcp"] | ["mcp", "mcp"] | ["api", "mcp"] | ["api", "mcp", "mcp"])
}

/// The path that the person gave their app.
pub fn typed_path(request: &Request) -> String {
    let relayed = request.headers().get(TYPED_PATH).and_then(|path| path.to_str().ok());
    relayed.filter(|path| path.starts_with('/') && means_mcp(path)).unwrap_or(request.uri().path()).to_owned()
}

/// The site's `pages`, with whatever means the MCP server going to `mcp`.
pub fn relaying(pages: Router, mcp: Router) -> Router {
    Router::new().fallback_service(pages).layer(middleware::from_fn_with_state(mcp, relay))
}

async fn relay(State(mcp): State<Router>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let wants_start_page = path.trim_matches('/').is_empty()
        && matches!(*request.method(), Method::GET | Method::HEAD)
        && !accept.contains("text/event-stream");
    let Some(typed) = HeaderValue::from_str(path).ok().filter(|_| means_mcp(path) && !wants_start_page) else {
        return next.run(request).await;
    };
    request.headers_mut().insert(TYPED_PATH, typed);
    request.headers_mut().remove(header::COOKIE);
    *request.uri_mut() = Uri::from_static("/mcp");
    mcp.oneshot(request).await.into_response()
}

/// The MCP function as the deployed site reaches it: by the deployment's own public address, so that a key's request
/// runs under that function's role and no other.
pub fn mcp_function(config: Config) -> Router {
    let pass_on = async |State(config), Extension(arrival), request| {
        forward(&config, &arrival, request)
            .await
            .unwrap_or_else(|error| (super::http::status_of(error.kind), error.for_models()).into_response())
    };
    Router::new().fallback(pass_on).with_state(config)
}

async fn forward(config: &Config, arrival: &Arrival, request: Request) -> Result<Response> {
    let url = match config.address_of(&arrival.host) {
        Some(Address::Main) => Some(format!("{}/api/mcp", config.url)),
        Some(Address::Organisation { slug }) => config.organisation_url(&slug).map(|origin| format!("{origin}/mcp")),
        None => None,
    };
    let Some(url) = url else { return Ok(StatusCode::NOT_FOUND.into_response()) };
    let (mut parts, body) = request.into_parts();
    let body = to_bytes(body, MAX_BODY_BYTES).await;
    let body = body.map_err(|_| Error::too_large("The body is over 1 MB. Send less at once."))?;
    for of_this_hop in [header::HOST, header::CONNECTION, header::CONTENT_LENGTH, header::TRANSFER_ENCODING] {
        parts.headers.remove(of_this_hop);
    }
    let call = web::client()?.request(parts.method, url).headers(parts.headers).body(body).timeout(TIME_LIMIT);
    let reply = call.send().await.map_err(Error::internal)?;
    let status = reply.status();
    let mut headers = reply.headers().clone();
    for of_this_hop in [header::CONNECTION, header::TRANSFER_ENCODING] {
        headers.remove(of_this_hop);
    }
    Ok((status, headers, Body::from(reply.bytes().await.map_err(Error::internal)?)).into_response())
}
