//! Configuration for every AWS client.

mod connector;

use std::time::Duration;

use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_dynamodb::config::{SharedCredentialsProvider, SharedHttpClient};
pub use connector::{Connector, client_of};

use crate::Error;

pub fn behavior() -> BehaviorVersion {
    BehaviorVersion::v2026_12_14()
}

/// Lambda puts the region and the role's credentials in the environment, so the SDK's search of files and
/// metadata services would only slow the start.
pub fn lambda_config() -> SdkConfig {
    let mut config = base_config(client_of(Connector::default()));
    config.set_region(std::env::var("AWS_REGION").ok().map(Region::new));
    config.set_endpoint_url(std::env::var("AWS_ENDPOINT_URL").ok());
    config.credentials_provider(SharedCredentialsProvider::new(EnvironmentVariableCredentialsProvider::new())).build()
}

/// Timeouts short enough that every retry fits within the gateway's 30 seconds.
pub fn base_config(http: SharedHttpClient) -> aws_types::sdk_config::Builder {
    let timeouts = TimeoutConfig::builder().operation_attempt_timeout(Duration::from_secs(6));
    SdkConfig::builder()
        .behavior_version(behavior())
        .http_client(http)
        .retry_config(RetryConfig::standard().with_initial_backoff(Duration::from_millis(25)))
        .timeout_config(timeouts.build())
}

/// Logs the kind of failure alone, since AWS's messages can quote an address or a stored value.
pub fn failure<E, R>(call: &str, error: &aws_sdk_dynamodb::error::SdkError<E, R>) -> Error
where
    E: aws_sdk_dynamodb::error::ProvideErrorMetadata,
{
    let code = error.as_service_error().and_then(|service| service.code());
    Error::internal(format_args!("{call}: {error} ({})", code.unwrap_or("no reply")))
}
