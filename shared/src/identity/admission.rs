//! Admitting a call to the club API: its token, its club and its budget are checked on every request.

use tokio::sync::watch;

use super::{Bearer, LIVE_PREFIX, LastUse, TEST_PREFIX};
use crate::base::error::Kind;
use crate::base::secret::Secret;
use crate::engine::principal::{Principal, Via};
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::rate::Limit;
use crate::platform::store::Stored;
use crate::{App, Error, Result};

pub const REQUESTS_PER_MINUTE: u32 = 120;

/// Proves the token, charges `requests` to its budget, and returns what `serve` answers for its principal.
///
/// For a token that this instance has just accepted, `serve` starts at once for a presumed principal, so that its
/// first reads share the proof's wait. It can write nothing until the proof comes ([`Principal::proven`]). Unless the
/// proof finds the token good and the club's head at the presumed version, that run is dropped.
pub async fn admit<T, Serving: Future<Output = T>>(
    app: &App,
    presented: Option<&str>,
    requests: u32,
    serve: impl Fn(Principal) -> Serving,
) -> Result<T> {
    let parse = |token| Secret::parse(LIVE_PREFIX, token).or_else(|| Secret::parse(TEST_PREFIX, token));
    let digest = presented.and_then(parse).ok_or_else(refusal)?.digest();
    let seen = app.seen.bearers.get(digest.as_str());
    let proving = async {
        let proven = prove(app, digest.as_str(), seen.as_ref(), requests).await;
        proven.inspect_err(|_| app.seen.bearers.forget(digest.as_str()))
    };
    let Some((head, bearer)) = seen.clone().and_then(|bearer| Some((app.seen.heads.get(&bearer.tenant)?, bearer)))
    else {
        return Ok(serve(proving.await?).await);
    };

    let ((release, proof), presumed_version) = (watch::channel(false), head.version);
    let confirming = async move {
        match proving.await {
            Ok(principal) if principal.tenant().version == presumed_version => Ok(release.send_replace(true)),
            otherwise => Err(otherwise),
        }
    };
    let serving = async {
        // Lets the proof's calls leave before any work is done.
        tokio::task::yield_now().await;
        Ok(serve(Principal::new(head, bearer.actor, bearer.access).presumed_until(proof)).await)
    };
    match tokio::try_join!(biased; confirming, serving) {
        Ok((_, answer)) => Ok(answer),
        Err(proven) => Ok(serve(proven?).await),
    }
}

/// One wait if the token was `seen` before, since its club and its budget are then known. Otherwise two.
async fn prove(app: &App, digest: &str, seen: Option<&Bearer>, requests: u32) -> Result<Principal> {
    let (bearer, head, charged) = if let Some(seen) = seen {
        let (read, charged) = tokio::join!(seen.with_head(app), charge(app, seen, requests));
        let (bearer, head) = read?;
        (bearer.ok_or_else(refusal)?.value, head, charged)
    } else {
        let bearer = app.store.global().get::<Bearer>(digest).await?.ok_or_else(refusal)?.value;
        let (head, charged) = tokio::join!(Tenant::load(app, &bearer.tenant), charge(app, &bearer, requests));
        (bearer, head?, charged)
    };
    charged?;
    let head = head.filter(|head| head.kind == TenantKind::Club).ok_or_else(refusal)?;
    check(&bearer, &head)?;
    app.seen.bearers.put(digest, bearer.clone());
    app.seen.heads.put(&head.id, head.clone());
    Ok(Principal::new(head, bearer.actor, bearer.access))
}

async fn charge(app: &App, bearer: &Bearer, requests: u32) -> Result<()> {
    let (usage, ()) = tokio::join!(
        app.limiter.charge(&bearer.actor.id, Limit::per_minute(REQUESTS_PER_MINUTE), requests),
        LastUse::note(app, &bearer.tenant, &bearer.actor.id),
    );
    usage?.or_refuse(&format!("This key is over its {REQUESTS_PER_MINUTE} requests a minute."))
}

fn check(bearer: &Bearer, club: &Stored<Tenant>) -> Result<()> {
    if club.suspended {
        return Err(Error::forbidden("This club is suspended. Ask the operator of this service."));
    }
    // A key outlives its admin, read-only. A sign-in does not, even if ending its grant failed.
    if bearer.actor.via == Via::App && bearer.actor.admin.as_ref().is_some_and(|admin| !club.admins.contains(admin)) {
        return Err(refusal());
    }
    Ok(())
}

fn refusal() -> Error {
    Error::new(
        Kind::Unauthenticated,
        "The key is missing, revoked or expired. Sign in, or send a club key as a bearer token.",
    )
}
