//! The refresh token grant (RFC 6749 §6), with rotation and reuse detection (RFC 9700 §4.14.2).

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::grants::{Grant, open_tenant};
use super::tokens::{ACCESS_LIFETIME, Pair, RefreshToken};
use super::{Client, ClientCredentials, Code, Issuer, Parameters, Refusal, Tokens, scope};
use crate::App;
use crate::base::secret::Digest;
use crate::engine::principal::Access;
use crate::platform::store::{Record, Stored, Table};

/// For a client known by a metadata document. Claude Code is one, and its processes share one token and race.
const DOCUMENT_GRACE: SignedDuration = SignedDuration::from_secs(60);

/// Lets a client repeat a refresh during its grace period. Without one, it is never stored.
#[derive(Clone, Serialize, Deserialize)]
struct Rotation {
    replaced: Digest,
    salt: [u8; 32],
    access: Access,
    at: Timestamp,
    expires: Timestamp,
}

impl Record for Rotation {
    const KIND: &'static str = "rotation";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.replaced.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// Three waits: the client and the token, the grant and its tenant, the transaction.
pub(super) async fn exchange(
    app: &App,
    issuer: &Issuer,
    credentials: &ClientCredentials,
    request: &Parameters,
) -> Result<Tokens, Refusal> {
    let presented = request.required("refresh_token")?;
    let global = app.store.global();
    let digest = Digest::of(presented);
    let (client, token) =
        tokio::join!(credentials.authenticate(app, issuer), global.get::<RefreshToken>(digest.as_str()));
    let client = client?;
    let token = token?.ok_or_else(unknown_token)?;
    let partition = app.store.partition(&token.tenant);
    let (grant, tenant) = tokio::join!(partition.get::<Grant>(&token.grant), open_tenant(app, issuer, &token.tenant));

    // RFC 6749 §6: the token was issued to this client. Another client's request ends nothing.
    let mut grant = grant?.filter(|grant| grant.client == client.id).ok_or_else(unknown_token)?;
    grant.check_standing(app, &tenant?.value).await?;
    if grant.refresh_token == digest {
        let access = scope::narrowed(issuer, &grant.access, request.optional("scope")?);
        let access = access.ok_or_else(|| Code::InvalidScope.because("The admin granted none of these scopes."))?;
        if let Some(tokens) = rotate(app, issuer, &grant, presented, access, grace(app, &client)).await? {
            return Ok(tokens);
        }
        // Another request used this token first, or ended the grant.
        grant = partition.get::<Grant>(&token.grant).await?.ok_or_else(unknown_token)?;
    }
    match repeat(app, issuer, &grant, presented).await? {
        Some(tokens) => Ok(tokens),
        // RFC 9700 §4.14.2: either the app or a thief holds the newer token, and nothing tells which.
        None => Err(grant.withdraw(app, "This refresh token was used before.").await),
    }
}

fn grace(app: &App, client: &Client) -> SignedDuration {
    if client.publisher().is_some() { app.config.refresh_grace.max(DOCUMENT_GRACE) } else { app.config.refresh_grace }
}

async fn rotate(
    app: &App,
    issuer: &Issuer,
    grant: &Stored<Grant>,
    presented: &str,
    access: Access,
    grace: SignedDuration,
) -> crate::Result<Option<Tokens>> {
    let at = app.clock.now();
    let rotation = Rotation { replaced: Digest::of(presented), salt: rand::random(), access, at, expires: at + grace };
    let pair = Pair::after(issuer, presented, &rotation.salt)?;
    let remember = if grace.is_zero() { Vec::new() } else { vec![app.store.global().overwrite(&rotation)?] };
    let installed = pair.install(app, &grant.consent, Some(grant), &rotation.access, remember).await?;
    Ok(installed.then(|| pair.into_tokens(rotation.access, ACCESS_LIFETIME)))
}

/// The reply to the grant's latest refresh, if `presented` is the token that it replaced and the grace still runs.
async fn repeat(app: &App, issuer: &Issuer, grant: &Grant, presented: &str) -> crate::Result<Option<Tokens>> {
    let Some(rotation) = app.store.global().get::<Rotation>(Digest::of(presented).as_str()).await? else {
        return Ok(None);
    };
    let pair = Pair::after(issuer, presented, &rotation.salt)?;
    let expires_in = ACCESS_LIFETIME - app.clock.now().duration_since(rotation.at);
    Ok((pair.refresh.digest() == grant.refresh_token).then(|| pair.into_tokens(rotation.value.access, expires_in)))
}

fn unknown_token() -> Refusal {
    Code::InvalidGrant
        .because("The refresh token is unknown, revoked, unused for 90 days or for another app. Sign in again.")
}
