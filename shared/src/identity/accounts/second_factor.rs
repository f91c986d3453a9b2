//! Codes from an authenticator app (RFC 6238). An account's seed is derived from a key among the secrets, so the
//! store alone cannot make a code.

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use totp_rs::Totp;
use url::form_urlencoded::byte_serialize;

use super::Account;
use super::session::BrowserSession;
use super::sign_in::{QUARTER_HOUR, guess, prove_again};
use crate::base::id;
use crate::base::secret::Secret;
use crate::platform::http::Arrival;
use crate::platform::rate::Limit;
use crate::platform::secrets::SECOND_FACTOR_KEY;
use crate::platform::services::Services;
use crate::{App, Error, Result};

const SEED_BYTES: usize = 20;
const WRONG_CODES: Limit = Limit { most: 5, window_seconds: QUARTER_HOUR };

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SecondFactor {
    salt: String,
    /// The time step of the last code that was accepted. No code up to it works again.
    spent_step: u64,
}

/// What an authenticator app needs. Nothing is stored until a code from it is right.
pub struct Enrolment {
    pub salt: String,
    pub seed: String,
    pub uri: String,
}

impl Enrolment {
    /// `salt` continues an enrolment that has begun.
    pub async fn of(services: &Services, session: &BrowserSession, salt: Option<&str>) -> Result<Self> {
        let account = &session.account;
        if account.has_second_factor() {
            return Err(Error::blocked("Two-step sign-in is already on. Turn it off first to use another app."));
        }
        account.require_proven_address(services)?;
        let salt = salt.filter(|salt| salt.len() <= 32).map_or_else(|| id::random(""), str::to_owned);
        let seed = generator(services, account, &salt).await?.secret().to_base32();
        let name: String = byte_serialize(account.email.as_bytes()).collect();
        Ok(Self { uri: format!("otpauth://totp/Club%20Office:{name}?secret={seed}&issuer=Club%20Office"), salt, seed })
    }

    /// Signs every other browser out, and returns this one's new cookie.
    pub async fn finish(&self, app: &App, services: &Services, by: Proof<'_>) -> Result<Secret> {
        prove_again(app, by.arrival, by.session, by.password).await?;
        let generator = generator(services, &by.session.account, &self.salt).await?;
        let factor =
            SecondFactor { salt: self.salt.clone(), spent_step: step_of(app, &generator, by.code).ok_or_else(wrong)? };
        by.session.renew(app, &by.arrival.host, |account| account.second_factor = Some(factor.clone())).await
    }
}

/// What turning codes on or off takes.
pub struct Proof<'a> {
    pub arrival: &'a Arrival,
    pub session: &'a BrowserSession,
    pub password: &'a str,
    pub code: &'a str,
}

/// Returns this browser's new cookie.
pub async fn turn_off(app: &App, services: &Services, by: Proof<'_>) -> Result<Secret> {
    prove_again(app, by.arrival, by.session, by.password).await?;
    spend_code(app, services, &by.session.account, by.code).await?;
    by.session.renew(app, &by.arrival.host, |account| account.second_factor = None).await
}

pub(super) async fn spend_code(app: &App, services: &Services, account: &Account, code: &str) -> Result<()> {
    let factor = account.second_factor.as_ref().ok_or_else(wrong)?;
    let check = async { Ok(step_of(app, &generator(services, account, &factor.salt).await?, code)) };
    let step = guess(app, &[(format!("code#{}", account.id), WRONG_CODES)], check).await?.ok_or_else(wrong)?;
    let spend = |account: &mut Account| {
        let unspent = account.second_factor.as_mut().filter(|factor| factor.spent_step < step);
        unspent.ok_or_else(|| Error::invalid("That code has been used. Wait for the next one."))?.spent_step = step;
        Ok(())
    };
    Account::update(app, &account.id, spend).await.map(drop)
}

async fn generator(services: &Services, account: &Account, salt: &str) -> Result<Totp> {
    let key = services
        .secrets
        .get(SECOND_FACTOR_KEY)
        .await?
        .ok_or_else(|| Error::internal("the second-factor key is missing"))?;
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(Error::internal)?;
    let seed = mac.chain_update(format!("{}#{salt}", account.id)).finalize().into_bytes();
    totp_rs::Builder::new().with_secret(&seed[..SEED_BYTES]).with_skew(1).build().map_err(Error::internal)
}

fn step_of(app: &App, generator: &Totp, code: &str) -> Option<u64> {
    generator.check(&code.replace(char::is_whitespace, ""), app.clock.now().as_second().unsigned_abs())
}

fn wrong() -> Error {
    Error::invalid("That code is wrong. Type the six digits that your authenticator app shows now.")
}
