//! Handing one text message to a sender.

use std::sync::OnceLock;

use async_trait::async_trait;
use aws_config::SdkConfig;

use super::Handover;

#[async_trait]
pub trait Texter: Send + Sync {
    /// `phone` is in E.164 form.
    async fn send(&self, phone: &str, body: &str) -> Handover;
}

pub struct Sns {
    aws: SdkConfig,
    client: OnceLock<aws_sdk_sns::Client>,
}

impl Sns {
    pub fn new(aws: &SdkConfig) -> Self {
        Self { aws: super::without_retries(aws), client: OnceLock::new() }
    }
}

#[async_trait]
impl Texter for Sns {
    async fn send(&self, phone: &str, body: &str) -> Handover {
        let client = self.client.get_or_init(|| aws_sdk_sns::Client::new(&self.aws));
        Handover::of(client.publish().phone_number(phone).message(body).send().await)
    }
}
