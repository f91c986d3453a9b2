//! Handing one text message to a sender.

use std::sync::OnceLock;

use async_trait::async_trait;
use aws_config::SdkConfig;

use super::services::Handover;

/// Half of SNS's default quota, which no call reports.
const TEXTS_A_SECOND: u32 = 10;

#[async_trait]
pub trait Texter: Send + Sync {
    /// `phone` is in E.164 form.
    async fn send(&self, phone: &str, body: &str) -> Handover;

    /// How many texts it takes in a second, if it has a limit.
    fn per_second(&self) -> Option<u32> {
        None
    }
}

pub struct Sns {
    aws: SdkConfig,
    client: OnceLock<aws_sdk_sns::Client>,
}

impl Sns {
    pub fn new(aws: &SdkConfig) -> Self {
        Self { aws: super::services::without_retries(aws), client: OnceLock::new() }
    }
}

#[async_trait]
impl Texter for Sns {
    async fn send(&self, phone: &str, body: &str) -> Handover {
        let client = self.client.get_or_init(|| aws_sdk_sns::Client::new(&self.aws));
        Handover::of(client.publish().phone_number(phone).message(body).send().await)
    }

    fn per_second(&self) -> Option<u32> {
        Some(TEXTS_A_SECOND)
    }
}
