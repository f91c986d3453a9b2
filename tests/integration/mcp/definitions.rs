//! Tool definitions: a few in full, and the rules that every client's quirks set for all of them.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use shared::engine::action::Risk;
use shared::subjects::club_catalogue;

use super::client::Mcp;
use crate::support::World;

async fn club_tools() -> Vec<Value> {
    let world = World::new().await;
    Mcp::club(&world, &world.club.keys.write).tools().await
}

fn check_schema(schema: &Value, path: &str) {
    let keywords = schema.as_object().unwrap_or_else(|| panic!("{path} is not an object"));
    for banned in ["$ref", "$defs", "anyOf", "oneOf", "allOf", "const", "x-mcp-header"] {
        assert!(!keywords.contains_key(banned), "{path} has {banned}");
    }
    assert!(keywords.get("format").is_none_or(|format| format == "date" || format == "date-time"), "{path}");
    match schema["type"].as_str() {
        Some("object") => {
            for (name, property) in
                schema["properties"].as_object().unwrap_or_else(|| panic!("{path} lacks properties"))
            {
                check_schema(property, &format!("{path}.{name}"));
            }
        }
        Some("array") => check_schema(&schema["items"], &format!("{path}[]")),
        other => {
            assert!(matches!(other, Some("string" | "integer" | "number" | "boolean")), "{path} has no single type")
        }
    }
}

pub fn check_portable(tool: &Value) {
    let name = tool["name"].as_str().unwrap();
    assert!(name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'), "{name}");
    for field in ["title", "description"] {
        assert!((1..=1024).contains(&tool[field].as_str().unwrap().len()), "{name}'s {field}");
    }
    assert_eq!((tool["inputSchema"]["type"].as_str(), tool.get("outputSchema")), (Some("object"), None), "{name}");
    check_schema(&tool["inputSchema"], name);
}

#[tokio::test]
async fn the_member_and_group_tools_keep_their_definitions() {
    let mut tools = club_tools().await;
    tools.retain(|tool| {
        ["member_get", "groups_list", "group_save", "group_add_members"].iter().any(|name| tool["name"] == *name)
    });
    insta::assert_json_snapshot!(tools);
}

#[tokio::test]
async fn every_tool_suits_every_client() {
    let tools = club_tools().await;
    let names: BTreeSet<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!([tools.len(), names.len()], [club_catalogue().all().len(); 2]);
    assert!(tools.len() < 40 && names.iter().all(|name| name.len() <= 21), "{names:?}");
    assert!(tools.is_sorted_by_key(|tool| tool["annotations"]["readOnlyHint"] != true));
    tools.iter().for_each(check_portable);
}

#[tokio::test]
async fn hints_follow_the_risk_and_each_change_points_at_the_card() {
    for tool in club_tools().await {
        let risk = club_catalogue().find(tool["name"].as_str().unwrap()).unwrap().about.risk;
        let [read_only, destructive, idempotent, open_world] = match risk {
            Risk::Lookup => [true, false, true, false],
            Risk::ChangesData => [false, false, true, false],
            Risk::Messages => [false, false, false, true],
            Risk::Deletes => [false, true, false, true],
            Risk::MoneyOrMinors => [false, true, false, false],
        };
        let hints = json!({ "readOnlyHint": read_only, "destructiveHint": destructive, "idempotentHint": idempotent, "openWorldHint": open_world });
        assert_eq!(tool["annotations"], hints);
        let card = "ui://fencing-office/confirm.html";
        let meta = json!({ "ui": { "resourceUri": card }, "ui/resourceUri": card });
        assert_eq!(tool.get("_meta"), (!read_only).then_some(&meta));
        assert_eq!(tool["inputSchema"]["properties"].get("confirm_token").is_none(), read_only);
    }
}

#[tokio::test]
async fn a_write_keys_tools_take_under_40_kb() {
    let tools = club_tools().await;
    let bytes = json!({ "tools": tools }).to_string().len();
    assert!(bytes < 40_000, "{bytes} bytes");

    let with_match = tools.iter().filter(|tool| tool["inputSchema"]["properties"]["match"].is_object());
    let (whole, short): (Vec<_>, Vec<_>) = with_match.partition(|tool| tool["name"] == "members_search");
    let fields = |schema: &Value| {
        Vec::from_iter(schema["properties"]["match"]["properties"].as_object().unwrap().keys().cloned())
    };
    for tool in short {
        assert_eq!(tool["inputSchema"]["properties"]["match"]["additionalProperties"], true);
        let taken = club_catalogue().find(tool["name"].as_str().unwrap()).unwrap().input_schema();
        assert_eq!(fields(taken), fields(&whole[0]["inputSchema"]));
    }
}
