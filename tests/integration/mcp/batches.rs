use serde_json::{Value, json};

use super::client::{Mcp, refusal, request, tool_call};
use crate::support::World;

fn notification() -> Value {
    json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })
}

#[tokio::test]
async fn each_request_gets_its_own_answer_in_order() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let members = [
        request(1, "ping", json!({})),
        notification(),
        json!(5),
        request("b", "nope", json!({})),
        request(3, "initialize", json!({})),
    ];
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let replies = mcp.post(&json!(members)).header("mcp-protocol-version", version).send().await.ok();
        let outline: Vec<_> =
            replies.as_array().unwrap().iter().map(|reply| json!([reply["id"], reply["error"]["code"]])).collect();
        assert_eq!(json!(outline), json!([[1, null], [null, -32600], ["b", -32601], [3, -32600]]));
    }
    let silent = mcp.post(&json!([notification(), notification()])).send().await;
    assert_eq!((silent.status, silent.text().as_str()), (202, ""));
}

#[tokio::test]
async fn a_lookup_sees_the_change_before_it() {
    let world = World::new().await;
    let key = &world.club.keys.write;
    let confirming = world.previewed(key, "group_save", json!({ "name": "Camp" })).await;
    let groups = |id| tool_call(id, "groups_list", json!({}));

    let batch = json!([groups(1), tool_call(2, "group_save", confirming), groups(3)]);
    let replies = Mcp::club(&world, key).post(&batch).send().await.ok();

    let total = |index: usize| replies[index]["result"]["structuredContent"]["total"].as_u64().unwrap();
    assert_eq!(total(2), total(0) + 1);
}

#[tokio::test]
async fn a_batch_too_long_or_too_modern_runs_none_of_its_members() {
    let world = World::new().await;
    let key = &world.club.keys.write;
    let mcp = Mcp::club(&world, key);
    let confirm = tool_call(1, "group_save", world.previewed(key, "group_save", json!({ "name": "Camp" })).await);
    let before = world.snapshot().await;

    assert_eq!(refusal(&mcp.post(&json!(vec![&confirm; 51])).send().await), (400, -32600));
    let modern = mcp.post(&json!([confirm])).header("mcp-protocol-version", "2026-07-28");
    assert_eq!(refusal(&modern.send().await), (400, -32600));
    assert_eq!(world.snapshot().await, before);
}
