//! What the discovery, registration, token and revocation endpoints share over HTTP.

use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderValue, Method, StatusCode, header};
use tower_http::cors::{AllowHeaders, Any, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;

use super::{Code, Parameters, Refusal};
use crate::App;

const MAX_BODY_BYTES: usize = 16 * 1024;

/// Lets any web page call these routes, which is safe because none of them reads a cookie. Every error is JSON,
/// since clients parse even a 404, and no reply is cached unless it says so (RFC 6749 §5.1).
pub fn open_to_all(routes: Router<App>, app: App) -> Router {
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::WWW_AUTHENTICATE, header::RETRY_AFTER])
        .max_age(Duration::from_secs(7200));
    let wrong_method = async || {
        (StatusCode::METHOD_NOT_ALLOWED, Code::InvalidRequest.because("Use a method that the Allow header names."))
    };
    routes
        .method_not_allowed_fallback(wrong_method)
        .fallback(async || no_such_path())
        .layer(SetResponseHeaderLayer::if_not_present(header::CACHE_CONTROL, HeaderValue::from_static("no-store")))
        .layer(cors)
        .with_state(app)
}

pub fn no_such_path() -> Refusal {
    Code::NotFound.because("No such path. /.well-known/oauth-authorization-server lists the endpoints.")
}

impl<S: Sync> FromRequest<S> for Parameters {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let media_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let says_json = media_type.is_some_and(|media_type| media_type.to_ascii_lowercase().contains("json"));
        let too_large = |_| Code::InvalidRequest.because(format!("Keep the body to {MAX_BODY_BYTES} bytes."));
        let body = to_bytes(request.into_body(), MAX_BODY_BYTES).await.map_err(too_large)?;
        // `curl -d` calls JSON a form.
        if says_json || body.starts_with(b"{") { Self::from_json(&body) } else { Ok(Self::from_form(&body)) }
    }
}
