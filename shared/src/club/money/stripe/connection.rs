//! A club's Stripe credentials. They live in the secret store; the table says only that there are some.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::api::Stripe;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::principal::Principal;
use crate::platform::secrets::payments_secret;
use crate::platform::services::Services;
use crate::platform::store::{Record, Stored};
use crate::{App, Error, Result};

const MAX_CREDENTIAL_LENGTH: usize = 255;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Connection {
    pub since: Timestamp,
    /// False for a key to Stripe's test mode.
    pub live: bool,
}

impl Record for Connection {
    const KIND: &'static str = "stripe";

    fn id(&self) -> String {
        String::new()
    }
}

impl Connection {
    pub async fn of(club: &Reader) -> Result<Option<Stored<Self>>> {
        club.get("").await
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Credentials {
    key: String,
    pub webhook_secret: String,
}

impl Credentials {
    /// The table is asked first, so that a stranger's request never reaches the secret store.
    pub async fn of(club: &Reader, services: &Services) -> Result<Self> {
        let secret = match Connection::of(club).await? {
            Some(_) => services.secrets.get(&payments_secret(&club.tenant().id)).await?,
            None => None,
        };
        let secret = secret.ok_or_else(|| Error::not_found("This club does not take card payments."))?;
        Ok(serde_json::from_str(&secret)?)
    }

    pub fn client(&self, services: &Services) -> Result<Stripe> {
        Stripe::new(services, &self.key)
    }
}

/// Stores a restricted key and a webhook's signing secret, once Stripe has accepted the key.
pub async fn connect(app: &App, services: &Services, admin: &Principal, key: &str, webhook_secret: &str) -> Result<()> {
    let credentials = Credentials { key: key.trim().to_owned(), webhook_secret: webhook_secret.trim().to_owned() };
    if credentials.key.len().max(credentials.webhook_secret.len()) > MAX_CREDENTIAL_LENGTH {
        return Err(Error::invalid(format!(
            "A key or signing secret has at most {MAX_CREDENTIAL_LENGTH} characters. Copy it from Stripe again, alone."
        )));
    }
    let live = is_credential(&credentials.key, "rk_live_");
    if !live && !is_credential(&credentials.key, "rk_test_") {
        return Err(Error::invalid(
            "The key must be a restricted one, which starts with rk_live_ or rk_test_. Create one in Stripe.",
        )
        .at("key"));
    }
    if !is_credential(&credentials.webhook_secret, "whsec_") {
        return Err(Error::invalid(
            "The signing secret starts with whsec_. Copy it from the webhook's page in Stripe.",
        )
        .at("webhook_secret"));
    }
    let answer = credentials.client(services)?.try_key().await;
    if answer.map_err(|_| Error::blocked("Stripe did not answer, so nothing was saved. Try again."))?.is_err() {
        return Err(
            Error::invalid("Stripe refused that key. Check that it is whole and has the permissions listed.").at("key")
        );
    }
    services.secrets.put(&payments_secret(&admin.tenant().id), &serde_json::to_string(&credentials)?).await?;
    pipeline::apply(app, admin, &SetConnection(Some(Connection { since: app.clock.now(), live }))).await.map(drop)
}

pub async fn disconnect(app: &App, services: &Services, admin: &Principal) -> Result<()> {
    pipeline::apply(app, admin, &SetConnection(None)).await?;
    services.secrets.delete(&payments_secret(&admin.tenant().id)).await
}

fn is_credential(text: &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_graphic()))
}

struct SetConnection(Option<Connection>);

impl Change for SetConnection {
    const ABOUT: About =
        About::new("stripe_settings", "Set up card payments", Risk::MoneyOrMinors, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo("Changes to credentials have no undo.");
        plan.summary(if self.0.is_some() { "Connect Stripe" } else { "Disconnect Stripe" });
        plan.write_without_undo(match &self.0 {
            Some(connection) => club.overwrite(connection)?,
            None => club.discard::<Connection>(""),
        });
        Ok(())
    }
}
