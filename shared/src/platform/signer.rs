//! Signed links, which grant one thing to whoever holds them, and the versioned ring of keys that signs them.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tokio::sync::Mutex;

use super::secrets::Secrets;
use crate::base::clock::Clock;
use crate::base::secret::Secret;
use crate::{Error, Result};

pub const SIGNING_KEYS: &str = "signing-keys";
const CACHE_TIME: SignedDuration = SignedDuration::from_mins(5);

/// What a kind of link says. It is readable by its holder, so it carries ids alone.
pub trait Link: Serialize + DeserializeOwned + Sync {
    /// The link is `/<PATH>/<token>`, and no token passes as another kind's.
    const PATH: &'static str;
    const LIFETIME: SignedDuration;
}

/// Keys by the Unix second from which each signs. The template generates `{"0": "…"}`.
#[derive(Default, Serialize, Deserialize)]
struct Ring(BTreeMap<i64, String>);

pub struct Signer {
    secrets: Arc<dyn Secrets>,
    clock: Clock,
    cached: Mutex<Option<(Timestamp, Arc<Ring>)>>,
}

impl Signer {
    pub fn new(secrets: Arc<dyn Secrets>, clock: Clock) -> Self {
        Self { secrets, clock, cached: Mutex::new(None) }
    }

    pub async fn url<L: Link>(&self, origin: &str, link: &L) -> Result<String> {
        let ring = self.ring().await?;
        let now = self.clock.now();
        let (version, key) = ring.0.range(..=now.as_second()).next_back().ok_or_else(no_key)?;
        let claims = URL_SAFE_NO_PAD.encode(serde_json::to_vec(&(version, (now + L::LIFETIME).as_second(), link))?);
        let signature = URL_SAFE_NO_PAD.encode(mac(key, L::PATH, &claims)?.finalize().into_bytes());
        Ok(format!("{origin}/{}/{claims}.{signature}", L::PATH))
    }

    /// What the token says, unless it is forged, of another kind, or expired.
    pub async fn verify<L: Link>(&self, token: &str) -> Result<L> {
        let ring = self.ring().await?;
        let read = || {
            let (claims, signature) = token.split_once('.')?;
            let (version, expires, link): (i64, i64, L) =
                serde_json::from_slice(&URL_SAFE_NO_PAD.decode(claims).ok()?).ok()?;
            let expected = mac(ring.0.get(&version)?, L::PATH, claims).ok()?;
            expected.verify_slice(&URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
            (self.clock.now().as_second() < expires).then_some(link)
        };
        read().ok_or_else(|| Error::not_found("This link is damaged or has expired. Ask the club for a new one."))
    }

    /// Adds a key, and returns when it starts to sign. That is once every instance's cache has it, unless there
    /// is no other key or `revoke_old` drops the others, which ends all links made so far.
    pub async fn rotate(&self, revoke_old: bool) -> Result<Timestamp> {
        let mut ring = if revoke_old { Ring::default() } else { self.load().await? };
        let starts = self.clock.now() + if ring.0.is_empty() { SignedDuration::ZERO } else { CACHE_TIME * 2 };
        ring.0.insert(starts.as_second(), Secret::generate("").reveal().to_owned());
        self.secrets.put(SIGNING_KEYS, &serde_json::to_string(&ring)?).await?;
        *self.cached.lock().await = None;
        Ok(starts)
    }

    async fn ring(&self) -> Result<Arc<Ring>> {
        let mut cached = self.cached.lock().await;
        let now = self.clock.now();
        match &*cached {
            Some((read_at, ring)) if now < *read_at + CACHE_TIME => Ok(ring.clone()),
            _ => Ok(cached.insert((now, Arc::new(self.load().await?))).1.clone()),
        }
    }

    async fn load(&self) -> Result<Ring> {
        Ok(self
            .secrets
            .get(SIGNING_KEYS)
            .await?
            .map(|json| serde_json::from_str(&json))
            .transpose()?
            .unwrap_or_default())
    }
}

fn mac(key: &str, path: &str, claims: &str) -> Result<Hmac<Sha256>> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(Error::internal)?;
    Ok(mac.chain_update(path).chain_update("/").chain_update(claims))
}

fn no_key() -> Error {
    Error::internal("the signing ring has no key in use")
}
