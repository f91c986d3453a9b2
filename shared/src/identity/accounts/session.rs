//! A browser's sign-in. It holds on one host and port alone.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Account;
use crate::base::id::AccountId;
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::Principal;
use crate::engine::tenant::Tenant;
use crate::platform::store::{Key, Record, Stored, Table};
use crate::{App, Error, Result};

const PREFIX: &str = "fos_";
pub const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 7);
const TIME_FOR_CODE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The password was right, and the second factor is still to come.
    AwaitsCode,
    SignedIn,
}

#[derive(Serialize, Deserialize)]
struct SessionRecord {
    digest: Digest,
    account: AccountId,
    epoch: u64,
    host: String,
    stage: Stage,
    expires: Timestamp,
}

impl Record for SessionRecord {
    const KIND: &'static str = "sign-in";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// Proof that a browser is signed in.
#[derive(Clone)]
pub struct BrowserSession {
    pub account: Account,
    record: Key,
}

impl BrowserSession {
    /// Returns the cookie's value.
    pub(crate) async fn start(app: &App, account: &Account, host: &str, stage: Stage) -> Result<Secret> {
        let secret = Secret::generate(PREFIX);
        let record = SessionRecord {
            digest: secret.digest(),
            account: account.id.clone(),
            epoch: account.epoch,
            host: host.to_owned(),
            stage,
            expires: app.clock.now() + if stage == Stage::SignedIn { LIFETIME } else { TIME_FOR_CODE },
        };
        app.store.write_each(&[app.store.global().overwrite(&record)?]).await?;
        Ok(secret)
    }

    pub async fn find(app: &App, cookie: &str, host: &str) -> Result<Option<Self>> {
        let record = app.store.global().key::<SessionRecord>(Digest::of(cookie).as_str());
        Ok(Self::account_at(Stage::SignedIn, app, cookie, host).await?.map(|account| Self { account, record }))
    }

    pub(crate) async fn account_at(stage: Stage, app: &App, cookie: &str, host: &str) -> Result<Option<Account>> {
        let Some(secret) = Secret::parse(PREFIX, cookie) else { return Ok(None) };
        let record = app.store.global().get::<SessionRecord>(secret.digest().as_str()).await?;
        let Some(record) = record.filter(|record| record.host == host && record.stage == stage) else {
            return Ok(None);
        };
        let account = Account::load(app, &record.account).await?;
        Ok(account.filter(|account| account.epoch == record.epoch).map(|account| account.value))
    }

    pub async fn end(app: &App, cookie: &str) -> Result<()> {
        app.store.write_each(&[app.store.global().discard::<SessionRecord>(Digest::of(cookie).as_str())]).await
    }

    /// Ends the account's sessions in every browser.
    pub async fn end_all(&self, app: &App) -> Result<()> {
        let next_epoch = |account: &mut Account| {
            account.epoch += 1;
            Ok(())
        };
        Account::update(app, &self.account.id, next_epoch).await.map(drop)
    }

    /// Makes a change to how the account signs in, which ends its sessions, and returns a new one's cookie.
    pub(crate) async fn renew(&self, app: &App, host: &str, alter: impl Fn(&mut Account)) -> Result<Secret> {
        let account = Account::update(app, &self.account.id, |account| {
            if account.epoch != self.account.epoch {
                return Err(Error::blocked("This session has ended, so nothing was changed. Sign in again."));
            }
            alter(account);
            account.epoch += 1;
            Ok(())
        });
        Self::start(app, &account.await?, host, Stage::SignedIn).await
    }

    /// `None` unless the account runs the tenant, and the tenant is not suspended.
    pub fn principal(&self, tenant: Stored<Tenant>) -> Option<Principal> {
        self.account.principal(tenant, &self.record)
    }

    /// One for each club that the account runs, by name.
    pub async fn clubs(&self, app: &App) -> Result<Vec<Principal>> {
        self.account.clubs(app, &self.record).await
    }
}
