//! Clients, and how they prove who they are (RFC 6749 §2).

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::{Code, Issuer, Parameters, Refusal};
use crate::base::id::TenantId;
use crate::base::secret::Digest;
use crate::platform::store::{Migration, Record, Stored, Table};
use crate::{App, Result};

/// Apps keep their client id and never register again, so only a client that no admin ever approved may lapse.
pub(super) const UNUSED_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    /// Chosen by the app itself, unless it is an integration.
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub client_uri: Option<String>,
    pub logo_uri: Option<String>,
    /// What it asks for when it names no scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) scope: Option<String>,
    pub(super) source: Source,
    pub(super) secret: Option<Digest>,
    pub(super) expires: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Source {
    /// It registered itself, at this organisation's address or at the main one.
    Registration { organisation: Option<String> },
    /// Its id is the address of its metadata, of which this is a copy. Every issuer knows it.
    Document { fresh_until: Timestamp },
    /// An organisation's admin made it.
    Integration { organisation: String, tenant: TenantId },
}

impl Record for Client {
    const KIND: &'static str = "client";
    const TABLE: Table = Table::Credentials;
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.id.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }

    fn format(&self) -> u32 {
        if self.scope.is_some() { 2 } else { 1 }
    }
}

impl Client {
    pub(super) async fn find(app: &App, issuer: &Issuer, id: &str) -> Result<Stored<Self>, Refusal> {
        let is_known_here = |client: &Stored<Self>| match &client.source {
            Source::Registration { organisation } => *organisation == issuer.organisation,
            Source::Document { .. } => app.config.client_metadata_documents,
            Source::Integration { organisation, .. } => issuer.organisation.as_ref() == Some(organisation),
        };
        app.store.global().get(id).await?.filter(is_known_here).ok_or_else(unknown_client)
    }

    /// The host that published its metadata, which is the one thing about an app that is proven.
    pub fn publisher(&self) -> Option<String> {
        let address = url::Url::parse(&self.id).ok().filter(|_| matches!(self.source, Source::Document { .. }))?;
        address.host_str().map(str::to_owned)
    }
}

pub(super) fn unknown_client() -> Refusal {
    Code::InvalidClient.because("This client_id is not known here. Register the app again.")
}

/// Who a token request says it is from. It has no `Debug`, since it holds a secret.
pub struct ClientCredentials {
    pub id: String,
    pub secret: Option<String>,
}

impl ClientCredentials {
    /// RFC 6749 §2.3.1: from HTTP Basic or the body. Some clients send both, which is harmless while they agree.
    pub(super) fn read(basic: Option<Self>, request: &Parameters) -> Result<Self, Refusal> {
        let secret = request.optional("client_secret")?;
        let Some(basic) = basic else {
            return Ok(Self { id: request.required("client_id")?.to_owned(), secret: secret.map(str::to_owned) });
        };
        let other_id = request.optional("client_id")?.is_some_and(|id| id != basic.id);
        if other_id || (secret.is_some() && secret != basic.secret.as_deref()) {
            return Err(
                Code::InvalidClient.because("The Authorization header and the body name different credentials.")
            );
        }
        Ok(basic)
    }

    /// RFC 6749 §3.2.1: a client that has a secret must send it.
    pub(super) async fn authenticate(&self, app: &App, issuer: &Issuer) -> Result<Stored<Client>, Refusal> {
        let client = Client::find(app, issuer, &self.id).await?;
        if let Some(expected) = &client.secret {
            let presented = Digest::of(self.secret.as_deref().unwrap_or_default());
            if !bool::from(presented.as_str().as_bytes().ct_eq(expected.as_str().as_bytes())) {
                return Err(Code::InvalidClient.because("The client secret is wrong or missing."));
            }
        }
        Ok(client)
    }
}
