//! Client ID Metadata Documents: a client whose id is the https address of its own metadata.
//!
//! A document is fetched only for a signed-in admin at the consent page. The token endpoint reads the stored copy.

mod download;
mod guard;
mod known;

pub use download::{Download, Failure, download};
pub use guard::{address, is_public, look_up, public_only};
use jiff::SignedDuration;
pub use known::{KNOWN_APPS, KnownApp};
use url::Url;

use super::client::Source;
use super::registration::{Metadata, PUBLIC};
use super::{Client, Code, Parameters, Refusal};
use crate::App;

/// Whether a client id is meant as a document's address.
pub(super) fn is_meant(app: &App, client_id: &str) -> bool {
    app.config.client_metadata_documents && client_id.contains("://")
}

/// Downloads from the host's addresses if all are public. Connecting to those very addresses leaves a second
/// lookup no chance to answer differently.
pub(super) async fn fetch(url: &Url) -> Result<Download, Failure> {
    download(url, &public_only(look_up(url).await?)?).await
}

/// The client that a document describes: the stored copy while it is fresh, and otherwise what `fetch` brings.
pub async fn client(
    app: &App,
    client_id: &str,
    fetch: impl Future<Output = Result<Download, Failure>>,
) -> Result<Client, Refusal> {
    let now = app.clock.now();
    let copy = app.store.global().get::<Client>(client_id).await?.map(|stored| stored.value);
    let is_fresh = |copy: &&Client| matches!(copy.source, Source::Document { fresh_until } if now < fresh_until);
    if let Some(fresh) = copy.as_ref().filter(is_fresh) {
        return Ok(fresh.clone());
    }
    let refuse = |reason: &str| {
        tracing::warn!(client_id, reason, "an app's metadata document cannot be used");
        unusable(reason)
    };
    let downloaded = match fetch.await {
        Ok(downloaded) => downloaded,
        // Some publishers turn data centres away, and any can have a bad hour.
        Err(Failure::Unreachable(reason)) => {
            let stand_in =
                |using| tracing::warn!(client_id, reason, using, "an app's metadata document could not be fetched");
            if let Some(copy) = copy {
                stand_in("the last copy");
                return Ok(copy);
            }
            let known = KnownApp::find(client_id).ok_or_else(|| refuse(&reason))?;
            stand_in("the known facts");
            Download { body: known.document(), fresh_for: SignedDuration::ZERO }
        }
        Err(Failure::Refused(reason)) => return Err(refuse(reason)),
    };
    let metadata = read(client_id, &downloaded.body).map_err(|refusal| refuse(&refusal.description))?;
    let client = metadata.into_client(client_id, Source::Document { fresh_until: now + downloaded.fresh_for });
    app.store.write_each(&[app.store.global().overwrite(&client)?]).await?;
    Ok(client)
}

/// Why a document would be refused, if it would.
pub fn fault(client_id: &str, body: &[u8]) -> Option<String> {
    read(client_id, body).err().map(|refusal| refusal.description.to_string())
}

fn read(client_id: &str, body: &[u8]) -> Result<Metadata, Refusal> {
    let fields = Parameters::from_json(body)?;
    if fields.required("client_id")? != client_id {
        return Err(Code::InvalidClient.because("Its client_id is not its own address."));
    }
    fields.required("client_name")?;
    // A published client can keep no shared secret. It may prefer signed assertions, if it can do without.
    let preferred = fields.optional("token_endpoint_auth_method")?.unwrap_or(PUBLIC);
    let is_public =
        preferred == PUBLIC || fields.one_or_more("token_endpoint_auth_methods_supported")?.contains(&PUBLIC);
    if !is_public || fields.optional("client_secret")?.is_some() {
        return Err(Code::InvalidClient.because("It must allow token_endpoint_auth_method none, and hold no secret."));
    }
    Metadata::read(&fields)
}

fn unusable(reason: &str) -> Refusal {
    Code::InvalidClient.because(format!("The app's metadata document cannot be used. {reason}"))
}
