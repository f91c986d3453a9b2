//! What apps and the people who set them up really send.

use serde_json::json;

use super::flow::{Flow, Pair};
use crate::support::URL;

#[tokio::test]
async fn every_spelling_of_the_address_leads_through_the_sign_in_to_the_tools() {
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    for (flow, first_tool) in [(Flow::club().await, "club_summary"), (Flow::organisation().await, "get_organisation")] {
        for path in
            ["/api/mcp", "/api/mcp/", "/mcp", "/mcp/", "/API/MCP", "//api//mcp", "/api/mcp/mcp", "/api/mcp%20", "/"]
        {
            let typed = format!("{}{path}", flow.issuer);
            let challenge = flow.request("POST", path).json(&list).send().await;
            assert_eq!(challenge.status, 401, "{typed}");
            let metadata = challenge.header("www-authenticate").split('"').nth(3).unwrap();
            let metadata = flow.world.request("GET", metadata).send().await.ok();
            assert_eq!(metadata["resource"], if path == "/" { flow.issuer } else { &typed });

            let resource = [("resource", typed.as_str())];
            let pair = Pair::of(&flow.exchange_with(&flow.code_with(&resource).await, &resource).send().await);
            let tools = flow.request("POST", path).bearer(&pair.access).json(&list).send().await.ok();
            assert!(tools.to_string().contains(first_tool), "{typed}");
        }
        let token = flow.connect().await.access;
        let host = flow.issuer.trim_start_matches("https://");
        for host in [format!("{host}:443"), format!("{host}."), host.to_uppercase()] {
            flow.request("POST", "/mcp/").header("host", &host).bearer(&token).json(&list).send().await.ok();
        }
        assert_eq!(flow.request("GET", "/").header("accept", "text/html").send().await.status, 303);
        assert_eq!(flow.request("POST", "/api/mcpx").bearer(&token).json(&list).send().await.status, 404);
    }
}

#[tokio::test]
async fn an_app_that_names_no_scope_has_asked_for_what_it_registered_with() {
    let mut flow = Flow::club().await;
    flow.open(&[("scope", "")]).await.says(200, "Changes are not offered, because this app asked only to look");

    let registered = flow.register(json!({ "scope": "openid write read" })).await;
    assert_eq!(registered["scope"], "read write");
    flow.client_id = registered["client_id"].as_str().unwrap().to_owned();
    for (named, granted) in [("", "read write"), ("offline_access", "read write"), ("read", "read")] {
        let tokens = flow.exchange(&flow.code_with(&[("scope", named)]).await).send().await.ok();
        assert_eq!(tokens["scope"], granted, "{named}");
    }
}

#[tokio::test]
async fn an_app_that_connects_again_is_numbered() {
    let flow = Flow::club().await;
    for _ in 0..3 {
        flow.connect().await;
    }
    let page = flow.world.admin_browser().await.get(&format!("{URL}/dashboard/settings/connections")).await;
    for name in ["Club Stats", "Club Stats (2)", "Club Stats (3)"] {
        page.says(200, &format!("{name} clubstats.example.com"));
    }
}
