//! One bounded GET of a metadata document.

use std::net::SocketAddr;
use std::time::Duration;

use jiff::SignedDuration;
use reqwest::{StatusCode, header};
use url::Url;

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(3);
const MAX_BYTES: usize = 16 * 1024;
const DEFAULT_FRESH_SECONDS: i64 = 3600;
const MAX_FRESH_SECONDS: i64 = 24 * 3600;

#[derive(Debug)]
pub struct Download {
    pub body: Vec<u8>,
    pub fresh_for: SignedDuration,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// Nothing was learnt about the document, so its last good copy still stands. The text is the cause.
    Unreachable(String),
    Refused(&'static str),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Unreachable(
            if error.is_timeout() { "Its host did not answer in time." } else { "Its host could not be reached." }
                .into(),
        )
    }
}

/// Connects to `addresses` alone, whatever the host's name resolves to by now, and through no proxy.
pub async fn download(url: &Url, addresses: &[SocketAddr]) -> Result<Download, Failure> {
    let client = (crate::platform::web::client_builder().no_proxy().timeout(TIME_LIMIT))
        .resolve_to_addrs(url.host_str().unwrap_or_default(), addresses)
        .user_agent("club-office")
        .build()?;
    let mut response = client.get(url.clone()).header(header::ACCEPT, "application/json").send().await?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND | StatusCode::GONE => return Err(Failure::Refused("Its host no longer has it.")),
        status if status.is_redirection() => return Err(Failure::Refused("Its address redirects.")),
        status => return Err(Failure::Unreachable(format!("Its host answered {}.", status.as_u16()))),
    }
    let cache_control = response.headers().get(header::CACHE_CONTROL).and_then(|value| value.to_str().ok());
    let fresh_for = freshness(&cache_control.unwrap_or_default().to_ascii_lowercase());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BYTES {
            return Err(Failure::Refused("It is larger than 16 KB."));
        }
    }
    // A bot check can come with a 200 too.
    if body.trim_ascii_start().starts_with(b"<") {
        return Err(Failure::Unreachable("Its host answered with a web page.".to_owned()));
    }
    Ok(Download { body, fresh_for })
}

/// RFC 9111 §5.2.2, up to a day.
fn freshness(cache_control: &str) -> SignedDuration {
    let limits = cache_control.split(',').filter_map(|directive| match directive.trim() {
        "no-store" | "no-cache" => Some(0),
        directive => directive.strip_prefix("max-age=")?.parse::<i64>().ok(),
    });
    SignedDuration::from_secs(limits.min().unwrap_or(DEFAULT_FRESH_SECONDS).clamp(0, MAX_FRESH_SECONDS))
}
