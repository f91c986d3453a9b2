//! Streamable HTTP for an admitted caller. `rmcp` answers each request; batches are taken apart here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{InitializeResultMethod, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use shared::engine::pipeline::press;
use shared::engine::principal::Presumed;
use shared::{App, Error, Result};

use crate::envelope::{Contents, Envelope, Message, stated_version};
use crate::handler::{Api, Handler};
use crate::refusal::Refusal;
use crate::version;

const JSON: &str = "application/json";
const ROUTING_HEADERS: [&str; 3] = [version::HEADER, "mcp-method", "mcp-name"];
/// Lambda returns 6 MB at most. Small replies, which those of changes are, are never left out.
const BATCH_REPLY_BYTES: usize = 3_500_000;
const SMALL_REPLY_BYTES: usize = 16_000;
/// Leaves the slowest request time to end before the function must.
const BATCH_TIME: Duration = Duration::from_secs(15);

pub async fn answer(app: &App, api: &Arc<Api>, presumed: Presumed, envelope: &Envelope) -> Response {
    let Envelope { headers, contents, version } = envelope;
    let exchange = Exchange { app, api, presumed, headers, version };
    let answered = match contents {
        Err(refusal) => Ok(refusal.response(version)),
        Ok(Contents::One(message)) => exchange.one(message).await,
        Ok(Contents::Batch(messages)) => exchange.batch(messages).await,
    };
    answered.unwrap_or_else(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.for_models()).into_response())
}

struct Exchange<'a> {
    app: &'a App,
    api: &'a Arc<Api>,
    presumed: Presumed,
    headers: &'a HeaderMap,
    version: &'a ProtocolVersion,
}

impl Exchange<'_> {
    async fn one(&self, message: &Message) -> Result<Response> {
        if let Err(refusal) = message.check().and_then(|()| self.check_version(message)) {
            return Ok(refusal.response(self.version));
        }
        if message.is_notification() {
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        if message.is_handshake() {
            press::note_handshake(self.app, &self.presumed.proved().await?, message.declares_cards()).await?;
        }
        let handler = Arc::new(Handler::new(self.app, self.api, &self.presumed, self.version));
        let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
        let shared_handler = handler.clone();
        let service = StreamableHttpService::new(
            move || Ok(shared_handler.clone()),
            Arc::new(NeverSessionManager::default()),
            config.with_max_request_body_bytes(usize::MAX),
        );
        let response = service.handle(self.strict_request(message)).await;
        handler.failure().map_or_else(|| Ok(response.map(Body::new)), Err)
    }

    /// `rmcp` would answer the first case in plain text, and serve the second.
    fn check_version(&self, message: &Message) -> Result<(), Refusal> {
        let unsupported = stated_version(self.headers).filter(|name| version::supported(name).is_none());
        let refusal = match unsupported {
            _ if message.is_handshake() => return Ok(()),
            Some(name) if message.own_version().is_none_or(|own| own == name) => {
                let requested = serde_json::from_value(json!(name)).unwrap_or(version::UNSTATED);
                let error = ErrorData::unsupported_protocol_version(requested, &version::SUPPORTED);
                Refusal::new(StatusCode::BAD_REQUEST, error)
            }
            _ if message.is_initialize() => {
                Refusal::new(StatusCode::NOT_FOUND, ErrorData::method_not_found::<InitializeResultMethod>())
            }
            _ => return Ok(()),
        };
        Err(refusal.of_request(message.id()))
    }

    /// The host and origin are checked already, and every reply is JSON whatever the caller said it accepts.
    fn strict_request(&self, message: &Message) -> Request {
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, HeaderValue::from_static("localhost"));
        headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        for name in ROUTING_HEADERS.into_iter().filter(|_| !message.is_handshake()) {
            for value in self.headers.get_all(name) {
                headers.append(name, value.clone());
            }
        }
        let mut request = Request::new(Body::from(message.strict_form(self.version)));
        *request.method_mut() = Method::POST;
        *request.headers_mut() = headers;
        request
    }

    /// Members run in order, and each sees what those before it changed.
    async fn batch(mut self, messages: &[Message]) -> Result<Response> {
        let mut replies = Vec::new();
        let mut size = 0;
        let mut may_be_stale = false;
        let started = Instant::now();
        for message in messages {
            if may_be_stale {
                self.presumed = Presumed::from(&self.presumed.proved().await?.refreshed(self.app).await?);
            }
            may_be_stale = message.tool().is_some_and(|tool| self.api.tools.is_change(tool));
            let id = message.id();
            let refused =
                |reason| Refusal::invalid(reason).of_request(id.clone()).body(self.version).to_string().into_bytes();
            let mut reply = if message.is_initialize() {
                refused("initialize cannot be part of a batch. Send it alone.")
            } else if started.elapsed() > BATCH_TIME && !message.is_notification() {
                refused("This request did not run, because the batch ran out of time. Send it again.")
            } else {
                to_bytes(self.one(message).await?.into_body(), usize::MAX).await.map_err(Error::internal)?.into()
            };
            if reply.len() > SMALL_REPLY_BYTES && size + reply.len() > BATCH_REPLY_BYTES {
                reply = refused("This request ran, but its reply is too large for the batch. Send it alone.");
            }
            size += reply.len();
            replies.extend(Some(reply).filter(|reply| !reply.is_empty()));
        }
        if replies.is_empty() {
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        let array = [b"[".as_slice(), &replies.join(&b','), b"]"].concat();
        Ok(([(header::CONTENT_TYPE, JSON)], array).into_response())
    }
}
