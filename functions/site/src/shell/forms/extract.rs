//! How a handler takes a form or a query. A field left blank counts as absent, unless its name repeats.

use std::ops::Deref;

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use shared::Error;
use shared::base::secret::Digest;

use super::fields::{CSRF_FIELD, Fields, Posted, UploadedFile};
use crate::shell::{Failure, Result, Visit};

/// A signed-in page's form, with its CSRF token checked.
pub struct Form<T> {
    pub value: T,
}

/// The form of a page that needs no sign-in. It is refused if another site sent it.
pub struct PublicForm<T>(pub T);

pub struct Query<T>(pub T);

/// For a form that is only a button.
#[derive(Deserialize)]
pub struct NoFields {}

/// The query of a page whose only parameter is its pager's.
#[derive(Deserialize)]
pub struct Offset {
    pub offset: Option<usize>,
}

/// A signed-in page's multipart form, with its CSRF token checked.
pub struct Upload<T> {
    pub value: T,
    /// The first file, if one was chosen.
    pub file: Option<UploadedFile>,
}

fn posted(visit: &Visit) -> Result<&Posted> {
    visit.refuse_other_sites()?;
    let posted = &visit.submission()?.posted;
    posted.fault.clone().map_or(Ok(posted), |fault| Err(fault.into()))
}

fn posted_in_session(visit: &Visit) -> Result<&Posted> {
    let posted = posted(visit)?;
    // Comparing digests keeps the time from telling how much of the token was right.
    let expected = visit.csrf_token().map(|token| Digest::of(token.as_str()));
    if expected.is_some() && expected == posted.fields.get(CSRF_FIELD).map(Digest::of) {
        return Ok(posted);
    }
    Err(Error::forbidden("This form was out of date, so nothing was changed. Check it and send it again.").into())
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Form<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self { value: posted_in_session(&Visit::from_request_parts(parts, state).await?)?.fields.typed()? })
    }
}

impl<T> Deref for Form<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for PublicForm<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self(posted(&Visit::from_request_parts(parts, state).await?)?.fields.typed()?))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self::of(&parts.uri)?)
    }
}

impl<T: DeserializeOwned> Query<T> {
    pub fn of(uri: &Uri) -> shared::Result<Self> {
        let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
        query.typed().map(Self).map_err(|_| Error::invalid("Part of this link or search is missing or mistyped."))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Upload<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, state).await?;
        let posted = posted_in_session(&visit)?;
        Ok(Self { value: posted.fields.typed()?, file: posted.file.clone() })
    }
}
