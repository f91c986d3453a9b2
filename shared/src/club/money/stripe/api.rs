//! The few calls to Stripe's API, and the fields of its objects that are used.

use std::collections::HashMap;

use reqwest::{RequestBuilder, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::platform::services::Services;
use crate::platform::web;
use crate::{Error, Result};

pub const API_VERSION: &str = "2026-12-16.endive";

pub(super) struct Stripe {
    http: reqwest::Client,
    url: String,
    key: String,
}

#[derive(Deserialize)]
pub(super) struct CheckoutSession {
    pub url: Option<String>,
    pub payment_status: String,
    pub payment_intent: Option<String>,
    pub amount_total: Option<i64>,
    pub currency: Option<String>,
    pub livemode: bool,
    pub metadata: Option<HashMap<String, String>>,
}

#[derive(Clone, Deserialize)]
pub(super) struct StripeRefund {
    pub id: String,
    pub amount: i64,
    pub status: Option<String>,
    pub failure_reason: Option<String>,
    pub metadata: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
pub(super) struct Dispute {
    pub id: String,
    pub amount: i64,
    pub status: String,
}

#[derive(Deserialize)]
struct List<T> {
    data: Vec<T>,
    has_more: bool,
}

/// Stripe certainly did nothing, and would refuse again. The text is its error code.
pub(super) struct Refusal(pub String);

/// After the outer error, whether Stripe did anything is unknown.
pub(super) type Answer<T> = Result<std::result::Result<T, Refusal>>;

impl Stripe {
    pub fn new(services: &Services, key: &str) -> Result<Self> {
        Ok(Self { http: web::client()?, url: services.stripe_url.clone(), key: key.to_owned() })
    }

    /// Stripe replays a key's failure too. That gave no payer a session, so the next key of a series is tried.
    pub async fn create_session(&self, form: &[(&str, String)], idempotency_key: &str) -> Answer<CheckoutSession> {
        const KEYS: usize = 10;
        for key in (0..KEYS).map(|place| format!("{idempotency_key}-{place}")) {
            let reply = self.send(self.post("/v1/checkout/sessions", form, &key)).await?;
            if reply.status() == 200 || !reply.headers().contains_key("idempotent-replayed") {
                return read(reply).await;
            }
        }
        Err(Error::internal("Stripe failed for every key of a session"))
    }

    pub async fn session(&self, id: &str) -> Result<CheckoutSession> {
        Ok(self.get(&format!("/v1/checkout/sessions/{id}"), &[]).await??)
    }

    pub async fn create_refund(&self, form: &[(&str, String)], idempotency_key: &str) -> Answer<StripeRefund> {
        read(self.send(self.post("/v1/refunds", form, idempotency_key)).await?).await
    }

    /// Every refund of a payment, newest first.
    pub async fn refunds(&self, payment_intent: &str) -> Result<Vec<StripeRefund>> {
        let mut refunds: Vec<StripeRefund> = Vec::new();
        loop {
            let mut query = vec![("payment_intent", payment_intent), ("limit", "100")];
            query.extend(refunds.last().map(|last| ("starting_after", last.id.as_str())));
            let page: List<StripeRefund> = self.get("/v1/refunds", &query).await??;
            let is_last = !page.has_more || page.data.is_empty();
            refunds.extend(page.data);
            if is_last {
                return Ok(refunds);
            }
        }
    }

    pub async fn dispute(&self, id: &str) -> Result<Dispute> {
        Ok(self.get(&format!("/v1/disputes/{id}"), &[]).await??)
    }

    /// Tries the key on each kind of object, changing nothing.
    pub async fn try_key(&self) -> Answer<()> {
        let list = |path| self.get::<Value>(path, &[("limit", "1")]);
        let (sessions, refunds, disputes) =
            tokio::try_join!(list("/v1/checkout/sessions"), list("/v1/refunds"), list("/v1/disputes"))?;
        Ok(sessions.and(refunds).and(disputes).map(drop))
    }

    async fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Answer<T> {
        read(self.send(self.http.get(format!("{}{path}", self.url)).query(query)).await?).await
    }

    fn post(&self, path: &str, form: &[(&str, String)], idempotency_key: &str) -> RequestBuilder {
        self.http.post(format!("{}{path}", self.url)).header("Idempotency-Key", idempotency_key).form(form)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        request.bearer_auth(&self.key).header("Stripe-Version", API_VERSION).send().await.map_err(unreachable)
    }
}

fn unreachable(error: reqwest::Error) -> Error {
    Error::internal(format_args!("Stripe: {}", error.without_url()))
}

async fn read<T: DeserializeOwned>(reply: Response) -> Answer<T> {
    let status = reply.status().as_u16();
    let body = reply.bytes().await.map_err(unreachable)?;
    if status == 200 {
        return Ok(Ok(serde_json::from_slice(&body)?));
    }
    // The message is left out, since it can quote what was sent.
    let error = &serde_json::from_slice::<Value>(&body).unwrap_or_default()["error"];
    let code = error["code"].as_str().or(error["type"].as_str()).unwrap_or("unknown");
    if (400..=404).contains(&status) && code != "rate_limit" && error["type"] != "idempotency_error" {
        return Ok(Err(Refusal(code.to_owned())));
    }
    Err(Error::internal(format_args!("Stripe answered {status} ({code})")))
}

impl From<Refusal> for Error {
    fn from(Refusal(code): Refusal) -> Self {
        Self::internal(format_args!("Stripe refused a request ({code})"))
    }
}
