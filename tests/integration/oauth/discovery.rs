use super::flow::{Flow, refused};
use crate::support::{ORGANISATION_URL, OTHER_ORGANISATION_URL, URL, World};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const SERVER: &str = "/.well-known/oauth-authorization-server";

#[tokio::test]
async fn the_club_documents_are_served_without_a_read() {
    let world = World::new().await;
    for (name, path) in [("club_resource", RESOURCE), ("club_server", SERVER)] {
        let (reply, calls) = world.wire.record(world.request("GET", path).send()).await;
        insta::assert_json_snapshot!(name, reply.ok());
        assert_eq!((reply.header("content-type"), calls.len()), ("application/json", 0));
    }
}

#[tokio::test]
async fn an_organisation_is_its_own_issuer() {
    let flow = Flow::organisation().await;
    for (name, path) in [("organisation_resource", RESOURCE), ("organisation_server", SERVER)] {
        insta::assert_json_snapshot!(name, flow.request("GET", path).send().await.ok());
    }
}

#[tokio::test]
async fn each_place_where_clients_look_holds_the_same_document() {
    let world = Flow::organisation().await.world;
    for (origin, mcp) in [(URL, "/api/mcp"), (ORGANISATION_URL, "/mcp")] {
        for path in [RESOURCE, SERVER] {
            let expected = world.request("GET", &format!("{origin}{path}")).send().await.ok();
            let aliases = [
                ([path, mcp], mcp),
                ([mcp, path], mcp),
                ([path, "/mcp"], "/mcp"),
                (["/mcp", path], "/mcp"),
                ([path, "/"], mcp),
            ];
            for (alias, typed) in aliases.map(|(parts, typed)| (parts.concat(), typed)) {
                let mut expected = expected.clone();
                if path == RESOURCE {
                    expected["resource"] = format!("{origin}{typed}").into();
                }
                assert_eq!(world.request("GET", &format!("{origin}{alias}")).send().await.ok(), expected, "{alias}");
            }
        }
    }
}

#[tokio::test]
async fn the_challenge_leads_to_the_resource_metadata() {
    let world = World::new().await;
    let reply = world.request("GET", "/api/v1/actions").send().await;
    let metadata = reply.header("www-authenticate").split('"').nth(3).unwrap();
    assert_eq!(world.request("GET", metadata).send().await.ok()["resource"], format!("{URL}/api/mcp"));
}

#[tokio::test]
async fn unknown_paths_and_hosts_get_a_json_404() {
    let world = World::new().await;
    let probes = [
        ("GET", "/.well-known/openid-configuration".to_owned()),
        ("GET", format!("{RESOURCE}/elsewhere")),
        ("POST", "/register".to_owned()),
        ("GET", format!("https://stranger.test{SERVER}")),
        ("GET", format!("{OTHER_ORGANISATION_URL}{SERVER}")),
        ("POST", format!("{OTHER_ORGANISATION_URL}/api/oauth/token")),
        ("POST", format!("{OTHER_ORGANISATION_URL}/api/oauth/revoke")),
        ("POST", format!("{OTHER_ORGANISATION_URL}/api/oauth/register")),
    ];
    for (method, target) in probes {
        refused(&world.request(method, &target).send().await, 404, "not_found");
    }
}

#[tokio::test]
async fn any_web_page_may_call_the_endpoints_and_read_their_errors() {
    let world = World::new().await;
    for path in [SERVER, "/api/oauth/register", "/api/oauth/token", "/api/oauth/revoke"] {
        let from_a_page = |method| world.request(method, path).header("origin", "https://any.example");
        let preflight = from_a_page("OPTIONS").header("access-control-request-method", "POST");
        let preflight = preflight.header("access-control-request-headers", "authorization,mcp-protocol-version");
        let preflight = preflight.send().await;
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (200, "*"));
        assert_eq!(preflight.header("access-control-allow-headers"), "authorization,mcp-protocol-version");
        assert_eq!(preflight.header("access-control-allow-credentials"), "");

        let wrong = from_a_page("PUT").send().await;
        refused(&wrong, 405, "invalid_request");
        assert_eq!(wrong.header("access-control-allow-origin"), "*");
        assert_ne!(wrong.header("allow"), "");
    }
}

#[tokio::test]
async fn the_openai_challenge_is_served_as_plain_text_once_it_is_set() {
    let path = "/.well-known/openai-apps-challenge";
    refused(&World::new().await.request("GET", path).send().await, 404, "not_found");
    let world = World::build(1, |config| config.openai_apps_challenge = Some("proof_123".to_owned())).await;
    let reply = world.request("GET", path).send().await;
    assert_eq!((reply.text().as_str(), reply.header("content-type")), ("proof_123", "text/plain; charset=utf-8"));
}
