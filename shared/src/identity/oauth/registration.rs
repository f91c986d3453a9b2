//! Dynamic client registration (RFC 7591).

use std::net::IpAddr;

use serde_json::{Value, json};
use url::Url;

use super::client::{Source, UNUSED_LIFETIME};
use super::{Client, Code, Issuer, Parameters, RedirectUri, Refusal, scope};
use crate::App;
use crate::base::secret::{Digest, Secret};
use crate::platform::http::network_of;
use crate::platform::rate::Limit;

pub const AUTH_METHODS: [&str; 3] = [PUBLIC, "client_secret_post", "client_secret_basic"];
pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
pub(super) const PUBLIC: &str = "none";
const MAX_REDIRECTS: usize = 10;
const MAX_NAME_CHARACTERS: usize = 60;
const MAX_LINK_BYTES: usize = 500;
const PER_APP_AND_ADDRESS: Limit = Limit::per_minute(300);
const PER_ADDRESS: Limit = Limit::per_minute(900);

/// Registers an app, and returns the reply of RFC 7591 §3.2.1.
pub async fn register(app: &App, issuer: &Issuer, from: IpAddr, request: &Parameters) -> Result<Value, Refusal> {
    let method = request.optional("token_endpoint_auth_method").map(|method| method.unwrap_or(PUBLIC));
    let method = method
        .ok()
        .filter(|method| AUTH_METHODS.contains(method))
        .ok_or_else(|| unusable(format!("token_endpoint_auth_method must be one of {}.", AUTH_METHODS.join(", "))))?;
    let metadata = Metadata::read(request)?;
    throttle(app, from, &metadata).await?;

    let now = app.clock.now();
    let prefixes = issuer.prefixes();
    let secret = (method != PUBLIC).then(|| Secret::generate(prefixes.client_secret));
    let source = Source::Registration { organisation: issuer.organisation.clone() };
    let client = Client {
        secret: secret.as_ref().map(Secret::digest),
        expires: Some(now + UNUSED_LIFETIME),
        ..metadata.into_client(Secret::generate(prefixes.client).reveal(), source)
    };
    app.store.write_each(&[app.store.global().overwrite(&client)?]).await?;

    let mut reply = json!({
        "client_id": client.id,
        "client_id_issued_at": now.as_second(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    });
    // Clients reject a reply in which an unset field is null or empty.
    for (name, value) in [("client_uri", client.client_uri), ("logo_uri", client.logo_uri), ("scope", client.scope)] {
        if let Some(value) = value {
            reply[name] = value.into();
        }
    }
    if let Some(secret) = secret {
        reply["client_secret"] = secret.reveal().into();
        reply["client_secret_expires_at"] = 0.into();
    }
    Ok(reply)
}

/// Hosted apps register for all their users from a few addresses, which other apps may share. So each app has a
/// budget of its own there, what it sends beyond that costs the others nothing, and no refusal outlasts the minute.
async fn throttle(app: &App, from: IpAddr, metadata: &Metadata) -> crate::Result<()> {
    let network = network_of(from);
    let host = metadata.redirects.first().map(RedirectUri::host).unwrap_or_default();
    for (whose, limit) in [(format!("{network} {host}"), PER_APP_AND_ADDRESS), (network, PER_ADDRESS)] {
        let budget = format!("register#{}", Digest::of(whose).as_str());
        app.limiter.charge(&budget, limit, 1).await?.or_refuse("Too many registrations from this address.")?;
    }
    Ok(())
}

/// What an app says about itself (RFC 7591 §2), in a registration or in a metadata document.
pub(super) struct Metadata {
    name: String,
    redirects: Vec<RedirectUri>,
    client_uri: Option<String>,
    logo_uri: Option<String>,
    scope: Option<String>,
}

impl Metadata {
    pub fn read(fields: &Parameters) -> Result<Self, Refusal> {
        let redirects = fields.list("redirect_uris", Code::InvalidRedirectUri)?;
        if !(1..=MAX_REDIRECTS).contains(&redirects.len()) {
            return Err(Code::InvalidRedirectUri.because(format!("Give 1 to {MAX_REDIRECTS} redirect_uris.")));
        }
        let redirects = redirects.into_iter().map(RedirectUri::parse).collect::<Result<_, _>>()?;
        check_flow(fields)?;
        let link = |name| fields.optional(name).ok().flatten().filter(|link| is_https(link)).map(str::to_owned);
        let name = display_name(fields.optional("client_name")?.unwrap_or_default());
        let scope = scope::kept(&fields.one_or_more("scope").unwrap_or_default().join(" "));
        Ok(Self { name, redirects, client_uri: link("client_uri"), logo_uri: link("logo_uri"), scope })
    }

    pub fn into_client(self, id: &str, source: Source) -> Client {
        let Self { name, redirects, client_uri, logo_uri, scope } = self;
        let redirect_uris = redirects.iter().map(|redirect| redirect.as_str().to_owned()).collect();
        Client {
            id: id.to_owned(),
            name,
            redirect_uris,
            client_uri,
            logo_uri,
            scope,
            source,
            secret: None,
            expires: None,
        }
    }
}

/// RFC 7591 §2.1. Apps list every extension grant that they could use, so beside the code grant those are dropped.
fn check_flow(fields: &Parameters) -> Result<(), Refusal> {
    let grants = fields.list("grant_types", Code::InvalidClientMetadata)?;
    let is_dropped = |grant: &str| grant.starts_with("urn:") && grants.contains(&"authorization_code");
    if !grants.iter().all(|grant| GRANT_TYPES.contains(grant) || is_dropped(grant)) {
        return Err(unusable("grant_types may be authorization_code and refresh_token only."));
    }
    let responses = fields.list("response_types", Code::InvalidClientMetadata)?;
    if !responses.is_empty() && !responses.contains(&"code") {
        return Err(unusable("response_types must include code."));
    }
    Ok(())
}

/// One line, cut to length, without the invisible characters that could reorder the consent page's words.
fn display_name(given: &str) -> String {
    let is_invisible = |c: char| matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    let line = crate::base::text::line("name", &given.replace(is_invisible, ""), usize::MAX);
    let name: String = line.as_deref().unwrap_or("Unnamed app").chars().take(MAX_NAME_CHARACTERS).collect();
    name.trim_end().to_owned()
}

fn is_https(link: &str) -> bool {
    link.len() <= MAX_LINK_BYTES && Url::parse(link).is_ok_and(|url| url.scheme() == "https")
}

fn unusable(description: impl Into<String>) -> Refusal {
    Code::InvalidClientMetadata.because(description)
}
