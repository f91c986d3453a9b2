//! Admitting a call to either API: its token and its tenant are checked on every request.

use super::{Bearer, LIVE_PREFIX, LastUse, TEST_PREFIX};
use crate::base::config::Address;
use crate::base::error::Kind;
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::{Access, Caller, Presumed, Principal, Via};
use crate::engine::rights::Rights;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::rate::Limit;
use crate::platform::store::{Record, Stored};
use crate::{App, Error, Result};

pub const REQUESTS_PER_MINUTE: u32 = 120;

/// Proves a club's token, charges `requests` to its budget, and returns what `serve` answers for its caller.
///
/// For a token that this instance has just accepted, `serve` starts at once, so that its first reads share the
/// proof's wait. Unless the proof finds the token good and the club's head at the presumed version, that run is dropped.
pub async fn admit<T, Serving: Future<Output = T>>(
    app: &App,
    presented: Option<&str>,
    requests: u32,
    serve: impl Fn(Presumed) -> Serving,
) -> Result<T> {
    let refusal = || {
        let message = "The key is missing, revoked or expired. Sign in, or send a club key as a bearer token.";
        Error::new(Kind::Unauthenticated, message)
    };
    let parse = |token| Secret::parse(LIVE_PREFIX, token).or_else(|| Secret::parse(TEST_PREFIX, token));
    let digest = presented.and_then(parse).ok_or_else(refusal)?.digest();
    let proving = async {
        let is_club = |head: &Tenant| head.kind == TenantKind::Club;
        let principal = prove(app, &digest, is_club, Some(requests)).await?.ok_or_else(refusal)?;
        principal.refuse_if_suspended().map(|()| principal)
    };
    let Some(caller) = as_last_seen(app, &digest) else { return Ok(serve(Presumed::from(&proving.await?)).await) };

    let presumed_version = Stored::version(caller.tenant());
    let (presumed, proof) = Presumed::until_proved(caller);
    let confirming = async move {
        match proving.await {
            Ok(principal) if Stored::version(principal.tenant()) == presumed_version => {
                Ok(proof.send_replace(Some(principal)))
            }
            otherwise => Err(otherwise),
        }
    };
    let serving = async {
        // Lets the proof's calls leave before any work is done.
        tokio::task::yield_now().await;
        Ok(serve(presumed).await)
    };
    match tokio::try_join!(biased; confirming, serving) {
        Ok((_, answer)) => Ok(answer),
        Err(proved) => Ok(serve(Presumed::from(&proved?)).await),
    }
}

/// Proves that the token was issued for the organisation at this host. It charges no budget.
pub async fn admit_supporter(app: &App, host: &str, presented: Option<&str>) -> Result<Principal> {
    let is_at_host = |head: &Tenant| {
        let address = Address::Organisation { slug: head.slug.clone() };
        head.kind == TenantKind::Organisation && !head.suspended && app.config.address_of(host) == Some(address)
    };
    if let Some(secret) = presented.and_then(|token| Secret::parse("", token))
        && let Some(principal) = prove(app, &secret.digest(), is_at_host, None).await?
    {
        return Ok(principal);
    }
    Tenant::organisation_at(app, host).await?.ok_or_else(|| Error::not_found("No organisation has this address."))?;
    let message = "The access token is missing, revoked, expired or not for this organisation. Sign in again.";
    Err(Error::new(Kind::Unauthenticated, message))
}

fn as_last_seen(app: &App, digest: &Digest) -> Option<Caller> {
    let bearer = app.recent::<Bearer>().get(digest.as_str())?;
    Some(caller(app.recent().get(&bearer.tenant)?, bearer))
}

fn caller(head: Stored<Tenant>, bearer: Bearer) -> Caller {
    Caller::new(head, bearer.actor, Rights::of_access(&bearer.access))
}

/// The one check of a bearer token. It takes one wait if this instance has seen the token, since its tenant and its
/// budget are then known, and otherwise two. `None` if the token is not good for a tenant that `is_served`.
async fn prove(
    app: &App,
    digest: &Digest,
    is_served: impl Fn(&Tenant) -> bool,
    requests: Option<u32>,
) -> Result<Option<Principal>> {
    let seen = app.recent::<Bearer>();
    let (bearer, head, charged) = if let Some(seen) = seen.get(digest.as_str()) {
        let (read, charged) = tokio::join!(seen.with_head(app), charge(app, &seen, requests));
        let (bearer, head) = read?;
        (bearer, head, charged)
    } else {
        let Some(bearer) = app.store.global().get::<Bearer>(digest.as_str()).await? else { return Ok(None) };
        let (head, charged) = tokio::join!(Tenant::load(app, &bearer.tenant), charge(app, &bearer, requests));
        (Some(bearer), head?, charged)
    };
    let good = bearer.zip(head).filter(|(bearer, head)| is_served(head) && is_good(bearer, head));
    let Some((bearer, head)) = good else {
        seen.forget(digest.as_str());
        return Ok(None);
    };
    if let Err(over_budget) = charged {
        seen.forget(digest.as_str());
        return Err(over_budget);
    }
    seen.put(digest.as_str(), bearer.value.clone());
    app.recent().put(&head.id, head.clone());
    let credential = app.store.global().key::<Bearer>(&bearer.id());
    Ok(Some(Principal::new(caller(head, bearer.value), Some(credential))))
}

async fn charge(app: &App, bearer: &Bearer, requests: Option<u32>) -> Result<()> {
    let charging = async {
        let Some(requests) = requests else { return Ok(()) };
        let usage = app.limiter.charge(&bearer.actor.id, Limit::per_minute(REQUESTS_PER_MINUTE), requests).await?;
        usage.or_refuse(&format!("This key is over its {REQUESTS_PER_MINUTE} requests a minute."))
    };
    tokio::join!(charging, LastUse::note(app, &bearer.tenant, &bearer.actor.id)).0
}

/// A key outlives its admin, read-only. An admin's consent does not, even if ending its grant failed.
fn is_good(bearer: &Bearer, head: &Tenant) -> bool {
    let has_scopes = matches!(bearer.access, Access::Scopes(_));
    let has_consent = || bearer.actor.admin.as_ref().is_none_or(|admin| head.admins.contains(admin));
    has_scopes == (head.kind == TenantKind::Organisation) && (bearer.actor.via != Via::App || has_consent())
}
