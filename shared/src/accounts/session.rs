//! A browser's sign-in. It holds on one host and port alone.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Account;
use crate::auth::Principal;
use crate::secret::{Digest, Secret};
use crate::store::{Record, Stored, Table};
use crate::tenant::{Tenant, TenantKind};
use crate::{App, Result};

const PREFIX: &str = "fos_";
pub const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 7);

#[derive(Serialize, Deserialize)]
struct SessionRecord {
    digest: Digest,
    account: String,
    epoch: u64,
    host: String,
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
pub struct Session {
    pub account: Account,
}

impl Session {
    /// Returns the cookie's value.
    pub(super) async fn start(app: &App, account: &Account, host: &str) -> Result<Secret> {
        let secret = Secret::generate(PREFIX);
        let record = SessionRecord {
            digest: secret.digest(),
            account: account.id.clone(),
            epoch: account.epoch,
            host: host.to_owned(),
            expires: app.clock.now() + LIFETIME,
        };
        app.store.write_each(&[app.store.global().overwrite(&record)?]).await?;
        Ok(secret)
    }

    pub async fn find(app: &App, cookie: &str, host: &str) -> Result<Option<Self>> {
        let Some(secret) = Secret::parse(PREFIX, cookie) else { return Ok(None) };
        let record = app.store.global().get::<SessionRecord>(secret.digest().as_str()).await?;
        let Some(record) = record.filter(|record| record.host == host) else { return Ok(None) };
        let account = Account::load(app, &record.account).await?;
        Ok(account.filter(|account| account.epoch == record.epoch).map(|account| Self { account: account.value }))
    }

    pub async fn end(app: &App, cookie: &str) -> Result<()> {
        app.store.write_each(&[app.store.global().discard::<SessionRecord>(Digest::of(cookie).as_str())]).await
    }

    /// `None` unless the account runs the tenant, and the tenant is not suspended.
    pub fn principal(&self, tenant: Stored<Tenant>) -> Option<Principal> {
        self.account.principal(tenant)
    }

    /// One for each club that the account runs, by name.
    pub async fn clubs(&self, app: &App) -> Result<Vec<Principal>> {
        self.account.principals(app, TenantKind::Club).await
    }
}
