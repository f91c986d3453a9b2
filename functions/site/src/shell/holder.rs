//! The pages that a mailed link opens for members and parents. They bear the club's name, also when they fail.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use maud::Markup;
use shared::Error;
use shared::engine::action::Reader;
use shared::engine::principal::Principal;
use shared::identity::links::Grants;

use super::{Page, Visit, failure};

/// Whoever holds the link whose token is the path's second segment.
pub struct Holder<L> {
    pub visit: Visit,
    pub link: L,
    pub principal: Principal,
    pub club: Reader,
    /// The link's own path.
    pub path: String,
}

impl<L: Grants> Holder<L> {
    async fn of(visit: Visit) -> shared::Result<Self> {
        let token = visit.uri.path().split('/').nth(2).unwrap_or_default();
        let (link, principal) = visit.open_link(token).await?;
        let path = format!("/{}/{token}", L::PATH);
        Ok(Self { club: Reader::new(&visit.site.app, &principal)?, link, principal, path, visit })
    }

    pub fn page(&self, title: impl Into<String>, body: Markup) -> Page {
        self.visit.page(title, body).of_club(&self.club.tenant().name)
    }

    pub fn answer(&self, outcome: shared::Result<impl IntoResponse>) -> Response {
        outcome.map_err(|error| refusal(&self.club.tenant().name, &error)).into_response()
    }
}

fn refusal(club: &str, error: &Error) -> Page {
    Page::public(failure::title_of(error), Markup::default()).of_club(club).error(error)
}

impl<S: Sync, L: Grants + Send> FromRequestParts<S> for Holder<L> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        let visit = Visit::from_request_parts(parts, state).await.map_err(IntoResponse::into_response)?;
        Self::of(visit).await.map_err(|error| refusal("", &error).into_response())
    }
}
