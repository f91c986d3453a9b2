//! Checks the bearer token of a call to the club API. Keys and OAuth access tokens are the same record.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};
use lru::LruCache;
use serde::{Deserialize, Serialize};

use super::rate::Limit;
use super::{Access, Actor, Principal, Via};
use crate::config::Config;
use crate::error::Kind;
use crate::secret::{Digest, Secret};
use crate::store::{Record, Stored, Table};
use crate::tenant::{Tenant, TenantKind};
use crate::{App, Error, Result};

pub const LIVE_PREFIX: &str = "fo_live_";
pub const TEST_PREFIX: &str = "fo_test_";
pub const REQUESTS_PER_MINUTE: u32 = 120;
const LAST_USE_INTERVAL: SignedDuration = SignedDuration::from_mins(10);
const REMEMBERED_KEYS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// A token works exactly as long as this record exists. It is never edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bearer {
    pub digest: Digest,
    pub tenant: String,
    pub actor: Actor,
    pub access: Access,
    pub expires: Option<Timestamp>,
}

impl Record for Bearer {
    const KIND: &'static str = "bearer";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        self.expires
    }
}

/// When a key or grant was last used. It stands apart, so that noting it conflicts with nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastUse {
    pub actor: String,
    pub at: Timestamp,
}

impl Record for LastUse {
    const KIND: &'static str = "last-use";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.actor.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + SignedDuration::from_hours(24 * 366 * 3))
    }
}

/// What never changes about a token, remembered so that the reads which depend on it need not wait.
#[derive(Clone)]
struct Seen {
    tenant: String,
    actor: String,
}

impl Seen {
    fn of(bearer: &Bearer) -> Self {
        Self { tenant: bearer.tenant.clone(), actor: bearer.actor.id.clone() }
    }
}

pub(crate) struct SeenKeys {
    tokens: Mutex<LruCache<Digest, Seen>>,
    uses_noted: Mutex<LruCache<String, Timestamp>>,
}

impl Default for SeenKeys {
    fn default() -> Self {
        Self {
            tokens: Mutex::new(LruCache::sparse(REMEMBERED_KEYS)),
            uses_noted: Mutex::new(LruCache::sparse(REMEMBERED_KEYS)),
        }
    }
}

impl SeenKeys {
    /// The tenant of a token that this instance has accepted before.
    pub(crate) fn tenant_of(&self, digest: &Digest) -> Option<String> {
        lock(&self.tokens).get(digest).map(|seen| seen.tenant.clone())
    }

    pub(crate) fn remember(&self, bearer: &Bearer) {
        lock(&self.tokens).put(bearer.digest.clone(), Seen::of(bearer));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The `WWW-Authenticate` value that leads an app to the club API's sign-in.
pub fn challenge(config: &Config) -> String {
    let metadata = format!("{}/.well-known/oauth-protected-resource/api/mcp", config.url);
    format!("Bearer realm=\"Fencing Office\", resource_metadata=\"{metadata}\"")
}

/// Proves the token and charges `requests` to its budget, in one wait if this instance has seen it before.
pub async fn authenticate(app: &App, presented: Option<&str>, requests: u32) -> Result<Principal> {
    let parse = |token| Secret::parse(LIVE_PREFIX, token).or_else(|| Secret::parse(TEST_PREFIX, token));
    let digest = presented.and_then(parse).ok_or_else(refusal)?.digest();
    let credentials = app.store.global();
    let read_bearer = credentials.get::<Bearer>(digest.as_str());
    let seen = lock(&app.seen_keys.tokens).get(&digest).cloned();
    let (bearer, admitted) = if let Some(seen) = seen {
        let (bearer, admitted) = tokio::join!(read_bearer, admit(app, &seen, requests));
        (bearer?, admitted)
    } else {
        let bearer = read_bearer.await?.ok_or_else(refusal)?;
        app.seen_keys.remember(&bearer);
        let admitted = admit(app, &Seen::of(&bearer), requests).await;
        (Some(bearer), admitted)
    };
    let Some(Stored { value: bearer, .. }) = bearer else {
        lock(&app.seen_keys.tokens).pop(&digest);
        return Err(refusal());
    };
    let tenant = admitted?.filter(|tenant| tenant.kind == TenantKind::Club).ok_or_else(refusal)?;
    if tenant.suspended {
        return Err(Error::forbidden("This club is suspended. Ask the operator of this service."));
    }
    // A key outlives its admin, read-only. A sign-in does not, even if ending its grant failed.
    if bearer.actor.via == Via::App && bearer.actor.admin.as_ref().is_some_and(|admin| !tenant.admins.contains(admin)) {
        return Err(refusal());
    }
    Ok(Principal::new(tenant, bearer.actor, bearer.access))
}

async fn admit(app: &App, seen: &Seen, requests: u32) -> Result<Option<Stored<Tenant>>> {
    let (tenant, usage, ()) = tokio::join!(
        Tenant::load(app, &seen.tenant),
        app.limiter.charge(&seen.actor, Limit::per_minute(REQUESTS_PER_MINUTE), requests),
        LastUse::note(app, &seen.tenant, &seen.actor),
    );
    usage?.or_refuse(&format!("This key is over its {REQUESTS_PER_MINUTE} requests a minute."))?;
    tenant
}

impl LastUse {
    /// Notes a use at most every ten minutes across all instances, in one wait. A failure costs only the note.
    pub(crate) async fn note(app: &App, tenant: &str, actor: &str) {
        let now = app.clock.now();
        {
            let mut noted = lock(&app.seen_keys.uses_noted);
            if noted.get(actor).is_some_and(|&at| now < at + LAST_USE_INTERVAL) {
                return;
            }
            noted.put(actor.to_owned(), now);
        }
        let Ok(write) = app.store.partition(tenant).overwrite(&Self { actor: actor.to_owned(), at: now }) else {
            return;
        };
        let _logged = app.store.write_at_most_every(LAST_USE_INTERVAL, &write).await;
    }
}

fn refusal() -> Error {
    Error::new(
        Kind::Unauthenticated,
        "The key is missing, revoked or expired. Sign in, or send a club key as a bearer token.",
    )
}
