//! Who may call an organisation's tools.

use crate::auth::{Access, Bearer, LastUse, Principal};
use crate::error::Kind;
use crate::secret::Secret;
use crate::store::Stored;
use crate::tenant::Tenant;
use crate::{App, Error, Result};

pub(super) const DOCUMENTATION: &str = "read:documentation";
pub(super) const ORGANISATION: &str = "read:organisation";
pub(super) const CLUBS: &str = "read:clubs";
pub(super) const MEMBERSHIPS: &str = "read:memberships";
pub(super) const DONATIONS: &str = "read:donations";

/// Proves that the token was issued for the organisation at this host. It charges no budget.
pub async fn authenticate(app: &App, host: &str, token: Option<&str>) -> Result<Principal> {
    let (organisation, bearer) = tokio::try_join!(Tenant::organisation_at(app, host), bearer(app, token))?;
    let organisation = organisation.ok_or_else(|| Error::not_found("No organisation has this address."))?;
    let Some(Stored { value: bearer, .. }) = bearer.filter(|bearer| is_good_for(bearer, &organisation)) else {
        let message = "The access token is missing, revoked, expired or not for this organisation. Sign in again.";
        return Err(Error::new(Kind::Unauthenticated, message));
    };
    LastUse::note(app, &organisation.id, &bearer.actor.id).await;
    Ok(Principal::new(organisation, bearer.actor, bearer.access))
}

async fn bearer(app: &App, token: Option<&str>) -> Result<Option<Stored<Bearer>>> {
    match token.and_then(|token| Secret::parse("", token)) {
        Some(secret) => app.store.global().get(secret.digest().as_str()).await,
        None => Ok(None),
    }
}

/// An admin's consent lasts only while they are an admin.
fn is_good_for(bearer: &Bearer, organisation: &Tenant) -> bool {
    bearer.tenant == organisation.id
        && matches!(bearer.access, Access::Scopes(_))
        && bearer.actor.admin.as_ref().is_none_or(|admin| organisation.admins.contains(admin))
}
