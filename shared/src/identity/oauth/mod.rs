//! One OAuth 2.1 authorization server for both APIs; the request's host picks the [`Issuer`].
//! `docs/authentication.md` describes it from outside.
//!
//! An access token is an [`crate::identity::Bearer`] record, which the APIs check with one read. So whatever ends or
//! replaces a token deletes that record, in the transaction that changes its grant.

mod authorization_code;
pub mod authorize;
mod client;
mod client_credentials;
pub mod document;
pub mod endpoint;
pub mod grants;
pub mod integrations;
mod issuer;
mod parameters;
mod redirect;
mod refresh_token;
mod refusal;
mod registration;
mod revocation;
pub mod scope;
mod tokens;

pub use client::{Client, ClientCredentials};
pub use issuer::{AUTHORIZE_PATH, Issuer, REGISTER_PATH, REVOKE_PATH, TOKEN_PATH};
pub use parameters::Parameters;
pub use redirect::RedirectUri;
pub use refusal::{Code, Refusal};
pub use registration::{AUTH_METHODS, GRANT_TYPES, register};
pub use revocation::revoke;
pub use tokens::Tokens;

use crate::engine::principal::Principal;
use crate::{App, Result};

/// Answers a request to the token endpoint (RFC 6749 §3.2). `basic` is what its `Authorization` header held.
pub async fn token(
    app: &App,
    issuer: &Issuer,
    basic: Option<ClientCredentials>,
    request: &Parameters,
) -> Result<Tokens, Refusal> {
    let grant_type = request.required("grant_type")?;
    if !issuer.grant_types().contains(&grant_type) {
        let supported = issuer.grant_types().join(", ");
        return Err(Code::UnsupportedGrantType.because(format!("grant_type must be one of {supported}.")));
    }
    issuer.check_resource(request)?;
    let credentials = ClientCredentials::read(basic, request)?;
    match grant_type {
        "authorization_code" => authorization_code::exchange(app, issuer, &credentials, request).await,
        "refresh_token" => refresh_token::exchange(app, issuer, &credentials, request).await,
        _ => client_credentials::exchange(app, issuer, &credentials, request).await,
    }
}

/// Ends every grant, integration and access token of a tenant that is being deleted. It is safe to repeat.
pub async fn end_all(app: &App, tenant: &str) -> Result<()> {
    grants::end_matching(app, tenant, "Its club or organisation is closing.", |_| true).await?;
    integrations::delete_all(app, tenant).await
}

/// The id of the tenant whose connections `by` may manage.
fn managed_by(by: &Principal) -> Result<&str> {
    by.require_admin("connected apps")?;
    Ok(&by.tenant().id)
}
