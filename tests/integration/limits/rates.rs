//! Budgets too large to spend by asking. Each is charged nearly to its limit behind the front door.

use jiff::SignedDuration;
use serde_json::json;
use shared::base::secret::Digest;
use shared::identity::oauth::scope;
use shared::platform::rate::Limit;

use super::storing_nothing;
use crate::oauth::flow::{Flow, REDIRECT, refused};
use crate::support::World;
use crate::support::template::{TEMPLATE, properties};
use crate::supporter::Charity;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;

async fn spend(world: &World, budget: &str, amount: u32, window_seconds: i64) {
    assert!(world.app.limiter.charge(budget, Limit { most: amount, window_seconds }, amount).await.unwrap().allowed);
}

fn hashed(kind: &str, whose: &str) -> String {
    format!("{kind}#{}", Digest::of(whose).as_str())
}

#[tokio::test]
async fn an_organisation_gets_600_ordinary_requests_a_minute() {
    let world = World::with_members(1).await;
    let charity = Charity::empty(&world, "riverside").await;
    spend(&world, &format!("{}#ordinary", charity.id), 599, MINUTE).await;
    let mcp = charity.mcp();

    mcp.data("list_clubs", json!({})).await;
    let over = mcp.call("list_clubs", json!({})).await;
    assert_eq!((over.status, over.header("retry-after")), (429, "60"));
    assert_eq!(over.json()["error"]["data"]["code"], "rate_limited");
    mcp.data("list_donations", json!({})).await;

    world.advance(SignedDuration::from_secs(MINUTE));
    mcp.data("list_clubs", json!({})).await;
}

#[tokio::test]
async fn an_integration_gets_300_tokens_a_minute() {
    let flow = Flow::at_organisation(World::with_members(1).await).await;
    let (id, secret) = flow.integration(&[scope::SUPPORTER[0].name]).await;
    let ask = || flow.client_credentials(&id, &secret, "").send();
    spend(&flow.world, &id, 299, MINUTE).await;

    ask().await.ok();
    let over = storing_nothing(&flow.world, ask()).await;
    assert!(refused(&over, 429, "too_many_requests").contains("too many tokens"));
    assert_eq!(over.header("retry-after"), "60");

    flow.world.advance(SignedDuration::from_secs(MINUTE));
    ask().await.ok();
}

#[tokio::test]
async fn the_addresses_of_one_ipv6_network_share_their_registrations() {
    let world = World::with_members(1).await;
    spend(&world, &hashed("register", &0x2001_0db8_0000_0000_u64.to_string()), 899, MINUTE).await;
    for (address, status) in [("2001:db8::1", 201), ("2001:db8::8000:0:0:2", 429), ("2001:db8:0:1::1", 201)] {
        let call = world.request("POST", "/api/oauth/register").json(&json!({ "redirect_uris": [REDIRECT] }));
        assert_eq!(call.source_ip(address).send().await.status, status, "{address}");
    }
}

#[tokio::test]
async fn a_hundred_wrong_passwords_stop_one_place_for_every_account_and_one_account_everywhere() {
    let world = World::with_members(1).await;
    let (email, password) = (world.club.admin.email.as_str(), world.club.admin.password.as_str());
    let attempt = async |from: &str, email: &str, password: &str| {
        let call = world.request("POST", "/sign-in").form(&[("email", email), ("password", password)]);
        let reply = call.source_ip(from).send().await;
        assert_eq!(reply.status == 429, reply.text().contains("Too many wrong tries"));
        (reply.status, reply.header("retry-after").parse::<i64>().ok())
    };

    spend(&world, &hashed("password-from", "192.0.2.1"), 98, 15 * MINUTE).await;
    assert_eq!(attempt("192.0.2.1", "one@demo.example", "wrong").await, (400, None));
    assert_eq!(attempt("192.0.2.1", "two@demo.example", "wrong").await, (429, Some(15 * MINUTE)));
    assert_eq!(attempt("192.0.2.1", email, password).await, (429, Some(15 * MINUTE)));
    assert_eq!(attempt("192.0.2.2", email, password).await, (303, None));

    spend(&world, &hashed("password", email), 98, HOUR).await;
    assert_eq!(attempt("192.0.2.3", email, "wrong").await, (400, None));
    assert_eq!(attempt("192.0.2.4", email, "wrong").await, (429, Some(HOUR)));
    assert_eq!(attempt("192.0.2.5", email, password).await, (429, Some(HOUR)));
    world.advance(SignedDuration::from_secs(HOUR));
    assert_eq!(attempt("192.0.2.1", email, password).await, (303, None));
}

#[tokio::test]
async fn one_place_can_ask_for_20_resets_an_hour() {
    let world = World::with_members(1).await;
    let ask = || world.request("POST", "/reset").form(&[("email", &world.club.admin.email)]).source_ip("192.0.2.1");
    spend(&world, &hashed("reset-from", "192.0.2.1"), 19, HOUR).await;

    assert_eq!(ask().send().await.status, 303);
    let over = storing_nothing(&world, ask().send()).await;
    assert_eq!((over.status, over.header("retry-after")), (429, "3600"));
    assert!(over.text().contains("Too many resets"));
    assert_eq!(world.mailbox.take().len(), 1);

    for host in 1..=21 {
        let from_one_network = ask().source_ip(&format!("2001:db8::{host}")).send().await;
        assert_eq!(from_one_network.status, if host <= 20 { 303 } else { 429 });
    }
}

#[tokio::test]
async fn past_30_invitation_mails_an_hour_the_link_is_shown() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    spend(&world, &format!("invitations#{}", world.club.id), 29, HOUR).await;

    for (name, email, outcome, mails) in
        [("Ada Pike", "ada@example.org", "on its way", 1), ("Bo Pike", "bo@example.org", "/invitations/", 0)]
    {
        let invitee = [("name", name), ("email", email)];
        browser.press_and_confirm("/dashboard/settings/admins", "Invite", &invitee).await.says(200, outcome);
        assert_eq!(world.mailbox.take().len(), mails);
    }
}

/// AWS enforces these, so all that a test can hold is what the template asks for.
#[test]
fn the_template_throttles_both_gateways_and_bounds_a_requests_time() {
    let throttle = |rate: u32, burst: u32| json!({ "ThrottlingRateLimit": rate, "ThrottlingBurstLimit": burst });
    for stage in ["MainStage", "OrganisationStage"].map(properties) {
        assert_eq!(stage["DefaultRouteSettings"], throttle(500, 1_000));
        assert_eq!(stage["RouteSettings"]["$default"], throttle(100, 200));
        assert_eq!(stage["RouteSettings"]["ANY /api/oauth/register"], throttle(20, 50));
    }
    assert_eq!(TEMPLATE["Globals"]["Function"]["Timeout"], 29);
}
