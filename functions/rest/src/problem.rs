//! Errors as RFC 9457 problem documents.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use shared::base::error::Kind;
use shared::identity::oauth::Issuer;
use shared::{App, Error};

pub const MEDIA_TYPE: &str = "application/problem+json";

pub struct Problem {
    status: StatusCode,
    code: &'static str,
    detail: String,
    retry_after_seconds: Option<i64>,
}

impl Problem {
    pub fn wrong_method(detail: &str) -> Self {
        let status = StatusCode::METHOD_NOT_ALLOWED;
        Self { status, code: "method_not_allowed", detail: detail.to_owned(), retry_after_seconds: None }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (kind, message) = (error.kind, error.for_models());
        let retry_after_seconds = match kind {
            Kind::RateLimited { retry_after_seconds } => Some(retry_after_seconds),
            _ => None,
        };
        Self {
            status: shared::platform::http::status_of(kind),
            code: kind.code(),
            detail: message,
            retry_after_seconds,
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, code, detail, retry_after_seconds } = self;
        let body = json!({
            "type": "about:blank", "title": status.canonical_reason(), "status": status.as_u16(), "code": code, "detail": detail,
        });
        let retry_after = retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, HeaderValue::from(seconds))]);
        (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], retry_after, body.to_string()).into_response()
    }
}

pub async fn add_challenge(State(app): State<App>, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    let refused = response.status() == StatusCode::UNAUTHORIZED;
    let challenge = || [(header::WWW_AUTHENTICATE, Issuer::of_clubs(&app.config).challenge("", "/api/mcp"))];
    (refused.then(challenge), response).into_response()
}
