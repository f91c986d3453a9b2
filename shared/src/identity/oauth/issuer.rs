//! The main address issues the club API's tokens, and each organisation's own address issues its own.

use url::Url;

use super::{Code, GRANT_TYPES, Parameters, Refusal};
use crate::base::config::{Address, Config};
use crate::engine::tenant::{Tenant, TenantKind};
use crate::{App, Result};

pub const AUTHORIZE_PATH: &str = "/oauth/authorize";
pub const TOKEN_PATH: &str = "/api/oauth/token";
pub const REVOKE_PATH: &str = "/api/oauth/revoke";
pub const REGISTER_PATH: &str = "/api/oauth/register";

#[derive(Clone, Debug)]
pub struct Issuer {
    /// Its identifier (RFC 8414 §2), which is its origin.
    pub url: String,
    /// The organisation's slug; the club API has none.
    pub organisation: Option<String>,
}

/// What an issuer's identifiers and credentials start with.
pub(super) struct Prefixes {
    pub client: &'static str,
    pub client_secret: &'static str,
    pub access: &'static str,
    pub refresh: &'static str,
}

const CLUB: Prefixes =
    Prefixes { client: "foc_", client_secret: "fos_", access: crate::identity::LIVE_PREFIX, refresh: "for_" };
pub(super) const SUPPORTER: Prefixes = Prefixes { client: "scc_", client_secret: "scs_", access: "", refresh: "" };

impl Issuer {
    /// Whose address the host is. This reads nothing, so the organisation may not exist.
    pub fn named_by(config: &Config, host: &str) -> Result<Self, Refusal> {
        match config.address_of(host).ok_or_else(unknown_host)? {
            Address::Main => Ok(Self { url: config.url.clone(), organisation: None }),
            Address::Organisation { slug } => {
                Ok(Self { url: config.organisation_url(&slug).ok_or_else(unknown_host)?, organisation: Some(slug) })
            }
        }
    }

    /// The same, for an organisation that exists and is not suspended.
    pub async fn at(app: &App, host: &str) -> Result<Self, Refusal> {
        let issuer = Self::named_by(&app.config, host)?;
        if !issuer.is_for_clubs() {
            Tenant::organisation_at(app, host).await?.ok_or_else(unknown_host)?;
        }
        Ok(issuer)
    }

    pub fn is_for_clubs(&self) -> bool {
        self.organisation.is_none()
    }

    pub fn mcp_path(&self) -> &'static str {
        if self.is_for_clubs() { "/api/mcp" } else { "/mcp" }
    }

    /// The one resource that its tokens are for.
    pub fn resource(&self) -> String {
        format!("{}{}", self.url, self.mcp_path())
    }

    pub fn grant_types(&self) -> Vec<&'static str> {
        GRANT_TYPES.into_iter().chain((!self.is_for_clubs()).then_some("client_credentials")).collect()
    }

    pub(super) fn prefixes(&self) -> &'static Prefixes {
        if self.is_for_clubs() { &CLUB } else { &SUPPORTER }
    }

    pub fn serves(&self, tenant: &Tenant) -> bool {
        match tenant.kind {
            TenantKind::Club => self.is_for_clubs(),
            TenantKind::Organisation => self.organisation.as_ref() == Some(&tenant.slug),
        }
    }

    /// RFC 8707 §2: `resource` is optional and may repeat. Clients differ on a trailing slash.
    pub(super) fn check_resource(&self, request: &Parameters) -> Result<(), Refusal> {
        let plain = |text: &str| Url::parse(text).ok().map(|url| url.as_str().trim_end_matches('/').to_owned());
        let ours = [plain(&self.resource()), plain(&self.url)];
        let asked = request.one_or_more("resource")?;
        if asked.into_iter().all(|resource| ours.contains(&plain(resource))) {
            return Ok(());
        }
        Err(Code::InvalidRequest.because(format!("resource must be {}, or left out.", self.resource())))
    }
}

fn unknown_host() -> Refusal {
    Code::NotFound.because("No club or organisation answers at this address. Check the server URL.")
}
