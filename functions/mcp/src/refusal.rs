//! A request that is turned away before it runs, as a JSON-RPC error with an HTTP status.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, ProtocolVersion};
use serde_json::{Value, json};
use shared::Error;
use shared::base::error::Kind;

/// Versions without a handshake reserve this code, so they get the HTTP status in its place.
const SERVER_ERROR: ErrorCode = ErrorCode(-32000);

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

    pub fn body(&self, version: &ProtocolVersion) -> Value {
        let mut body = json!({ "jsonrpc": "2.0", "error": self.error });
        // Later versions leave out an id that could not be read, where JSON-RPC has null.
        if !self.id.is_null() || *version < ProtocolVersion::V_2025_11_25 {
            body["id"] = self.id.clone();
        }
        if self.error.code == SERVER_ERROR && !version.has_initialize() {
            body["error"]["code"] = self.status.as_u16().into();
        }
        body
    }

    pub fn response(&self, version: &ProtocolVersion) -> Response {
        let retry_after = self.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, HeaderValue::from(seconds))]);
        let allow = (self.status == StatusCode::METHOD_NOT_ALLOWED).then_some([(header::ALLOW, "POST")]);
        (self.status, retry_after, allow, Json(self.body(version))).into_response()
    }

    /// `challenge` leads an app to the sign-in, if that is what it lacks.
    pub fn with_challenge(self, challenge: String, version: &ProtocolVersion) -> Response {
        let unauthenticated = self.status == StatusCode::UNAUTHORIZED;
        (unauthenticated.then_some([(header::WWW_AUTHENTICATE, challenge)]), self.response(version)).into_response()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (kind, message) = (error.kind, error.for_models());
        let error = ErrorData::new(SERVER_ERROR, message, Some(json!({ "code": kind.code() })));
        let retry_after_seconds = match kind {
            Kind::RateLimited { retry_after_seconds } => Some(retry_after_seconds),
            _ => None,
        };
        Self { retry_after_seconds, ..Self::new(shared::platform::http::status_of(kind), error) }
    }
}
