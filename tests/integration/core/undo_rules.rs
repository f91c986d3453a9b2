//! An undo keeps the rules of a direct change, and says what it would do. It is Monday 1 March 2027, at 10:00.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{Reply, World};

async fn undo(world: &World, confirmed: &Value) -> Reply {
    world.call("activity_undo", json!({ "activity_id": confirmed["activityId"] })).await
}

async fn refusal(world: &World, confirmed: &Value) -> String {
    undo(world, confirmed).await.problem(409, "conflict")
}

async fn details(world: &World, confirmed: &Value) -> Value {
    undo(world, confirmed).await.ok()["preview"]["details"].take()
}

async fn session(world: &World, start: &str) -> Value {
    world.change("class_create", json!({ "name": "Foil", "start": start })).await["result"]["sessions"][0]["id"].take()
}

fn zoe_in(session: &Value) -> Value {
    json!({ "session": session, "match": { "query": "Zoë Müller" } })
}

#[tokio::test]
async fn a_session_keeps_its_day_once_someone_has_come() {
    let world = World::new().await;
    let session = session(&world, "2027-03-04T18:00").await;
    let moved = world.change("class_update", json!({ "session": session, "start": "2027-03-01T10:15" })).await;
    undo(&world, &moved).await.ok();
    world.change("checkins_record", zoe_in(&session)).await;

    let refusal = refusal(&world, &moved).await;

    assert!(refusal.contains("has check-ins, so its day cannot change"), "{refusal}");
}

#[tokio::test]
async fn a_session_does_not_go_back_to_a_day_that_has_passed() {
    let world = World::new().await;
    let session = session(&world, "2027-03-02T18:00").await;
    let moved = world.change("class_update", json!({ "session": session, "start": "2027-03-09T18:00" })).await;
    world.advance(SignedDuration::from_hours(48));

    assert!(refusal(&world, &moved).await.contains("which has passed"));
}

#[tokio::test]
async fn a_coach_gets_no_seat_whichever_change_is_undone() {
    let world = World::new().await;
    let session = session(&world, "2027-03-09T18:00").await;
    let coach = async |name: &str| world.change("class_update", json!({ "session": session, "coach": name })).await;
    coach("Zoë Müller").await;
    let replaced = coach("Priya Patel").await;
    world.change("bookings_add", zoe_in(&session)).await;
    assert!(refusal(&world, &replaced).await.contains("coaches take no seat"));

    let cancelled = world.change("bookings_cancel", zoe_in(&session)).await;
    undo(&world, &cancelled).await.ok();
    coach("Zoë Müller").await;
    assert!(refusal(&world, &cancelled).await.contains("coaches take no seat"));
}

#[tokio::test]
async fn no_undo_leaves_more_booked_than_there_are_seats() {
    let world = World::new().await;
    let session = session(&world, "2027-03-09T18:00").await;
    world.change("class_update", json!({ "session": session, "capacity": 1 })).await;
    let raised = world.change("class_update", json!({ "session": session, "capacity": 5 })).await;
    world.change("bookings_add", json!({ "session": session, "match": { "query": "maya" } })).await;

    assert!(refusal(&world, &raised).await.contains("Undo those first"));
}

#[tokio::test]
async fn two_members_do_not_come_to_share_a_usa_fencing_id() {
    let world = World::new().await;
    let set = async |member: &str, number: &str| {
        world.change("member_save", json!({ "member": member, "usa_fencing_id": number })).await
    };
    set("Maya Chen", "555").await;
    let second = set("Maya Chen", "556").await;
    set("Zoë Müller", "555").await;

    assert!(refusal(&world, &second).await.contains("already has that USA Fencing id"));

    set("Zoë Müller", "557").await;
    world.change("activity_undo", json!({ "activity_id": second["activityId"] })).await;
    assert_eq!(world.member("Maya Chen").await["usaFencingId"], "555");
}

#[tokio::test]
async fn the_preview_says_where_mail_and_bills_would_go_and_what_is_billed_again() {
    let world = World::with_season().await;
    world.change("member_save", json!({ "name": "Di Eve", "email": "old@example.org" })).await;
    let mailed = world.change("member_save", json!({ "member": "Di Eve", "email": "new@example.org" })).await;
    assert_eq!(details(&world, &mailed).await, json!(["Email: new@example.org → old@example.org"]));

    world.change("membership_set", json!({ "match": { "query": "Di Eve" }, "plan": "Monthly" })).await;
    let cancelled = world.change("membership_cancel", json!({ "member": "Di Eve" })).await;
    let lines = details(&world, &cancelled).await.to_string();
    assert!(lines.contains("Billing: ") && lines.contains("a month"), "{lines}");
    assert!(lines.contains("Next invoice: none → Thu 1 Apr 2027"), "{lines}");

    let link = json!({ "person": "Priya Patel", "relationship": "parent", "pays": true });
    let linked = world.change("family_update", json!({ "member": "Di Eve", "links": [link] })).await;
    let lines = details(&world, &linked).await.to_string();
    assert!(lines.contains("Di Eve · Link to Priya Patel: parent, pays, gets their mail → none"), "{lines}");
}

#[tokio::test]
async fn only_an_admin_sees_the_private_fields_that_an_undo_puts_back() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let form = browser.get(&format!("/dashboard/members/{}/edit", world.member_id("Maya Chen").await)).await;
    assert_eq!(browser.submit(&form, "Save", &[("birthday", "1950-05-05")]).await.status, 200);
    let entry = world.lookup("activity_list", json!({})).await["entries"][0]["id"].take();

    let refused = world.call("activity_undo", json!({ "activity_id": entry })).await;

    assert!(!refused.problem(403, "forbidden").contains("1950"));
    browser.press("/dashboard/activity", "Undo", &[]).await.says(200, "Birthday: 1950-05-05 →");
}

#[tokio::test]
async fn a_refusal_advises_only_what_can_be_done() {
    let world = World::new().await;
    let unchanged = world.change("group_save", json!({ "name": "Foil" })).await;
    assert_eq!(refusal(&world, &unchanged).await, "That change altered nothing, so there is nothing to undo.");

    let added = world.change("member_save", json!({ "name": "Di Eve" })).await;
    let invoice = json!({ "match": { "query": "Di Eve" }, "amount_cents": 500, "description": "Glove" });
    world.change("invoices_create", invoice).await;
    let refusal = refusal(&world, &added).await;
    assert!(refusal.ends_with("That has no undo, so make the change by hand."), "{refusal}");
}
