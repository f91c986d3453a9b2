//! Runs a function's process as Lambda does: behind a Runtime API on loopback, fed with HTTP API events.

use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use tokio::process::{Child, Command};
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;
use url::{Position, Url};

/// Lambda's limit on a reply.
const MAX_REPLY_BYTES: usize = 6 * 1024 * 1024;

struct Queues {
    events: Mutex<mpsc::UnboundedReceiver<String>>,
    replies: mpsc::UnboundedSender<(Instant, Bytes)>,
}

pub struct Lambda {
    pub process: Child,
    pub started: Instant,
    events: mpsc::UnboundedSender<String>,
    replies: mpsc::UnboundedReceiver<(Instant, Bytes)>,
    api: JoinHandle<std::io::Result<()>>,
}

/// A function's answer, and when it reached the Runtime API.
pub struct Answer {
    pub at: Instant,
    pub payload: Value,
}

impl Lambda {
    /// The process gets no environment but `environment` and what Lambda itself sets.
    pub async fn start(mut command: Command, environment: &Value, log: Stdio) -> Self {
        let ((events, event_queue), (reply_queue, replies)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a loopback port");
        let variables = environment.as_object().into_iter().flatten();
        command.env_clear().envs(variables.filter_map(|(name, value)| Some((name, value.as_str()?))));
        command.env("AWS_LAMBDA_RUNTIME_API", listener.local_addr().expect("an address").to_string());
        command.envs([
            ("AWS_LAMBDA_FUNCTION_NAME", "function"),
            ("AWS_LAMBDA_FUNCTION_VERSION", "$LATEST"),
            ("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512"),
            ("AWS_LAMBDA_LOG_GROUP_NAME", "group"),
            ("AWS_LAMBDA_LOG_STREAM_NAME", "stream"),
        ]);
        let api = Router::new()
            .route("/2018-06-01/runtime/invocation/next", get(next))
            .route("/2018-06-01/runtime/invocation/{id}/{outcome}", post(reply))
            .layer(DefaultBodyLimit::max(MAX_REPLY_BYTES))
            .with_state(Arc::new(Queues { events: Mutex::new(event_queue), replies: reply_queue }));
        let api =
            tokio::spawn(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), api).into_future());
        let started = Instant::now();
        let process = command.stdout(log).kill_on_drop(true).spawn().expect("the function's program");
        Self { process, started, events, replies, api }
    }

    pub async fn invoke(&mut self, event: &Value) -> Answer {
        self.events.send(event.to_string()).expect("a running Runtime API");
        let (at, payload) = tokio::select! {
            Some(reply) = self.replies.recv() => reply,
            ended = self.process.wait() => panic!("the function ended: {ended:?}"),
            () = tokio::time::sleep(Duration::from_secs(120)) => panic!("the function did not answer"),
        };
        Answer { at, payload: serde_json::from_slice(&payload).expect("a JSON reply") }
    }
}

impl Drop for Lambda {
    fn drop(&mut self) {
        self.api.abort();
    }
}

async fn next(State(queues): State<Arc<Queues>>) -> impl IntoResponse {
    let Some(event) = queues.events.lock().await.recv().await else { return Err(StatusCode::GONE) };
    let deadline = jiff::Timestamp::now().as_millisecond() + 29_000;
    let headers = [
        ("lambda-runtime-aws-request-id", "8476a536-e9f4-11e8-9739-2dfe598c3fcd".to_owned()),
        ("lambda-runtime-deadline-ms", deadline.to_string()),
        ("lambda-runtime-invoked-function-arn", "arn:aws:lambda:us-east-1:123456789012:function:function".to_owned()),
        ("content-type", "application/json".to_owned()),
    ];
    Ok((headers, event))
}

async fn reply(State(queues): State<Arc<Queues>>, payload: Bytes) -> StatusCode {
    queues.replies.send((Instant::now(), payload)).map_or(StatusCode::GONE, |()| StatusCode::ACCEPTED)
}

impl Answer {
    pub fn status(&self) -> u64 {
        self.payload["statusCode"].as_u64().unwrap_or_else(|| panic!("not an HTTP reply: {}", self.payload))
    }

    pub fn header(&self, name: &str) -> &str {
        self.payload["headers"][name].as_str().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        let body = self.payload["body"].as_str().unwrap_or_default();
        if self.payload["isBase64Encoded"] == true {
            return String::from_utf8_lossy(&STANDARD.decode(body).expect("base64")).into_owned();
        }
        body.to_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_else(|_| panic!("not JSON: {}", self.payload))
    }
}

/// An event of payload format 2.0. As on AWS, cookies travel apart, and a body that is not JSON comes as base64.
pub fn http_event(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Value {
    let url = Url::parse(url).expect("a URL");
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let length = body.len().to_string();
    let standard =
        [("host", host), ("x-forwarded-proto", "https"), ("x-forwarded-for", "192.0.2.7"), ("content-length", &length)];
    let mut headers: Map<String, Value> =
        standard.iter().chain(headers).map(|(name, value)| ((*name).to_owned(), json!(value))).collect();
    let cookies = headers
        .remove("cookie")
        .map(|cookies| json!(cookies.as_str().unwrap_or_default().split("; ").collect::<Vec<_>>()));
    let encoded =
        !body.is_empty() && headers.get("content-type").is_none_or(|media_type| media_type != "application/json");
    let mut event = json!({
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": url.path(),
        "rawQueryString": url.query().unwrap_or_default(),
        "headers": headers,
        "requestContext": {
            "accountId": "123456789012", "apiId": "a1b2c3d4e5", "domainName": host, "domainPrefix": "office",
            "http": { "method": method, "path": url.path(), "protocol": "HTTP/1.1", "sourceIp": "192.0.2.7", "userAgent": "test" },
            "requestId": "JKJaXmPLvHcESHA=", "routeKey": "$default", "stage": "$default",
            "time": "02/Jan/2027:12:00:00 +0000", "timeEpoch": 1_798_891_200_000_u64,
        },
        "isBase64Encoded": encoded,
    });
    if !body.is_empty() {
        event["body"] = json!(if encoded { STANDARD.encode(body) } else { body.to_owned() });
    }
    if let Some(cookies) = cookies {
        event["cookies"] = cookies;
    }
    event
}
