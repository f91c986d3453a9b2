//! Passwords, as argon2id hashes with the crate's default cost (19 MiB, two passes).

use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc};
use argon2::{Argon2, Params};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::{Error, Result};

pub const MIN_LENGTH: usize = 12;
pub const MAX_LENGTH: usize = 256;

/// Bounds the memory that a flood of sign-ins takes from one process.
static HASHERS: Semaphore = Semaphore::const_new(2);

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PasswordHash(String);

impl PasswordHash {
    /// For a password that a person chose.
    pub async fn of_chosen(password: &str) -> Result<Self> {
        if !(MIN_LENGTH..=MAX_LENGTH).contains(&password.chars().count()) {
            let message = format!("A password needs {MIN_LENGTH} to {MAX_LENGTH} characters. A few words work well.");
            return Err(Error::invalid(message));
        }
        let password = password.to_owned();
        off_the_runtime(move || Self::with(Params::DEFAULT, &password)).await
    }

    /// For a password of over 100 random bits, which no cost would make harder to guess.
    pub fn of_random(password: &str) -> Result<Self> {
        Self::with(Params::new(Params::MIN_M_COST, 1, 1, None).map_err(Error::internal)?, password)
    }

    fn with(cost: Params, password: &str) -> Result<Self> {
        let hash: phc::PasswordHash = Argon2::from(cost).hash_password(password.as_bytes()).map_err(Error::internal)?;
        Ok(Self(hash.to_string()))
    }
}

/// Takes as long without a hash, or with a cheap one, so that the time tells nothing about the account.
pub(crate) async fn matches(hash: Option<&PasswordHash>, password: &str) -> Result<bool> {
    let hash = hash.map(|hash| phc::PasswordHash::new(&hash.0)).transpose().map_err(Error::internal)?;
    let password = password.to_owned();
    off_the_runtime(move || {
        let cost = hash.as_ref().and_then(|hash| Params::try_from(hash).ok());
        if cost.is_none_or(|cost| cost.m_cost() < Params::DEFAULT_M_COST) {
            PasswordHash::with(Params::DEFAULT, &password)?;
        }
        Ok(hash.is_some_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()))
    })
    .await
}

async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let _turn = HASHERS.acquire().await.map_err(Error::internal)?;
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
