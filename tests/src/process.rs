//! The built binaries, run as processes.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tokio::process::{Child, Command};

/// `make test` and `make bench` build these first.
pub fn binary(name: &str) -> PathBuf {
    let own = std::env::current_exe().unwrap();
    let path = own.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap().join(name);
    assert!(path.exists(), "{} is not built; run `make test`", path.display());
    path
}

/// `club-office serve` on free ports. It is killed when dropped.
pub struct Server {
    pub process: Child,
    pub ready: Value,
}

impl Server {
    pub async fn start(data: &Path, flags: &[&str]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let ready_file = scratch.path().join("ready.json");
        let mut command = Command::new(binary("club-office"));
        command.args(["serve", "--port", "0"]).args(flags).arg("--data").arg(data).arg("--ready-file").arg(&ready_file);
        let mut process = command.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        for _ in 0..30_000 {
            if let Ok(ready) = std::fs::read(&ready_file) {
                return Self { process, ready: serde_json::from_slice(&ready).unwrap() };
            }
            assert_eq!(process.try_wait().unwrap(), None, "the server stopped");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("the server was not ready in ten minutes");
    }

    /// A string in the ready file, such as `/keys/write`.
    pub fn field(&self, pointer: &str) -> &str {
        self.ready.pointer(pointer).and_then(Value::as_str).unwrap()
    }

    pub async fn call(&self, key: &str, action: &str, arguments: &Value) -> Value {
        let url = format!("{}/api/v1/actions/{action}", self.field("/url"));
        let reply =
            shared::platform::web::client().unwrap().post(url).bearer_auth(key).json(arguments).send().await.unwrap();
        reply.json().await.unwrap()
    }
}
