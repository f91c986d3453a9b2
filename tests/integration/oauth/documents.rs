//! Client ID Metadata Documents. The guard is tested as a function, and the only connections go to a mock on loopback.

use std::net::SocketAddr;

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::identity::oauth::document::{Download, Failure};
use shared::identity::oauth::{Client, Refusal, document};

use super::flow::{DAY, Flow, Pair, SECOND, refused};
use crate::support::World;

const ID: &str = "https://app.example/oauth/client.json";
const HOUR: SignedDuration = SignedDuration::from_hours(1);

fn metadata() -> Value {
    json!({ "client_id": ID, "client_name": "Desk App", "redirect_uris": ["http://localhost/callback"] })
}

fn turned_away() -> Failure {
    Failure::Unreachable("Its host answered 403.".to_owned())
}

async fn published(world: &World, document: &Value) -> Result<Client, Refusal> {
    let download = Download { body: document.to_string().into_bytes(), fresh_for: HOUR };
    document::client(&world.app, ID, async { Ok(download) }).await
}

async fn mock() -> SocketAddr {
    let cached = |policy: &'static str| get(move || async move { ([("cache-control", policy)], "{}") });
    let routes = Router::new()
        .route("/plain", get(async || "{}"))
        .route("/minute", cached("public, Max-Age=60"))
        .route("/year", cached("max-age=31536000"))
        .route("/never", cached("max-age=60, no-store"))
        .route("/moved", get(async || Redirect::temporary("/plain")))
        .route("/large", get(async || " ".repeat(16 * 1024 + 1)))
        .route("/forbidden", get(async || StatusCode::FORBIDDEN))
        .route("/bot-check", get(async || "<!doctype html>"))
        .route("/silent", get(std::future::pending::<()>));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, routes).into_future());
    address
}

/// The name does not resolve, so a reply shows that the connection went to the address given.
async fn download(mock: SocketAddr, path: &str) -> Result<Download, Failure> {
    document::download(&format!("http://app.invalid:{}{path}", mock.port()).parse().unwrap(), &[mock]).await
}

#[test]
fn only_public_addresses_pass_the_guard() {
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.8 \
        192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 \
        :: ::1 ::ffff:10.0.0.1 ::ffff:8.8.8.8 64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fd00:ec2::254 fe80::1 ff02::1";
    let public =
        "8.8.8.8 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2606:4700::1111 2001:4860::1";
    for (addresses, expected) in [(private, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(document::is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
    let (outside, inside) = ("8.8.8.8:443".parse().unwrap(), "10.0.0.1:443".parse().unwrap());
    assert_eq!(document::public_only(vec![outside]), Ok(vec![outside]));
    assert!(document::public_only(vec![outside, inside]).is_err() && document::public_only(Vec::new()).is_err());
}

#[test]
fn a_client_id_must_be_a_plain_https_address_with_a_name_and_a_path() {
    assert!(document::address(ID).is_ok() && document::address("https://app.example:8443/c?v=1").is_ok());
    let bad = "http://app.example/c https://app.example https://app.example/ https://app.example/c#x https://ann@app.example/c \
        https://app.example/a/../c https://127.0.0.1/c https://[::1]/c https://2130706433/c https://localhost/c \
        https://app.localhost/c https://localhost./c https://intranet/c https://db.internal/c";
    for id in bad.split_whitespace().chain([format!("{ID}{}", "x".repeat(500)).as_str()]) {
        assert!(document::address(id).is_err(), "{id}");
    }
}

#[tokio::test]
async fn a_download_is_pinned_bounded_and_follows_no_redirect() {
    let mock = mock().await;
    for (path, seconds) in [("/plain", 3600), ("/minute", 60), ("/year", 86_400), ("/never", 0)] {
        let got = download(mock, path).await.unwrap();
        assert_eq!((got.body.as_slice(), got.fresh_for.as_secs()), (&b"{}"[..], seconds), "{path}");
    }
    for path in ["/moved", "/large", "/missing"] {
        assert!(matches!(download(mock, path).await, Err(Failure::Refused(_))), "{path}");
    }
    assert_eq!(download(mock, "/forbidden").await.unwrap_err(), turned_away());
    assert!(matches!(download(mock, "/bot-check").await, Err(Failure::Unreachable(_))));
}

#[tokio::test]
async fn a_silent_host_is_given_three_seconds() {
    let (mock, started) = (mock().await, std::time::Instant::now());
    assert!(matches!(download(mock, "/silent").await, Err(Failure::Unreachable(_))));
    assert!((3..9).contains(&started.elapsed().as_secs()));
}

#[tokio::test]
async fn a_document_must_describe_this_very_public_client() {
    let world = World::new().await;
    for (field, value) in [
        ("client_id", json!("https://other.example/oauth/client.json")),
        ("client_name", json!(null)),
        ("redirect_uris", json!(["http://app.example/callback"])),
        ("token_endpoint_auth_method", json!("private_key_jwt")),
        ("client_secret", json!("published")),
    ] {
        let mut document = metadata();
        document[field] = value;
        assert_eq!(published(&world, &document).await.unwrap_err().code.name(), "invalid_client", "{field}");
    }
    let mut flexible = metadata();
    flexible["token_endpoint_auth_method"] = json!("private_key_jwt");
    flexible["token_endpoint_auth_methods_supported"] = json!(["none", "private_key_jwt"]);
    flexible["grant_types"] = json!(["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"]);
    assert_eq!(published(&world, &flexible).await.unwrap().name, "Desk App");
}

#[tokio::test]
async fn a_copy_serves_while_fresh_or_while_its_host_is_down_but_not_once_withdrawn() {
    let world = World::new().await;
    let failing = async |failure| document::client(&world.app, ID, async { Err(failure) }).await;
    assert!(failing(turned_away()).await.is_err());
    published(&world, &metadata()).await.unwrap();
    let mut renamed = metadata();
    renamed["client_name"] = json!("Desk App 2");
    assert_eq!(published(&world, &renamed).await.unwrap().name, "Desk App");

    world.advance(HOUR);
    assert_eq!(failing(turned_away()).await.unwrap().name, "Desk App");
    assert!(failing(Failure::Refused("It is gone.")).await.is_err());
    assert_eq!(published(&world, &renamed).await.unwrap().name, "Desk App 2");
}

#[tokio::test]
async fn a_published_client_signs_in_and_refreshes_from_the_stored_copy() {
    let mut flow = Flow::club().await;
    published(&flow.world, &metadata()).await.unwrap();
    flow.client_id = ID.to_owned();
    let redirect = [("redirect_uri", "http://localhost:58135/callback")];
    let page = flow.open(&redirect).await.text();
    assert!(["Desk App", "app.example", "on this device"].iter().all(|words| page.contains(words)), "{page}");

    let pair = Pair::of(&flow.exchange_with(&flow.code_with(&redirect).await, &redirect).send().await);
    flow.world.advance(60 * DAY);
    assert!(flow.works(&Pair::of(&flow.refresh(&pair.refresh).send().await).access).await);
}

#[tokio::test]
async fn a_stranger_is_sent_to_sign_in_before_any_document_is_looked_at() {
    let flow = Flow::club().await;
    published(&flow.world, &metadata()).await.unwrap();
    let visit = |id| flow.request("GET", &flow.authorize_url(&[("client_id", id)])).send();
    let (reply, calls) = flow.world.wire.record(visit(ID)).await;
    assert_eq!((reply.status, calls.len()), (303, 0));
    assert!(reply.header("location").starts_with('/'));
    assert_eq!(visit("https://localhost/client.json").await.status, 400);
}

#[tokio::test]
async fn the_operator_can_turn_documents_off() {
    let mut flow = Flow::at_club(World::build(1, |config| config.client_metadata_documents = false).await).await;
    published(&flow.world, &metadata()).await.unwrap();
    flow.client_id = ID.to_owned();
    let server = flow.request("GET", "/.well-known/oauth-authorization-server").send().await.ok();
    assert_eq!(server.get("client_id_metadata_document_supported"), None);
    assert_eq!(flow.open(&[("redirect_uri", "http://localhost/callback")]).await.status, 400);
    refused(&flow.refresh("for_x").send().await, 401, "invalid_client");
}

#[tokio::test]
async fn a_known_app_whose_host_turns_us_away_is_known_all_the_same() {
    let (world, mock) = (World::new().await, mock().await);
    for app in &document::KNOWN_APPS {
        let client = document::client(&world.app, app.client_id, download(mock, "/forbidden")).await.unwrap();
        assert_eq!(client.name, app.name);
    }
    let claude = "https://claude.ai/oauth/mcp-oauth-client-metadata";
    let stored = world.app.store.global().get::<Client>(claude).await.unwrap().unwrap();
    assert_eq!(stored.redirect_uris, ["https://claude.ai/api/mcp/auth_callback"]);

    // The publisher's own word outranks what we know, at the very next sign-in.
    assert!(document::client(&world.app, claude, download(mock, "/missing")).await.is_err());
    let stranger = document::client(&world.app, "https://claude.ai/other", download(mock, "/forbidden")).await;
    assert!(stranger.unwrap_err().description.contains("Its host answered 403."));
}

#[tokio::test]
async fn the_processes_of_a_published_client_may_race_to_refresh_for_a_minute() {
    let mut flow = Flow::club().await;
    published(&flow.world, &metadata()).await.unwrap();
    flow.client_id = ID.to_owned();
    let redirect = [("redirect_uri", "http://localhost/callback")];
    let first = Pair::of(&flow.exchange_with(&flow.code_with(&redirect).await, &redirect).send().await);

    let won = flow.race(|| flow.refresh(&first.refresh)).await;
    assert_eq!(won, vec![won[0].clone(); 20]);
    flow.world.advance(59 * SECOND);
    assert_eq!(Pair::of(&flow.refresh(&first.refresh).send().await), won[0]);
    assert!(flow.works(&won[0].access).await);

    flow.world.advance(SECOND);
    refused(&flow.refresh(&first.refresh).send().await, 400, "invalid_grant");
    flow.assert_ended(&won[0]).await;
}
