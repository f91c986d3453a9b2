use std::collections::HashMap;

use club_office::demo;
use serde_json::json;
use shared::engine::tenant::Admin;

use super::flow::{DAY, Flow, Pair, REDIRECT, sent_back};
use crate::accounts::Browser;
use crate::support::{ORGANISATION_URL, URL};

#[tokio::test]
async fn a_visitor_signs_in_and_allows_lookups_by_default() {
    let flow = Flow::club().await;
    let (world, browser) = (&flow.world, Browser::new(&flow.world, URL));
    let state = format!("a b+c&d=é%20#{}", "s".repeat(2035));
    let sign_in = browser.get(&flow.authorize_url(&[("state", &state)])).await;
    let typed = [("email", world.club.admin.email.as_str()), ("password", &world.club.admin.password)];
    let consent = browser.submit(&sign_in, "Sign in", &typed).await;
    for words in ["Club Stats", "clubstats.example.com", "Hudson Fencing Club", "Look things up", "Make changes"] {
        consent.says(200, words);
    }

    let reply = browser.submit(&consent, "Allow", &[]).await;
    let query = sent_back(&reply);
    assert!(reply.header("location").starts_with(&format!("{REDIRECT}?code=")));
    assert_eq!((query.len(), &query["state"], query["iss"].as_str()), (3, &state, URL));
    let tokens = flow.exchange(&query["code"]).send().await;
    assert_eq!(tokens.ok()["scope"], "read");
    world
        .action(&Pair::of(&tokens).access, "group_save", &json!({ "name": "Epee" }))
        .send()
        .await
        .problem(403, "forbidden");
}

#[tokio::test]
async fn changes_are_offered_and_granted_only_when_the_app_asked() {
    let flow = Flow::club().await;
    for (scope, granted) in
        [("", "read"), ("read", "read"), ("openid email", "read"), ("write offline_access", "read write")]
    {
        let asked = [("scope", scope)];
        assert_eq!(flow.open(&asked).await.text().contains(r#"value="write""#), granted != "read", "{scope}");
        assert_eq!(flow.exchange(&flow.code_with(&asked).await).send().await.ok()["scope"], granted, "{scope}");
    }
}

#[tokio::test]
async fn no_sends_access_denied_and_stores_nothing() {
    let flow = Flow::club().await;
    let before = flow.world.snapshot().await;
    let mut query = sent_back(&flow.decide(&[], &[("decision", "deny")]).await);
    query.remove("error_description");
    let expected = [("error", "access_denied"), ("state", "xyz"), ("iss", URL)];
    assert_eq!(query, HashMap::from(expected.map(|(name, value)| (name.to_owned(), value.to_owned()))));
    assert_eq!(flow.world.snapshot().await, before);
}

#[tokio::test]
async fn an_admin_picks_among_their_own_clubs_only() {
    let flow = Flow::club().await;
    let world = &flow.world;
    assert!(!flow.open(&[]).await.text().contains("Northside"));
    assert_eq!(flow.decide(&[], &[("club", "northside")]).await.status, 403);

    let admin = Admin { account: world.club.account.clone().into(), member: Some("mem_second".to_owned()) };
    demo::admin::appoint(&world.app, &world.other.id, admin).await.unwrap();
    assert_eq!(flow.decide(&[], &[("club", "")]).await.status, 403);
    let code = &sent_back(&flow.decide(&[], &[("club", "northside")]).await)["code"];
    let pair = Pair::of(&flow.exchange(code).send().await);
    assert!(world.action(&pair.access, "club_summary", &json!({})).send().await.text().contains("Northside Sabres"));
}

#[tokio::test]
async fn someone_who_lost_the_organisation_cannot_authorize() {
    let flow = Flow::organisation().await;
    let admin = Admin { account: flow.world.other.account.clone().into(), member: None };
    demo::admin::appoint(&flow.world.app, &flow.tenant, admin).await.unwrap();
    let browser = Browser::signed_in(&flow.world, ORGANISATION_URL, &flow.world.other.admin).await;
    let page = browser.get(&flow.authorize_url(&[])).await;

    let head = flow.operator().await.tenant().clone();
    let without = shared::engine::tenant::Tenant { admins: head.admins[..1].to_vec(), ..head.value.clone() };
    let write = flow.world.app.store.partition(&flow.tenant).save(Some(&head), &without).unwrap();
    assert!(flow.world.app.store.commit(&[write]).await.unwrap().is_done());
    browser.submit(&page, "Authorize", &[]).await.says(403, "not an admin here");
}

#[tokio::test]
async fn an_unknown_client_or_redirect_sends_the_browser_nowhere() {
    let flow = Flow::club().await;
    for (field, value, error) in [
        ("client_id", "", "invalid_request"),
        ("client_id", "foc_unknown", "invalid_client"),
        ("redirect_uri", "https://elsewhere.example/oauth/callback", "invalid_redirect_uri"),
        ("redirect_uri", &format!("{REDIRECT}/"), "invalid_redirect_uri"),
        ("redirect_uri", &format!("{REDIRECT}?next=x"), "invalid_redirect_uri"),
        ("redirect_uri", "https://clubstats.example.com:8443/oauth/callback", "invalid_redirect_uri"),
        ("redirect_uri", "javascript:alert(1)", "invalid_redirect_uri"),
    ] {
        assert_eq!(flow.open(&[(field, value)]).await.says(400, error).header("location"), "");
    }
    flow.open(&[("redirect_uri", REDIRECT), ("redirect_uri", REDIRECT)]).await.says(400, "invalid_request");
}

#[tokio::test]
async fn other_errors_go_back_to_the_app() {
    let flow = Flow::club().await;
    for (field, value, error) in [
        ("response_type", "", "invalid_request"),
        ("response_type", "token", "unsupported_response_type"),
        ("response_mode", "fragment", "invalid_request"),
        ("code_challenge", "", "invalid_request"),
        ("code_challenge", "short", "invalid_request"),
        ("code_challenge_method", "", "invalid_request"),
        ("code_challenge_method", "plain", "invalid_request"),
        ("resource", "https://elsewhere.test/api/mcp", "invalid_request"),
        ("resource", &format!("{URL}/api/mcp#x"), "invalid_request"),
        ("resource", "api/mcp", "invalid_request"),
    ] {
        let query = sent_back(&flow.open(&[(field, value)]).await.reply);
        assert_eq!([&query["error"], &query["state"], &query["iss"]], [error, "xyz", URL], "{field}={value}");
    }
    let query = sent_back(&flow.open(&[("state", &"s".repeat(2049))]).await.reply);
    assert_eq!((query["error"].as_str(), query.get("state")), ("invalid_request", None));
    for resource in [URL, &format!("{URL}/"), &format!("{URL}/api/mcp/"), "HTTPS://Office.Test:443/api/mcp"] {
        assert_eq!(flow.open(&[("resource", resource)]).await.status, 200, "{resource}");
    }
}

#[tokio::test]
async fn a_stranger_is_not_bounced_to_an_unknown_site() {
    let mut flow = Flow::club().await;
    let redirects = [REDIRECT, "https://claude.ai/api/mcp/auth_callback", "http://localhost/cb"];
    flow.client_id = flow.register(json!({ "redirect_uris": redirects })).await["client_id"].as_str().unwrap().into();
    let browser = Browser::new(&flow.world, URL);
    let visit = async |to| browser.get(&flow.authorize_url(&[("redirect_uri", to), ("code_challenge", "")])).await;

    let link = visit(REDIRECT).await.says(400, "PKCE").link("Go back to clubstats.example.com");
    assert!(link.starts_with(&format!("{REDIRECT}?error=invalid_request")));
    for trusted in &redirects[1..] {
        assert_eq!(sent_back(&visit(trusted).await.reply)["error"], "invalid_request");
    }
}

#[tokio::test]
async fn a_desktop_app_may_change_its_port_and_nothing_else() {
    let mut flow = Flow::club().await;
    flow.exchange_with(&flow.code_with(&[("redirect_uri", "")]).await, &[("redirect_uri", "")]).send().await.ok();

    let redirects =
        json!(["http://localhost/callback", "http://127.0.0.1:33418", "cursor://anysphere.cursor-mcp/cb?v=1"]);
    flow.client_id = flow.register(json!({ "redirect_uris": redirects })).await["client_id"].as_str().unwrap().into();
    for (used, joiner) in [
        ("http://localhost:58135/callback", '?'),
        ("http://127.0.0.1:5/", '?'),
        ("cursor://anysphere.cursor-mcp/cb?v=1", '&'),
    ] {
        let reply = flow.decide(&[("redirect_uri", used)], &[]).await;
        assert!(reply.header("location").starts_with(&format!("{used}{joiner}code=")), "{reply:?}");
        flow.exchange_with(&sent_back(&reply)["code"], &[("redirect_uri", used)]).send().await.ok();
    }
    for other in ["http://localhost:58135/other", "http://127.0.0.1:58135/callback", "https://localhost/callback", ""] {
        assert_eq!(flow.open(&[("redirect_uri", other)]).await.status, 400, "{other}");
    }
}

#[tokio::test]
async fn the_page_cannot_be_framed_forged_or_scripted() {
    let mut flow = Flow::club().await;
    let name = "<img src=x onerror=alert(1)>";
    flow.client_id = flow.register(json!({ "client_name": name })).await["client_id"].as_str().unwrap().into();
    let page = flow.open(&[("state", "\"><script>")]).await;
    assert!(!page.says(200, name).text().contains("<img") && !page.text().contains("<script"));
    let policy = page.header("content-security-policy");
    assert!(policy.contains("frame-ancestors 'none'") && policy.contains("default-src 'none'"), "{policy}");
    assert!(!policy.contains("form-action"), "{policy}");
    assert_eq!([page.header("x-frame-options"), page.header("cache-control")], ["DENY", "no-store"]);

    let before = flow.world.snapshot().await;
    assert_eq!(flow.decide(&[], &[("_csrf", "guessed")]).await.status, 403);
    let by_link = flow.open(&[("decision", "allow"), ("club", "demo")]).await;
    assert_eq!((by_link.status, flow.world.snapshot().await), (200, before));
}

#[tokio::test]
async fn an_answer_after_the_session_ended_leads_through_sign_in_to_the_page() {
    let flow = Flow::club().await;
    let (admin, browser) = (&flow.world.club.admin, flow.world.admin_browser().await);
    let page = browser.get(&flow.authorize_url(&[])).await;
    flow.world.advance(8 * DAY);
    let sign_in = browser.submit(&page, "Allow", &[]).await;
    let typed = [("email", admin.email.as_str()), ("password", &admin.password)];
    browser.submit(&sign_in, "Sign in", &typed).await.says(200, "Club Stats");
}
