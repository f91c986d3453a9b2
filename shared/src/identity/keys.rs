//! A club's API keys.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Bearer, LIVE_PREFIX, TEST_PREFIX};
use crate::base::error::At;
use crate::base::id::KeyId;
use crate::base::secret::{Digest, Secret};
use crate::base::{id, text};
use crate::engine::pipeline::activity::Activity;
use crate::engine::principal::{Access, Actor, Principal, Via};
use crate::engine::tenant::{Admin, TenantKind};
use crate::platform::retry::retry;
use crate::platform::store::{Record, Stored, Table};
use crate::{App, Error, Result};

pub const MAX_KEYS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiKey {
    pub id: KeyId,
    pub name: String,
    /// The key's first and last few characters.
    pub hint: String,
    pub access: Access,
    /// `None` for a key that the operator made.
    pub admin: Option<Admin>,
    pub created_at: Timestamp,
    digest: Digest,
}

/// All of a club's keys are one record, so its version check holds the limit under a race.
#[derive(Clone, Default, Serialize, Deserialize)]
struct KeyList {
    keys: Vec<ApiKey>,
}

impl Record for KeyList {
    const KIND: &'static str = "keys";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        String::new()
    }
}

pub async fn list(app: &App, by: &Principal) -> Result<Vec<ApiKey>> {
    Ok(load(app, by).await?.1.keys)
}

/// Makes a key that acts as `admin`. The secret cannot be had again.
pub async fn create(app: &App, by: &Principal, admin: &Admin, name: &str, access: Access) -> Result<(ApiKey, Secret)> {
    if !by.tenant().admins.contains(admin) {
        return Err(Error::forbidden("Only a club's admin can have a key."));
    }
    issue(app, by, Some(admin), name, access).await
}

/// Makes a key that acts for no admin, so that a club can be used before its first admin has signed in.
pub async fn create_for_operator(app: &App, by: &Principal, name: &str, access: Access) -> Result<(ApiKey, Secret)> {
    if by.actor().via != Via::Operator {
        return Err(Error::forbidden("Only the operator can make a key that acts for no admin."));
    }
    issue(app, by, None, name, access).await
}

async fn issue(
    app: &App,
    by: &Principal,
    admin: Option<&Admin>,
    name: &str,
    access: Access,
) -> Result<(ApiKey, Secret)> {
    let club = by.tenant();
    if club.kind != TenantKind::Club {
        return Err(Error::invalid("An organisation has integrations, not keys. Its admins make them on its site."));
    }
    let secret = Secret::generate(if access == Access::Test { TEST_PREFIX } else { LIVE_PREFIX });
    let whole = secret.reveal();
    let key = ApiKey {
        id: id::random(KeyId::PREFIX).into(),
        name: text::line("key's name", name, 60).at("name")?,
        hint: format!("{}…{}", &whole[..LIVE_PREFIX.len() + 4], &whole[whole.len() - 4..]),
        access: access.clone(),
        admin: admin.cloned(),
        created_at: app.clock.now(),
        digest: secret.digest(),
    };
    let actor = Actor { via: Via::Key, id: key.id.to_string(), name: key.name.clone(), admin: admin.cloned() };
    let bearer = Bearer { digest: secret.digest(), tenant: club.id.clone(), actor, access, expires: None };
    retry(|| async {
        let (before, mut list) = load(app, by).await?;
        if list.keys.len() >= MAX_KEYS {
            return Err(Error::blocked(format!("A club can have {MAX_KEYS} keys. Revoke one to make room.")));
        }
        list.keys.push(key.clone());
        let summary = format!("Create the key {}, {}", key.name, key.access.purpose());
        let writes = [
            app.store.partition(&club.id).save(before.as_ref(), &list)?,
            app.store.global().save(None, &bearer)?,
            Activity::aside(app, club, by.actor(), "key_create", summary)?,
        ];
        Ok(app.store.commit(&writes).await?.is_done().then(|| (key.clone(), secret.clone())))
    })
    .await
}

pub async fn revoke(app: &App, by: &Principal, key_id: &str) -> Result<ApiKey> {
    retry(|| async {
        let (before, mut list) = load(app, by).await?;
        let position = list.keys.iter().position(|key| key.id == key_id);
        let key = list.keys.remove(position.ok_or_else(|| Error::not_found("This club has no such key."))?);
        let writes = [
            app.store.partition(&by.tenant().id).save(before.as_ref(), &list)?,
            app.store.global().discard::<Bearer>(key.digest.as_str()),
            Activity::aside(app, by.tenant(), by.actor(), "key_revoke", format!("Revoke the key {}", key.name))?,
        ];
        Ok(app.store.commit(&writes).await?.is_done().then(|| key.clone()))
    })
    .await
}

async fn load(app: &App, by: &Principal) -> Result<(Option<Stored<KeyList>>, KeyList)> {
    by.require_admin("keys")?;
    let stored = app.store.partition(&by.tenant().id).get::<KeyList>("").await?;
    let list = stored.as_deref().cloned().unwrap_or_default();
    Ok((stored, list))
}
