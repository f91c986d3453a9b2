//! What every HTTP function shares: the gateway's facts about a request, logging, and the Lambda loop.

use std::net::{IpAddr, Ipv4Addr};

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use lambda_http::RequestExt;
use lambda_http::request::RequestContext;
use tracing::Instrument;

use crate::base::error::Kind;

pub type LambdaError = lambda_http::Error;

/// The largest body that the APIs read.
pub const MAX_BODY_BYTES: usize = 1024 * 1024;

/// Where a request arrived, as the gateway saw it; forwarding headers are never trusted.
/// Handlers take it as an `Extension`.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// With its port, if that is not the scheme's own.
    pub host: String,
    pub source_ip: IpAddr,
}

/// What a rate limit counts as one caller's address. One machine can use a whole IPv6 /64.
pub(crate) fn network_of(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => (address.to_bits() >> 64).to_string(),
    }
}

/// The token in an `Authorization: Bearer` header.
pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub fn status_of(kind: Kind) -> StatusCode {
    match kind {
        Kind::Arguments | Kind::Invalid => StatusCode::BAD_REQUEST,
        Kind::Unauthenticated => StatusCode::UNAUTHORIZED,
        Kind::Forbidden | Kind::ApprovalRequired => StatusCode::FORBIDDEN,
        Kind::UnknownAction | Kind::NotFound => StatusCode::NOT_FOUND,
        Kind::Blocked | Kind::TokenUnknown | Kind::TokenUsed | Kind::TokenMismatch | Kind::TokenStale => {
            StatusCode::CONFLICT
        }
        Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Kind::RateLimited { .. } => StatusCode::TOO_MANY_REQUESTS,
        Kind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// JSON lines from this project's crates alone: libraries log request bodies and headers.
pub fn log_as_json() {
    use tracing_subscriber::prelude::*;
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false).with_target(false);
    tracing_subscriber::registry().with(lines).with(own_crates(tracing::Level::INFO)).init();
}

pub fn own_crates(level: tracing::Level) -> tracing_subscriber::filter::Targets {
    let crates = ["shared", "mcp", "rest", "discovery", "oauth_token", "oauth_register", "site", "worker"];
    tracing_subscriber::filter::Targets::new().with_targets(crates.map(|name| (name, level)))
}

/// Serves HTTP API events until Lambda ends the process.
pub async fn serve_on_lambda(router: Router) -> Result<(), LambdaError> {
    log_as_json();
    lambda_http::run(router.layer(middleware::from_fn(from_gateway))).await
}

async fn from_gateway(mut request: Request, next: Next) -> Response {
    let (host, source_ip, request_id) = match request.request_context_ref() {
        Some(RequestContext::ApiGatewayV2(context)) => (
            context.domain_name.clone(),
            context.http.source_ip.as_deref().and_then(|address| address.parse().ok()),
            context.request_id.clone(),
        ),
        _ => (None, None, None),
    };
    let source_ip = source_ip.unwrap_or(IpAddr::V4(Ipv4Addr::UNSPECIFIED));
    request.extensions_mut().insert(Arrival { host: host.unwrap_or_default(), source_ip });
    next.run(request).instrument(tracing::info_span!("request", request_id)).await
}
