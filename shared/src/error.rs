//! The one error type. Each transport translates its [`Kind`].

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The arguments do not fit the action's schema.
    Arguments,
    /// Well-formed input that makes no sense.
    Invalid,
    Unauthenticated,
    Forbidden,
    ApprovalRequired,
    UnknownAction,
    NotFound,
    /// The tenant's present state stands in the way.
    Blocked,
    TokenUnknown,
    TokenUsed,
    TokenMismatch,
    TokenStale,
    TooLarge,
    RateLimited {
        retry_after_seconds: i64,
    },
    Internal,
}

impl Kind {
    /// The stable name that programs and logs see.
    pub fn code(self) -> &'static str {
        match self {
            Self::Arguments => "invalid_arguments",
            Self::Invalid => "invalid_input",
            Self::Unauthenticated => "unauthorized",
            Self::Forbidden => "forbidden",
            Self::ApprovalRequired => "approval_required",
            Self::UnknownAction => "unknown_action",
            Self::NotFound => "not_found",
            Self::Blocked => "conflict",
            Self::TokenUnknown => "token_expired",
            Self::TokenUsed => "token_used",
            Self::TokenMismatch => "token_mismatch",
            Self::TokenStale => "token_stale",
            Self::TooLarge => "too_large",
            Self::RateLimited { .. } => "rate_limited",
            Self::Internal => "internal_error",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Kind,
    /// Safe to show to the caller.
    pub message: String,
    /// What was involved, for transports that report it.
    pub ids: Vec<(&'static str, String)>,
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), ids: Vec::new() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Kind::Forbidden, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Kind::NotFound, message)
    }

    pub fn blocked(message: impl Into<String>) -> Self {
        Self::new(Kind::Blocked, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(Kind::TooLarge, message)
    }

    /// A failure on our side. The cause reaches only the log, so it must hold no personal data.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal failure");
        Self::new(Kind::Internal, "The tool failed. Try again, or narrow the request.")
    }

    pub fn with_id(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.ids.push((name, value.into()));
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // The error's own text can quote a stored value.
        Self::internal(format_args!("JSON {:?} error at column {}", error.classify(), error.column()))
    }
}

impl From<jiff::Error> for Error {
    fn from(_: jiff::Error) -> Self {
        Self::invalid("That date or time is out of range. Check the year.")
    }
}
