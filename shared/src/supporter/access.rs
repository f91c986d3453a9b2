//! Who may call an organisation's tools.

use crate::base::config::Address;
use crate::base::error::Kind;
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::{Access, Principal};
use crate::engine::tenant::Tenant;
use crate::identity::{Bearer, LastUse};
use crate::platform::store::Stored;
use crate::{App, Error, Result};

pub(super) const DOCUMENTATION: &str = "read:documentation";
pub(super) const ORGANISATION: &str = "read:organisation";
pub(super) const CLUBS: &str = "read:clubs";
pub(super) const MEMBERSHIPS: &str = "read:memberships";
pub(super) const DONATIONS: &str = "read:donations";

/// Proves that the token was issued for the organisation at this host, in one wait if this instance has seen it
/// before. It charges no budget.
pub async fn authenticate(app: &App, host: &str, token: Option<&str>) -> Result<Principal> {
    let digest = token.and_then(|token| Secret::parse("", token)).map(|secret| secret.digest());
    let likely = digest.as_ref().and_then(|digest| app.seen.bearers.get(digest.as_str())).map(|seen| seen.tenant);
    let (organisation, bearer) = tokio::try_join!(organisation_at(app, host, likely), bearer(app, digest))?;
    let organisation = organisation.ok_or_else(|| Error::not_found("No organisation has this address."))?;
    let Some(Stored { value: bearer, .. }) = bearer.filter(|bearer| is_good_for(bearer, &organisation)) else {
        let message = "The access token is missing, revoked, expired or not for this organisation. Sign in again.";
        return Err(Error::new(Kind::Unauthenticated, message));
    };
    app.seen.bearers.put(bearer.digest.as_str(), bearer.clone());
    LastUse::note(app, &organisation.id, &bearer.actor.id).await;
    Ok(Principal::new(organisation, bearer.actor, bearer.access))
}

/// If `likely` is the id of the organisation at this host, the directory need not be read.
async fn organisation_at(app: &App, host: &str, likely: Option<String>) -> Result<Option<Stored<Tenant>>> {
    if let Some(id) = likely
        && let Some(tenant) = Tenant::load(app, &id).await?
        && !tenant.suspended
        && app.config.address_of(host) == Some(Address::Organisation { slug: tenant.slug.clone() })
    {
        return Ok(Some(tenant));
    }
    Tenant::organisation_at(app, host).await
}

async fn bearer(app: &App, digest: Option<Digest>) -> Result<Option<Stored<Bearer>>> {
    match digest {
        Some(digest) => app.store.global().get(digest.as_str()).await,
        None => Ok(None),
    }
}

/// An admin's consent lasts only while they are an admin.
fn is_good_for(bearer: &Bearer, organisation: &Tenant) -> bool {
    bearer.tenant == organisation.id
        && matches!(bearer.access, Access::Scopes(_))
        && bearer.actor.admin.as_ref().is_none_or(|admin| organisation.admins.contains(admin))
}
