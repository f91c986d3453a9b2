//! HTTP clients for whatever is not AWS.

use std::time::Duration;

use crate::{Error, Result};

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the alternative slows every cold start")]
pub(crate) fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Follows no redirect, and gives up after ten seconds.
pub fn client_builder() -> reqwest::ClientBuilder {
    // It fails only if it is installed already.
    let _ = crypto().install_default();
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(Duration::from_secs(10))
}

pub fn client() -> Result<reqwest::Client> {
    client_builder().build().map_err(Error::internal)
}
