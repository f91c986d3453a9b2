use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::base::secret::Secret;
use shared::platform::store::Table;

use super::flow::{DAY, Flow, REDIRECT, refused};
use crate::support::{Call, World};

fn register(world: &World, mut metadata: Value) -> Call {
    metadata.as_object_mut().unwrap().entry("redirect_uris").or_insert(json!([REDIRECT]));
    world.request("POST", "/api/oauth/register").json(&metadata)
}

async fn registered(world: &World, metadata: Value) -> Value {
    let reply = register(world, metadata).send().await;
    assert_eq!((reply.status, reply.header("cache-control")), (201, "no-store"), "{}", reply.text());
    reply.json()
}

#[tokio::test]
async fn a_public_app_gets_an_id_and_no_secret() {
    let world = World::new().await;
    let reply = registered(&world, json!({ "client_name": "Club Stats" })).await;
    assert!(Secret::parse("foc_", reply["client_id"].as_str().unwrap()).is_some());
    let expected = json!({
        "client_id": reply["client_id"], "client_id_issued_at": world.now().as_second(), "client_name": "Club Stats",
        "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"], "response_types": ["code"],
    });
    assert_eq!(reply, expected);
}

#[tokio::test]
async fn what_real_apps_send_is_accepted() {
    let world = World::new().await;
    let redirects = json!([
        "https://vscode.dev/redirect",
        "http://127.0.0.1:33418",
        "http://localhost/callback",
        "http://[::1]:5000/cb?app=1",
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "com.example.app:/oauth",
    ]);
    let metadata = json!({
        "client_name": format!(" Visual\u{202e} Studio\nCode {}", "é".repeat(80)), "redirect_uris": redirects,
        "grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        "application_type": "web", "scope": "openid", "contacts": null, "token_endpoint_auth_method": null,
        "client_uri": "https://code.example", "logo_uri": "http://code.example/logo.png",
    });
    let reply = registered(&world, metadata).await;
    assert_eq!(reply["client_name"], format!("Visual Studio Code {}", "é".repeat(41)));
    assert_eq!(reply["redirect_uris"], redirects);
    assert_eq!(reply["grant_types"], json!(["authorization_code", "refresh_token"]));
    assert_eq!((reply["client_uri"].as_str(), reply.get("logo_uri")), (Some("https://code.example"), None));

    let form = [("redirect_uris", REDIRECT), ("redirect_uris", "app://back")];
    let reply = world.request("POST", "/api/oauth/register").form(&form).send().await.json();
    assert_eq!([&reply["client_name"], &reply["redirect_uris"][1]], ["Unnamed app", "app://back"]);
}

#[tokio::test]
async fn a_refused_registration_stores_nothing() {
    let world = World::new().await;
    let before = world.snapshot().await;
    let long = format!("https://app.example/{}", "a".repeat(1000));
    let bad = [
        "http://app.example/cb",
        "http://localhost.app.example/cb",
        "http://127.0.0.1@app.example/",
        "http://127.0.0.2/",
        "https://app.example/cb#x",
        "https://app.example/cb#",
        "https://ann@app.example/",
        "https://:pw@app.example/",
        "javascript:alert(1)",
        "JavaScript://app/%0aalert(1)",
        "data:text/html,x",
        "file:///tmp/x",
        "ftp://app.example/",
        "/callback",
        "localhost:3000/cb",
        "https://app.example\\@other.example/",
        "https://app.example/a\nb",
        "",
        &long,
    ];
    let shapes = [json!([]), json!(null), json!(REDIRECT), json!([7]), json!(vec![REDIRECT; 11])];
    for redirects in bad.map(|uri| json!([REDIRECT, uri])).into_iter().chain(shapes) {
        let reply = register(&world, json!({ "redirect_uris": redirects })).send().await;
        assert_eq!((reply.status, &reply.json()["error"]), (400, &json!("invalid_redirect_uri")), "{redirects}");
    }
    for metadata in [
        json!({ "token_endpoint_auth_method": "private_key_jwt" }),
        json!({ "grant_types": ["authorization_code", "client_credentials"] }),
        json!({ "grant_types": ["implicit"] }),
        json!({ "grant_types": ["urn:ietf:params:oauth:grant-type:device_code"] }),
        json!({ "grant_types": "authorization_code" }),
        json!({ "response_types": ["token"] }),
    ] {
        refused(&register(&world, metadata).send().await, 400, "invalid_client_metadata");
    }
    for body in ["{".to_owned(), "[]".to_owned(), json!({ "client_name": "x".repeat(20_000) }).to_string()] {
        let reply = world.request("POST", "/api/oauth/register").body("application/json", body).send().await;
        refused(&reply, 400, "invalid_request");
    }
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn a_flood_spends_only_its_own_budget_and_only_for_the_minute() {
    let world = World::new().await;
    let from = |address, host: &str| {
        register(&world, json!({ "redirect_uris": [format!("https://{host}/cb")] })).source_ip(address).send()
    };
    // Each budget is filled to one below its limit behind the front door, since that many requests are slow.
    let fill = async |nearly: [u32; 2]| {
        let counters = world.stored(&[Table::Transient]).await;
        let names = counters.keys().filter_map(|key| key.split(' ').nth(1)?.strip_prefix("counter#"));
        let app_budget = shared::base::secret::Digest::of("198.51.100.7 flood.example");
        for name in names.filter(|name| name.starts_with("register#")) {
            let amount = nearly[usize::from(!name.contains(app_budget.as_str()))];
            world.app.store.add_to_counter(name, amount, world.now() + DAY).await.unwrap();
        }
    };
    assert_eq!(from("198.51.100.7", "flood.example").await.status, 201);
    fill([298, 897]).await;

    assert_eq!(from("198.51.100.7", "flood.example").await.status, 201);
    for _ in 0..3 {
        let reply = from("198.51.100.7", "flood.example").await;
        refused(&reply, 429, "too_many_requests");
        assert_eq!(reply.header("retry-after"), "60");
    }
    assert_eq!(from("198.51.100.7", "hosted.example").await.status, 201);
    assert_eq!(from("198.51.100.7", "third.example").await.status, 429);
    assert_eq!(from("198.51.100.8", "flood.example").await.status, 201);

    world.advance(SignedDuration::from_mins(1));
    assert_eq!(from("198.51.100.7", "flood.example").await.status, 201);
}

#[tokio::test]
async fn only_a_client_that_was_never_approved_expires() {
    let flow = Flow::club().await;
    let unused = flow.register(json!({})).await["client_id"].as_str().unwrap().to_owned();
    flow.code().await;
    let error_for =
        async |client: &str| flow.refresh_with("for_x", &[("client_id", client)]).send().await.json()["error"].clone();

    flow.world.advance(30 * DAY - SignedDuration::from_secs(1));
    assert_eq!(error_for(&unused).await, "invalid_grant");
    flow.world.advance(SignedDuration::from_secs(1));
    assert_eq!(error_for(&unused).await, "invalid_client");
    flow.world.advance(3650 * DAY);
    assert_eq!(error_for(&flow.client_id).await, "invalid_grant");
}
