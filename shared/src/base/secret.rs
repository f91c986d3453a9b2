//! Credentials. A [`Secret`] is shown once and never stored; storage takes only its [`Digest`].

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

const ENCODED_LENGTH: usize = 43;

/// A prefix and 256 random bits. It can be neither printed nor serialised by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn generate(prefix: &str) -> Self {
        Self::from_bytes(prefix, &rand::random())
    }

    pub fn from_bytes(prefix: &str, bytes: &[u8; 32]) -> Self {
        Self(format!("{prefix}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    /// Reads what a caller presented; anything but the prefix and 43 characters is no secret of ours.
    pub fn parse(prefix: &str, presented: &str) -> Option<Self> {
        let body = presented.strip_prefix(prefix)?;
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
        (body.len() == ENCODED_LENGTH && body.bytes().all(allowed)).then(|| Self(presented.to_owned()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

/// A SHA-256 hash in base64url.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(URL_SAFE_NO_PAD.encode(Sha256::digest(bytes)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
