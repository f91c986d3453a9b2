use jiff::SignedDuration;
use serde_json::{Value, json};

use super::client::{Mcp, refusal, request, tool_call};
use crate::support::{ORGANISATION_URL, World};

fn ping() -> Value {
    request(7, "ping", json!({}))
}

#[tokio::test]
async fn a_missing_or_unknown_key_is_led_to_the_sign_in() {
    let world = World::new().await;
    let unknown = Mcp::club(&world, &format!("fo_live_{}", "a".repeat(43)));
    let calls = [
        world.request("POST", "/api/mcp").json(&ping()),
        world.request("POST", "/api/mcp").body("application/json", "{"),
        world.request("GET", "/api/mcp"),
        unknown.post(&ping()),
    ];
    for call in calls {
        let reply = call.send().await;
        let challenge = r#"Bearer realm="Fencing Office", resource_metadata="https://office.test/.well-known/oauth-protected-resource/api/mcp", scope="read write""#;
        assert_eq!((reply.status, reply.header("www-authenticate")), (401, challenge));
    }
}

#[tokio::test]
async fn the_club_api_answers_on_the_main_address_only() {
    let world = World::new().await;
    let at = async |url| Mcp::at(&world, &format!("{url}/api/mcp"), &world.club.keys.read).post(&ping()).send().await;
    let unknown = at("https://elsewhere.test").await;
    assert_eq!((unknown.status, unknown.header("www-authenticate")), (404, ""));
    crate::oauth::flow::add_organisation(&world, ORGANISATION_URL).await;
    assert!(at(ORGANISATION_URL).await.header("www-authenticate").starts_with(r#"Bearer realm="Supporter Club""#));
}

#[tokio::test]
async fn pages_of_other_sites_are_refused_and_known_apps_get_cors() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    for origin in ["https://elsewhere.test", "https://claude.ai.elsewhere.test", "null"] {
        assert_eq!(mcp.post(&ping()).header("origin", origin).send().await.status, 403);
    }
    let hosted = mcp.post(&ping()).header("origin", "https://claude.ai").send().await;
    assert_eq!((hosted.status, hosted.header("access-control-allow-origin")), (200, "https://claude.ai"));

    let asked = "authorization, mcp-protocol-version";
    let preflight = world.request("OPTIONS", "/api/mcp").header("origin", "http://localhost:6274");
    let preflight = preflight.header("access-control-request-headers", asked).send().await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-headers")), (204, asked));
    assert!(preflight.header("access-control-expose-headers").contains("WWW-Authenticate"));
}

#[tokio::test]
async fn there_is_no_stream_and_no_session() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    for method in ["GET", "DELETE", "PUT"] {
        let reply = mcp.http(method).send().await;
        assert_eq!((reply.status, reply.header("allow")), (405, "POST"));
    }
    let reply = mcp.post(&ping()).header("mcp-session-id", "old").header("last-event-id", "3").send().await;
    assert_eq!((reply.status, reply.header("mcp-session-id"), reply.header("cache-control")), (200, "", "no-store"));
}

#[tokio::test]
async fn a_notification_is_accepted_and_runs_nothing() {
    let world = World::new().await;
    let key = &world.club.keys.write;
    let confirming = world.previewed(key, "group_save", json!({ "name": "Camp" })).await;
    let before = world.snapshot().await;
    for (method, params) in [
        ("notifications/initialized", Value::Null),
        ("tools/call", json!({ "name": "group_save", "arguments": confirming })),
    ] {
        let reply =
            Mcp::club(&world, key).post(&json!({ "jsonrpc": "2.0", "method": method, "params": params })).send().await;
        assert_eq!((reply.status, reply.text().as_str()), (202, ""));
    }
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn any_accept_header_gets_json() {
    let world = World::new().await;
    let bare = || world.request("POST", "/api/mcp").bearer(&world.club.keys.read).json(&ping());
    for call in [bare(), bare().header("accept", "application/json"), bare().header("accept", "*/*")] {
        let reply = call.send().await;
        assert_eq!((reply.ok()["result"].take(), reply.header("mcp-protocol-version")), (json!({}), "2025-03-26"));
    }
}

#[tokio::test]
async fn a_broken_body_gets_its_code_and_any_readable_id() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let nested = "[".repeat(10_000);
    let bodies = [
        ("", -32700, Value::Null),
        ("{\"jsonrpc\":", -32700, Value::Null),
        (nested.as_str(), -32700, Value::Null),
        ("12", -32600, Value::Null),
        ("[]", -32600, Value::Null),
        (r#"{"jsonrpc":"1.0","id":4,"method":"ping"}"#, -32600, json!(4)),
        (r#"{"jsonrpc":"2.0","id":"x"}"#, -32600, json!("x")),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
        (r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600, Value::Null),
    ];
    for (body, code, id) in bodies {
        let reply = mcp.http("POST").body("application/json", body).send().await;
        assert_eq!((refusal(&reply), reply.json().get("id")), ((400, code), Some(&id)), "{body:.60}");
        assert_eq!(reply.header("mcp-protocol-version"), "2025-03-26");
    }
}

#[tokio::test]
async fn a_body_over_a_megabyte_is_refused() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let search = |length| tool_call(1, "members_search", json!({ "query": "a".repeat(length) }));
    assert_eq!(mcp.post(&search(1_000_000)).send().await.ok()["result"]["isError"], true);
    assert_eq!(mcp.post(&search(1024 * 1024)).send().await.status, 413);
}

#[tokio::test]
async fn batches_and_rest_draw_on_one_budget() {
    let world = World::new().await;
    let key = &world.club.keys.read;
    let mcp = Mcp::club(&world, key);
    for size in [50, 50, 19] {
        mcp.post(&json!(vec![ping(); size])).send().await.ok();
    }
    world.action(key, "groups_list", &json!({})).send().await.ok();
    world.advance(SignedDuration::from_secs(15));

    let over = mcp.post(&ping()).send().await;
    assert_eq!((over.status, over.header("retry-after"), over.json()["id"].take()), (429, "45", json!(7)));
    world.advance(SignedDuration::from_secs(45));
    mcp.post(&ping()).send().await.ok();
}

#[tokio::test]
async fn arguments_may_come_as_the_text_of_an_object() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    assert_eq!(mcp.data("member_get", json!(r#" {"member": "Maya Chen"}"#)).await["name"], "Maya Chen");
    assert_eq!(mcp.data("groups_list", json!("")).await, mcp.data("groups_list", json!({})).await);
    for not_an_object in ["maya", "[1]", "{"] {
        assert_eq!(refusal(&mcp.call("member_get", json!(not_an_object)).await), (200, -32602));
    }
}
