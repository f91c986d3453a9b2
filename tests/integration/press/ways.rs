//! Who is offered which way to press, and who needs none.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::engine::action::Risk;

use super::{CARD_KEY, Connected, cards, letter, newest_entries, questions, sent, with_token, yes};
use crate::mcp::Mcp;
use crate::oauth::flow::{Pair, sent_back};
use crate::support::World;

const CONNECTIONS: &str = "/dashboard/settings/connections";

async fn confirms_by_token(mcp: &Mcp<'_>, tool: &str, arguments: Value) -> bool {
    let previewed = mcp.data(tool, arguments.clone()).await;
    mcp.tool(tool, with_token(&arguments, &previewed["confirm_token"])).await["isError"] == false
}

#[tokio::test]
async fn the_cards_secret_goes_only_to_an_app_that_declared_cards_and_only_in_meta() {
    let app = Connected::to(World::new().await).await;
    let secret = async || app.mcp().tool("message_send", letter()).await["_meta"][CARD_KEY].clone();
    assert_eq!(secret().await, json!(null));
    app.shake_hands(cards()).await;
    assert!(secret().await.is_string());
    app.shake_hands(json!({})).await;
    assert_eq!(secret().await, json!(null));

    let call = json!({ "name": "message_send", "arguments": letter() });
    let mut result = app.modern(cards(), call.clone()).await;
    let pressed = result["_meta"][CARD_KEY].take();
    assert!(!result.to_string().contains(pressed.as_str().unwrap().split_once('.').unwrap().1));
    assert!(result["_meta"]["io.modelcontextprotocol/serverInfo"].is_object());

    // A request that declares for itself is taken at its word, whatever another did before.
    app.shake_hands(cards()).await;
    assert_eq!(app.modern(json!({}), call).await["_meta"][CARD_KEY], json!(null));
}

#[tokio::test]
async fn one_cards_secret_confirms_no_other_preview() {
    let app = Connected::to(World::new().await).await;
    app.shake_hands(cards()).await;
    let pressed = app.mcp().tool("message_send", letter()).await["_meta"][CARD_KEY].clone();
    let other = app.mcp().data("message_send", letter()).await["confirm_token"].take();
    let mixed = format!("{}.{}", other.as_str().unwrap(), pressed.as_str().unwrap().split_once('.').unwrap().1);

    let refused = app.mcp().tool("message_send", with_token(&letter(), &json!(mixed))).await;
    assert!(refused["content"][0]["text"].as_str().unwrap().contains("A person must agree"), "{refused}");
    assert_eq!(sent(app.world()).await, 0);
}

#[tokio::test]
async fn only_an_explicit_yes_counts_and_an_answer_that_is_neither_leads_to_the_page() {
    let app = Connected::to(World::new().await).await;
    let call = json!({ "name": "message_send", "arguments": letter() });
    let asked = app.modern(questions(), call.clone()).await;
    assert!(
        asked["inputRequests"]["confirm"]["params"]["message"]
            .as_str()
            .unwrap()
            .contains("Bring a mask.\nAnd a glove.")
    );
    assert_eq!(app.modern(json!({ "elicitation": { "url": {} } }), call).await["resultType"], "complete");

    let mut previewed = Value::Null;
    for response in [
        json!({ "action": "accept" }),
        json!({ "action": "accept", "content": {} }),
        json!({ "action": "decline" }),
        json!({ "action": "cancel", "content": { "approve": false } }),
        json!({ "action": "accept", "content": { "approve": "true" } }),
        json!({ "action": "cancel" }),
        json!({ "action": "decline", "content": { "approve": true } }),
    ] {
        let answered = app.answering("message_send", &letter(), response).await;
        previewed = app.modern(questions(), answered).await["structuredContent"].take();
        assert_eq!([&previewed["changed"], &previewed["waitsFor"]], [&json!(false), &json!("press")]);
        assert_eq!(
            app.mcp().tool("message_send", with_token(&letter(), &previewed["confirm_token"])).await["isError"],
            true
        );
    }
    let mut swapped = app.answering("message_send", &letter(), yes()).await;
    swapped["arguments"]["body"] = "Pay me instead.".into();
    assert_eq!(app.modern(questions(), swapped).await["isError"], true);
    assert_eq!(sent(app.world()).await, 0);

    app.flow.answer(previewed["approvalUrl"].as_str().unwrap(), "Approve").await;
    app.mcp().data("message_send", with_token(&letter(), &previewed["confirm_token"])).await;
    assert_eq!(sent(app.world()).await, 1);
}

#[tokio::test]
async fn keys_and_changes_that_can_be_undone_keep_the_two_calls() {
    let app = Connected::to(World::with_season().await).await;
    let world = app.world();
    assert!(confirms_by_token(&Mcp::club(world, &world.club.keys.write), "message_send", letter()).await);
    world.change("membership_set", json!({ "match": { "query": "Zoë Müller" }, "plan": "Monthly" })).await;
    for (tool, arguments) in [
        ("member_save", json!({ "name": "New Comer", "email": "new@example.org" })),
        ("member_save", json!({ "member": "New Comer", "name": "New Arrival" })),
        (
            "family_update",
            json!({ "member": "New Arrival", "links": [{ "person": "Zoë Müller", "relationship": "sibling" }] }),
        ),
        ("membership_set", json!({ "match": { "query": "Zoë Müller" }, "pause_from": "2027-03-15" })),
        ("membership_cancel", json!({ "member": "Zoë Müller", "effective": "2027-06-01" })),
        ("group_delete", json!({ "group": "Foil" })),
    ] {
        assert!(confirms_by_token(&app.mcp(), tool, arguments).await, "{tool}");
    }
}

#[tokio::test]
async fn an_admin_lets_one_app_run_unattended_at_consent_or_under_connections() {
    let app = Connected::to(World::new().await).await;
    let (flow, world) = (&app.flow, app.world());
    let code = sent_back(&flow.decide(&[], &[("access", "unattended")]).await)["code"].clone();
    let trusted = Pair::of(&flow.exchange(&code).send().await);
    let trusted = Mcp::club(world, &Pair::of(&flow.refresh(&trusted.refresh).send().await).access);
    let both = async || {
        [
            confirms_by_token(&app.mcp(), "message_send", letter()).await,
            confirms_by_token(&trusted, "message_send", letter()).await,
        ]
    };
    assert_eq!(both().await, [false, true]);

    let admin = world.admin_browser().await;
    admin.press(CONNECTIONS, "Let it run unattended", &[]).await.says(200, "Club Stats now runs unattended");
    assert_eq!(both().await, [true, true]);
    let grants = flow.grants().await;
    let second = grants.iter().find(|grant| grant.app_name == "Club Stats (2)").unwrap();
    admin.press(CONNECTIONS, "Make it ask", &[("id", &second.id)]).await.says(200, "Club Stats (2) now asks");
    assert_eq!((both().await, sent(world).await), ([true, false], 4));
    let log = newest_entries(world).await;
    for line in ["Connect the app Club Stats (2), to make changes unattended", "Let the app Club Stats run unattended"]
    {
        assert!(log.contains(line), "{line}: {log}");
    }
}

#[tokio::test]
async fn where_the_club_demands_its_page_nothing_else_will_do() {
    let app = Connected::to(World::new().await).await;
    let world = app.world();
    app.shake_hands(cards()).await;
    let earlier = app.mcp().tool("message_send", letter()).await["_meta"][CARD_KEY].clone();
    world.admin_browser().await.press(CONNECTIONS, "Let it run unattended", &[]).await;
    world.edit_club(|club| club.rules.approval_for = Risk::OF_CHANGES.into()).await;

    assert_eq!(app.mcp().tool("message_send", with_token(&letter(), &earlier)).await["isError"], true);
    let result = app.mcp().tool("message_send", letter()).await;
    assert_eq!(
        [&result["_meta"][CARD_KEY], &result["structuredContent"]["waitsFor"]],
        [&json!(null), &json!("approval")]
    );
    let token = &result["structuredContent"]["confirm_token"];
    let forced = json!({
        "name": "message_send", "arguments": letter(), "requestState": token, "inputResponses": { "confirm": yes() },
    });
    assert_eq!(app.modern(questions(), forced).await["isError"], true);
    assert_eq!(sent(world).await, 0);
}

#[tokio::test]
async fn an_explicit_no_declines_the_request_for_good() {
    let app = Connected::to(World::new().await).await;
    let no = json!({ "action": "accept", "content": { "approve": false } });
    let mut call = app.answering("message_send", &letter(), no).await;

    let declined = app.modern(questions(), call.clone()).await;

    assert!(declined["content"][0]["text"].as_str().unwrap().contains("answered no"), "{declined}");
    call["inputResponses"]["confirm"] = yes();
    let refused = app.modern(questions(), call).await;
    assert!(refused["content"][0]["text"].as_str().unwrap().contains("declined"), "{refused}");
    assert_eq!(sent(app.world()).await, 0);
    assert!(newest_entries(app.world()).await.contains("Decline the request from Club Stats"));
    app.world()
        .admin_browser()
        .await
        .get("/dashboard/approvals")
        .await
        .says(200, "Nothing is waiting")
        .says(200, "Declined");
}

#[tokio::test]
async fn the_log_says_who_approved_a_change_and_how() {
    let app = Connected::to(World::new().await).await;
    let world = app.world();
    let newest = async || {
        world.lookup("activity_list", json!({ "action": "message_send" })).await["entries"][0]["approval"].take()
    };

    app.modern(questions(), app.answering("message_send", &letter(), yes()).await).await;
    assert_eq!(newest().await, "Approved by Alex Rivera in answer to the app's question");

    app.shake_hands(cards()).await;
    let pressed = app.mcp().tool("message_send", letter()).await["_meta"][CARD_KEY].take();
    app.mcp().data("message_send", with_token(&letter(), &pressed)).await;
    assert_eq!(newest().await, "Approved by Alex Rivera on the app's card");

    let previewed = app.mcp().data("message_send", letter()).await;
    app.flow.answer(previewed["approvalUrl"].as_str().unwrap(), "Approve").await;
    app.mcp().data("message_send", with_token(&letter(), &previewed["confirm_token"])).await;
    assert_eq!(newest().await, "Approved by Alex Rivera on the approval page");

    let admin = world.admin_browser().await;
    admin.press(CONNECTIONS, "Let it run unattended", &[]).await;
    assert!(confirms_by_token(&app.mcp(), "message_send", letter()).await);
    assert_eq!(newest().await, Value::Null);
    admin.get("/dashboard/activity").await.says(200, "Approved by Alex Rivera on the approval page");
}

#[tokio::test]
async fn switches_within_one_second_are_logged_in_their_order() {
    let app = Connected::to(World::new().await).await;
    let world = app.world();
    let admin = world.admin_browser().await;
    for button in ["Let it run unattended", "Make it ask"].repeat(5) {
        world.advance(SignedDuration::from_millis(3));
        admin.press(CONNECTIONS, button, &[]).await;
    }

    let log = world.lookup("activity_list", json!({ "action": "app_unattended" })).await;

    let entries = log["entries"].as_array().unwrap();
    let verbs = entries.iter().map(|entry| entry["summary"].as_str().unwrap().split(' ').next().unwrap());
    assert_eq!(Vec::from_iter(verbs), ["Make", "Let"].repeat(5));
    assert_eq!(entries[0]["at"], entries[9]["at"]);
}
