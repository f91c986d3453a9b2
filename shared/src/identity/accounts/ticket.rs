//! The record behind an invitation or reset link. It lies outside every tenant, so no restore revives a link.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::id::{AccountId, TenantId};
use crate::base::secret::{Digest, Secret};
use crate::platform::store::{Record, Stored, Table};
use crate::{App, Result};

const PREFIX: &str = "fol_";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub digest: Digest,
    pub purpose: Purpose,
    pub expires: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Purpose {
    Invitation {
        tenant: TenantId,
        /// No mail left, and the inviting admin was shown the link.
        #[serde(default)]
        shown: bool,
    },
    Reset {
        account: AccountId,
        epoch: u64,
    },
}

impl Record for Ticket {
    const KIND: &'static str = "ticket";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Ticket {
    /// The record to store, and the token for the link.
    pub(crate) fn new(purpose: Purpose, expires: Timestamp) -> (Self, Secret) {
        let token = Secret::generate(PREFIX);
        (Self { digest: token.digest(), purpose, expires }, token)
    }

    pub(crate) async fn find(app: &App, token: &str) -> Result<Option<Stored<Self>>> {
        app.store.global().get(Digest::of(token).as_str()).await
    }
}
