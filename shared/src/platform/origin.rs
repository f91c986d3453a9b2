//! Which web pages may call the APIs. The gateway has no CORS of its own, so that this is the only policy.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use url::{Host, Url};

use crate::base::config::Config;

const EXPOSED: &str =
    "WWW-Authenticate, Retry-After, MCP-Protocol-Version, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset";

/// Middleware. A request without an `Origin` passes; one from our own pages, loopback or a listed app passes
/// with CORS; any other gets 403.
pub async fn guard(State(config): State<Arc<Config>>, request: Request, next: Next) -> Response {
    let Some(origin) = request.headers().get(header::ORIGIN).cloned() else { return next.run(request).await };
    if !origin.to_str().is_ok_and(|origin| is_allowed(&config, origin)) {
        let detail = "Requests from web pages of other sites are refused.";
        let problem = json!({ "type": "about:blank", "title": "Forbidden", "status": 403, "code": "forbidden_origin", "detail": detail });
        return (StatusCode::FORBIDDEN, [(header::CONTENT_TYPE, "application/problem+json")], problem.to_string())
            .into_response();
    }
    let mut response = if request.method() == Method::OPTIONS {
        let asked = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        let policy =
            [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"), (header::ACCESS_CONTROL_MAX_AGE, "7200")];
        (StatusCode::NO_CONTENT, policy, asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]), ())
            .into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(EXPOSED));
    headers.insert(header::VARY, HeaderValue::from_static("Origin"));
    response
}

fn is_allowed(config: &Config, origin: &str) -> bool {
    let own = || origin.strip_prefix("https://").is_some_and(|host| config.address_of(host).is_some());
    config.allowed_origins.iter().any(|allowed| allowed == origin)
        || own()
        || Url::parse(origin).is_ok_and(|url| is_loopback(&url))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address == std::net::Ipv4Addr::LOCALHOST,
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
