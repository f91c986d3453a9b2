//! A grant is one admin's yes to one app. Every change to its tokens is version-checked against it.

use std::collections::HashSet;
use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Code, Issuer, Refusal, managed_by};
use crate::base::secret::Digest;
use crate::engine::principal::{Access, Principal};
use crate::engine::tenant::{Admin, Tenant};
use crate::identity::Bearer;
use crate::platform::retry::retry;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{App, Error, Result};

/// What the admin agreed to. It never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consent {
    /// The grant's id. The rate budget and confirm tokens are bound to it, so they outlive a refresh.
    pub id: String,
    pub tenant: String,
    pub admin: Admin,
    pub client: String,
    pub app_name: String,
    pub redirect_host: String,
    pub access: Access,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub(super) consent: Consent,
    /// The only two of its tokens that work.
    pub(super) access_token: Digest,
    pub(super) refresh_token: Digest,
    pub(super) idle_at: Timestamp,
}

impl Deref for Grant {
    type Target = Consent;

    fn deref(&self) -> &Consent {
        &self.consent
    }
}

impl Record for Grant {
    const KIND: &'static str = "grant";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.consent.id.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.idle_at)
    }
}

/// The apps that are signed in, newest first.
pub async fn list(app: &App, by: &Principal) -> Result<Vec<Grant>> {
    let stored = app.store.partition(managed_by(by)?).list::<Grant>(Range::all()).await?;
    let mut grants: Vec<Grant> = stored.into_iter().map(|grant| grant.value).collect();
    grants.sort_by_key(|grant| std::cmp::Reverse(grant.created_at));
    Ok(grants)
}

/// An app that connects again is numbered, so that lists, approvals and the log tell its connections apart.
pub(super) async fn unused_name(app: &App, by: &Principal, name: &str) -> Result<String> {
    let taken: HashSet<_> = list(app, by).await?.into_iter().map(|grant| grant.consent.app_name).collect();
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} ({number})")));
    Ok(names.find(|name| !taken.contains(name)).unwrap_or_default())
}

pub async fn disconnect(app: &App, by: &Principal, id: &str) -> Result<Grant> {
    end(app, managed_by(by)?, id).await?.ok_or_else(|| Error::not_found("That app is no longer connected."))
}

/// Ends the grants of an account that is no longer the tenant's admin.
pub async fn end_given_by(app: &App, tenant: &str, account: &str) -> Result<()> {
    end_matching(app, tenant, |grant| grant.admin.account == account).await
}

pub(super) async fn end_matching(app: &App, tenant: &str, matches: impl Fn(&Grant) -> bool) -> Result<()> {
    for grant in app.store.partition(tenant).list::<Grant>(Range::all()).await? {
        if matches(&grant) {
            end(app, tenant, &grant.id).await?;
        }
    }
    Ok(())
}

/// Deletes a grant and its access token, and returns it if it was there. A refresh that gets in between fails the
/// version check, and the next round deletes the token that it made.
pub(super) async fn end(app: &App, tenant: &str, id: &str) -> Result<Option<Grant>> {
    let partition = app.store.partition(tenant);
    retry(|| async {
        let Some(grant) = partition.get::<Grant>(id).await? else { return Ok(Some(None)) };
        let writes = [partition.remove(&grant), app.store.global().discard::<Bearer>(grant.access_token.as_str())];
        Ok(app.store.commit(&writes).await?.is_done().then_some(Some(grant.value)))
    })
    .await
}

impl Consent {
    /// Ends the grant, and says why.
    pub(super) async fn withdraw(&self, app: &App, reason: &'static str) -> Refusal {
        tracing::warn!(tenant = self.tenant, grant = self.id, reason, "ending a grant");
        match end(app, &self.tenant, &self.id).await {
            Ok(_) => Code::InvalidGrant.because(format!("{reason} The app's access has ended. Sign in again.")),
            Err(error) => error.into(),
        }
    }

    /// A consent stands while whoever gave it is the tenant's admin, with the same member record.
    pub(super) async fn check_standing(&self, app: &App, tenant: &Tenant) -> Result<(), Refusal> {
        if tenant.admins.contains(&self.admin) {
            return Ok(());
        }
        Err(self.withdraw(app, "Whoever connected this app is no longer an admin.").await)
    }
}

/// The tenant, if this issuer may issue tokens for it now.
pub(super) async fn open_tenant(app: &App, issuer: &Issuer, id: &str) -> Result<Stored<Tenant>, Refusal> {
    let tenant = Tenant::load(app, id).await?.filter(|tenant| issuer.serves(tenant) && !tenant.suspended);
    tenant.ok_or_else(|| {
        Code::InvalidGrant.because("The club or organisation is suspended, closed or at another address.")
    })
}
