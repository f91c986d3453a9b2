//! A request that is turned away before it runs, as a JSON-RPC error with an HTTP status.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use shared::Error;
use shared::error::Kind;

const SERVER_ERROR: ErrorCode = ErrorCode(-32000);

#[derive(Clone)]
pub struct Refusal {
    status: StatusCode,
    id: Value,
    error: Box<ErrorData>,
    retry_after_seconds: Option<i64>,
}

impl Refusal {
    pub fn new(status: StatusCode, error: ErrorData) -> Self {
        Self { status, id: Value::Null, error: Box::new(error), retry_after_seconds: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, ErrorData::invalid_request(message.into(), None))
    }

    pub fn of_request(self, id: Value) -> Self {
        Self { id, ..self }
    }

    pub fn body(&self) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.id, "error": self.error })
    }

    /// `challenge` leads an app to the sign-in, if that is what it lacks.
    pub fn with_challenge(self, challenge: String) -> Response {
        let unauthenticated = self.status == StatusCode::UNAUTHORIZED;
        (unauthenticated.then_some([(header::WWW_AUTHENTICATE, challenge)]), self).into_response()
    }
}

impl From<Error> for Refusal {
    fn from(Error { kind, message, .. }: Error) -> Self {
        let error = ErrorData::new(SERVER_ERROR, message, Some(json!({ "code": kind.code() })));
        let retry_after_seconds = match kind {
            Kind::RateLimited { retry_after_seconds } => Some(retry_after_seconds),
            _ => None,
        };
        Self { retry_after_seconds, ..Self::new(shared::http::status_of(kind), error) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry_after = self.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, HeaderValue::from(seconds))]);
        let allow = (self.status == StatusCode::METHOD_NOT_ALLOWED).then_some([(header::ALLOW, "POST")]);
        (self.status, retry_after, allow, Json(self.body())).into_response()
    }
}
