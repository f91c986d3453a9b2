//! Errors in OAuth's format (RFC 6749 §5.2).

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::Error;
use crate::base::error::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    InvalidRequest,
    InvalidClient,
    InvalidGrant,
    InvalidScope,
    InvalidRedirectUri,
    InvalidClientMetadata,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedResponseType,
    AccessDenied,
    NotFound,
    TooManyRequests { retry_after_seconds: i64 },
    ServerError,
}

impl Code {
    /// RFC 6749 §5.2 allows a description only printable ASCII without `"` and `\`, so none quotes the request.
    pub fn because(self, description: impl Into<String>) -> Refusal {
        Refusal { code: self, description: description.into() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidRequest => "invalid_request",
            Self::InvalidClient => "invalid_client",
            Self::InvalidGrant => "invalid_grant",
            Self::InvalidScope => "invalid_scope",
            Self::InvalidRedirectUri => "invalid_redirect_uri",
            Self::InvalidClientMetadata => "invalid_client_metadata",
            Self::UnauthorizedClient => "unauthorized_client",
            Self::UnsupportedGrantType => "unsupported_grant_type",
            Self::UnsupportedResponseType => "unsupported_response_type",
            Self::AccessDenied => "access_denied",
            Self::NotFound => "not_found",
            Self::TooManyRequests { .. } => "too_many_requests",
            Self::ServerError => "server_error",
        }
    }

    pub fn status(self) -> StatusCode {
        match self {
            Self::InvalidClient => StatusCode::UNAUTHORIZED,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::TooManyRequests { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::ServerError => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub code: Code,
    pub description: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error.kind {
            Kind::RateLimited { retry_after_seconds } => {
                Code::TooManyRequests { retry_after_seconds }.because(error.for_models())
            }
            _ => Code::ServerError.because("Something failed on our side. Try again."),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry_after = match self.code {
            Code::TooManyRequests { retry_after_seconds } => {
                Some([(header::RETRY_AFTER, HeaderValue::from(retry_after_seconds))])
            }
            _ => None,
        };
        let body = json!({ "error": self.code.name(), "error_description": self.description });
        (self.code.status(), retry_after, Json(body)).into_response()
    }
}
