//! A grant is one admin's yes to one app. Every change to its tokens is version-checked against it.

use std::collections::HashSet;
use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Code, Issuer, Refusal, managed_by};
use crate::base::id::{GrantId, TenantId};
use crate::base::secret::Digest;
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::press::Unattended;
use crate::engine::principal::{Access, Actor, Principal, Via};
use crate::engine::tenant::{Admin, Tenant};
use crate::identity::Bearer;
use crate::platform::retry::retry;
use crate::platform::store::{Range, Record, Stored, Table, Write};
use crate::{App, Error, Result};

const ADMIN_LEFT: &str = "Whoever connected this app is no longer an admin.";

/// What the admin agreed to. It never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consent {
    /// The grant's id. The rate budget and confirm tokens are bound to it, so they outlive a refresh.
    pub id: GrantId,
    pub tenant: TenantId,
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
        self.consent.id.to_string()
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

/// The ids of the grants that need no press.
pub async fn unattended(app: &App, by: &Principal) -> Result<HashSet<GrantId>> {
    let stored = app.store.partition(managed_by(by)?).list::<Unattended>(Range::all()).await?;
    Ok(stored.into_iter().map(|unattended| unattended.value.grant).collect())
}

pub async fn set_unattended(app: &App, by: &Principal, id: &str, unattended: bool) -> Result<Grant> {
    let partition = app.store.partition(managed_by(by)?);
    retry(|| async {
        let grant = partition.get::<Grant>(id).await?.ok_or_else(not_connected)?;
        let name = &grant.app_name;
        let (write, summary) = if unattended {
            (partition.overwrite(&Unattended { grant: id.into() })?, format!("Let the app {name} run unattended"))
        } else {
            (
                partition.discard::<Unattended>(id),
                format!("Make the app {name} ask before it sends, bills or redirects"),
            )
        };
        let entry = Activity::aside(app, by.tenant(), by.actor(), "app_unattended", summary)?;
        Ok(app.store.commit(&[partition.unchanged(&grant), write, entry]).await?.is_done().then_some(grant.value))
    })
    .await
}

pub async fn disconnect(app: &App, by: &Principal, id: &str) -> Result<Grant> {
    end(app, managed_by(by)?, id, Cause::Asked(by.actor())).await?.ok_or_else(not_connected)
}

fn not_connected() -> Error {
    Error::not_found("That app is no longer connected.")
}

/// Ends the grants of an account that is no longer the tenant's admin.
pub async fn end_given_by(app: &App, tenant: &str, account: &str) -> Result<()> {
    end_matching(app, tenant, ADMIN_LEFT, |grant| grant.admin.account == account).await
}

pub(super) async fn end_matching(
    app: &App,
    tenant: &str,
    reason: &str,
    matches: impl Fn(&Grant) -> bool,
) -> Result<()> {
    for grant in app.store.partition(tenant).list::<Grant>(Range::all()).await? {
        if matches(&grant) {
            end(app, tenant, &grant.id, Cause::Because(reason)).await?;
        }
    }
    Ok(())
}

/// Why a grant ends, for the log.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    Asked(&'a Actor),
    Because(&'a str),
}

/// Deletes a grant and its access token, and returns it if it was there. A refresh that gets in between fails the
/// version check, and the next round deletes the token that it made.
pub(super) async fn end(app: &App, tenant: &str, id: &str, cause: Cause<'_>) -> Result<Option<Grant>> {
    let partition = app.store.partition(tenant);
    retry(|| async {
        let (grant, head) = tokio::try_join!(partition.get::<Grant>(id), Tenant::load(app, tenant))?;
        let Some(grant) = grant else { return Ok(Some(None)) };
        let (actor, summary) = match cause {
            Cause::Asked(actor) => (actor.clone(), format!("Disconnect the app {}", grant.app_name)),
            Cause::Because(reason) => {
                (Actor::nameless(Via::System), format!("Disconnect the app {}. {reason}", grant.app_name))
            }
        };
        let mut writes = vec![
            partition.remove(&grant),
            partition.discard::<Unattended>(id),
            app.store.global().discard::<Bearer>(grant.access_token.as_str()),
        ];
        writes.extend(head.map(|head| Activity::aside(app, &head, &actor, "app_disconnect", summary)).transpose()?);
        Ok(app.store.commit(&writes).await?.is_done().then_some(Some(grant.value)))
    })
    .await
}

impl Consent {
    /// What goes with the grant's first tokens.
    pub(super) fn opening(&self, app: &App, tenant: &Tenant, unattended: bool) -> Result<Vec<Write>> {
        let manner = if unattended { " unattended" } else { "" };
        let summary = format!("Connect the app {}, {}{manner}", self.app_name, self.access.purpose());
        let mut writes =
            vec![Activity::aside(app, tenant, &Actor::on_site(self.admin.clone()), "app_connect", summary)?];
        if unattended {
            writes.push(app.store.partition(&tenant.id).overwrite(&Unattended { grant: self.id.clone() })?);
        }
        Ok(writes)
    }

    /// Ends the grant, and says why.
    pub(super) async fn withdraw(&self, app: &App, reason: &'static str) -> Refusal {
        tracing::warn!(tenant = &*self.tenant, grant = &*self.id, reason, "ending a grant");
        match end(app, &self.tenant, &self.id, Cause::Because(reason)).await {
            Ok(_) => Code::InvalidGrant.because(format!("{reason} The app's access has ended. Sign in again.")),
            Err(error) => error.into(),
        }
    }

    /// A consent stands while whoever gave it is the tenant's admin, with the same member record.
    pub(super) async fn check_standing(&self, app: &App, tenant: &Tenant) -> Result<(), Refusal> {
        if tenant.admins.contains(&self.admin) {
            return Ok(());
        }
        Err(self.withdraw(app, ADMIN_LEFT).await)
    }
}

/// The tenant, if this issuer may issue tokens for it now.
pub(super) async fn open_tenant(app: &App, issuer: &Issuer, id: &str) -> Result<Stored<Tenant>, Refusal> {
    let tenant = Tenant::load(app, id).await?.filter(|tenant| issuer.serves(tenant) && !tenant.suspended);
    tenant.ok_or_else(|| {
        Code::InvalidGrant.because("The club or organisation is suspended, closed or at another address.")
    })
}
