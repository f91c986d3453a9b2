//! Token revocation (RFC 7009). Holding a token is all the proof needed to give it up.

use super::grants::Cause;
use super::tokens::RefreshToken;
use super::{Issuer, grants};
use crate::base::secret::Digest;
use crate::engine::principal::Via;
use crate::engine::tenant::Tenant;
use crate::identity::Bearer;
use crate::{App, Result};

/// RFC 7009 §2.1: a refresh token ends its whole grant, and an access token only itself. Both kinds are looked for,
/// whatever `token_type_hint` says. §2.2: an unknown token is no error.
pub async fn revoke(app: &App, issuer: &Issuer, token: &str) -> Result<()> {
    let global = app.store.global();
    let digest = Digest::of(token);
    let (refresh, bearer) =
        tokio::try_join!(global.get::<RefreshToken>(digest.as_str()), global.get::<Bearer>(digest.as_str()))?;
    if let Some(refresh) = refresh
        && is_from(app, issuer, &refresh.tenant).await?
    {
        grants::end(app, &refresh.tenant, &refresh.grant, Cause::Because("The app signed out.")).await?;
    }
    // An API key is a bearer record too, but only an admin revokes those.
    if let Some(bearer) = bearer.filter(|bearer| bearer.actor.via == Via::App)
        && is_from(app, issuer, &bearer.tenant).await?
    {
        app.store.write_each(&[global.discard::<Bearer>(digest.as_str())]).await?;
    }
    Ok(())
}

async fn is_from(app: &App, issuer: &Issuer, tenant: &str) -> Result<bool> {
    Ok(Tenant::load(app, tenant).await?.is_some_and(|tenant| issuer.serves(&tenant)))
}
