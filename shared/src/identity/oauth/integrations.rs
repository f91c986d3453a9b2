//! An organisation's integrations: clients that an admin made, which get tokens with their own credentials.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::client::Source;
use super::{Client, issuer, managed_by, scope};
use crate::base::secret::{Digest, Secret};
use crate::base::text;
use crate::engine::pipeline::activity::Activity;
use crate::engine::principal::Principal;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::identity::Bearer;
use crate::platform::store::{Range, Record, Stored, Table, Write};
use crate::{App, Error, Result};

const TOKENS_PER_ROUND: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Integration {
    /// Its `client_id`.
    pub id: String,
    pub name: String,
    pub scopes: BTreeSet<String>,
    pub created_at: Timestamp,
}

impl Record for Integration {
    const KIND: &'static str = "integration";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.id.clone()
    }
}

/// Lists an integration's live tokens, so that they can be revoked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct IssuedToken {
    pub integration: String,
    pub digest: Digest,
    pub expires: Timestamp,
}

impl Record for IssuedToken {
    const KIND: &'static str = "issued";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        format!("{}#{}", self.integration, self.digest.as_str())
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// Returns the client secret, which cannot be had again.
pub async fn create(app: &App, by: &Principal, name: &str, scopes: BTreeSet<String>) -> Result<(Integration, Secret)> {
    let partition = app.store.partition(managed_by(by)?);
    if by.tenant().kind != TenantKind::Organisation {
        return Err(Error::forbidden("Only an organisation has integrations. A club creates a key."));
    }
    let known = scope::SUPPORTER.map(|scope| scope.name);
    if scopes.is_empty() || !scopes.iter().all(|scope| known.contains(&scope.as_str())) {
        return Err(Error::invalid(format!("Choose one or more of these scopes: {}.", known.join(", "))));
    }
    let integration = Integration {
        id: Secret::generate(issuer::SUPPORTER.client).reveal().to_owned(),
        name: text::line("integration's name", name, 60)?,
        scopes,
        created_at: app.clock.now(),
    };
    let entry = log(app, by, "integration_create", "Create", &integration)?;
    let secret = set_secret(app, by.tenant(), &integration, [partition.save(None, &integration)?, entry]).await?;
    Ok((integration, secret))
}

/// Oldest first.
pub async fn list(app: &App, by: &Principal) -> Result<Vec<Integration>> {
    let stored = app.store.partition(managed_by(by)?).list::<Integration>(Range::all()).await?;
    let mut integrations: Vec<Integration> = stored.into_iter().map(|integration| integration.value).collect();
    integrations.sort_by_key(|integration| integration.created_at);
    Ok(integrations)
}

/// Its credentials keep working.
pub async fn revoke_tokens(app: &App, by: &Principal, id: &str) -> Result<Integration> {
    let integration = existing(app, by, id).await?;
    sweep_tokens(app, &by.tenant().id, id).await?;
    Ok(integration.value)
}

/// The old secret stops working, and so do the tokens that it got, since it may have leaked.
pub async fn rotate_secret(app: &App, by: &Principal, id: &str) -> Result<(Integration, Secret)> {
    let integration = existing(app, by, id).await?;
    let tenant = by.tenant();
    let entry = log(app, by, "integration_rotate", "Replace the secret of", &integration)?;
    let secret =
        set_secret(app, tenant, &integration, [app.store.partition(&tenant.id).unchanged(&integration), entry]).await?;
    sweep_tokens(app, &tenant.id, id).await?;
    Ok((integration.value, secret))
}

pub async fn delete(app: &App, by: &Principal, id: &str) -> Result<Integration> {
    let integration = existing(app, by, id).await?;
    erase(app, &by.tenant().id, id, Some(log(app, by, "integration_delete", "Delete", &integration)?)).await?;
    Ok(integration.value)
}

pub(super) async fn delete_all(app: &App, tenant: &str) -> Result<()> {
    for integration in app.store.partition(tenant).list::<Integration>(Range::all()).await? {
        erase(app, tenant, &integration.id, None).await?;
    }
    Ok(())
}

fn log(app: &App, by: &Principal, action: &str, verb: &str, integration: &Integration) -> Result<Write> {
    Activity::aside(app, by.tenant(), by.actor(), action, format!("{verb} the integration {}", integration.name))
}

async fn existing(app: &App, by: &Principal, id: &str) -> Result<Stored<Integration>> {
    app.store.partition(managed_by(by)?).get(id).await?.ok_or_else(no_such_integration)
}

async fn set_secret(
    app: &App,
    tenant: &Tenant,
    integration: &Integration,
    together_with: [Write; 2],
) -> Result<Secret> {
    let secret = Secret::generate(issuer::SUPPORTER.client_secret);
    let client = Client {
        id: integration.id.clone(),
        name: integration.name.clone(),
        redirect_uris: Vec::new(),
        client_uri: None,
        logo_uri: None,
        scope: None,
        source: Source::Integration { organisation: tenant.slug.clone(), tenant: tenant.id.clone() },
        secret: Some(secret.digest()),
        expires: None,
    };
    let commit = app.store.commit(&[&together_with[..], &[app.store.global().overwrite(&client)?]].concat()).await?;
    commit.is_done().then_some(secret).ok_or_else(no_such_integration)
}

/// The credentials go first, so that no new token follows the sweep. The listing goes last, so that after a failure
/// the admin still sees the integration and can delete it again.
async fn erase(app: &App, tenant: &str, id: &str, entry: Option<Write>) -> Result<()> {
    app.store.write_each(&[app.store.global().discard::<Client>(id)]).await?;
    sweep_tokens(app, tenant, id).await?;
    let unlist = app.store.partition(tenant).discard::<Integration>(id);
    app.store.commit(&Vec::from_iter(entry.into_iter().chain([unlist]))).await.map(drop)
}

async fn sweep_tokens(app: &App, tenant: &str, id: &str) -> Result<()> {
    let (global, partition) = (app.store.global(), app.store.partition(tenant));
    loop {
        let issued = partition.list::<IssuedToken>(Range::prefix(format!("{id}#")).limit(TOKENS_PER_ROUND)).await?;
        let bearers: Vec<_> = issued.iter().map(|token| global.discard::<Bearer>(token.digest.as_str())).collect();
        let listings: Vec<_> = issued.iter().map(|token| partition.discard::<IssuedToken>(&token.id())).collect();
        app.store.write_each(&bearers).await?;
        app.store.write_each(&listings).await?;
        if issued.len() < TOKENS_PER_ROUND {
            return Ok(());
        }
    }
}

fn no_such_integration() -> Error {
    Error::not_found("This organisation has no such integration.")
}
