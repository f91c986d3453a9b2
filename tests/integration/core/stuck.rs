//! Stored state that has gone wrong is an alarm and an error, and the operator can get past it.

use club_office::operator::{backup, tenants};
use serde_json::json;
use shared::club::roster::Member;
use shared::engine::pipeline;
use shared::platform::store::Range;

use super::waiting::{bill_everyone, confirm_in_part, invoices};
use crate::accounts::log::Log;
use crate::support::World;

/// A large change of two files, whose first is lost after one step. Returns how many invoices it acknowledged.
async fn lose_a_staged_file(world: &World) -> usize {
    let created = confirm_in_part(world, &bill_everyone(world, "Levy").await).await;
    let mut staged = world.app.files.list(&format!("shared/{}/staged/", world.club.id)).await.unwrap();
    staged.sort();
    assert_eq!(staged.len(), 2);
    world.app.files.delete(&staged[0]).await.unwrap();
    created
}

#[tokio::test]
async fn a_missing_part_is_an_alarm_and_the_operator_can_end_the_job_saying_what_was_saved() {
    let world = World::with_members(400).await;
    let created = lose_a_staged_file(&world).await;
    let log = Log::start();

    world.work().await;

    assert!(log.text().contains(r#""alarm":"a part of a large change cannot be read""#));
    let entry = async || world.lookup("activity_list", json!({})).await["entries"][0].take();
    assert_eq!(entry().await["finished"], false);

    let ended = pipeline::end_job(&world.app, &world.club.id).await.unwrap().unwrap();

    assert!(ended.parts_lost == 11 && ended.parts > 12 && ended.kinds.contains("invoice"));
    assert!((1..created).contains(&invoices(&world).await));
    assert!(entry().await["summary"].as_str().unwrap().contains("incomplete: 11 of its"));
    world.change("group_save", json!({ "name": "Open again" })).await;
}

#[tokio::test]
async fn a_club_with_a_stuck_job_can_be_suspended_backed_up_and_deleted() {
    let world = World::with_members(400).await;
    lose_a_staged_file(&world).await;
    let club = async || tenants::find(&world.app, "demo").await;

    tenants::set_suspended(&world.app, &club().await.unwrap(), true).await.unwrap();
    world.call("club_summary", json!({})).await.problem(403, "forbidden");

    let contents = backup::back_up(&world.app, "demo", &world.folder.path().join("demo.zip")).await.unwrap();
    assert!(contents.unfinished.unwrap().starts_with("1 of its"));

    tenants::delete(&world.app, &world.services, &club().await.unwrap()).await.unwrap();
    assert!(club().await.is_err());
    assert!(!world.snapshot().await.keys().any(|key| key.contains(&*world.club.id)));
}

#[tokio::test]
async fn a_roster_that_does_not_match_its_head_is_not_served_until_it_is_recounted() {
    let world = World::new().await;
    let records = world.app.store.partition(&world.club.id);
    let lost = records.list::<Member>(Range::all()).await.unwrap().pop().unwrap();
    assert!(world.app.store.commit(&[records.remove(&lost)]).await.unwrap().is_done());
    let log = Log::start();

    world.call("members_search", json!({})).await.problem(500, "internal_error");

    assert!(log.text().contains(r#""alarm":"a roster does not match the sum in its head""#));
    world.work().await;
    assert_eq!(world.lookup("members_search", json!({})).await["total"], 29);
}
