//! `club-office serve`, as a process.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Server, binary};

#[tokio::test]
async fn the_demo_keeps_its_data_and_credentials_across_a_kill() {
    let scratch = tempfile::tempdir().unwrap();
    let data = scratch.path().join("data");
    let mut first = Server::start(&data, &["--demo", "--members", "20"]).await;
    let key = first.field("/keys/write").to_owned();
    let mut arguments = json!({ "group": "Adults", "match": { "query": "maya" } });
    arguments["confirm_token"] = first.call(&key, "group_add_members", &arguments).await["confirm_token"].take();
    assert_eq!(first.call(&key, "group_add_members", &arguments).await["changed"], true);
    first.process.kill().await.unwrap();

    let second = Server::start(&data, &["--demo"]).await;

    for field in ["admin", "keys", "other_club"] {
        assert_eq!(second.ready[field], first.ready[field]);
    }
    assert_eq!(second.ready.get("function_env"), None);
    assert_eq!(second.call(&key, "members_search", &json!({})).await["total"], 20);
    assert_eq!(
        second.call(&key, "member_get", &json!({ "member": "Maya Chen" })).await["groups"],
        json!(["Adults", "Youth"])
    );
    assert_eq!(second.call(&key, "group_add_members", &arguments).await["code"], "token_used");
    assert_eq!(data.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[tokio::test]
async fn a_port_in_use_is_a_clear_error() {
    let (scratch, taken) = (tempfile::tempdir().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port().to_string();

    let mut serve = tokio::process::Command::new(binary("club-office"));
    let ended = serve.args(["serve", "--port", &port, "--data"]).arg(scratch.path()).output().await.unwrap();

    assert_eq!(ended.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&ended.stderr)
            .contains(&format!("cannot listen on port {port}; choose another with --port"))
    );
}
