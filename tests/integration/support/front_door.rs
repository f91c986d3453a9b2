//! Requests, as a client makes them.

use std::net::SocketAddr;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, Request, request};
use serde_json::{Value, json};
use tower::ServiceExt;
use url::{Position, Url};

use super::{URL, World};

pub struct Call {
    router: Router,
    request: request::Builder,
    body: Vec<u8>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.request
            .headers_mut()
            .unwrap()
            .insert(name.parse::<axum::http::HeaderName>().unwrap(), value.parse().unwrap());
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.header("content-type", content_type) }
    }

    pub fn json(self, body: &Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let encoded = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", encoded)
    }

    /// The address that the gateway reports; no connection is made.
    pub fn source_ip(self, address: &str) -> Self {
        Self { request: self.request.extension(ConnectInfo(SocketAddr::new(address.parse().unwrap(), 0))), ..self }
    }

    pub fn through(self, instances: &Router) -> Self {
        Self { router: instances.clone(), ..self }
    }

    pub async fn send(self) -> Reply {
        let Ok(response) = self.router.oneshot(self.request.body(Body::from(self.body)).unwrap()).await;
        let (parts, body) = response.into_parts();
        Reply { status: parts.status.as_u16(), headers: parts.headers, body: to_bytes(body, usize::MAX).await.unwrap() }
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    /// Asserts a REST problem, and returns its message.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        problem["detail"].as_str().unwrap().to_owned()
    }
}

impl World {
    /// `target` is a path on the main address, or a whole URL.
    pub fn request(&self, method: &str, target: &str) -> Call {
        let url = Url::parse(URL).unwrap().join(target).unwrap();
        let request = Request::builder().method(method).uri(&url[Position::BeforePath..Position::AfterQuery]);
        let request = request.header("host", &url[Position::BeforeHost..Position::AfterPort]);
        Call { router: self.router.clone(), request, body: Vec::new() }
    }

    pub fn action(&self, key: &str, name: &str, arguments: &Value) -> Call {
        self.request("POST", &format!("/api/v1/actions/{name}")).bearer(key).json(arguments)
    }

    /// One REST call with the demo club's write key. The clock stands still, so a test of over 120 calls
    /// must advance it.
    pub async fn call(&self, name: &str, arguments: Value) -> Reply {
        self.action(&self.club.keys.write, name, &arguments).send().await
    }

    pub async fn lookup(&self, name: &str, arguments: Value) -> Value {
        self.action(&self.club.keys.read, name, &arguments).send().await.ok()
    }

    /// Previews with this key, and returns the arguments that confirm.
    pub async fn previewed(&self, key: &str, name: &str, mut arguments: Value) -> Value {
        arguments["confirm_token"] = self.action(key, name, &arguments).send().await.ok()["confirm_token"].take();
        arguments
    }

    /// Previews and confirms with the write key, and returns the confirmed reply.
    pub async fn change(&self, name: &str, arguments: Value) -> Value {
        let confirmed = self.call(name, self.previewed(&self.club.keys.write, name, arguments).await).await.ok();
        assert_eq!(confirmed["changed"], true, "{confirmed}");
        confirmed
    }

    pub async fn member(&self, name: &str) -> Value {
        self.lookup("member_get", json!({ "member": name })).await
    }

    pub async fn member_id(&self, name: &str) -> String {
        self.member(name).await["id"].as_str().unwrap().to_owned()
    }
}
