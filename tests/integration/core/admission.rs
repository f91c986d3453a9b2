//! A warm instance starts on a request while its caller is being proved. Nothing of that start may outlive a refusal,
//! or a change that another instance made.

use axum::Router;
use serde_json::{Value, json};
use shared::identity::keys;
use shared::platform::store::Table;

use crate::support::{Fault, Reply, World};

/// A world whose instances have just accepted its write key, with a change that it could confirm.
async fn warm() -> (World, Value) {
    let world = World::new().await;
    let previewed = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Squad" })).await;
    world.tool("groups_list").await.ok();
    (world, previewed)
}

impl World {
    async fn tool(&self, name: &str) -> Reply {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name } });
        self.request("POST", "/api/mcp").bearer(&self.club.keys.write).json(&call).send().await
    }

    async fn tokens(&self) -> Vec<String> {
        self.stored(&[Table::Transient]).await.into_keys().filter(|key| key.contains(" confirm#")).collect()
    }

    async fn change_through(&self, instances: &Router, action: &str, mut arguments: Value) {
        let call = |arguments: &Value| self.action(&self.club.keys.write, action, arguments).through(instances).send();
        arguments["confirm_token"] = call(&arguments).await.ok()["confirm_token"].take();
        call(&arguments).await.ok();
    }
}

#[tokio::test]
async fn a_revoked_key_gets_nothing_and_writes_nothing() {
    for attempt in ["lookup", "preview", "confirm"] {
        let (world, previewed) = warm().await;
        let operator = world.operator().await;
        for key in keys::list(&world.app, &operator).await.unwrap() {
            keys::revoke(&world.app, &operator, &key.id).await.unwrap();
        }
        let before = (world.snapshot().await, world.tokens().await);
        // The proof comes late, so that the early start has time to do whatever it can.
        world.wire.inject("BatchGetItem", 0, 2, Fault::Throttle);

        let reply = match attempt {
            "lookup" => world.tool("members_search").await,
            "preview" => world.call("group_save", json!({ "name": "Other" })).await,
            _ => world.call("group_save", previewed).await,
        };

        assert_eq!((reply.status, world.wire.heal()), (401, 2), "{attempt}");
        assert!(!reply.text().contains("Maya"));
        assert_eq!((world.snapshot().await, world.tokens().await), before, "{attempt}");
    }
}

#[tokio::test]
async fn a_rule_made_elsewhere_holds_on_the_next_request() {
    let (world, previewed) = warm().await;
    world.edit_club(|club| club.rules.tools_off.extend(["groups_list".into(), "group_save".into()])).await;
    let before = world.snapshot().await;

    assert_eq!(world.tool("groups_list").await.ok()["result"]["isError"], true);
    world.call("group_save", previewed).await.problem(403, "forbidden");
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn a_confirm_after_a_change_elsewhere_is_made_once_on_top_of_it() {
    let (world, previewed) = warm().await;
    world.change_through(&world.other_instances(), "group_save", json!({ "name": "Made elsewhere" })).await;

    assert_eq!(world.call("group_save", previewed).await.ok()["changed"], true);

    let groups = world.lookup("groups_list", json!({})).await.to_string();
    assert_eq!((groups.matches("Squad").count(), groups.matches("Made elsewhere").count()), (1, 1));
}

#[tokio::test]
async fn a_key_over_its_budget_stops_reading_the_club() {
    let (world, _) = warm().await;
    shared::identity::admit(&world.app, Some(&world.club.keys.write), 118, std::future::ready).await.unwrap();
    world.call("activity_list", json!({})).await.problem(429, "rate_limited");

    let (reply, calls) = world.wire.record(world.call("activity_list", json!({}))).await;

    reply.problem(429, "rate_limited");
    assert!(calls.iter().all(|call| call.operation == "GetItem"), "{calls:?}");
}
