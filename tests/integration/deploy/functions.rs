//! The built binaries, behind the Lambda Runtime API.

use std::process::Stdio;

use serde_json::{Value, json};
use tests::lambda::{Answer, Lambda, http_event};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::support::{Server, binary};

async fn start(server: &Server, function: &str) -> Lambda {
    Lambda::start(Command::new(binary(function)), &server.ready["function_env"], Stdio::piped()).await
}

async fn post(function: &mut Lambda, server: &Server, path: &str, body: Value) -> Answer {
    let key = format!("Bearer {}", server.field("/keys/write"));
    let headers = [("authorization", key.as_str()), ("content-type", "application/json")];
    function.invoke(&http_event("POST", &format!("{}{path}", server.field("/url")), &headers, &body.to_string())).await
}

fn tool_call(name: &str, arguments: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } })
}

#[tokio::test(flavor = "multi_thread")]
async fn every_function_answers_gateway_events() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--demo", "--members", "20", "--expose-store"]).await;
    let url = server.field("/url");
    let (mut mcp, mut rest) = (start(&server, "mcp").await, start(&server, "rest").await);

    let refused =
        mcp.invoke(&http_event("POST", &format!("{url}/api/mcp"), &[("content-type", "application/json")], "{}")).await;
    assert_eq!(refused.status(), 401);
    let metadata = refused.header("www-authenticate").split('"').nth(3).unwrap();
    let discovered = start(&server, "discovery").await.invoke(&http_event("GET", metadata, &[], "")).await;
    assert_eq!(discovered.json()["resource"], format!("{url}/api/mcp"));

    // REST's process has the roster in memory before MCP's changes it.
    let maya = json!({ "member": "Maya Chen" });
    assert_eq!(
        post(&mut rest, &server, "/api/v1/actions/member_get", maya.clone()).await.json()["groups"],
        json!(["Youth"])
    );
    let mut arguments = json!({ "group": "Adults", "match": { "query": "maya" } });
    let preview = post(&mut mcp, &server, "/api/mcp", tool_call("group_add_members", &arguments)).await.json();
    arguments["confirm_token"] = preview["result"]["structuredContent"]["confirm_token"].clone();
    let confirmed = post(&mut mcp, &server, "/api/mcp", tool_call("group_add_members", &arguments)).await.json();
    assert_eq!(confirmed["result"]["structuredContent"]["changed"], true);
    assert_eq!(
        post(&mut rest, &server, "/api/v1/actions/member_get", maya).await.json()["groups"],
        json!(["Adults", "Youth"])
    );

    // Both processes are warm with the key when it is revoked.
    let key = async |arguments: &[&str]| {
        let mut command = Command::new(binary("club-office"));
        command.arg("key").args(arguments).args(["--club", "demo", "--json", "--data"]).arg(data.path());
        let output = command.output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let made = key(&["create", "--name", "Brief", "--access", "read"]).await;
    let bearer = format!("Bearer {}", made["key"].as_str().unwrap());
    let event = |path, body| http_event("POST", &format!("{url}{path}"), &[("authorization", bearer.as_str())], body);
    let ping = event("/api/mcp", r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#);
    let lookup = event("/api/v1/actions/groups_list", "{}");
    assert_eq!([mcp.invoke(&ping).await.status(), rest.invoke(&lookup).await.status()], [200; 2]);
    key(&["revoke", made["id"].as_str().unwrap()]).await;
    assert_eq!([mcp.invoke(&ping).await.status(), rest.invoke(&lookup).await.status()], [401; 2]);

    let client = json!({ "client_name": "Test", "redirect_uris": ["http://127.0.0.1/callback"] });
    assert_eq!(
        post(&mut start(&server, "oauth-register").await, &server, "/api/oauth/register", client).await.status(),
        201
    );

    let (id, secret) = (server.field("/organisation/client_id"), server.field("/organisation/client_secret"));
    let form = format!("grant_type=client_credentials&client_id={id}&client_secret={secret}");
    let token_url = format!("{}/api/oauth/token", server.field("/organisation/url"));
    let event = http_event("POST", &token_url, &[("content-type", "application/x-www-form-urlencoded")], &form);
    assert_eq!(start(&server, "oauth-token").await.invoke(&event).await.json()["token_type"], "Bearer");

    let mut site = start(&server, "site").await;
    let relayed =
        post(&mut site, &server, "/API/mcp/", tool_call("member_get", &json!({ "member": "Maya Chen" }))).await;
    assert_eq!(relayed.json()["result"]["structuredContent"]["name"], "Maya Chen");
    let refused = site.invoke(&http_event("POST", &format!("{url}/api/mcp/"), &[], "{}")).await;
    assert!(refused.status() == 401 && refused.header("www-authenticate").contains("resource/api/mcp/\""));

    let page = site.invoke(&http_event("GET", &format!("{url}/sign-in"), &[("accept", "text/html")], "")).await;
    assert!(page.status() == 200 && page.text().contains("name=\"password\""));

    let tick = json!({ "source": "aws.events", "detail-type": "Scheduled Event", "detail": {} });
    assert!(start(&server, "worker").await.invoke(&tick).await.payload["tasksRun"].is_u64());

    let (mut output, mut log) = (mcp.process.stdout.take().unwrap(), String::new());
    mcp.process.kill().await.unwrap();
    output.read_to_string(&mut log).await.unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let last = lines.last().unwrap();
    assert_eq!(
        [&last["action"], &last["outcome"], &last["span"]["request_id"]],
        ["group_add_members", "ok", "JKJaXmPLvHcESHA="]
    );
    assert!(last["tenant"].is_string() && !log.to_lowercase().contains("maya") && !log.contains("fo_live_"));
}
