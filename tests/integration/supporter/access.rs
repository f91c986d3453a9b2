use serde_json::json;
use shared::identity::oauth::scope;

use super::Charity;
use crate::mcp::Mcp;
use crate::support::{URL, World};

#[tokio::test]
async fn each_tool_needs_its_own_scope_and_all_ten_are_always_listed() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let tools = [
        ("list_documentation_sections", "read:documentation", json!({})),
        ("search_documentation", "read:documentation", json!({ "query": "club" })),
        ("get_documentation_page", "read:documentation", json!({ "id": "x" })),
        ("get_organisation", "read:organisation", json!({})),
        ("list_clubs", "read:clubs", json!({})),
        ("get_club", "read:clubs", json!({ "id": "x" })),
        ("list_memberships", "read:memberships", json!({ "club_id": "x" })),
        ("get_membership", "read:memberships", json!({ "id": "x" })),
        ("list_donations", "read:donations", json!({})),
        ("get_donation", "read:donations", json!({ "id": "x" })),
    ];
    for held in scope::SUPPORTER.map(|scope| scope.name) {
        let mcp = charity.mcp_with(&charity.token_with(&[held]).await);
        let listed: Vec<_> = mcp.tools().await.iter().map(|tool| tool["name"].clone()).collect();
        assert_eq!(listed, tools.each_ref().map(|tool| tool.0));
        for (tool, needed, arguments) in &tools {
            let result = mcp.tool(tool, arguments.clone()).await;
            let missing = result["structuredContent"]["ids"]["required_scopes"].as_str();
            assert_eq!(missing, (held != *needed).then_some(*needed), "{tool} with {held}");
        }
    }
}

#[tokio::test]
async fn a_credential_works_only_where_it_was_issued() {
    let world = World::new().await;
    let (charity, other) = (Charity::empty(&world, "riverside").await, Charity::empty(&world, "hillside").await);
    let keys = &world.club.keys;
    // Each is used at home first, so that the instance remembers it.
    assert_eq!(Mcp::club(&world, &keys.write).rpc("ping", json!({})).await.status, 200);
    assert_eq!(other.mcp().rpc("ping", json!({})).await.status, 200);
    assert_eq!(charity.mcp().rpc("ping", json!({})).await.status, 200);

    for foreign in [&keys.read, &keys.write, &keys.test, &keys.write["fo_live_".len()..], &other.token, ""] {
        assert_eq!(charity.mcp_with(foreign).rpc("ping", json!({})).await.status, 401);
    }
    for token in [charity.token.clone(), format!("fo_live_{}", charity.token)] {
        assert_eq!(Mcp::club(&world, &token).rpc("ping", json!({})).await.status, 401);
        assert_eq!(world.action(&token, "club_summary", &json!({})).send().await.status, 401);
    }
    for (host, status) in [(URL, 401), ("https://nobody.office.test", 404)] {
        let reply = Mcp::at(&world, &format!("{host}/mcp"), &charity.token).rpc("ping", json!({})).await;
        assert_eq!(reply.status, status);
    }
}

#[tokio::test]
async fn a_warm_call_waits_for_its_token_its_count_and_two_reads_at_most() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let club = charity.add_club("Night Run").await;
    let membership = charity.add_membership(&club, &charity.add_contact("Alys").await).await;
    charity.data("get_organisation", json!({})).await;
    for (tool, arguments, most) in [
        ("list_documentation_sections", json!({}), 2),
        ("get_club", json!({ "id": club }), 3),
        ("list_memberships", json!({ "club_id": club }), 4),
        ("list_donations", json!({ "club_id": club, "membership_id": membership }), 4),
    ] {
        let (_, waits) = world.wire.waits(charity.data(tool, arguments)).await;
        assert!(waits <= most, "{tool} waited {waits} times");
    }
}
