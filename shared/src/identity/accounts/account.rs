//! The account record. Editing a member never changes it.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::password::PasswordHash;
use super::second_factor::SecondFactor;
use crate::base::id::{AccountId, TenantId};
use crate::base::secret::Digest;
use crate::base::{id, text};
use crate::engine::principal::{Actor, Caller, Principal};
use crate::engine::rights::Rights;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::retry::retry;
use crate::platform::services::Services;
use crate::platform::store::{Key, Record, Stored, Table, Write};
use crate::{App, Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    pub id: AccountId,
    pub email: String,
    /// `None` until the link from the operator is used.
    pub(crate) password: Option<PasswordHash>,
    pub(super) second_factor: Option<SecondFactor>,
    /// Sessions and reset links hold this number, so raising it ends them all.
    pub(crate) epoch: u64,
    /// Where to look for its tenants. Each tenant's own list of admins decides.
    pub(crate) tenants: BTreeSet<TenantId>,
    /// It was made through a link that an admin saw, so the address may be someone else's. A reset ends the doubt.
    #[serde(default)]
    pub(crate) unproven: bool,
}

impl Record for Account {
    const KIND: &'static str = "account";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.id.to_string()
    }
}

/// Finds an account by its address, and keeps addresses unique.
#[derive(Serialize, Deserialize)]
struct AccountEmail {
    email: Digest,
    account: AccountId,
}

impl Record for AccountEmail {
    const KIND: &'static str = "account-email";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.email.as_str().to_owned()
    }
}

impl Account {
    pub async fn create(app: &App, email: &str, password: PasswordHash) -> Result<Self> {
        let account = Self { password: Some(password), ..Self::blank(email)? };
        if !app.store.commit(&account.writes(app, None)?).await?.is_done() {
            return Err(Error::blocked("That address already has an account. Sign in with it."));
        }
        Ok(account)
    }

    pub(crate) fn blank(email: &str) -> Result<Self> {
        let (password, second_factor, epoch, tenants, unproven) = Default::default();
        Ok(Self {
            id: id::random(AccountId::PREFIX).into(),
            email: text::email(email)?,
            password,
            second_factor,
            epoch,
            tenants,
            unproven,
        })
    }

    /// Stores it in place of `before`. A new account also takes its address.
    pub(crate) fn writes(&self, app: &App, before: Option<&Stored<Self>>) -> Result<Vec<Write>> {
        let mut writes = vec![app.store.global().save(before, self)?];
        if before.is_none() {
            let index = AccountEmail { email: email_digest(&self.email), account: self.id.clone() };
            writes.push(app.store.global().save(None, &index)?);
        }
        Ok(writes)
    }

    /// Also ends every session and reset link.
    pub(crate) fn set_password(&mut self, password: Option<PasswordHash>) {
        self.password = password;
        self.epoch += 1;
    }

    /// Guards what would let a false holder keep the address's owner out, or follow them into another tenant.
    /// Where no mail leaves, no address can be proven, and the operator settles whose an account is.
    pub(crate) fn require_proven_address(&self, services: &Services) -> Result<()> {
        if self.unproven && services.mailer.is_some() {
            return Err(Error::blocked(
                "First show that this address is yours: sign out, choose “Can’t sign in?”, and set a new password \
                 through the mailed link. If no mail comes, ask the operator for a reset link.",
            ));
        }
        Ok(())
    }

    pub fn has_second_factor(&self) -> bool {
        self.second_factor.is_some()
    }

    pub async fn load(app: &App, id: &str) -> Result<Option<Stored<Self>>> {
        app.store.global().get(id).await
    }

    /// It makes the same reads whether or not there is such an account.
    pub async fn by_email(app: &App, email: &str) -> Result<Option<Stored<Self>>> {
        let index = app.store.global().get::<AccountEmail>(email_digest(email).as_str()).await?;
        Self::load(app, index.as_ref().map_or("", |index| &index.account)).await
    }

    /// Alters the account as it is now, again if another write gets in first.
    pub(crate) async fn update(app: &App, id: &str, alter: impl Fn(&mut Self) -> Result<()>) -> Result<Self> {
        retry(|| async {
            let before = Self::load(app, id).await?.ok_or_else(|| Error::not_found("There is no such account."))?;
            let mut account = before.value.clone();
            alter(&mut account)?;
            Ok(app
                .store
                .commit(&[app.store.global().save(Some(&before), &account)?])
                .await?
                .is_done()
                .then_some(account))
        })
        .await
    }

    /// The account at work on the site, if it runs this tenant.
    pub(crate) fn principal(&self, tenant: Stored<Tenant>, session: &Key) -> Option<Principal> {
        let admin = tenant.admin(&self.id).filter(|_| !tenant.suspended)?.clone();
        let actor = Actor::on_site(admin);
        Some(Principal::new(Caller::new(tenant, actor, Rights::of_admin()), Some(session.clone())))
    }

    /// One for each club that it runs, by name.
    pub(crate) async fn clubs(&self, app: &App, session: &Key) -> Result<Vec<Principal>> {
        let tenants = try_join_all(self.tenants.iter().map(|id| Tenant::load(app, id))).await?;
        let tenants = tenants.into_iter().flatten().filter(|tenant| tenant.kind == TenantKind::Club);
        let mut principals: Vec<_> = tenants.filter_map(|tenant| self.principal(tenant, session)).collect();
        principals.sort_by_cached_key(|principal| text::fold(&principal.tenant().name));
        Ok(principals)
    }
}

pub(crate) fn email_digest(email: &str) -> Digest {
    Digest::of(email.trim().to_lowercase())
}

/// The addresses of those of the accounts that exist, by id.
pub async fn emails(app: &App, accounts: &[impl AsRef<str> + Sync]) -> Result<BTreeMap<AccountId, String>> {
    let accounts = app.store.global().get_many::<Account>(accounts).await?;
    Ok(accounts.into_iter().map(|account| (account.value.id, account.value.email)).collect())
}

/// Lets an account find a tenant that lists it as an admin. Returns whether the account exists.
pub async fn link(app: &App, account: &str, tenant: &str) -> Result<bool> {
    if Account::load(app, account).await?.is_none() {
        return Ok(false);
    }
    let add = |account: &mut Account| {
        account.tenants.insert(tenant.into());
        Ok(())
    };
    Account::update(app, account, add).await.map(|_| true)
}

/// The reverse of [`link`]. An account that runs nothing any more is deleted, so that no address is kept without need.
pub async fn unlink(app: &App, account: &str, tenant: &str) -> Result<()> {
    let records = app.store.global();
    retry(|| async {
        let Some(before) = Account::load(app, account).await? else { return Ok(Some(())) };
        let mut account = before.value.clone();
        account.tenants.remove(tenant);
        let writes = if account.tenants.is_empty() {
            vec![records.remove(&before), records.discard::<AccountEmail>(email_digest(&account.email).as_str())]
        } else {
            vec![records.save(Some(&before), &account)?]
        };
        Ok(app.store.commit(&writes).await?.is_done().then_some(()))
    })
    .await
}
