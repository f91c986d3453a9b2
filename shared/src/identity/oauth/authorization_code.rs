//! The authorization code grant (RFC 6749 §4.1.3), with PKCE (RFC 7636).

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::grants::{Consent, open_tenant};
use super::tokens::{ACCESS_LIFETIME, Pair};
use super::{ClientCredentials, Code, Issuer, Parameters, Refusal, Tokens};
use crate::App;
use crate::base::secret::Digest;
use crate::platform::store::{Migration, Record, Table};

pub(super) const CODE_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// How long a second use of a code is still recognised.
const SPENT_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const REUSED: &str = "This code was used before.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct AuthorizationCode {
    pub digest: Digest,
    pub consent: Consent,
    pub redirect_uri: String,
    /// Whether the authorization request spelt out its redirect.
    pub named_redirect: bool,
    pub code_challenge: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    pub spent: bool,
    pub expires: Timestamp,
}

impl Record for AuthorizationCode {
    const KIND: &'static str = "code";
    const TABLE: Table = Table::Credentials;
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }

    fn format(&self) -> u32 {
        if self.unattended { 2 } else { 1 }
    }
}

pub(super) async fn exchange(
    app: &App,
    issuer: &Issuer,
    credentials: &ClientCredentials,
    request: &Parameters,
) -> Result<Tokens, Refusal> {
    let global = app.store.global();
    let digest = Digest::of(request.optional("code")?.unwrap_or_default());
    let (client, code) =
        tokio::join!(credentials.authenticate(app, issuer), global.get::<AuthorizationCode>(digest.as_str()));
    let client = client?;
    request.required("code")?;
    let verifier = request.required("code_verifier")?;

    // RFC 6749 §4.1.3: the code is live, and was issued to this client for this redirect.
    let code = code?.filter(|code| code.consent.client == client.id).ok_or_else(unknown_code)?;
    let redirect =
        if code.named_redirect { Some(request.required("redirect_uri")?) } else { request.optional("redirect_uri")? };
    if redirect.is_some_and(|redirect| redirect != code.redirect_uri) {
        return Err(Code::InvalidGrant.because("redirect_uri is not the one that this code was sent to."));
    }
    check_verifier(verifier, &code.code_challenge)?;

    let consent = &code.consent;
    let tenant = open_tenant(app, issuer, &consent.tenant).await?;
    // RFC 6749 §4.1.2: a second use ends what the first made. This comes after the checks above, so that merely
    // seeing a code in a browser's history is not enough to disconnect an app.
    if code.spent {
        return Err(consent.withdraw(app, REUSED).await);
    }
    consent.check_standing(app, &tenant).await?;

    let spent = AuthorizationCode { spent: true, expires: app.clock.now() + SPENT_LIFETIME, ..code.value.clone() };
    let pair = Pair::random(issuer);
    let mut writes = consent.opening(app, &tenant, code.unattended)?;
    writes.push(global.save(Some(&code), &spent)?);
    if pair.install(app, consent, None, &consent.access, writes).await? {
        return Ok(pair.into_tokens(consent.access.clone(), ACCESS_LIFETIME));
    }
    // Another request spent it first, or its time ran out just now.
    match global.get::<AuthorizationCode>(digest.as_str()).await? {
        Some(_) => Err(consent.withdraw(app, REUSED).await),
        None => Err(unknown_code()),
    }
}

fn check_verifier(verifier: &str, challenge: &str) -> Result<(), Refusal> {
    // RFC 7636 §4.6.
    if Digest::of(verifier).as_str() != challenge {
        return Err(Code::InvalidGrant.because("code_verifier does not match the code_challenge."));
    }
    // RFC 7636 §4.1: a shorter one could be guessed from its challenge.
    let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
    if !(43..=128).contains(&verifier.len()) || !verifier.bytes().all(is_unreserved) {
        return Err(Code::InvalidRequest.because("code_verifier must be 43 to 128 letters, digits or -._~ characters."));
    }
    Ok(())
}

fn unknown_code() -> Refusal {
    Code::InvalidGrant.because("The code is unknown, over 10 minutes old or for another app. Sign in again.")
}
