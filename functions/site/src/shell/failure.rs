//! How a page ends early.

use axum::Extension;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use shared::Error;
use shared::base::error::Kind;

use super::forms::Outcome;
use super::{Page, with_query};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    Error(Error),
    /// Sign in, then go to this path.
    SignIn(String),
    /// The account does not run what it asked for. The markup offers to sign out.
    NotAnAdmin(Markup),
}

impl Failure {
    pub fn no_such_page() -> Self {
        Error::not_found("There is no page at this address. Check the link.").into()
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let error = match self {
            Self::SignIn(next) => {
                let redirect = Redirect::to(&with_query("/sign-in", &[("next", &next)]));
                return (Extension(Outcome::Unfinished), redirect).into_response();
            }
            Self::NotAnAdmin(sign_out) => {
                let message = "This account is not an admin here, or the club is suspended. Ask an admin to invite \
                               you, or sign in with another account.";
                return Page::public("Not allowed", sign_out).error(&Error::forbidden(message)).into_response();
            }
            Self::Error(error) => error,
        };
        let body =
            html! { p.muted { "Use your browser’s Back button, or go to " a href="/" { "the start page" } "." } };
        Page::public(title_of(&error), body).error(&error).into_response()
    }
}

pub(super) fn title_of(error: &Error) -> &'static str {
    match error.kind {
        Kind::NotFound | Kind::UnknownAction => "Not found",
        Kind::Forbidden | Kind::Unauthenticated | Kind::ApprovalRequired => "Not allowed",
        Kind::RateLimited { .. } => "Too many requests",
        Kind::Internal => "Something went wrong",
        _ => "That did not work",
    }
}

/// Gives a page that shows this error its status, and tells the forms' layer.
pub(super) fn mark(response: &mut Response, error: &Error) {
    *response.status_mut() = shared::platform::http::status_of(error.kind);
    if let Kind::RateLimited { retry_after_seconds } = error.kind {
        response.headers_mut().insert(header::RETRY_AFTER, retry_after_seconds.into());
    }
    response.extensions_mut().insert(Outcome::Refused(error.clone()));
}
