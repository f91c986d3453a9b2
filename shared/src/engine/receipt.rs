//! Lets a request that arrives twice act once, and gives both arrivals the same answer.
//!
//! An answer may hold a new key or a session, so it is stored sealed. The key that opens it is made from the
//! request, which only its sender has.

use std::ops::ControlFlow::{Break, Continue};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::{SignedDuration, Timestamp};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::base::secret::Digest;
use crate::platform::retry::retry_from;
use crate::platform::store::{Record, Stored, Table};
use crate::{App, Error, Result};

/// Longer than a function may run, so that only a request that died loses its claim.
const CLAIM_TIME: SignedDuration = SignedDuration::from_secs(35);
const ANSWER_TIME: SignedDuration = SignedDuration::from_mins(10);
/// As long as a session, whose forms end with it.
const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 7);
const MAX_ANSWER_BYTES: usize = 200_000;

#[derive(Serialize, Deserialize)]
pub struct FormReceipt {
    id: Digest,
    /// `None` while the request is being served.
    answer: Option<Sealed>,
    expires: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    /// The nonce, then the ciphertext.
    base64: String,
    given_until: Timestamp,
}

impl Record for FormReceipt {
    const KIND: &'static str = "receipt";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.id.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

pub enum Arrived {
    /// Serve it, then call [`Once::keep`] or [`Once::release`].
    First,
    /// With the first one's answer, unless that is old or was too large.
    Again(Option<Vec<u8>>),
}

pub struct Once<'a> {
    app: &'a App,
    id: Digest,
    key: LessSafeKey,
}

impl<'a> Once<'a> {
    /// `request` is all that tells it from another, and holds a random value.
    pub fn new(app: &'a App, request: &[u8]) -> Result<Self> {
        let hash = |purpose: &str| Sha256::new().chain_update(purpose).chain_update(request).finalize();
        let key = UnboundKey::new(&CHACHA20_POLY1305, &hash("key ")).map_err(Error::internal)?;
        Ok(Self { app, id: Digest::of(hash("id ")), key: LessSafeKey::new(key) })
    }

    /// Waits while the same request is being served elsewhere.
    pub async fn arrive(&self) -> Result<Arrived> {
        let attempt = |is_taken: bool| async move {
            if !is_taken && self.claim().await? {
                return Ok(Break(Arrived::First));
            }
            let receipt = self.receipt().await?;
            Ok(match receipt.as_ref().and_then(|receipt| receipt.answer.as_ref()) {
                Some(sealed) => Break(Arrived::Again(self.open(sealed))),
                None => Continue(receipt.is_some()),
            })
        };
        let give_up = || Error::blocked("This is still being saved. Send it again in a minute: it counts once.");
        retry_from(false, attempt, give_up).await
    }

    pub async fn keep(&self, answer: Vec<u8>) -> Result<()> {
        let now = self.app.clock.now();
        let nonce = rand::random::<[u8; NONCE_LEN]>();
        let mut bytes = if answer.len() <= MAX_ANSWER_BYTES { answer } else { Vec::new() };
        let sealing = self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
        sealing.map_err(Error::internal)?;
        let sealed = Sealed { base64: STANDARD.encode([&nonce[..], &bytes].concat()), given_until: now + ANSWER_TIME };
        let receipt = FormReceipt { id: self.id.clone(), answer: Some(sealed), expires: now + LIFETIME };
        self.app.store.write_each(&[self.app.store.global().overwrite(&receipt)?]).await
    }

    /// For a request that did nothing, and may be served again.
    pub async fn release(&self) -> Result<()> {
        self.app.store.write_each(&[self.app.store.global().discard::<FormReceipt>(self.id.as_str())]).await
    }

    async fn claim(&self) -> Result<bool> {
        let claim = FormReceipt { id: self.id.clone(), answer: None, expires: self.app.clock.now() + CLAIM_TIME };
        let writes = [self.app.store.global().save(None, &claim)?];
        match self.app.store.commit(&writes).await {
            Ok(commit) => Ok(commit.is_done()),
            // It may have been written although no answer says so.
            Err(error) => Ok(Stored::version(&self.receipt().await?.ok_or(error)?) == writes[0].version),
        }
    }

    async fn receipt(&self) -> Result<Option<Stored<FormReceipt>>> {
        self.app.store.global().get(self.id.as_str()).await
    }

    fn open(&self, sealed: &Sealed) -> Option<Vec<u8>> {
        let mut bytes = STANDARD.decode(&sealed.base64).ok().filter(|_| self.app.clock.now() < sealed.given_until)?;
        let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let answer = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest).ok()?;
        (!answer.is_empty()).then(|| answer.to_vec())
    }
}
