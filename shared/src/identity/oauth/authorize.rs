//! The authorization endpoint's decisions (RFC 6749 §4.1.1 and §4.1.2). The site draws its pages.

use serde::Deserialize;

use super::authorization_code::{AuthorizationCode, CODE_LIFETIME};
use super::grants::Consent;
use super::{Client, Code, Issuer, Parameters, RedirectUri, Refusal, document, grants, scope};
use crate::base::id;
use crate::base::id::GrantId;
use crate::base::secret::Secret;
use crate::engine::principal::{Access, Principal, Via};
use crate::{App, Error, Result};

/// ChatGPT's is longer than the 500 that the API promises.
const MAX_STATE_CHARACTERS: usize = 2048;

/// A request that is fit to be put to an admin.
pub struct Authorization {
    pub client: Client,
    pub callback: Callback,
    /// The most that the admin may grant.
    pub asked: Access,
    named_redirect: bool,
    code_challenge: String,
}

/// The way back to the app.
pub struct Callback {
    pub redirect: RedirectUri,
    state: Option<String>,
    issuer: Issuer,
}

/// The most that the admin lets a club's app do.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Allowed {
    #[default]
    Read,
    Write,
    /// Changes, without a person's press.
    Unattended,
}

pub enum Rejection {
    /// The request cannot be judged until an admin has signed in.
    SignInFirst,
    /// RFC 6749 §4.1.2.1: without a known client and one of its redirects, the browser is sent nowhere.
    Unanswerable(Refusal),
    /// The error belongs to the app, at `location`. Anyone can register any redirect, so a browser is sent there
    /// `unasked` only where that makes no open redirector of this endpoint (RFC 9700 §4.11.2).
    ForApp { refusal: Refusal, location: String, host: String, unasked: bool },
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Unanswerable(refusal)
    }
}

impl Authorization {
    pub async fn read(app: &App, issuer: &Issuer, request: &Parameters, signed_in: bool) -> Result<Self, Rejection> {
        let client = client(app, issuer, request.required("client_id")?, signed_in).await?;
        let named = request.optional("redirect_uri")?;
        let state = request.optional("state").ok().flatten();
        let callback = Callback {
            redirect: registered_redirect(&client, named)?,
            state: state.filter(|state| state.chars().count() <= MAX_STATE_CHARACTERS).map(str::to_owned),
            issuer: issuer.clone(),
        };
        match terms(request, &client, &callback) {
            Ok((asked, code_challenge)) => {
                Ok(Self { client, callback, asked, named_redirect: named.is_some(), code_challenge })
            }
            Err(refusal) => {
                let redirect = &callback.redirect;
                let unasked =
                    signed_in || redirect.is_on_device() || app.config.allowed_origins.contains(&redirect.origin());
                let location = callback.with_error(&refusal);
                let host = redirect.host();
                Err(Rejection::ForApp { refusal, location, host, unasked })
            }
        }
    }

    /// Issues a code for the signed-in admin's tenant, and returns where the browser takes it.
    pub async fn approve(self, app: &App, by: &Principal, allowed: Allowed) -> Result<String> {
        let Self { client, callback, asked, named_redirect, code_challenge } = self;
        let is_entitled =
            by.actor().via == Via::Site && by.require_admin("apps").is_ok() && callback.issuer.serves(by.tenant());
        let admin = by.actor().admin.clone().filter(|_| is_entitled);
        let consent = Consent {
            id: id::random(GrantId::PREFIX).into(),
            tenant: by.tenant().id.clone(),
            admin: admin.ok_or_else(|| Error::forbidden("Only a signed-in admin can connect an app."))?,
            client: client.id.clone(),
            app_name: grants::unused_name(app, by, &client.name).await?,
            redirect_host: callback.redirect.host(),
            access: if asked == Access::Write && allowed == Allowed::Read { Access::Read } else { asked },
            created_at: app.clock.now(),
        };
        let code = Secret::generate("");
        let record = AuthorizationCode {
            digest: code.digest(),
            unattended: consent.access == Access::Write && allowed == Allowed::Unattended,
            consent,
            redirect_uri: callback.redirect.as_str().to_owned(),
            named_redirect,
            code_challenge,
            spent: false,
            expires: app.clock.now() + CODE_LIFETIME,
        };
        let mut writes = vec![app.store.global().overwrite(&record)?];
        if client.expires.is_some() {
            writes.push(app.store.global().overwrite(&Client { expires: None, ..client })?);
        }
        app.store.write_each(&writes).await?;
        Ok(callback.with(&[("code", code.reveal())]))
    }

    /// Where the browser goes when the admin says no.
    pub fn deny(&self) -> String {
        self.callback.with_error(&Code::AccessDenied.because("The admin did not allow this app."))
    }
}

impl Callback {
    /// RFC 9207 §2: every answer names the issuer, errors too.
    fn with(&self, answer: &[(&str, &str)]) -> String {
        let state = self.state.as_deref().map(|state| ("state", state));
        self.redirect.with(answer.iter().copied().chain(state).chain([("iss", self.issuer.url.as_str())]))
    }

    fn with_error(&self, refusal: &Refusal) -> String {
        self.with(&[("error", refusal.code.name()), ("error_description", &refusal.description)])
    }
}

async fn client(app: &App, issuer: &Issuer, id: &str, signed_in: bool) -> Result<Client, Rejection> {
    if !document::is_meant(app, id) {
        return Ok(Client::find(app, issuer, id).await?.value);
    }
    let address = document::address(id)?;
    // No stranger can make this server fetch or store a document.
    if !signed_in {
        return Err(Rejection::SignInFirst);
    }
    Ok(document::client(app, id, document::fetch(&address)).await?)
}

/// RFC 6749 §3.1.2.3: a client with a single redirect need not name it.
fn registered_redirect(client: &Client, named: Option<&str>) -> Result<RedirectUri, Refusal> {
    let redirect = match (named, client.redirect_uris.as_slice()) {
        (Some(named), _) => RedirectUri::parse(named)?,
        (None, [only]) => RedirectUri::parse(only)?,
        (None, _) => return Err(Code::InvalidRequest.because("redirect_uri is missing.")),
    };
    if !client.redirect_uris.iter().any(|registered| redirect.matches(registered)) {
        return Err(Code::InvalidRedirectUri.because("The app did not register this redirect_uri."));
    }
    Ok(redirect)
}

/// The access asked for, and the PKCE challenge.
fn terms(request: &Parameters, client: &Client, callback: &Callback) -> Result<(Access, String), Refusal> {
    let invalid = |description: &str| Err(Code::InvalidRequest.because(description));
    if request.optional("state")? != callback.state.as_deref() {
        return invalid(&format!("Keep state to {MAX_STATE_CHARACTERS} characters."));
    }
    if request.required("response_type")? != "code" {
        return Err(Code::UnsupportedResponseType.because("response_type must be code."));
    }
    if request.optional("response_mode")?.is_some_and(|mode| mode != "query") {
        return invalid("response_mode must be query, or left out.");
    }
    // RFC 7636 §4.4.1, for every client (RFC 9700 §2.1.1). A method that is left out means plain.
    let challenge = request.optional("code_challenge")?.unwrap_or_default().trim_end_matches('=');
    if request.optional("code_challenge_method")? != Some("S256") || Secret::parse("", challenge).is_none() {
        return invalid("PKCE is required: send code_challenge_method=S256 and a code_challenge of 43 characters.");
    }
    callback.issuer.check_resource(request)?;
    Ok((scope::asked(&callback.issuer, request.optional("scope")?, client.scope.as_deref()), challenge.to_owned()))
}
