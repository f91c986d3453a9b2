//! The main address issues the club API's tokens, and each organisation's own address issues its own.

use url::{Position, Url};

use super::{Code, GRANT_TYPES, Parameters, Refusal};
use crate::base::config::{Address, Config, plain_host};
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::spelling;
use crate::{App, Result};

pub const AUTHORIZE_PATH: &str = "/oauth/authorize";
pub const TOKEN_PATH: &str = "/api/oauth/token";
pub const REVOKE_PATH: &str = "/api/oauth/revoke";
pub const REGISTER_PATH: &str = "/api/oauth/register";
/// Stands for the bare origin after `/.well-known/oauth-protected-resource`, which alone describes the MCP path.
const ROOT_RESOURCE: &str = "/root";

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
    pub fn of_clubs(config: &Config) -> Self {
        Self { url: config.url.clone(), organisation: None }
    }

    /// Whose address the host is. This reads nothing, so the organisation may not exist.
    pub fn named_by(config: &Config, host: &str) -> Result<Self, Refusal> {
        match config.address_of(host).ok_or_else(unknown_host)? {
            Address::Main => Ok(Self::of_clubs(config)),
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

    pub fn name(&self) -> &'static str {
        if self.is_for_clubs() { "Fencing Office" } else { "Supporter Club" }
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

    /// The `WWW-Authenticate` value that leads an app to the sign-in. Apps refuse metadata for any resource but the
    /// one that they were given, so each `typed_path` has its own.
    pub fn challenge(&self, host: &str, typed_path: &str) -> String {
        let path = match typed_path {
            "/mcp" if !self.is_for_clubs() => "",
            root if root.trim_matches('/').is_empty() => ROOT_RESOURCE,
            path => path,
        };
        let metadata = format!("{}/.well-known/oauth-protected-resource{path}", self.origin_as_typed(host));
        // Some apps take their scope from here alone.
        let scope = if self.is_for_clubs() { ", scope=\"read write\"" } else { "" };
        format!("Bearer realm=\"{}\", resource_metadata=\"{metadata}\"{scope}", self.name())
    }

    /// The resource whose metadata lies at `path`, if that is this issuer's under any spelling.
    pub fn resource_at(&self, host: &str, path: &str) -> Option<String> {
        let path = match path {
            "" | "/" => self.mcp_path(),
            ROOT_RESOURCE => "",
            path => spelling::means_mcp(path).then_some(path)?,
        };
        Some(format!("{}{path}", self.origin_as_typed(host)))
    }

    /// To an app, `127.0.0.1` is not `localhost`.
    fn origin_as_typed(&self, host: &str) -> String {
        if host.starts_with("127.0.0.1:") { self.url.replace("//localhost:", "//127.0.0.1:") } else { self.url.clone() }
    }

    /// RFC 8707 §2: `resource` is optional and may repeat. Apps derive it from what the person typed.
    pub(super) fn check_resource(&self, request: &Parameters) -> Result<(), Refusal> {
        let is_ours = |url: Url| {
            let origin =
                format!("{}://{}", url.scheme(), plain_host(&url[Position::BeforeUsername..Position::AfterPort]));
            origin == self.url && spelling::means_mcp(url.path()) && url.fragment().is_none()
        };
        if request.one_or_more("resource")?.into_iter().all(|resource| Url::parse(resource).is_ok_and(is_ours)) {
            return Ok(());
        }
        Err(Code::InvalidRequest.because(format!("resource must be {}, or left out.", self.resource())))
    }
}

fn unknown_host() -> Refusal {
    Code::NotFound.because("No club or organisation answers at this address. Check the server URL.")
}
