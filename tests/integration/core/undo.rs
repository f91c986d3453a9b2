//! `catalogue.rs` shows that undo restores every action's work. These show when it must not.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::activity::activity_undo::ActivityUndo;
use shared::club::groups::group_define::GroupDefine;
use shared::club::members::details::Details;
use shared::engine::action::Risk;
use shared::transfer::merge::Merge;

use crate::support::World;

fn undo_of(confirmed: &Value) -> Value {
    json!({ "activity_id": confirmed["activityId"] })
}

async fn add_mayas(world: &World, group: &str) -> Value {
    world.change("group_add_members", json!({ "group": group, "match": { "query": "maya" } })).await
}

#[tokio::test]
async fn undo_keeps_later_edits_to_other_fields_and_works_once() {
    let world = World::new().await;
    let added = add_mayas(&world, "Foil").await;
    world.change("member_save", json!({ "member": "Maya Chen", "usa_fencing_id": "7" })).await;

    let preview = world.call("activity_undo", undo_of(&added)).await.ok();
    world.change("activity_undo", undo_of(&added)).await;

    assert_eq!(preview["preview"]["summary"], "Undo: Add 3 members to Foil");
    let maya = world.member("Maya Chen").await;
    assert_eq!((&maya["groups"], &maya["usaFencingId"]), (&json!(["Youth"]), &json!("7")));
    assert!(world.call("activity_undo", undo_of(&added)).await.problem(409, "conflict").contains("undone already"));
}

#[tokio::test]
async fn undo_names_the_later_edit_that_is_in_its_way() {
    let world = World::new().await;
    let first = world.change("member_save", json!({ "member": "Maya Chen", "email": "one@example.org" })).await;
    let second = world.change("member_save", json!({ "member": "Maya Chen", "email": "two@example.org" })).await;

    let refusal = world.call("activity_undo", undo_of(&first)).await.problem(409, "conflict");

    assert!(refusal.contains("Maya Chen") && refusal.contains(second["activityId"].as_str().unwrap()), "{refusal}");
    world.change("activity_undo", undo_of(&second)).await;
    world.change("activity_undo", undo_of(&first)).await;
    assert_eq!(world.member("Maya Chen").await["email"], "wei.chen@demo.example");
}

#[tokio::test]
async fn a_record_that_later_changes_build_on_is_not_removed() {
    let world = World::new().await;
    let created = world.change("group_save", json!({ "name": "Camp" })).await;
    let added = add_mayas(&world, "Camp").await;

    assert!(
        world.call("activity_undo", undo_of(&created)).await.problem(409, "conflict").contains("Add 3 members to Camp")
    );

    world.change("activity_undo", undo_of(&added)).await;
    world.change("activity_undo", undo_of(&created)).await;
    world.call("members_search", json!({ "match": { "groups": ["Camp"] } })).await.problem(404, "not_found");
}

#[tokio::test]
async fn undo_neither_refills_a_deleted_group_nor_doubles_a_name() {
    let world = World::new().await;
    let removed = world.change("group_remove_members", json!({ "group": "Youth", "match": { "query": "maya" } })).await;
    let deleted = world.change("group_delete", json!({ "group": "Youth" })).await;
    world.change("group_save", json!({ "name": "youth" })).await;

    assert!(
        world
            .call("activity_undo", undo_of(&removed))
            .await
            .problem(409, "conflict")
            .contains("Delete the group Youth")
    );
    assert!(
        world.call("activity_undo", undo_of(&deleted)).await.problem(409, "conflict").contains("another group called")
    );
}

#[tokio::test]
async fn undo_is_under_the_rules_of_the_action_that_it_reverses() {
    let world = World::new().await;
    let saved = world.change("member_save", json!({ "name": "New Comer" })).await;

    world.edit_club(|club| club.rules.approval_for = [Risk::MoneyOrMinors].into()).await;
    assert!(world.call("activity_undo", undo_of(&saved)).await.ok()["approvalUrl"].is_string());

    world.edit_club(|club| club.rules.tools_off = ["member_save".to_owned()].into()).await;
    world.call("activity_undo", undo_of(&saved)).await.problem(403, "forbidden");

    let settings = world.lookup("activity_list", json!({})).await["entries"][0]["id"].take();
    assert!(
        world
            .call("activity_undo", json!({ "activity_id": settings }))
            .await
            .problem(409, "conflict")
            .contains("no undo")
    );
}

#[tokio::test]
async fn a_large_change_is_undone_whole_for_ninety_days() {
    let world = World::with_members(250).await;
    let before = world.lookup("groups_list", json!({})).await;
    let everyone = |group| json!({ "group": group, "match": { "all": true } });
    let added = world.change("group_add_members", everyone("Foil")).await;

    world.advance(SignedDuration::from_hours(24 * 89));
    world.change("activity_undo", undo_of(&added)).await;
    assert_eq!(world.lookup("groups_list", json!({})).await, before);

    let added = world.change("group_add_members", everyone("Sabre")).await;
    world.advance(SignedDuration::from_hours(24 * 90));
    assert!(world.call("activity_undo", undo_of(&added)).await.problem(409, "conflict").contains("over 90 days"));
}

#[tokio::test]
async fn undo_puts_back_the_member_whom_a_merged_coach_became() {
    let world = World::new().await;
    world.change("member_save", json!({ "name": "Zoe Mueller" })).await;
    let class = json!({ "name": "Foil", "start": "2027-03-09T18:00" });
    let session = world.change("class_create", class).await["result"]["sessions"][0]["id"].take();
    world.change("class_update", json!({ "session": session, "coach": "Zoe Mueller" })).await;
    let second = world.change("class_update", json!({ "session": session, "coach": "Priya Patel" })).await;
    world.apply(&Merge { duplicate: "Zoe Mueller".into(), into: "Zoë Müller".into() }).await;

    world.change("activity_undo", undo_of(&second)).await;

    let zoe = world.member_id("Zoë Müller").await;
    let stored = world.snapshot().await.into_iter().find(|(key, _)| key.contains(" class#")).unwrap().1;
    assert!(stored.contains(&zoe), "{stored}");
    assert!(world.lookup("classes_list", json!({ "to": "2027-03-09" })).await.to_string().contains("Zoë Müller"));
}

#[tokio::test]
async fn undo_puts_members_back_in_a_group_whatever_other_groups_they_have_joined() {
    let world = World::with_members(60).await;
    let before = world.lookup("members_search", json!({ "match": { "groups": ["Youth"] } })).await["total"].take();
    assert!(before.as_u64().unwrap() >= 11);
    let removed =
        world.change("group_remove_members", json!({ "group": "Youth", "match": { "groups": ["Youth"] } })).await;
    add_mayas(&world, "Foil").await;

    world.change("activity_undo", undo_of(&removed)).await;

    assert_eq!(world.lookup("members_search", json!({ "match": { "groups": ["Youth"] } })).await["total"], before);
    assert_eq!(world.member("Maya Chen").await["groups"], json!(["Foil", "Youth"]));
}

#[tokio::test]
async fn a_refusal_names_only_the_change_that_is_in_the_way() {
    let world = World::new().await;
    let first = world.change("member_save", json!({ "member": "Maya Chen", "usa_fencing_id": "1" })).await;
    let second = world.change("member_save", json!({ "member": "Maya Chen", "usa_fencing_id": "2" })).await;
    add_mayas(&world, "Foil").await;

    let refusal = world.call("activity_undo", undo_of(&first)).await.problem(409, "conflict");

    assert!(refusal.contains(second["activityId"].as_str().unwrap()) && !refusal.contains("Foil"), "{refusal}");
}

#[tokio::test]
async fn groups_that_are_kept_by_birth_year_follow_an_undo() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let maya = world.member_id("Maya Chen").await;
    let set_birthday = async |birthday| {
        let form = browser.get(&format!("/dashboard/members/{maya}/edit")).await;
        assert_eq!(browser.submit(&form, "Save", &[("birthday", birthday)]).await.status, 200);
        world.lookup("activity_list", json!({})).await["entries"][0]["id"].as_str().unwrap().to_owned()
    };
    let is_in_group =
        async || world.member("Maya Chen").await["groups"].as_array().unwrap().contains(&json!("Veterans"));
    let birthday =
        async || world.app.store.partition(&world.club.id).get::<Details>(&maya).await.unwrap().unwrap().birthday;
    let before = birthday().await;
    let changed = set_birthday("1950-05-05").await;
    world.apply(&GroupDefine { group: None, name: "Veterans".into(), birth_years: Some((1949, 1951)) }).await;
    assert!(is_in_group().await);

    world.apply(&ActivityUndo { activity_id: changed }).await;

    assert!(!is_in_group().await && birthday().await == before);

    // A key cannot read birthdays, so the worker follows up its undo.
    let deleted = world.change("group_delete", json!({ "group": "Veterans" })).await;
    set_birthday("1951-01-01").await;
    world.change("activity_undo", undo_of(&deleted)).await;
    world.work().await;
    assert!(is_in_group().await);
}
