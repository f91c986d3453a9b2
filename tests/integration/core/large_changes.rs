//! Changes that do not fit one transaction.

use std::time::{Duration, Instant};

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::roster::Member;
use shared::engine::pipeline::activity::Activity;
use shared::platform::store::Range;

use crate::support::{Fault, World};

const TRANSACT: &str = "TransactWriteItems";

async fn everyone_to_a_new_group(world: &World) -> Value {
    world.change("group_save", json!({ "name": "Everyone" })).await;
    world
        .previewed(
            &world.club.keys.write,
            "group_add_members",
            json!({ "group": "Everyone", "match": { "all": true } }),
        )
        .await
}

async fn in_group(world: &World) -> u64 {
    world.lookup("members_search", json!({ "match": { "groups": ["Everyone"] } })).await["total"].as_u64().unwrap()
}

async fn newest_entry(world: &World) -> Value {
    world.lookup("activity_list", json!({})).await["entries"][0].take()
}

/// Confirms, with the store failing from the job's second step on.
async fn interrupted(world: &World) {
    let arguments = everyone_to_a_new_group(world).await;
    world.wire.inject(TRANSACT, 2, 4, Fault::Fail);
    let confirmed = world.call("group_add_members", arguments).await.ok();
    assert_eq!((world.wire.heal(), &confirmed["finished"]), (4, &json!(false)));
}

#[tokio::test(flavor = "multi_thread")]
async fn five_thousand_members_are_added_to_a_group() {
    let mut world = World::with_members(5000).await;
    let arguments = everyone_to_a_new_group(&world).await;

    let confirmed = world.call("group_add_members", arguments).await.ok();
    if confirmed["finished"] == false {
        world.work().await;
    }

    assert_eq!(confirmed["result"]["added"], 5000);
    assert_eq!(in_group(&world).await, 5000);
    world.restart();
    assert_eq!(in_group(&world).await, 5000);
    let of_maya = world.lookup("activity_list", json!({ "member": "Maya Chen" })).await;
    assert_eq!((&of_maya["total"], &of_maya["entries"][0]["memberCount"]), (&json!(1), &json!(5000)));
}

#[tokio::test]
async fn the_worker_finishes_an_interrupted_change_once() {
    let world = World::with_members(300).await;
    interrupted(&world).await;
    assert!((1..300).contains(&in_group(&world).await));
    assert_eq!(newest_entry(&world).await["finished"], false);

    world.advance(SignedDuration::from_secs(15));
    let (one, another) = (world.worker(), world.worker());
    let deadline = Instant::now() + Duration::from_secs(60);
    tokio::try_join!(one.run_due(deadline), another.run_due(deadline)).unwrap();

    assert_eq!(in_group(&world).await, 300);
    let entry = newest_entry(&world).await;
    assert_eq!((&entry["finished"], entry.get("skipped")), (&json!(true), None));
    assert_eq!(world.work().await, 0);
}

#[tokio::test]
async fn the_worker_finishes_a_change_whose_request_died() {
    let world = World::with_members(300).await;
    let arguments = everyone_to_a_new_group(&world).await;
    // After the commit, nothing that the request tries reaches the store.
    world.wire.inject(TRANSACT, 1, 99, Fault::Fail);
    world.wire.inject("PutItem", 5, 99, Fault::Fail);
    world.call("group_add_members", arguments).await.ok();
    world.wire.heal();
    assert_eq!(in_group(&world).await, 0);

    world.advance(SignedDuration::from_secs(15));
    world.work().await;

    assert_eq!(in_group(&world).await, 300);
}

#[tokio::test]
async fn another_change_waits_for_a_large_one_and_loses_nothing() {
    let world = World::with_members(300).await;
    let edit = world
        .previewed(&world.club.keys.write, "member_save", json!({ "member": "Maya Chen", "usa_fencing_id": "7" }))
        .await;
    interrupted(&world).await;

    let (edited, _) = tokio::join!(world.call("member_save", edit), world.work());

    assert_eq!(edited.ok()["result"]["groups"], json!(["Everyone", "Youth"]));
    assert_eq!(world.member("Maya Chen").await["usaFencingId"], "7");
    assert_eq!(in_group(&world).await, 300);
}

#[tokio::test]
async fn a_record_altered_behind_the_pipeline_keeps_its_other_fields_and_a_deleted_one_is_reported() {
    let world = World::with_members(300).await;
    interrupted(&world).await;
    let records = world.app.store.partition(&world.club.id);
    let mut members = records.list::<Member>(Range::all()).await.unwrap();
    let (renamed, deleted) = (members.pop().unwrap(), members.pop().unwrap());
    let altered = Member { name: "Altered Directly".to_owned(), ..renamed.value.clone() };
    let writes = [records.save(Some(&renamed), &altered).unwrap(), records.remove(&deleted)];
    assert!(world.app.store.commit(&writes).await.unwrap().is_done());

    world.work().await;

    let saved = records.get::<Member>(&renamed.id).await.unwrap().unwrap();
    assert_eq!((&saved.name, saved.groups.len()), (&altered.name, altered.groups.len() + 1));
    assert!(records.get::<Member>(&deleted.id).await.unwrap().is_none());
    let entries = records.list::<Activity>(Range::all()).await.unwrap();
    assert_eq!(entries.last().unwrap().skipped, 1);
}

#[tokio::test]
async fn staging_outlasts_throttling() {
    let world = World::with_members(120).await;
    let arguments = everyone_to_a_new_group(&world).await;

    world.wire.inject("PutItem", 0, 18, Fault::Throttle);
    let confirmed = world.call("group_add_members", arguments).await.ok();

    assert_eq!((world.wire.heal(), &confirmed["finished"], in_group(&world).await), (18, &json!(true), 120));
}
