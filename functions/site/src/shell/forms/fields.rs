//! What a browser sent, as a form or a query. Names that start with `_` are the shell's own.

use std::collections::HashMap;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use shared::base::error::Kind;
use shared::platform::http::MAX_BODY_BYTES;
use shared::{Error, Result};
use url::form_urlencoded;

pub const CSRF_FIELD: &str = "_csrf";
pub const TICKET_FIELD: &str = "_form";
pub const CONFIRM_FIELD: &str = "_confirm";
/// Asks for the form back as it was typed, and for nothing to be done.
pub const RETURN_FIELD: &str = "_return";
/// All that Lambda lets through.
pub const MAX_UPLOAD_BYTES: usize = 4_500_000;
/// A browser shows no answer that comes while it is still sending.
const MAX_DISCARDED_BYTES: usize = 50_000_000;
pub const FILE_TOO_LARGE: &str = "That file is too large to upload here. Keep it under 4 MB.";

#[derive(Clone, Default)]
pub struct Fields(Vec<(String, String)>);

#[derive(Clone)]
pub struct UploadedFile {
    pub name: String,
    pub bytes: Bytes,
}

#[derive(Default)]
pub struct Posted {
    pub fields: Fields,
    /// The first file, if one was chosen.
    pub file: Option<UploadedFile>,
    /// Why the rest could not be read.
    pub fault: Option<Error>,
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn of_page(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all().filter(|(name, _)| !name.starts_with('_'))
    }

    pub fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.all().filter(move |(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.retain(|(key, _)| key != name);
        self.add(name, value);
    }

    /// The page's own fields. One that was left blank counts as absent, unless its name repeats.
    pub fn encoded(&self) -> String {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        self.of_page().for_each(|(name, _)| *uses.entry(name).or_default() += 1);
        let kept = self.of_page().filter(|(name, value)| !value.is_empty() || uses[name] > 1);
        form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish()
    }

    /// Its error names the field, whose control then says what it takes.
    pub fn typed<T: DeserializeOwned>(&self) -> Result<T> {
        let encoded = self.encoded();
        serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(encoded.as_bytes())).map_err(
            |fault| {
                let error = Error::new(Kind::Arguments, "Something is missing or mistyped. Check it and try again.");
                match fault.path().iter().next() {
                    Some(Segment::Map { key }) => error.at(key),
                    // serde gives a missing field's name only in its message, between backticks.
                    _ => error.at(fault.inner().to_string().split('`').nth(1).unwrap_or_default()),
                }
            },
        )
    }
}

impl Posted {
    /// Also gives the request back, with its body unless that was multipart.
    pub async fn read(request: Request) -> (Self, Request) {
        let (parts, body) = request.into_parts();
        let mut posted = Self::default();
        let mut bytes = Bytes::new();
        match parts.headers.get(header::CONTENT_TYPE).map(|media_type| media_type.as_bytes()) {
            Some(media_type) if media_type.starts_with(b"multipart/form-data") => {
                posted.fault = posted.read_parts(Request::from_parts(parts.clone(), body)).await.err();
            }
            Some(media_type) if !media_type.starts_with(b"application/x-www-form-urlencoded") => {
                return (posted, Request::from_parts(parts, body));
            }
            _ => match to_bytes(body, MAX_BODY_BYTES).await {
                Ok(whole) => (posted.fields, bytes) = (Fields::parse(&whole), whole),
                Err(_) => posted.fault = Some(Error::too_large("That form is over 1 MB. Send less at once.")),
            },
        }
        (posted, Request::from_parts(parts, Body::from(bytes)))
    }

    async fn read_parts(&mut self, request: Request) -> Result<()> {
        let (head, body) = request.into_parts();
        let (start, length) = start_of(body).await;
        let error = match length {
            ..=MAX_UPLOAD_BYTES => Error::invalid("The upload did not arrive whole. Choose the file and try again."),
            _ => Error::too_large(FILE_TOO_LARGE),
        };
        let failed = |_| error.clone();
        let request = Request::from_parts(head, Body::from(start));
        let mut parts = Multipart::from_request(request, &()).await.map_err(|_| error.clone())?;
        while let Some(part) = parts.next_field().await.map_err(failed)? {
            let field = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                None => self.fields.add(&field, &part.text().await.map_err(failed)?),
                Some(name) if self.file.is_none() && !name.is_empty() => {
                    let bytes = part.bytes().await.map_err(|_| error.clone().at(&field))?;
                    self.file = Some(UploadedFile { name, bytes });
                }
                Some(_) => {}
            }
        }
        if length > MAX_UPLOAD_BYTES { Err(error) } else { Ok(()) }
    }
}

/// What fits of an upload, and how much came. Even of one that is too large, the start says which form sent it.
async fn start_of(body: Body) -> (Vec<u8>, usize) {
    let mut chunks = body.into_data_stream();
    let mut start = Vec::new();
    let mut length = 0;
    while let (..MAX_DISCARDED_BYTES, Some(Ok(chunk))) = (length, chunks.next().await) {
        length += chunk.len();
        start.extend_from_slice(&chunk[..chunk.len().min(MAX_UPLOAD_BYTES - start.len())]);
    }
    (start, length)
}
