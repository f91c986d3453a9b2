//! The record behind a bearer token. Keys and OAuth access tokens are the same record.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::id::TenantId;
use crate::base::secret::Digest;
use crate::engine::principal::{Access, Actor};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Item, Record, Stored, Table};
use crate::{App, Result};

pub const LIVE_PREFIX: &str = "fo_live_";
pub const TEST_PREFIX: &str = "fo_test_";

/// A token works exactly as long as this record exists. It is never edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bearer {
    pub digest: Digest,
    pub tenant: TenantId,
    pub actor: Actor,
    pub access: Access,
    pub expires: Option<Timestamp>,
}

impl Record for Bearer {
    const KIND: &'static str = "bearer";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }
}

impl Bearer {
    /// This record and its tenant's head as they are stored now, in one call.
    pub(super) async fn with_head(&self, app: &App) -> Result<(Option<Stored<Self>>, Option<Stored<Tenant>>)> {
        let own = app.store.global().key::<Self>(&self.id());
        let head = app.store.partition(&self.tenant).key::<Tenant>("");
        let items = app.store.items([own.clone(), head.clone()]).await?;
        let found = |key| items.iter().find(|item| item.key == key);
        Ok((found(own).map(Item::parse).transpose()?, found(head).map(Item::parse).transpose()?))
    }
}
