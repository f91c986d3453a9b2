//! Checking a password, with limits on wrong guesses. No answer tells whether an address has an account.

use futures_util::future::try_join_all;

use super::account::email_digest;
use super::password::PasswordHash;
use super::session::{BrowserSession, Stage};
use super::{Account, password, second_factor};
use crate::base::error::Kind;
use crate::base::secret::{Digest, Secret};
use crate::base::text;
use crate::platform::http::{Arrival, network_of};
use crate::platform::rate::Limit;
use crate::platform::services::Services;
use crate::{App, Error, Result};

pub(super) const QUARTER_HOUR: i64 = 15 * 60;
const WRONG_FROM_ONE_PLACE: Limit = Limit { most: 10, window_seconds: QUARTER_HOUR };
/// Higher, so that one stranger cannot lock an admin out.
const WRONG_FROM_ANYWHERE: Limit = Limit::per_hour(100);
const WRONG_FOR_ANY_ADDRESS: Limit = Limit { most: 100, window_seconds: QUARTER_HOUR };

/// Returns the new session's cookie, and how far it has come.
pub async fn with_password(app: &App, arrival: &Arrival, email: &str, password: &str) -> Result<(Secret, Stage)> {
    let account = prove_password(app, arrival, email, password).await?;
    let stage = if account.has_second_factor() { Stage::AwaitsCode } else { Stage::SignedIn };
    Ok((BrowserSession::start(app, &account, &arrival.host, stage).await?, stage))
}

/// The second step. Returns a new cookie.
pub async fn with_code(app: &App, services: &Services, host: &str, cookie: &str, code: &str) -> Result<Secret> {
    let account = BrowserSession::account_at(Stage::AwaitsCode, app, cookie, host).await?;
    let account = account.ok_or_else(|| Error::new(Kind::Unauthenticated, "That took too long. Sign in again."))?;
    second_factor::spend_code(app, services, &account, code).await?;
    BrowserSession::end(app, cookie).await?;
    BrowserSession::start(app, &account, host, Stage::SignedIn).await
}

/// Signs every other browser out, and returns this one's new cookie.
pub async fn change_password(
    app: &App,
    arrival: &Arrival,
    session: &BrowserSession,
    old: &str,
    new: &str,
) -> Result<Secret> {
    prove_again(app, arrival, session, old).await?;
    let hash = PasswordHash::of_chosen(new).await?;
    session.renew(app, &arrival.host, |account| account.password = Some(hash.clone())).await
}

/// A browser left signed in is not enough to change how the account signs in.
pub(super) async fn prove_again(app: &App, arrival: &Arrival, session: &BrowserSession, password: &str) -> Result<()> {
    match prove_password(app, arrival, &session.account.email, password).await {
        Err(error) if error.kind == Kind::Invalid => Err(Error::invalid("Your current password is wrong.")),
        proven => proven.map(drop),
    }
}

async fn prove_password(app: &App, arrival: &Arrival, email: &str, password: &str) -> Result<Account> {
    let address = email_digest(email);
    let place = Digest::of(network_of(arrival.source_ip));
    let address = address.as_str();
    let place = place.as_str();
    let budgets = [
        (format!("password#{address}#{place}"), WRONG_FROM_ONE_PLACE),
        (format!("password#{address}"), WRONG_FROM_ANYWHERE),
        (format!("password-from#{place}"), WRONG_FOR_ANY_ADDRESS),
    ];
    let check = async {
        let account = Account::by_email(app, email).await?.map(|account| account.value);
        let right = password::matches(account.as_ref().and_then(|account| account.password.as_ref()), password).await?;
        Ok(account.filter(|_| right))
    };
    guess(app, &budgets, check).await?.ok_or_else(|| Error::invalid("That email address or password is wrong."))
}

/// Counts only wrong guesses. The budgets are read again after the check, so that a right guess among many
/// simultaneous wrong ones is refused with them.
pub(super) async fn guess<T>(
    app: &App,
    budgets: &[(String, Limit)],
    check: impl Future<Output = Result<Option<T>>>,
) -> Result<Option<T>> {
    charge(app, budgets, 0).await?;
    let found = check.await?;
    charge(app, budgets, u32::from(found.is_none())).await?;
    Ok(found)
}

async fn charge(app: &App, budgets: &[(String, Limit)], amount: u32) -> Result<()> {
    let charges: Vec<_> = budgets.iter().map(|(budget, limit)| app.limiter.charge(budget, *limit, amount)).collect();
    let spent = try_join_all(charges).await?.into_iter().filter(|usage| usage.remaining == 0);
    let Some(retry_after_seconds) = spent.map(|usage| usage.retry_after_seconds).max() else { return Ok(()) };
    let minutes = text::count(retry_after_seconds.unsigned_abs().div_ceil(60) as usize, "minute");
    Err(Error::new(Kind::RateLimited { retry_after_seconds }, format!("Too many wrong tries. Try again in {minutes}.")))
}
