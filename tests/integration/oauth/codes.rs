use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::SignedDuration;
use serde_json::json;
use shared::base::secret::{Digest, Secret};

use super::flow::{Flow, Pair, REDIRECT, SECOND, VERIFIER, refused};
use crate::support::URL;

#[tokio::test]
async fn a_code_becomes_a_club_key_that_lasts_an_hour() {
    let flow = Flow::club().await;
    let reply = flow.exchange(&flow.code().await).send().await;
    let pair = Pair::of(&reply);
    let expected = json!({
        "access_token": pair.access, "token_type": "Bearer", "expires_in": 3600, "refresh_token": pair.refresh, "scope": "read write",
    });
    assert_eq!(reply.json(), expected);
    assert_eq!([reply.header("cache-control"), reply.header("pragma")], ["no-store", "no-cache"]);
    assert!(Secret::parse("fo_live_", &pair.access).is_some() && Secret::parse("for_", &pair.refresh).is_some());

    let confirm = flow.world.previewed(&pair.access, "group_save", json!({ "name": "Epee" })).await;
    flow.world.action(&pair.access, "group_save", &confirm).send().await.ok();
    let entry = &flow.world.lookup("activity_list", json!({ "action": "group_save" })).await["entries"][0];
    assert_eq!([&entry["actor"], &entry["app"]], ["Alex Rivera", "Club Stats"]);

    flow.world.advance(SignedDuration::from_hours(1) - SECOND);
    assert!(flow.works(&pair.access).await);
    flow.world.advance(SECOND);
    assert!(!flow.works(&pair.access).await);
}

#[tokio::test]
async fn a_code_lasts_ten_minutes() {
    let flow = Flow::club().await;
    let (prompt, late) = (flow.code().await, flow.code().await);
    flow.world.advance(SignedDuration::from_mins(10) - SECOND);
    flow.exchange(&prompt).send().await.ok();
    flow.world.advance(SECOND);
    refused(&flow.exchange(&late).send().await, 400, "invalid_grant");
}

#[tokio::test]
async fn a_refused_exchange_neither_spends_the_code_nor_ends_its_grant() {
    let flow = Flow::club().await;
    let (code, other) = (flow.code().await, flow.register(json!({})).await);
    let wrong_verifier = "w".repeat(43);
    let cases = [
        ("grant_type", "", 400, "invalid_request"),
        ("grant_type", "password", 400, "unsupported_grant_type"),
        ("grant_type", "client_credentials", 400, "unsupported_grant_type"),
        ("client_id", "", 400, "invalid_request"),
        ("client_id", "foc_unknown", 401, "invalid_client"),
        ("client_id", other["client_id"].as_str().unwrap(), 400, "invalid_grant"),
        ("code", "", 400, "invalid_request"),
        ("code", "unknown", 400, "invalid_grant"),
        ("code_verifier", "", 400, "invalid_request"),
        ("code_verifier", &wrong_verifier, 400, "invalid_grant"),
        ("redirect_uri", "", 400, "invalid_request"),
        ("redirect_uri", "https://clubstats.example.com/other", 400, "invalid_grant"),
        ("resource", "https://elsewhere.test/api/mcp", 400, "invalid_request"),
    ];
    let try_all = async || {
        for (field, value, status, error) in cases {
            refused(&flow.exchange_with(&code, &[(field, value)]).send().await, status, error);
        }
    };
    try_all().await;
    let pair = Pair::of(&flow.exchange(&code).send().await);
    try_all().await;
    assert!(flow.works(&pair.access).await);
}

#[tokio::test]
async fn a_second_use_of_a_code_ends_its_grant_and_no_other() {
    let flow = Flow::club().await;
    let (bystander, code) = (flow.connect().await, flow.code().await);
    let first = Pair::of(&flow.exchange(&code).send().await);
    flow.world.advance(SignedDuration::from_mins(30));
    let latest = Pair::of(&flow.refresh(&first.refresh).send().await);

    refused(&flow.exchange(&code).send().await, 400, "invalid_grant");
    flow.assert_ended(&latest).await;
    assert!(flow.works(&bystander.access).await);
    refused(&flow.exchange(&code).send().await, 400, "invalid_grant");
}

#[tokio::test(flavor = "multi_thread")]
async fn of_twenty_simultaneous_uses_of_a_code_one_succeeds() {
    let flow = Flow::club().await;
    let code = flow.code().await;
    let won = flow.race(|| flow.exchange(&code)).await;
    assert_eq!(won.len(), 1);
    flow.assert_ended(&won[0]).await;
}

#[tokio::test]
async fn a_verifier_short_enough_to_guess_is_refused_even_if_it_matches() {
    let flow = Flow::club().await;
    let code = flow.code_with(&[("code_challenge", Digest::of("short").as_str())]).await;
    refused(&flow.exchange_with(&code, &[("code_verifier", "short")]).send().await, 400, "invalid_request");
}

#[tokio::test]
async fn json_works_and_a_repeated_or_mistyped_field_does_not() {
    let flow = Flow::club().await;
    let token = || flow.request("POST", "/api/oauth/token");
    let body = json!({
        "grant_type": "authorization_code", "code": flow.code().await, "redirect_uri": REDIRECT, "client_id": flow.client_id,
        "code_verifier": VERIFIER, "resource": [format!("{URL}/"), format!("{URL}/api/mcp")], "client_secret": null, "extra": {},
    });
    let mut mistyped = body.clone();
    mistyped["code"] = json!(7);
    refused(&token().json(&mistyped).send().await, 400, "invalid_request");
    let twice = [("grant_type", "refresh_token"), ("grant_type", "refresh_token")];
    assert!(refused(&token().form(&twice).send().await, 400, "invalid_request").contains("once"));
    token().json(&body).send().await.ok();
}

#[tokio::test]
async fn an_app_with_a_secret_must_send_it_in_the_body_or_as_basic() {
    let mut flow = Flow::club().await;
    for method in ["client_secret_post", "client_secret_basic"] {
        let client = flow.register(json!({ "token_endpoint_auth_method": method })).await;
        assert_eq!(client["client_secret_expires_at"], 0);
        flow.client_id = client["client_id"].as_str().unwrap().to_owned();
        let (secret, code) = (client["client_secret"].as_str().unwrap(), flow.code().await);
        // Strict clients form-encode each half.
        let basic = |secret: &str| {
            format!("Basic {}", STANDARD.encode(format!("{}:{secret}", flow.client_id).replace('_', "%5F")))
        };

        for wrong in ["", "fos_wrong"] {
            let reply = flow.exchange_with(&code, &[("client_secret", wrong)]).send().await;
            refused(&reply, 401, "invalid_client");
            assert_eq!(reply.header("www-authenticate"), "");
        }
        for header in [basic("fos_wrong"), "Basic ???".to_owned()] {
            let reply = flow.exchange(&code).header("authorization", &header).send().await;
            refused(&reply, 401, "invalid_client");
            assert!(reply.header("www-authenticate").starts_with("Basic "));
        }
        let without_pkce = [("client_secret", secret), ("code_verifier", "")];
        refused(&flow.exchange_with(&code, &without_pkce).send().await, 400, "invalid_request");

        let pair = Pair::of(&flow.exchange_with(&code, &[("client_secret", secret)]).send().await);
        refused(&flow.refresh(&pair.refresh).send().await, 401, "invalid_client");
        flow.refresh_with(&pair.refresh, &[("client_id", "")])
            .header("authorization", &basic(secret))
            .send()
            .await
            .ok();
    }
}

#[tokio::test]
async fn a_code_dies_with_its_admins_access() {
    let flow = Flow::club().await;
    let code = flow.code().await;
    flow.world.edit_club(|club| club.admins.clear()).await;
    refused(&flow.exchange(&code).send().await, 400, "invalid_grant");
}
