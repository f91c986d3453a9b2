//! Reading forms and queries. A field left blank counts as absent, unless its name repeats.

use std::collections::HashMap;
use std::ops::Deref;

use axum::body::{Bytes, to_bytes};
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use shared::Error;
use shared::base::secret::Digest;
use shared::platform::http::MAX_BODY_BYTES;
use url::form_urlencoded;

use super::{Failure, Result, Visit};

pub(super) const CSRF_FIELD: &str = "_csrf";
pub(super) const CONFIRM_FIELD: &str = "_confirm";
/// All that Lambda lets through.
pub(super) const MAX_UPLOAD_BYTES: usize = 4_500_000;

/// A signed-in page's form, with its CSRF token checked.
pub struct Form<T> {
    pub value: T,
    pub(super) fields: Fields,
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

pub struct UploadedFile {
    pub name: String,
    pub bytes: Bytes,
}

#[derive(Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    async fn posted(request: Request) -> Result<(Visit, Self)> {
        let (visit, request) = visit_of(request).await?;
        let body = to_bytes(request.into_body(), MAX_BODY_BYTES).await;
        Ok((visit, Self::parse(&body.map_err(|_| Error::too_large("That form is over 1 MB. Send less at once."))?)))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// All but the shell's own.
    pub(super) fn of_page(&self) -> impl Iterator<Item = &(String, String)> {
        self.0.iter().filter(|(name, _)| name != CSRF_FIELD && name != CONFIRM_FIELD)
    }

    fn check_csrf(&self, visit: &Visit) -> Result<()> {
        // Comparing digests keeps the time from telling how much of the token was right.
        let expected = visit.csrf_token().map(|token| Digest::of(token.as_str()));
        if expected.is_some() && expected == self.get(CSRF_FIELD).map(Digest::of) {
            return Ok(());
        }
        Err(Error::forbidden("This form is out of date, so nothing was changed. Reload its page and try again.").into())
    }

    fn without_blanks(&self) -> String {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        self.of_page().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
        let kept = self.of_page().filter(|(name, value)| !value.is_empty() || uses[name.as_str()] > 1);
        form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish()
    }

    fn typed<T: DeserializeOwned>(&self) -> Result<T> {
        serde_html_form::from_str(&self.without_blanks())
            .map_err(|cause| Error::invalid(format!("Something is missing or mistyped: {cause}.")).into())
    }
}

async fn visit_of(request: Request) -> Result<(Visit, Request)> {
    let (mut parts, body) = request.into_parts();
    let visit = Visit::from_request_parts(&mut parts, &()).await?;
    visit.refuse_other_sites()?;
    Ok((visit, Request::from_parts(parts, body)))
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Form<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (visit, fields) = Fields::posted(request).await?;
        fields.check_csrf(&visit)?;
        Ok(Self { value: fields.typed()?, fields })
    }
}

impl<T> Deref for Form<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for PublicForm<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        Fields::posted(request).await?.1.typed().map(Self)
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Fields::parse(parts.uri.query().unwrap_or_default().as_bytes()).typed().map(Self)
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Upload<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (fields, file) = read_multipart(request).await?;
        Ok(Self { value: fields.typed()?, file })
    }
}

async fn read_multipart(request: Request) -> Result<(Fields, Option<UploadedFile>)> {
    let damaged = || Error::invalid("The upload did not arrive whole. Choose the file and try again.");
    let failed = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Error::too_large("That file is too large to upload here. Keep it under 4 MB."),
        _ => damaged(),
    };
    let (visit, request) = visit_of(request).await?;
    let mut parts = Multipart::from_request(request, &()).await.map_err(|_| damaged())?;
    let (mut fields, mut file) = (Fields::default(), None);
    while let Some(part) = parts.next_field().await.map_err(failed)? {
        match part.file_name().map(str::to_owned) {
            None => fields.0.push((part.name().unwrap_or_default().to_owned(), part.text().await.map_err(failed)?)),
            Some(name) if file.is_none() && !name.is_empty() => {
                file = Some(UploadedFile { name, bytes: part.bytes().await.map_err(failed)? });
            }
            Some(_) => {}
        }
    }
    fields.check_csrf(&visit)?;
    Ok((fields, file))
}
