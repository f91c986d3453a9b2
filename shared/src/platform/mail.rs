//! Handing one mail to a sender.

use std::sync::OnceLock;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_sesv2::error::BuildError;
use aws_sdk_sesv2::operation::send_email::builders::SendEmailFluentBuilder;
use aws_sdk_sesv2::types::{Body, Content, Destination, EmailContent, Message, MessageHeader, MessageTag};
use base64::Engine;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::services::Handover;
use crate::Error;
use crate::platform::aws;

const SANDBOX_RATE: u32 = 1;

/// Plain text, to one address.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mail {
    pub sender_name: String,
    pub to: String,
    pub subject: String,
    pub body: String,
    /// Makes it a bulk mail with one-click unsubscribe (RFC 8058).
    pub unsubscribe_url: Option<String>,
    /// Come back with bounces and complaints. Letters, digits, `_` and `-` only.
    pub tags: Vec<(String, String)>,
}

#[async_trait]
pub trait Mailer: Send + Sync {
    async fn send(&self, mail: &Mail) -> Handover;

    /// How many mails it takes in a second, if it has a limit.
    async fn per_second(&self) -> Option<u32> {
        None
    }
}

pub struct Ses {
    aws: SdkConfig,
    client: OnceLock<aws_sdk_sesv2::Client>,
    from: String,
    configuration_set: Option<String>,
    rate: OnceCell<u32>,
}

impl Ses {
    pub fn new(aws: &SdkConfig, from: &str, configuration_set: Option<String>) -> Self {
        let (client, rate) = Default::default();
        Self { aws: super::services::without_retries(aws), client, from: from.to_owned(), configuration_set, rate }
    }

    fn client(&self) -> &aws_sdk_sesv2::Client {
        self.client.get_or_init(|| aws_sdk_sesv2::Client::new(&self.aws))
    }

    fn request(&self, mail: &Mail) -> Result<SendEmailFluentBuilder, BuildError> {
        let content = |text: &str| Content::builder().data(text).charset("UTF-8").build();
        let mut message = Message::builder()
            .subject(content(&mail.subject.replace(char::is_control, " "))?)
            .body(Body::builder().text(content(&mail.body)?).build());
        if let Some(url) = &mail.unsubscribe_url {
            let header = |name, value: &str| MessageHeader::builder().name(name).value(value).build();
            message = message
                .headers(header("List-Unsubscribe", &format!("<{url}>"))?)
                .headers(header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")?);
        }
        let tags = mail.tags.iter().map(|(name, value)| MessageTag::builder().name(name).value(value).build());
        Ok((self.client().send_email())
            .from_email_address(format!("{} <{}>", encoded_words(&mail.sender_name), self.from))
            .destination(Destination::builder().to_addresses(with_ascii_domain(&mail.to)).build())
            .content(EmailContent::builder().simple(message.build()).build())
            .set_email_tags(Some(tags.collect::<Result<_, _>>()?))
            .set_configuration_set_name(self.configuration_set.clone()))
    }
}

#[async_trait]
impl Mailer for Ses {
    async fn send(&self, mail: &Mail) -> Handover {
        match self.request(mail) {
            Ok(request) => Handover::of(request.send().await),
            Err(_) => Handover::Rejected("MalformedMail".to_owned()),
        }
    }

    /// The account's own rate. Until SES tells it, that of the sandbox.
    async fn per_second(&self) -> Option<u32> {
        let rate = self.rate.get_or_try_init(|| async {
            let account = self.client().get_account().send().await.map_err(|e| aws::failure("GetAccount", &e))?;
            Ok::<_, Error>(account.send_quota.map_or(0, |quota| quota.max_send_rate as u32))
        });
        Some(rate.await.map_or(SANDBOX_RATE, |&rate| rate.max(SANDBOX_RATE)))
    }
}

/// SES takes an international domain only as Punycode.
fn with_ascii_domain(address: &str) -> String {
    let (mailbox, domain) = address.rsplit_once('@').unwrap_or_default();
    url::Host::parse(domain).map_or_else(|_| address.to_owned(), |domain| format!("{mailbox}@{domain}"))
}

/// RFC 2047, so that no name can break out of its header. Eleven characters fit a word's 75 bytes.
fn encoded_words(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    let word = |part: &[char]| base64::engine::general_purpose::STANDARD.encode(String::from_iter(part));
    characters.chunks(11).map(|part| format!("=?UTF-8?B?{}?=", word(part))).collect::<Vec<_>>().join(" ")
}
