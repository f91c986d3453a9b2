//! Client credentials in an `Authorization: Basic` header (RFC 6749 §2.3.1).

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shared::identity::oauth::{ClientCredentials, Code, Refusal};
use url::form_urlencoded;

/// Any other scheme is ignored: some clients send their old access token along with a refresh.
pub fn credentials(headers: &HeaderMap) -> Result<Option<ClientCredentials>, Refusal> {
    let header = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, encoded)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic")) else {
        return Ok(None);
    };
    let malformed = || Code::InvalidClient.because("HTTP Basic takes client_id:client_secret in base64.");
    decode(encoded.trim()).map(Some).ok_or_else(malformed)
}

fn decode(encoded: &str) -> Option<ClientCredentials> {
    let decoded = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let (id, secret) = decoded.rsplit_once(':')?;
    Some(ClientCredentials { id: form_decoded(id)?, secret: form_decoded(secret) })
}

/// Each half is form-encoded before the two are joined. An empty one is absent.
fn form_decoded(half: &str) -> Option<String> {
    form_urlencoded::parse(half.as_bytes()).next().map(|(text, _)| text.into_owned())
}
