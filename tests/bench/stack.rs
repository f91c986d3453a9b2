//! A demo club's store behind the proxy, and functions that run against it.

use std::process::Stdio;

use serde_json::{Value, json};
use shared::App;
use shared::auth::{Access, Principal, keys};
use shared::config::Config;
use shared::tenant::Tenant;
use tempfile::TempDir;
use tests::lambda::{Lambda, http_event};
use tests::process::{Server, binary};
use tokio::process::Command;

use crate::measure::Timed;
use crate::proxy::Proxy;

pub struct Stack {
    pub server: Server,
    pub proxy: Proxy,
    pub environment: Value,
    pub data: TempDir,
    app: App,
}

/// In memory where there is such a folder: the emulator's disk is no part of what is measured.
pub fn scratch() -> TempDir {
    TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap()
}

impl Stack {
    pub async fn start(members: usize) -> Self {
        eprintln!("Making a club of {members}…");
        let data = scratch();
        let server = Server::start(data.path(), &["--demo", "--members", &members.to_string(), "--expose-store"]).await;
        let (mut environment, store_url) =
            (server.ready["function_env"].clone(), server.field("/function_env/AWS_ENDPOINT_URL"));
        let proxy = Proxy::start(store_url, data.path()).await;
        let config = Config::read(|name| environment[name].as_str().map(str::to_owned)).unwrap();
        let app = App::on_aws_without_files(
            config,
            &club_office::local::emulator_config(store_url, shared::aws::https_client()),
        );
        environment["AWS_ENDPOINT_URL"] = json!(proxy.url);
        environment["FILES_BUCKET"] = json!("files");
        environment["SSL_CERT_FILE"] = json!(proxy.roots);
        environment["AWS_CA_BUNDLE"] = json!(proxy.roots);
        environment["NODE_EXTRA_CA_CERTS"] = json!(proxy.own_root);
        Self { server, proxy, environment, data, app }
    }

    /// A write key with its whole budget. The last one is revoked.
    pub async fn fresh_key(&self) -> String {
        const NAME: &str = "Benchmark";
        let club = Tenant::by_slug(&self.app, "demo").await.unwrap().unwrap();
        let operator = Principal::operator(&self.app, &club.id).await.unwrap();
        for key in keys::list(&self.app, &operator).await.unwrap().iter().filter(|key| key.name == NAME) {
            keys::revoke(&self.app, &operator, &key.id).await.unwrap();
        }
        keys::create(&self.app, &operator, &club.admins[0], NAME, Access::Write).await.unwrap().1.reveal().to_owned()
    }

    pub async fn function(&self, name: &str) -> Timed {
        self.launch(Command::new(binary(name))).await
    }

    pub async fn launch(&self, command: Command) -> Timed {
        Timed::new(Lambda::start(command, &self.environment, Stdio::null()).await)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.field("/url"))
    }
}

pub fn json_event(url: &str, token: &str, body: &Value) -> Value {
    let bearer = format!("Bearer {token}");
    let headers = [
        ("authorization", bearer.as_str()),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
        ("mcp-protocol-version", "2025-06-18"),
    ];
    http_event("POST", url, &headers, &body.to_string())
}

pub fn tools_list() -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })
}

pub fn tool_call(name: &str, arguments: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } })
}
