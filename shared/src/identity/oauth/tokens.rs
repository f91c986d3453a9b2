//! Making and storing tokens.

use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use super::grants::{Consent, Grant};
use super::{Issuer, scope};
use crate::base::id::{GrantId, TenantId};
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::{Access, Actor, Via};
use crate::identity::Bearer;
use crate::platform::store::{Commit, Record, Stored, Table, Write};
use crate::{App, Error, Result};

pub(super) const ACCESS_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const IDLE_LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
const LOOKS_AFTER_DOUBT: usize = 3;

/// What the token endpoint hands out.
#[derive(Debug)]
pub struct Tokens {
    pub(super) access_token: Secret,
    pub(super) refresh_token: Option<Secret>,
    pub(super) access: Access,
    pub(super) expires_in: SignedDuration,
}

impl Tokens {
    /// RFC 6749 §5.1.
    pub fn reply(&self) -> Value {
        let mut reply = json!({
            "access_token": self.access_token.reveal(), "token_type": "Bearer", "expires_in": self.expires_in.as_secs(),
        });
        if let Some(refresh_token) = &self.refresh_token {
            reply["refresh_token"] = refresh_token.reveal().into();
        }
        reply["scope"] = scope::names(&self.access).join(" ").into();
        reply
    }
}

/// Leads from a refresh token to its grant. It stays once the token is replaced, so that a second use is recognised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RefreshToken {
    pub digest: Digest,
    pub tenant: TenantId,
    pub grant: GrantId,
    expires: Timestamp,
}

impl Record for RefreshToken {
    const KIND: &'static str = "refresh";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// A grant's access token and refresh token.
pub(super) struct Pair {
    pub access: Secret,
    pub refresh: Secret,
}

impl Pair {
    pub fn random(issuer: &Issuer) -> Self {
        let prefixes = issuer.prefixes();
        Self { access: Secret::generate(prefixes.access), refresh: Secret::generate(prefixes.refresh) }
    }

    /// The pair that follows a refresh token. Making it again takes both that token, which only the client has, and
    /// the random salt, which only the store has.
    pub fn after(issuer: &Issuer, refresh_token: &str, salt: &[u8; 32]) -> Result<Self> {
        let derive = |prefix: &str, purpose: &str| {
            let mac = Hmac::<Sha256>::new_from_slice(salt).map_err(Error::internal)?;
            let bytes = mac.chain_update(purpose).chain_update(refresh_token).finalize().into_bytes();
            Ok::<_, Error>(Secret::from_bytes(prefix, &bytes.into()))
        };
        let prefixes = issuer.prefixes();
        Ok(Self { access: derive(prefixes.access, "access:")?, refresh: derive(prefixes.refresh, "refresh:")? })
    }

    pub fn into_tokens(self, access: Access, expires_in: SignedDuration) -> Tokens {
        Tokens { access_token: self.access, refresh_token: Some(self.refresh), access, expires_in }
    }

    /// Makes this the grant's only working pair, in one transaction with `writes`, unless the grant is no longer as
    /// `before` or one of `writes` is outdated.
    pub async fn install(
        &self,
        app: &App,
        consent: &Consent,
        before: Option<&Stored<Grant>>,
        access: &Access,
        mut writes: Vec<Write>,
    ) -> Result<bool> {
        let now = app.clock.now();
        let global = app.store.global();
        let tenant = &consent.tenant;
        let access_token = self.access.digest();
        let refresh_token = self.refresh.digest();
        let idle_at = now + IDLE_LIFETIME;
        let id = consent.id.clone();
        let name = consent.app_name.clone();
        let admin = Some(consent.admin.clone());
        let bearer = Bearer {
            digest: access_token.clone(),
            tenant: tenant.clone(),
            actor: Actor { via: Via::App, id: id.to_string(), name, admin },
            access: access.clone(),
            expires: Some(now + ACCESS_LIFETIME),
        };
        let pointer =
            RefreshToken { digest: refresh_token.clone(), tenant: tenant.clone(), grant: id, expires: idle_at };
        let grant = Grant { consent: consent.clone(), access_token, refresh_token, idle_at };
        writes.extend([
            app.store.partition(tenant).save(before, &grant)?,
            global.overwrite(&bearer)?,
            global.overwrite(&pointer)?,
        ]);
        writes.extend(before.map(|before| global.discard::<Bearer>(before.access_token.as_str())));
        match app.store.commit(&writes).await {
            Ok(Commit::Done) => Ok(true),
            _ if self.is_stored(app).await? => Ok(true),
            outcome => outcome.map(|_| false),
        }
    }

    /// A transaction can commit and still report failure. Passing that failure on would make the client repeat a
    /// spent code or token, which looks like theft. Only this request knows the new token, so finding it is proof.
    async fn is_stored(&self, app: &App) -> Result<bool> {
        let global = app.store.global();
        let digest = self.refresh.digest();
        let mut looks = 1;
        loop {
            match global.get::<RefreshToken>(digest.as_str()).await {
                Err(_) if looks < LOOKS_AFTER_DOUBT => looks += 1,
                found => return Ok(found?.is_some()),
            }
        }
    }
}
