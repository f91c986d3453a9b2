//! Choosing a new password through a link. Only the operator's reset also removes the second factor.

use std::time::Duration;

use jiff::SignedDuration;

use super::Account;
use super::account::email_digest;
use super::password::PasswordHash;
use super::ticket::{Purpose, Ticket};
use crate::base::secret::Digest;
use crate::engine::tenant::Tenant;
use crate::platform::http::{Arrival, network_of};
use crate::platform::rate::Limit;
use crate::platform::services::Services;
use crate::platform::store::Stored;
use crate::{App, Error, Result};

const MAILED_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const OPERATOR_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MAILS_TO_ONE_ADDRESS: Limit = Limit::per_hour(3);
const REQUESTS_FROM_ONE_PLACE: Limit = Limit::per_hour(20);
/// Longer than sending takes, so that the time does not tell whether a mail left.
const ANSWER_TIME: Duration = Duration::from_millis(750);

/// Mails a link at `origin` if the address has an account, and answers alike if not.
pub async fn request(app: &App, services: &Services, arrival: &Arrival, origin: &str, email: &str) -> Result<()> {
    let place = format!("reset-from#{}", Digest::of(network_of(arrival.source_ip)).as_str());
    app.limiter.charge(&place, REQUESTS_FROM_ONE_PLACE, 1).await?.or_refuse("Too many resets were asked for.")?;
    tokio::join!(mail_link(app, services, origin, email), tokio::time::sleep(ANSWER_TIME)).0
}

async fn mail_link(app: &App, services: &Services, origin: &str, email: &str) -> Result<()> {
    let usage = app.limiter.charge(&format!("reset#{}", email_digest(email).as_str()), MAILS_TO_ONE_ADDRESS, 1).await?;
    let Some(account) = Account::by_email(app, email).await?.filter(|_| usage.allowed) else { return Ok(()) };
    let link = new_link(app, &account, origin, MAILED_LIFETIME).await?;
    let body = format!(
        "Choose a new password for Club Office here:\n\n{link}\n\nThe link works once, for an hour. \
         If you did not ask for it, do nothing: your password stays as it is.\n"
    );
    if !super::send(services, &account.email, "Reset your Club Office password".to_owned(), body).await {
        tracing::warn!(account = &*account.id, "a reset mail was not accepted");
    }
    Ok(())
}

/// Removes the password and the second factor, ends every session, and returns a link that works for a day.
pub async fn by_operator(app: &App, email: &str) -> Result<String> {
    let found = Account::by_email(app, email).await?.ok_or_else(|| Error::not_found("No account has that address."))?;
    let clear = |account: &mut Account| {
        account.set_password(None);
        account.second_factor = None;
        Ok(())
    };
    let account = Account::update(app, &found.id, clear).await?;
    let tenant = Tenant::load(app, account.tenants.first().map_or("", |tenant| tenant)).await?;
    let origin = tenant.map_or_else(|| app.config.url.clone(), |tenant| tenant.url(&app.config));
    new_link(app, &account, &origin, OPERATOR_LIFETIME).await
}

async fn new_link(app: &App, account: &Account, origin: &str, lifetime: SignedDuration) -> Result<String> {
    let purpose = Purpose::Reset { account: account.id.clone(), epoch: account.epoch };
    let (ticket, token) = Ticket::new(purpose, app.clock.now() + lifetime);
    app.store.write_each(&[app.store.global().overwrite(&ticket)?]).await?;
    Ok(format!("{origin}/reset/{}", token.reveal()))
}

/// A link that still works. Opening it spends nothing, since mail scanners open links too.
pub struct Reset {
    pub account: Stored<Account>,
}

impl Reset {
    pub async fn open(app: &App, token: &str) -> Result<Self> {
        let purpose = Ticket::find(app, token).await?.map(|ticket| ticket.value.purpose);
        let Some(Purpose::Reset { account, epoch }) = purpose else { return Err(gone()) };
        Ok(Self {
            account: Account::load(app, &account).await?.filter(|account| account.epoch == epoch).ok_or_else(gone)?,
        })
    }

    /// The new epoch spends this link and all others.
    pub async fn finish(&self, app: &App, password: &str) -> Result<()> {
        let hash = PasswordHash::of_chosen(password).await?;
        let set = |account: &mut Account| {
            if account.epoch != self.account.epoch {
                return Err(gone());
            }
            account.set_password(Some(hash.clone()));
            account.unproven = false;
            Ok(())
        };
        Account::update(app, &self.account.id, set).await.map(drop)
    }
}

fn gone() -> Error {
    Error::not_found("This link has been used or has expired. Ask for a new one on the sign-in page.")
}
