use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::World;

const ADD: &str = "group_add_members";

fn mayas_to_adults() -> Value {
    json!({ "group": "adults", "match": { "query": "maya" } })
}

async fn entries(world: &World) -> Value {
    world.lookup("activity_list", json!({ "action": ADD })).await
}

#[tokio::test]
async fn a_preview_changes_nothing_and_its_confirm_makes_the_change() {
    let world = World::new().await;
    let id = world.member_id("Maya Chen").await;
    let mut arguments = json!({ "group": "Adults", "member_ids": [id] });
    let before = world.snapshot().await;

    let preview = world.call(ADD, arguments.clone()).await.ok();
    let token = preview["confirm_token"].clone();
    let expected = json!({
        "changed": false, "action": ADD, "preview": { "summary": "Add 1 member to Adults", "details": ["Maya Chen"] },
        "confirm_token": token, "expiresAt": "2027-03-01T15:10:00Z",
    });
    assert_eq!(preview, expected);
    assert_eq!(world.snapshot().await, before);

    arguments["confirm_token"] = token;
    let confirmed = world.call(ADD, arguments).await.ok();
    let entry = &entries(&world).await["entries"][0];
    let result = json!({ "group": "Adults", "added": 1, "skipped": 0 });
    assert_eq!(confirmed, json!({ "changed": true, "action": ADD, "activityId": entry["id"], "result": result }));
    assert_eq!(world.member(&id).await["groups"], json!(["Adults", "Youth"]));
    assert_eq!(
        [&entry["actor"], &entry["app"], &entry["summary"]],
        ["Alex Rivera", "Demo write key", "Add 1 member to Adults"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_simultaneous_confirms_make_one_change() {
    let world = World::new().await;
    let key = &world.club.keys.write;
    let arguments = world.previewed(key, ADD, mayas_to_adults()).await;
    let instances: Vec<_> = (0..4).map(|_| world.other_instances()).collect();

    let replies = join_all((0..20).map(|n| world.action(key, ADD, &arguments).through(&instances[n % 4]).send())).await;

    let (done, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!(done.len(), 1);
    let activity = done[0].json()["activityId"].as_str().unwrap().to_owned();
    assert!(refused.iter().all(|reply| reply.problem(409, "token_used").contains(&activity)));
    assert_eq!(entries(&world).await["total"], 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_simultaneous_changes_that_do_not_clash_are_all_made() {
    let world = World::new().await;
    let (key, id) = (&world.club.keys.write, world.member_id("Maya Chen").await);
    let mut confirms = Vec::new();
    for n in 0..20 {
        world.change("group_save", json!({ "name": format!("Team {n}") })).await;
        confirms.push(world.previewed(key, ADD, json!({ "group": format!("Team {n}"), "member_ids": [id] })).await);
    }
    let instances: Vec<_> = (0..4).map(|_| world.other_instances()).collect();

    let confirms = confirms.iter().zip(instances.iter().cycle());
    let replies =
        join_all(confirms.map(|(arguments, through)| world.action(key, ADD, arguments).through(through).send())).await;

    assert!(replies.iter().all(|reply| reply.ok()["changed"] == true));
    assert_eq!(world.member(&id).await["groups"].as_array().unwrap().len(), 21);
}

#[tokio::test]
async fn a_token_is_bound_to_its_arguments_action_and_key() {
    let world = World::new().await;
    let arguments = world.previewed(&world.club.keys.write, ADD, mayas_to_adults()).await;
    let before = world.snapshot().await;

    let mut other_group = arguments.clone();
    other_group["group"] = json!("Foil");
    world.call(ADD, other_group).await.problem(409, "token_mismatch");
    world.call("group_remove_members", arguments.clone()).await.problem(409, "token_mismatch");
    for key in [&world.club.keys.test, &world.other.keys.write] {
        world.action(key, ADD, &arguments).send().await.problem(409, "token_expired");
    }
    let mut invented = arguments.clone();
    invented["confirm_token"] = json!("yes");
    world.call(ADD, invented).await.problem(409, "token_expired");

    assert_eq!(world.snapshot().await, before);
    assert_eq!(world.call(ADD, arguments).await.ok()["result"]["added"], 3);
}

#[tokio::test]
async fn a_confirm_is_refused_when_its_effect_differs_from_the_preview() {
    let world = World::new().await;
    let arguments = world.previewed(&world.club.keys.write, ADD, mayas_to_adults()).await;
    world.change("member_save", json!({ "name": "Maya Newcomer" })).await;
    let before = world.snapshot().await;

    world.call(ADD, arguments).await.problem(409, "token_stale");

    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn a_confirm_is_refused_when_a_name_has_come_to_mean_another_group() {
    let world = World::new().await;
    let arguments = json!({ "group": "Foil", "match": { "query": "maya" } });
    let arguments = world.previewed(&world.club.keys.write, ADD, arguments).await;
    world.change("group_save", json!({ "name": "Foil", "rename_to": "Old foil" })).await;
    assert!(world.call(ADD, arguments.clone()).await.problem(409, "token_stale").contains("No group called"));

    world.change("group_save", json!({ "name": "Foil" })).await;
    world.call(ADD, arguments).await.problem(409, "token_stale");
    assert_eq!(entries(&world).await["total"], 0);
}

#[tokio::test]
async fn an_unrelated_edit_neither_spoils_the_preview_nor_is_lost() {
    let world = World::new().await;
    let arguments = world.previewed(&world.club.keys.write, ADD, mayas_to_adults()).await;
    world.change("member_save", json!({ "member": "Maya Chen", "usa_fencing_id": "42" })).await;

    world.call(ADD, arguments).await.ok();

    let maya = world.member("Maya Chen").await;
    assert_eq!((&maya["usaFencingId"], &maya["groups"]), (&json!("42"), &json!(["Adults", "Youth"])));
}

#[tokio::test]
async fn a_token_lasts_ten_minutes() {
    let world = World::new().await;
    let early = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Early" })).await;
    let late = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Late" })).await;

    world.advance(SignedDuration::from_secs(599));
    world.call("group_save", early).await.ok();
    world.advance(SignedDuration::from_secs(1));
    world.call("group_save", late).await.problem(409, "token_expired");
}

#[tokio::test]
async fn a_test_key_spends_its_token_and_changes_nothing() {
    let world = World::new().await;
    let key = &world.club.keys.test;
    let before = world.snapshot().await;
    let arguments = world.previewed(key, ADD, mayas_to_adults()).await;

    let simulated = world.action(key, ADD, &arguments).send().await.ok();

    let expected = json!({
        "test": true, "changed": false, "action": ADD,
        "preview": { "summary": "Add 3 members to Adults", "details": ["Maya Álvarez", "Maya Chen", "Maya Patel"] },
        "message": "Test key: this passed every check, but nothing was changed, charged or sent. A live key would have made this change.",
    });
    assert_eq!(simulated, expected);
    world.action(key, ADD, &arguments).send().await.problem(409, "token_used");
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn two_spellings_of_the_same_arguments_share_a_token() {
    let world = World::new().await;
    let token = &world.previewed(&world.club.keys.write, ADD, mayas_to_adults()).await["confirm_token"];

    let respelled =
        json!({ "confirm_token": token, "member_ids": null, "match": "{\"query\":\"maya\"}", "group": "adults" });

    assert_eq!(world.call(ADD, respelled).await.ok()["changed"], true);
}
