//! A demo club's store behind the proxy, and functions that run against it. No worker runs unless one is invoked.

use std::process::Stdio;

use club_office::local::DataFolder;
use serde_json::{Value, json};
use shared::App;
use shared::base::config::Config;
use shared::engine::principal::{Access, Principal};
use shared::engine::tenant::Tenant;
use shared::identity::keys;
use tempfile::TempDir;
use tests::lambda::{Lambda, http_event};
use tests::process::{Server, binary};
use tokio::process::Command;
use tokio::task::JoinSet;

use crate::measure::Timed;
use crate::proxy::Proxy;

/// A data folder with the demo in it, to make any number of stacks from.
pub struct Demo {
    data: TempDir,
    ready: Value,
}

pub struct Stack {
    pub proxy: Proxy,
    pub environment: Value,
    pub data: TempDir,
    ready: Value,
    app: App,
    _servers: JoinSet<()>,
}

/// In memory where there is such a folder: the emulator's disk is no part of what is measured.
pub fn scratch() -> TempDir {
    TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap()
}

impl Demo {
    pub async fn create(members: usize) -> Self {
        let data = scratch();
        let flags = ["--demo", "--members", &members.to_string(), "--expose-store"];
        let Server { mut process, ready } = Server::start(data.path(), &flags).await;
        process.kill().await.unwrap();
        Self { data, ready }
    }

    /// On a copy of its own, since changes are really made.
    pub async fn stack(&self) -> Stack {
        let (data, mut servers) = (scratch(), JoinSet::new());
        let copied = Command::new("cp").arg("-a").arg(self.data.path().join(".")).arg(data.path()).status().await;
        assert!(copied.unwrap().success());
        let folder = DataFolder::open(data.path()).await.unwrap();
        let mut environment = self.ready["function_env"].clone();
        let (app, services) =
            folder.instance(Config::read(|name| environment[name].as_str().map(str::to_owned)).unwrap());
        let proxy = Proxy::start(&folder, app.files.clone(), services.secrets, &mut servers).await;
        environment["AWS_ENDPOINT_URL"] = json!(proxy.url);
        environment["FILES_BUCKET"] = json!("files");
        environment["SSL_CERT_FILE"] = json!(proxy.roots);
        environment["AWS_CA_BUNDLE"] = json!(proxy.roots);
        environment["NODE_EXTRA_CA_CERTS"] = json!(proxy.own_root);
        Stack { proxy, environment, data, ready: self.ready.clone(), app, _servers: servers }
    }
}

impl Stack {
    /// A write key with its whole budget. The last one is revoked.
    pub async fn fresh_key(&self) -> String {
        const NAME: &str = "Benchmark";
        let operator = self.operator().await;
        for key in keys::list(&self.app, &operator).await.unwrap().iter().filter(|key| key.name == NAME) {
            keys::revoke(&self.app, &operator, &key.id).await.unwrap();
        }
        let admin = &operator.tenant().admins[0];
        keys::create(&self.app, &operator, admin, NAME, Access::Write).await.unwrap().1.reveal().to_owned()
    }

    /// Does what the worker would for a large change that its request left unfinished.
    pub async fn finish_job(&self) {
        shared::engine::pipeline::finish_job(&self.app, &self.operator().await.tenant().id, &|_| {}).await.unwrap();
    }

    async fn operator(&self) -> Principal {
        let club = Tenant::by_slug(&self.app, "demo").await.unwrap().unwrap();
        Principal::operator(&self.app, &club.id).await.unwrap()
    }

    pub async fn function(&self, name: &str) -> Timed {
        self.launch(Command::new(binary(name)), name).await
    }

    /// Runs any program in the place of one of the template's functions.
    pub async fn launch(&self, command: Command, function: &str) -> Timed {
        Timed::new(Lambda::start(command, &self.environment, Stdio::null()).await, function)
    }

    /// A string in the demo's ready file, such as `/keys/write`.
    pub fn field(&self, pointer: &str) -> &str {
        self.ready.pointer(pointer).and_then(Value::as_str).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.field("/url"))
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
