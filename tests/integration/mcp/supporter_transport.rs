//! What `/mcp` does around its tools.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::base::secret::Secret;
use shared::engine::principal::{Access, Actor, Via};
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::identity::Bearer;

use super::client::{Mcp, refusal, request, tool_call};
use super::definitions::check_portable;
use super::modern::modern;
use crate::support::{Fault, ORGANISATION_URL, Reply, URL, World};

/// 15:01 UTC on the world's first day.
const WINDOW_END: &str = "1803913260";

/// An empty organisation, and two tokens for it that may read donations.
async fn organisation(world: &World, slug: &str) -> [String; 2] {
    let new = NewTenant { kind: TenantKind::Organisation, slug, name: slug, zone: "Europe/London", currency: "GBP" };
    let tenant = Tenant::create(&world.app, new).await.unwrap().id;
    let secrets = [Secret::generate(""), Secret::generate("")];
    for (index, secret) in secrets.iter().enumerate() {
        let actor = Actor { via: Via::App, id: format!("app-{index}"), name: "Agent".to_owned(), admin: None };
        let access = Access::Scopes(["read:donations".to_owned()].into());
        let bearer = Bearer { digest: secret.digest(), tenant: tenant.clone(), actor, access, expires: None };
        world.app.store.write_each(&[world.app.store.global().overwrite(&bearer).unwrap()]).await.unwrap();
    }
    secrets.map(|secret| secret.reveal().to_owned())
}

fn ping() -> Value {
    request(7, "ping", json!({}))
}

fn budget(reply: &Reply) -> [&str; 3] {
    ["x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset"].map(|name| reply.header(name))
}

#[tokio::test]
async fn it_offers_ten_tools_and_nothing_else_whatever_the_scopes() {
    let world = World::new().await;
    let [token, _] = organisation(&world, "riverside").await;
    let mcp = Mcp::supporter(&world, &token);

    let expected = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "tools": { "listChanged": true } },
        "serverInfo": { "name": "supporter-club", "version": "0.1.0" },
    });
    assert_eq!(mcp.result("initialize", json!({ "protocolVersion": "2023-01-01" })).await, expected);
    let tools = mcp.tools().await;
    assert_eq!(tools.len(), 10);
    tools.iter().for_each(check_portable);
    assert_eq!(modern(&mcp, "tools/list", json!({})).send().await.ok()["result"]["tools"], json!(tools));
    for method in ["resources/list", "resources/templates/list", "prompts/list"] {
        assert_eq!(refusal(&mcp.rpc(method, json!({})).await), (200, -32601));
    }
}

#[tokio::test]
async fn a_refused_token_is_challenged_and_spends_nothing() {
    let world = World::new().await;
    let ([token, _], [foreign, _]) = (organisation(&world, "riverside").await, organisation(&world, "hillside").await);
    let challenge = format!(
        r#"Bearer realm="Supporter Club", resource_metadata="{ORGANISATION_URL}/.well-known/oauth-protected-resource""#
    );

    for refused in ["", &foreign, &world.club.keys.write] {
        let reply = Mcp::supporter(&world, refused).post(&ping()).send().await;
        assert_eq!(
            (reply.status, reply.header("www-authenticate"), budget(&reply)),
            (401, challenge.as_str(), [""; 3])
        );
    }
    for (host, status) in [(URL, 401), ("https://nobody.office.test", 404)] {
        assert_eq!(Mcp::at(&world, &format!("{host}/mcp"), &token).post(&ping()).send().await.status, status);
    }
    assert_eq!(Mcp::club(&world, &token).post(&ping()).send().await.status, 401);
    assert_eq!(budget(&Mcp::supporter(&world, &token).post(&ping()).send().await), ["600", "599", WINDOW_END]);
}

#[tokio::test]
async fn the_whole_organisation_shares_two_buckets_that_refill_on_the_minute() {
    let world = World::new().await;
    let tokens = organisation(&world, "riverside").await;
    let [first, second] = tokens.each_ref().map(|token| Mcp::supporter(&world, token));
    let search = tool_call(7, "search_documentation", json!({ "query": "scope" }));
    world.advance(SignedDuration::from_secs(20));

    assert_eq!(budget(&first.post(&json!(vec![&search; 50])).send().await), ["60", "10", WINDOW_END]);
    let mixed = second.post(&json!([vec![search; 10], vec![ping()]].concat())).send().await;
    assert_eq!((mixed.status, budget(&mixed)), (200, ["60", "0", WINDOW_END]));

    let over = first.post(&tool_call(7, "list_donations", json!({}))).send().await;
    let message =
        "The caller has exceeded its rate budget for this tool. Retry after the cooldown indicated by the server.";
    let error = json!({ "code": -32000, "message": message, "data": { "code": "rate_limited" } });
    assert_eq!(over.json(), json!({ "jsonrpc": "2.0", "id": 7, "error": error }));
    assert_eq!((over.status, over.header("retry-after"), budget(&over)), (429, "40", ["60", "0", WINDOW_END]));
    assert_eq!(budget(&first.post(&ping()).send().await), ["600", "598", WINDOW_END]);

    world.advance(SignedDuration::from_secs(40));
    assert_eq!(budget(&first.call("list_donations", json!({})).await), ["60", "59", "1803913320"]);
}

#[tokio::test]
async fn each_kind_of_error_surfaces_at_its_own_level() {
    let world = World::new().await;
    let [token, _] = organisation(&world, "riverside").await;
    let mcp = Mcp::supporter(&world, &token);

    let message = "The caller's token is missing the read:clubs scope required by this tool.";
    let data = json!({ "code": "permission_denied", "message": message, "ids": { "required_scopes": "read:clubs" } });
    let denied =
        json!({ "content": [{ "type": "text", "text": message }], "isError": true, "structuredContent": data });
    assert_eq!(mcp.tool("list_clubs", json!({})).await, denied);
    let missing = mcp.tool("get_donation", json!({ "id": "Rt6yHn" })).await["structuredContent"].take();
    assert_eq!([&missing["code"], &missing["ids"]["donation_id"]], ["not_found", "Rt6yHn"]);
    assert_eq!(refusal(&mcp.call("list_donations", json!({ "since": "yesterday" })).await), (200, -32602));
    assert_eq!(refusal(&mcp.call("members_search", json!({})).await), (200, -32602));

    world.wire.inject("Query", 0, usize::MAX, Fault::Fail);
    let failed = mcp.call("list_donations", json!({})).await;
    assert!(failed.status == 500 && !failed.text().contains("jsonrpc"), "{failed:?}");
}
