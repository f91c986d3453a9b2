//! What a request holds, read far enough to charge for it before any of it runs.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};
use shared::Error;
use shared::platform::http::MAX_BODY_BYTES;

use crate::refusal::Refusal;
use crate::{card, version};

const MAX_BATCH: usize = 50;

pub struct Envelope {
    pub headers: HeaderMap,
    /// A fault here is told only to a caller who has been admitted.
    pub contents: Result<Contents, Refusal>,
    /// The version that the reply is in.
    pub version: ProtocolVersion,
}

pub enum Contents {
    One(Message),
    Batch(Vec<Message>),
}

impl Envelope {
    pub async fn open(request: Request) -> Self {
        let (parts, body) = request.into_parts();
        let stated = stated_version(&parts.headers);
        let contents = if parts.method != Method::POST {
            let advice = "Send each request as a POST. There is no session and no event stream.";
            Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, ErrorData::invalid_request(advice, None)))
        } else if let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await {
            Contents::read(&body, stated.as_deref())
        } else {
            Err(Error::too_large("The body is over 1 MB. Send less at once.").into())
        };
        let version = match &contents {
            Ok(Contents::One(message)) if message.is_handshake() => message.negotiated_version(),
            _ => stated.as_deref().and_then(version::supported).unwrap_or(version::UNSTATED),
        };
        Self { headers: parts.headers, contents, version }
    }

    fn messages(&self) -> &[Message] {
        match &self.contents {
            Ok(Contents::One(message)) => std::slice::from_ref(message),
            Ok(Contents::Batch(messages)) => messages,
            Err(_) => &[],
        }
    }

    /// How many requests this counts as.
    pub fn cost(&self) -> u32 {
        self.messages().len().max(1) as u32
    }

    pub fn calls_of(&self, tools: &[&str]) -> u32 {
        self.messages().iter().filter_map(Message::tool).filter(|tool| tools.contains(tool)).count() as u32
    }

    pub fn refusal(&self, error: Error) -> Refusal {
        match &self.contents {
            Ok(Contents::One(message)) => Refusal::from(error).of_request(message.id()),
            _ => error.into(),
        }
    }
}

pub fn stated_version(headers: &HeaderMap) -> Option<String> {
    headers.get(version::HEADER).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

pub fn stamped(version: &ProtocolVersion, response: impl IntoResponse) -> Response {
    let header = HeaderValue::from_str(version.as_str()).ok().map(|value| [(version::HEADER, value)]);
    (header, response).into_response()
}

impl Contents {
    fn read(body: &[u8], stated_version: Option<&str>) -> Result<Self, Refusal> {
        let not_json = |error| ErrorData::parse_error(format!("The body is not JSON: {error}."), None);
        let members = match serde_json::from_slice(body) {
            Err(error) => return Err(Refusal::new(StatusCode::BAD_REQUEST, not_json(error))),
            Ok(Value::Array(members)) => members,
            Ok(single) => return Ok(Self::One(Message(single))),
        };
        if !(1..=MAX_BATCH).contains(&members.len()) {
            return Err(Refusal::invalid(format!("A batch holds 1 to {MAX_BATCH} requests.")));
        }
        let messages: Vec<_> = members.into_iter().map(Message).collect();
        let mut versions = messages.iter().filter_map(Message::own_version).chain(stated_version);
        if versions.any(|name| version::legacy(name).is_none()) {
            return Err(Refusal::invalid("That protocol version has no batches. Send each request alone."));
        }
        Ok(Self::Batch(messages))
    }
}

/// Any JSON that was sent as a message.
pub struct Message(Value);

impl Message {
    /// Null if it has none that can be echoed.
    pub fn id(&self) -> Value {
        Some(&self.0["id"]).filter(|id| id.is_string() || id.is_number()).cloned().unwrap_or_default()
    }

    pub fn tool(&self) -> Option<&str> {
        self.0["params"]["name"].as_str().filter(|_| self.0["method"] == "tools/call")
    }

    pub fn is_initialize(&self) -> bool {
        self.0["method"] == "initialize"
    }

    pub fn is_handshake(&self) -> bool {
        self.is_initialize() && self.own_version().is_none_or(|name| version::legacy(name).is_some())
    }

    pub fn declares_cards(&self) -> bool {
        card::is_declared_in(&self.0["params"]["capabilities"])
    }

    pub fn is_notification(&self) -> bool {
        self.0.get("id").is_none()
    }

    pub fn own_version(&self) -> Option<&str> {
        self.0["params"]["_meta"][version::META_KEY].as_str()
    }

    fn negotiated_version(&self) -> ProtocolVersion {
        let asked = self.0["params"]["protocolVersion"].as_str();
        asked.and_then(version::legacy).unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    pub fn check(&self) -> Result<(), Refusal> {
        let fault = if self.0["jsonrpc"] != "2.0" || !self.0["method"].is_string() {
            "This is not a JSON-RPC 2.0 request. Send an object with \"jsonrpc\": \"2.0\", an id and a method."
        } else if !self.is_notification() && self.id().is_null() {
            "A request's id must be a string or a number."
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(fault).of_request(self.id()))
    }

    /// A checked message as the strict parser wants it. Clients send null for what is absent, and scripts
    /// leave out the parts of a handshake that a stateless server forgets anyway.
    pub fn strict_form(&self, version: &ProtocolVersion) -> String {
        let mut message = self.0.clone();
        if self.is_handshake() {
            let client = json!({ "name": "", "version": "" });
            message["params"] = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client });
        }
        let repeats_legacy_version = version.has_initialize() && self.own_version() == Some(version.as_str());
        match &mut message["params"] {
            Value::Object(params) => {
                params.entry("arguments").and_modify(unquote);
                params.retain(|name, value| !(value.is_null() || (name == "_meta" && repeats_legacy_version)));
            }
            other => *other = json!({}),
        }
        message.to_string()
    }
}

/// Some hosts pass on a model's arguments as the JSON text that it wrote.
fn unquote(arguments: &mut Value) {
    match arguments.as_str().map(str::trim) {
        Some("") => *arguments = Value::Null,
        Some(text) => *arguments = serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        None => {}
    }
}
