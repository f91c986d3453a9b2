//! Secrets that must be readable again: the signing keys, and clubs' payment credentials.

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_secretsmanager::error::ProvideErrorMetadata;

use super::retry::retry;
use crate::Result;
use crate::platform::aws;

#[async_trait]
pub trait Secrets: Send + Sync {
    async fn get(&self, name: &str) -> Result<Option<String>>;
    async fn put(&self, name: &str, value: &str) -> Result<()>;
    /// Succeeds if there is no such secret.
    async fn delete(&self, name: &str) -> Result<()>;
}

/// From which each account's authenticator seed is derived. It stands apart from the signing keys, which rotate.
pub const SECOND_FACTOR_KEY: &str = "second-factor-key";

/// The secret that holds a club's payment credentials.
pub fn payments_secret(tenant: &str) -> String {
    format!("payments/{tenant}")
}

pub struct SecretsManager {
    client: aws_sdk_secretsmanager::Client,
    prefix: String,
}

impl SecretsManager {
    pub fn new(aws: &SdkConfig, prefix: &str) -> Self {
        Self { client: aws_sdk_secretsmanager::Client::new(aws), prefix: prefix.to_owned() }
    }

    fn id(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }
}

#[async_trait]
impl Secrets for SecretsManager {
    async fn get(&self, name: &str) -> Result<Option<String>> {
        match self.client.get_secret_value().secret_id(self.id(name)).send().await {
            Ok(secret) => Ok(secret.secret_string),
            Err(e) if e.as_service_error().is_some_and(|e| e.is_resource_not_found_exception()) => Ok(None),
            Err(e) => Err(aws::failure("GetSecretValue", &e)),
        }
    }

    async fn put(&self, name: &str, value: &str) -> Result<()> {
        retry(|| async {
            match self.client.put_secret_value().secret_id(self.id(name)).secret_string(value).send().await {
                Err(e) if e.as_service_error().is_some_and(|e| e.is_resource_not_found_exception()) => {
                    match self.client.create_secret().name(self.id(name)).secret_string(value).send().await {
                        Err(e) if is_being_deleted(e.code()) => Ok(None),
                        sent => sent.map(|_| Some(())).map_err(|e| aws::failure("CreateSecret", &e)),
                    }
                }
                Err(e) if is_being_deleted(e.code()) => Ok(None),
                sent => sent.map(|_| Some(())).map_err(|e| aws::failure("PutSecretValue", &e)),
            }
        })
        .await
    }

    async fn delete(&self, name: &str) -> Result<()> {
        match self.client.delete_secret().secret_id(self.id(name)).force_delete_without_recovery(true).send().await {
            Err(e) if e.as_service_error().is_some_and(|e| e.is_resource_not_found_exception()) => Ok(()),
            sent => sent.map(drop).map_err(|e| aws::failure("DeleteSecret", &e)),
        }
    }
}

/// Even a forced deletion takes a moment, during which the name can be neither written nor used again.
fn is_being_deleted(code: Option<&str>) -> bool {
    code == Some("InvalidRequestException")
}
