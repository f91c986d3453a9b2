use serde_json::{Value, json};

use super::client::{Mcp, refusal, request};
use crate::support::{Fault, World};

const CARD: &str = "ui://fencing-office/confirm.html";

fn handshake(version: &str) -> Value {
    json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": { "name": "my-script", "version": "1.0" } })
}

fn tool_error(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }], "isError": true })
}

#[tokio::test]
async fn initialize_describes_the_server() {
    let world = World::new().await;
    let mut result = Mcp::club(&world, &world.club.keys.read).result("initialize", handshake("2025-06-18")).await;
    let instructions = result.as_object_mut().unwrap().remove("instructions").unwrap();
    let expected = json!({
        "protocolVersion": "2025-06-18",
        "capabilities": { "tools": { "listChanged": false } },
        "serverInfo": { "name": "fencing-office", "title": "Fencing Office", "version": "2.0.0" },
    });
    assert_eq!(result, expected);
    let opening =
        "Fencing Office: one fencing club's members, groups, classes, bookings and check-ins. Start with club_summary.";
    assert!(instructions.as_str().unwrap().starts_with(opening));

    let writer = Mcp::club(&world, &world.club.keys.write).result("initialize", handshake("2025-06-18")).await;
    assert!(writer["capabilities"]["resources"].is_object());
    assert!(writer["instructions"].as_str().unwrap().contains("wait for a clear yes"));
}

#[tokio::test]
async fn initialize_agrees_on_a_version_whatever_the_header_says() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let echoed = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"].map(|version| (version, version));
    for (asked, agreed) in echoed.into_iter().chain([("2026-07-28", "2025-11-25"), ("1999-01-01", "2025-11-25")]) {
        let call = mcp.post(&request(1, "initialize", handshake(asked)));
        let reply = call.header("mcp-protocol-version", "2025-06-18").send().await;
        assert_eq!(reply.ok()["result"]["protocolVersion"], agreed);
        assert_eq!([reply.header("mcp-protocol-version"), reply.header("mcp-session-id")], [agreed, ""]);
    }
    assert_eq!(mcp.result("initialize", Value::Null).await["protocolVersion"], "2025-11-25");
}

#[tokio::test]
async fn the_plain_methods_answer_alike_in_every_legacy_version() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let answers = [
        ("ping", json!({})),
        ("prompts/list", json!({ "prompts": [] })),
        ("resources/list", json!({ "resources": [] })),
        ("resources/templates/list", json!({ "resourceTemplates": [] })),
    ];
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        for (method, result) in &answers {
            let call = mcp.post(&json!({ "jsonrpc": "2.0", "id": "a", "method": method }));
            let reply = call.header("mcp-protocol-version", version).send().await;
            assert_eq!(reply.ok(), json!({ "jsonrpc": "2.0", "id": "a", "result": result }));
            assert_eq!(
                [reply.header("mcp-protocol-version"), reply.header("content-type")],
                [version, "application/json"]
            );
        }
    }
}

#[tokio::test]
async fn a_change_is_previewed_confirmed_and_not_repeated() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.write);
    let found = mcp.data("members_search", json!({ "query": "maya chen" })).await;
    assert_eq!(found, world.lookup("members_search", json!({ "query": "maya chen" })).await);
    let mut arguments = json!({ "group": "Adults", "member_ids": [found["members"][0]["id"]] });

    arguments["confirm_token"] = mcp.data("group_add_members", arguments.clone()).await["confirm_token"].take();
    assert_eq!(world.member("Maya Chen").await["groups"], json!(["Youth"]));
    assert_eq!(mcp.data("group_add_members", arguments.clone()).await["changed"], true);
    assert_eq!(world.member("Maya Chen").await["groups"], json!(["Adults", "Youth"]));
    assert_eq!(mcp.tool("group_add_members", arguments).await["isError"], true);
}

#[tokio::test]
async fn arguments_are_read_as_clients_really_send_them() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.write);
    assert_eq!(mcp.data("groups_list", Value::Null).await, mcp.data("list_groups", json!({})).await);
    let page = mcp.data("search_members", json!({ "query": "maya", "limit": "2", "offset": null })).await;
    assert_eq!(page["nextOffset"], 2);

    let id = world.member_id("Maya Chen").await;
    let sloppy = json!({ "member_ids": json!([id]).to_string(), "group": "Adults", "match": null });
    let token = mcp.data("group_add_members", sloppy).await["confirm_token"].take();
    let tidy = json!({ "group": "Adults", "member_ids": [id], "confirm_token": token });
    assert_eq!(mcp.data("group_add_members", tidy).await["changed"], true);
}

#[tokio::test]
async fn faults_of_the_request_are_json_rpc_errors() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.write);
    let faults = [
        ("tools/cull", json!({}), -32601),
        ("logging/setLevel", json!({ "level": "info" }), -32601),
        ("tools/call", json!({ "name": "members_serch" }), -32602),
        ("tools/call", json!({}), -32602),
        ("tools/call", Value::Null, -32602),
        ("tools/call", json!(["groups_list"]), -32602),
        ("tools/call", json!({ "name": "groups_list", "arguments": [] }), -32602),
        ("tools/call", json!({ "name": "groups_list", "arguments": "all" }), -32602),
        ("resources/read", json!({}), -32602),
        ("resources/read", json!({ "uri": "ui://fencing-office/other.html" }), -32002),
    ];
    for (method, params, code) in faults {
        let reply = mcp.rpc(method, params.clone()).await;
        assert_eq!((refusal(&reply), reply.json()["id"].take()), ((200, code), json!(1)), "{method} {params}");
    }
}

#[tokio::test]
async fn a_tool_that_fails_says_why_in_its_result() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.write);
    let misspelt = mcp.tool("group_add_members", json!({ "group": "Adluts", "match": { "query": "maya" } })).await;
    assert_eq!(misspelt, tool_error("No group called \"Adluts\". Call groups_list for the names."));
    assert_eq!(mcp.tool("groups_list", json!({ "limit": "many" })).await["isError"], true);

    world.wire.inject("Query", 0, usize::MAX, Fault::Fail);
    assert_eq!(
        mcp.tool("activity_list", json!({})).await,
        tool_error("The tool failed. Try again, or narrow the request.")
    );
}

#[tokio::test]
async fn what_is_not_listed_cannot_be_called() {
    let world = World::new().await;
    world.edit_club(|club| club.rules.tools_off = ["groups_list".to_owned()].into()).await;
    let before = world.snapshot().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);

    let tools = mcp.tools().await;
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true && tool["name"] != "groups_list"));
    for (tool, arguments) in
        [("groups_list", json!({})), ("list_groups", json!({})), ("group_save", json!({ "name": "A" }))]
    {
        assert_eq!(mcp.tool(tool, arguments).await["isError"], true, "{tool}");
    }
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn the_card_is_for_connections_that_may_change_and_names_no_outside_site() {
    let world = World::new().await;
    let reader = Mcp::club(&world, &world.club.keys.read).rpc("resources/read", json!({ "uri": CARD })).await;
    assert_eq!((refusal(&reader), reader.json()["error"]["data"].take()), ((200, -32002), json!({ "uri": CARD })));

    for key in [&world.club.keys.write, &world.club.keys.test] {
        let mcp = Mcp::club(&world, key);
        assert_eq!(mcp.result("resources/list", json!({})).await["resources"][0]["uri"], CARD);
        let card = mcp.result("resources/read", json!({ "uri": CARD })).await["contents"][0].take();
        assert_eq!([&card["uri"], &card["mimeType"]], [CARD, "text/html;profile=mcp-app"]);
        let standard = json!({ "connectDomains": [], "resourceDomains": [], "frameDomains": [], "baseUriDomains": [] });
        let older = json!({ "connect_domains": [], "resource_domains": [], "frame_domains": [] });
        assert_eq!([&card["_meta"]["ui"]["csp"], &card["_meta"]["openai/widgetCSP"]], [&standard, &older]);
        let page = card["text"].as_str().unwrap();
        assert!(page.contains("ui/initialize") && !page.contains("://"));
    }
}

#[tokio::test]
async fn a_warm_list_or_search_waits_once() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.write);
    let search = || mcp.data("members_search", json!({ "query": "maya" }));
    search().await;
    assert_eq!(world.wire.waits(mcp.tools()).await.1, 1);
    assert_eq!(world.wire.waits(search()).await.1, 1);
}
