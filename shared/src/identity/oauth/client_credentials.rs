//! The client credentials grant (RFC 6749 §4.4), for the integrations that an organisation's admins made.

use super::client::{Source, unknown_client};
use super::grants::open_tenant;
use super::integrations::{Integration, IssuedToken};
use super::tokens::ACCESS_LIFETIME;
use super::{ClientCredentials, Code, Issuer, Parameters, Refusal, Tokens, scope};
use crate::App;
use crate::base::secret::Secret;
use crate::engine::principal::{Access, Actor, Via};
use crate::identity::Bearer;
use crate::platform::rate::Limit;

/// Bounds how many live tokens there can be to revoke.
const TOKENS: Limit = Limit::per_minute(300);

pub(super) async fn exchange(
    app: &App,
    issuer: &Issuer,
    credentials: &ClientCredentials,
    request: &Parameters,
) -> Result<Tokens, Refusal> {
    // RFC 6749 §4.4.2. No admin sees this grant, so a client that registered itself must never get it.
    let client = credentials.authenticate(app, issuer).await?;
    let Source::Integration { tenant, .. } = &client.source else {
        return Err(Code::UnauthorizedClient.because("Only an integration that an admin made can use this grant."));
    };
    let (global, partition) = (app.store.global(), app.store.partition(tenant));
    let (integration, open, usage) = tokio::join!(
        partition.get::<Integration>(&client.id),
        open_tenant(app, issuer, tenant),
        app.limiter.charge(&client.id, TOKENS, 1),
    );
    open?;
    usage?.or_refuse("This integration asks for too many tokens. Each one works for an hour.")?;
    let Integration { id, name, scopes, .. } = integration?.ok_or_else(unknown_client)?.value;
    let access = scope::narrowed(issuer, &Access::Scopes(scopes), request.optional("scope")?);
    let access = access.ok_or_else(|| Code::InvalidScope.because("This integration has none of these scopes."))?;

    let token = Secret::generate(issuer.prefixes().access);
    let expires = app.clock.now() + ACCESS_LIFETIME;
    let issued = IssuedToken { integration: id.clone(), digest: token.digest(), expires };
    let bearer = Bearer {
        digest: token.digest(),
        tenant: tenant.clone(),
        actor: Actor { via: Via::App, id, name, admin: None },
        access: access.clone(),
        expires: Some(expires),
    };
    // The check keeps a secret that is being replaced or deleted from slipping one more token past the sweep.
    let writes = [global.unchanged(&client), global.overwrite(&bearer)?, partition.overwrite(&issued)?];
    if !app.store.commit(&writes).await?.is_done() {
        return Err(Code::InvalidClient.because("The client secret was just replaced or deleted."));
    }
    // RFC 6749 §4.4.3: no refresh token.
    Ok(Tokens { access_token: token, refresh_token: None, access, expires_in: ACCESS_LIFETIME })
}
