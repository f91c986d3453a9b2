//! What lies outside the store. Each has an AWS form here and a data-folder form in the local server.

use std::sync::Arc;
use std::time::Duration;

use aws_config::SdkConfig;

use super::mail::{Mailer, Ses};
use super::secrets::{Secrets, SecretsManager};
use super::signer::Signer;
use super::texts::{Sns, Texter};
use crate::base::clock::Clock;
use crate::base::config::Config;
use crate::platform::aws::{Connector, client_of};

/// SES's codes for its rate, its daily quota, and an account whose sending is paused for now.
const PASSING_REFUSALS: [&str; 3] = ["TooManyRequestsException", "LimitExceededException", "SendingPausedException"];

/// What only the site and the worker may reach.
#[derive(Clone)]
pub struct Services {
    pub mailer: Option<Arc<dyn Mailer>>,
    pub texter: Option<Arc<dyn Texter>>,
    pub secrets: Arc<dyn Secrets>,
    pub signer: Arc<Signer>,
    /// Where Stripe's API is. Only tests change it.
    pub stripe_url: String,
}

impl Services {
    pub fn new(
        clock: &Clock,
        mailer: Option<Arc<dyn Mailer>>,
        texter: Option<Arc<dyn Texter>>,
        secrets: Arc<dyn Secrets>,
    ) -> Self {
        let signer = Arc::new(Signer::new(secrets.clone(), clock.clone()));
        Self { mailer, texter, secrets, signer, stripe_url: "https://api.stripe.com".to_owned() }
    }

    pub fn on_aws(config: &Config, aws: &SdkConfig) -> Self {
        let mailer = config.mail_from.as_ref().map(|from| Ses::new(aws, from, config.mail_configuration_set.clone()));
        let texter = config.sends_texts.then(|| Sns::new(aws));
        let secrets = Arc::new(SecretsManager::new(aws, &config.secrets_prefix));
        Self::new(&Clock::system(), mailer.map(|ses| Arc::new(ses) as _), texter.map(|sns| Arc::new(sns) as _), secrets)
    }
}

/// How handing over one mail or text ended.
#[must_use]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Handover {
    Accepted,
    /// Certainly not sent, and worth another try later.
    Deferred,
    /// Certainly not sent, for good. The text is the provider's error code.
    Rejected(String),
    /// It may have been sent, so it must not be tried again.
    Unknown,
}

impl Handover {
    pub(super) fn of<T, E: aws_sdk_sns::error::ProvideErrorMetadata + std::error::Error + 'static>(
        sent: Result<T, aws_sdk_sns::error::SdkError<E>>,
    ) -> Self {
        let Err(error) = sent else { return Self::Accepted };
        let _logged = crate::platform::aws::failure("handing over a message", &error);
        let mut causes = std::iter::successors(std::error::Error::source(&error), |cause| cause.source());
        if causes.any(|cause| cause.downcast_ref().is_some_and(hyper_util::client::legacy::Error::is_connect)) {
            return Self::Deferred;
        }
        let code = error.as_service_error().and_then(|service| service.code()).unwrap_or_default();
        match error.raw_response().map(|reply| reply.status().as_u16()) {
            Some(400..500) if code.starts_with("Throttl") || PASSING_REFUSALS.contains(&code) => Self::Deferred,
            Some(400..500) => Self::Rejected(code.to_owned()),
            _ => Self::Unknown,
        }
    }
}

/// Neither SES nor SNS has an idempotency key, so a retry by the SDK could send twice. For the same reason they take
/// only a connection that is too fresh to have been closed.
pub(super) fn without_retries(aws: &SdkConfig) -> SdkConfig {
    let http = client_of(Connector::keeping_idle_for(Duration::from_secs(2)));
    aws.to_builder().http_client(http).retry_config(aws_config::retry::RetryConfig::disabled()).build()
}
