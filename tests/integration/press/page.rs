//! The approval pages, and what the log keeps of who may do what.

use jiff::SignedDuration;
use serde_json::json;
use shared::engine::action::Risk;

use super::{Connected, letter, newest_entries, sent, with_token};
use crate::accounts::Browser;
use crate::mcp::Mcp;
use crate::support::{URL, World};

const LIST: &str = "/dashboard/approvals";

#[tokio::test]
async fn a_request_is_listed_and_its_page_says_what_became_of_it() {
    let app = Connected::to(World::new().await).await;
    let (world, admin) = (app.world(), app.world().admin_browser().await);
    let mut requests = Vec::new();
    for _ in 0..3 {
        requests.push(app.mcp().data("message_send", letter()).await);
    }
    let [done, declined, late] = [0, 1, 2].map(|index| requests[index]["approvalUrl"].as_str().unwrap());
    let list = admin.get(LIST).await;
    list.says(200, "Club Stats, for Alex Rivera 1 Mar 2027, 10:00 Waiting");
    assert!([done, declined, late].iter().all(|url| list.text().contains(&url[URL.len()..])));
    Browser::signed_in(world, URL, &world.other.admin).await.get(LIST).await.says(200, "Nothing is waiting.");

    let approved = admin.press(done, "Approve", &[]).await;
    assert!(!approved.says(200, "Approved by Alex Rivera").text().contains("Approve this change?"));
    app.mcp().data("message_send", with_token(&letter(), &requests[0]["confirm_token"])).await;
    admin.press(declined, "Decline", &[]).await.says(200, "Declined by Alex Rivera");
    world.advance(SignedDuration::from_mins(30));

    admin.get(done).await.says(200, "The change was made.").says(200, "Bring a mask.");
    admin.get(declined).await.says(200, "This was declined.");
    admin.get(late).await.says(200, "This ran out of time.");
    admin.get(LIST).await.says(200, "Nothing is waiting.");
    assert_eq!(sent(world).await, 1);
    for (action, verb) in [("change_approve", "Approve"), ("change_decline", "Decline")] {
        let log = world.lookup("activity_list", json!({ "action": action })).await;
        let summary =
            format!("{verb} the request from Club Stats: {}", requests[0]["preview"]["summary"].as_str().unwrap());
        assert_eq!(
            [&log["total"], &log["entries"][0]["actor"], &log["entries"][0]["summary"]],
            [&json!(1), &json!("Alex Rivera"), &json!(summary)]
        );
    }
}

#[tokio::test]
async fn an_approval_survives_the_admin_and_the_app_signing_in_again() {
    let app = Connected::to(World::new().await).await;
    let (world, admin) = (app.world(), app.world().admin_browser().await);
    let previewed = app.mcp().data("message_send", letter()).await;
    let confirming = with_token(&letter(), &previewed["confirm_token"]);
    let page = admin.get(previewed["approvalUrl"].as_str().unwrap()).await;
    let again = Mcp::club(world, &app.flow.connect().await.access);
    assert_eq!(again.tool("message_send", confirming.clone()).await["isError"], true);

    admin.submit(&page, "Sign out", &[]).await;
    world.advance(SignedDuration::from_mins(29));
    let sign_in = admin.submit(&page, "Approve", &[]).await;
    let typed = [("email", world.club.admin.email.as_str()), ("password", &world.club.admin.password)];
    let back = admin.submit(&sign_in, "Sign in", &typed).await;
    admin.submit(back.says(200, "Approve this change?"), "Approve", &[]).await.says(200, "Approved.");
    world.advance(SignedDuration::from_mins(9));

    world.call("message_send", confirming.clone()).await.problem(409, "token_expired");
    assert_eq!(again.data("message_send", confirming).await["changed"], true);
    assert_eq!(sent(world).await, 1);
}

#[tokio::test]
async fn a_test_keys_request_is_marked_and_never_logged() {
    let world = World::new().await;
    world.edit_club(|club| club.rules.approval_for = [Risk::Messages].into()).await;
    let (admin, key) = (world.admin_browser().await, &world.club.keys.test);
    let before = world.snapshot().await;
    let previewed = world.action(key, "message_send", &letter()).send().await.ok();
    let url = previewed["approvalUrl"].as_str().unwrap();

    admin.get(LIST).await.says(200, "Test key");
    admin.press(url, "Approve", &[]).await.says(200, "A test key asked for this");
    world.action(key, "message_send", &with_token(&letter(), &previewed["confirm_token"])).send().await.ok();
    admin.get(url).await.says(200, "The test key confirmed it. Nothing was changed.");
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn the_log_names_every_key_and_app_that_comes_or_goes() {
    let app = Connected::to(World::new().await).await;
    let (flow, world) = (&app.flow, app.world());
    let (admin, page) = (world.admin_browser().await, "/dashboard/settings/connections");
    admin.press(page, "Create key", &[("name", "Results sync")]).await;
    let keys = shared::identity::keys::list(&world.app, &flow.operator().await).await.unwrap();
    admin.press(page, "Revoke", &[("id", &keys[3].id)]).await;
    let (leaving, careless) = (flow.connect().await, flow.connect().await);
    flow.revoke(&leaving.refresh).send().await.ok();
    for _ in 0..2 {
        flow.refresh(&careless.refresh).send().await;
    }
    admin.press(page, "Disconnect", &[]).await;

    let log = world.lookup("activity_list", json!({})).await;
    for (summary, who) in [
        ("Create the key Results sync, to look things up", json!("Alex Rivera")),
        ("Revoke the key Results sync", json!("Alex Rivera")),
        ("Connect the app Club Stats, to make changes", json!("Alex Rivera")),
        ("Disconnect the app Club Stats", json!("Alex Rivera")),
        ("Disconnect the app Club Stats (2). The app signed out.", json!(null)),
        ("Disconnect the app Club Stats (3). This refresh token was used before.", json!(null)),
    ] {
        let entry = log["entries"].as_array().unwrap().iter().find(|entry| entry["summary"] == summary);
        assert_eq!(entry.map(|entry| &entry["actor"]), Some(&who), "{summary}: {}", newest_entries(world).await);
    }
}

#[tokio::test]
async fn an_organisations_log_names_its_admins_and_integrations() {
    let flow = crate::oauth::flow::Flow::organisation().await;
    let (id, _) = flow.integration(&["read:clubs"]).await;
    shared::identity::oauth::integrations::delete(&flow.world.app, &flow.operator().await, &id).await.unwrap();
    let email = &flow.world.club.admin.email;
    let log = Browser::signed_in(&flow.world, flow.issuer, &flow.world.club.admin).await.get("/admin/activity").await;
    for line in [&format!("Make {email} an admin"), "Create the integration Sync", "Delete the integration Sync"] {
        log.says(200, line);
    }
}
