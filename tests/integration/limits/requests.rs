//! The size and nesting of requests.

use serde_json::{Value, json};
use shared::identity::oauth::document;

use super::{padded, storing_nothing};
use crate::mcp::Mcp;
use crate::oauth::flow::{REDIRECT, refused};
use crate::support::{Call, World};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

fn search(world: &World) -> Call {
    world.request("POST", "/api/v1/actions/members_search").bearer(&world.club.keys.read)
}

fn register(world: &World) -> Call {
    world.request("POST", "/api/oauth/register")
}

#[tokio::test]
async fn a_body_has_a_mebibyte_and_an_oauth_body_16_kibibytes() {
    const MEBIBYTE: usize = 1024 * 1024;
    let world = World::with_members(1).await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let post = |path| world.request("POST", path);
    let (ping, client) = (r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#, json!({ "redirect_uris": [REDIRECT] }));
    let cases: [(&dyn Fn() -> Call, _, _, _, _); 5] = [
        (&|| search(&world), JSON, padded("{}", ' ', MEBIBYTE), [200, 413], "1 MB"),
        (&|| mcp.http("POST"), JSON, padded(ping, ' ', MEBIBYTE), [200, 413], "1 M"),
        (&|| post("/sign-in"), FORM, padded("email=a&password=b&rest=", 'a', MEBIBYTE), [400, 413], "1 MB"),
        (&|| register(&world), JSON, padded(&client.to_string(), ' ', 16 * 1024), [201, 400], "16384 bytes"),
        (&|| post("/api/oauth/revoke"), FORM, padded("token=", 'a', 16 * 1024), [200, 400], "16384 bytes"),
    ];
    for (call, media_type, [last, past], statuses, cause) in cases {
        let last = call().body(media_type, last).send().await;
        let past = storing_nothing(&world, call().body(media_type, past).send()).await;
        assert_eq!([last.status, past.status], statuses, "{}", past.text());
        assert!(past.text().contains(cause), "{}", past.text());
    }
}

#[tokio::test]
async fn json_nests_127_levels_deep() {
    let world = World::with_members(1).await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    for (levels, is_too_deep) in [(127, false), (128, true)] {
        let body = format!(r#"{{"match":{}{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1));
        for call in [search(&world), mcp.http("POST")] {
            let reply = call.body(JSON, body.clone()).send().await;
            assert_eq!((reply.status, reply.text().contains("recursion limit")), (400, is_too_deep), "{reply:?}");
        }
    }
}

#[tokio::test]
async fn an_upload_has_4_megabytes() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let page = browser.get("/dashboard/files").await;
    let upload =
        async |size: usize| browser.upload(&page, "Upload", &[], ("file", "scan.bin", &vec![0xff; size])).await;

    storing_nothing(&world, upload(4_000_001)).await.says(413, "4 MB");
    upload(4_000_000).await.says(200, "4.0 MB");
    storing_nothing(&world, upload(9_000_000)).await.says(413, "Up to 4 MB. That file is too large");
}

#[tokio::test]
async fn an_app_has_ten_redirects_of_1000_bytes_and_links_of_500() {
    let world = World::with_members(1).await;
    let address = |most| padded("https://app.example/", 'a', most);
    let ([redirect, long_redirect], [link, long_link]) = (address(1_000), address(500));
    let send = async |redirects: Value, link: &str| {
        let metadata = json!({ "redirect_uris": redirects, "client_uri": link, "logo_uri": link });
        register(&world).json(&metadata).send().await
    };

    for (sent, kept) in [(&link, json!(link)), (&long_link, Value::Null)] {
        let client = send(json!(vec![&redirect; 10]), sent).await.json();
        assert_eq!(client["redirect_uris"], json!(vec![&redirect; 10]));
        assert_eq!([&client["client_uri"], &client["logo_uri"]], [&kept; 2]);
    }
    for (redirects, cause) in [(json!(vec![REDIRECT; 11]), "1 to 10"), (json!([long_redirect]), "1000 bytes")] {
        let reply = storing_nothing(&world, send(redirects, &link)).await;
        assert!(refused(&reply, 400, "invalid_redirect_uri").contains(cause));
    }
    assert!(document::address(&link).is_ok() && document::address(&long_link).is_err());
}
