//! A large change, and the other changes that come while it is staged and saved.

use std::time::Instant;

use club_office::operator::tenants;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::money::Balance;
use shared::club::money::ledger::Invoice;
use shared::club::roster::Member;
use shared::identity::keys;
use shared::platform::store::Range;

use crate::support::{Fault, Reply, World};

const INVOICES: &str = "invoices_create";
/// In the call that comes between a large change's planning and its staging.
const STAGING: &str = "discard-staged";

pub(super) async fn bill_everyone(world: &World, description: &str) -> Value {
    let arguments = json!({ "match": { "all": true }, "description": description, "amount_cents": 500 });
    world.previewed(&world.club.keys.write, INVOICES, arguments).await
}

/// Confirms, with the store failing from the second step on. Returns how many invoices were acknowledged.
pub(super) async fn confirm_in_part(world: &World, confirm: &Value) -> usize {
    world.wire.inject("TransactWriteItems", 2, 4, Fault::Fail);
    let confirmed = world.call(INVOICES, confirm.clone()).await.ok();
    assert_eq!((world.wire.heal(), &confirmed["finished"]), (4, &json!(false)));
    created(&confirmed)
}

fn created(confirmed: &Value) -> usize {
    confirmed["result"]["created"].as_u64().unwrap() as usize
}

pub(super) async fn invoices(world: &World) -> usize {
    world.app.store.partition(&world.club.id).list::<Invoice>(Range::all()).await.unwrap().len()
}

async fn members(world: &World) -> Vec<Member> {
    let stored = world.app.store.partition(&world.club.id).list::<Member>(Range::all()).await.unwrap();
    stored.into_iter().map(|member| member.value).collect()
}

async fn check_in(world: &World, member: &str) {
    assert_eq!(world.change("checkins_record", json!({ "member_ids": [member] })).await["result"]["recorded"], 1);
}

/// Every payer owes, and these have been checked in.
async fn assert_both_are_stored(world: &World, created: usize, came: &[&Member]) {
    let members = members(world).await;
    let owing = members.iter().filter(|member| Balance::of(member).is_some()).count();
    assert_eq!((invoices(world).await, owing), (created, created));
    let checked_in = members.iter().filter(|member| member.last_checkin == Some(world.now()));
    assert_eq!(checked_in.count(), came.len());
    let newest = world.lookup("activity_list", json!({ "action": INVOICES })).await["entries"][0].take();
    assert_eq!((&newest["finished"], newest.get("skipped")), (&json!(true), None));
}

#[tokio::test]
async fn a_check_in_neither_throws_the_staging_away_nor_waits_for_the_saving() {
    let world = World::with_members(150).await;
    let members = members(&world).await;
    let payers = Vec::from_iter(members.iter().filter(|member| *member.payer() == member.id).take(2));
    let confirm = bill_everyone(&world, "Levy").await;
    let staging = world.wire.hold(STAGING);
    let (created, calls) = world
        .wire
        .record(async {
            let early = staging.meanwhile(async {
                check_in(&world, &payers[0].id).await;
                world.wire.inject("TransactWriteItems", 2, 4, Fault::Fail);
            });
            created(&tokio::join!(world.call(INVOICES, confirm), early).0.ok())
        })
        .await;
    assert_eq!(calls.iter().filter(|call| call.input.to_string().contains(STAGING)).count(), 1);

    check_in(&world, &payers[1].id).await;
    assert!(world.operator().await.tenant().state.job.is_some());

    world.work().await;
    assert_both_are_stored(&world, created, &payers).await;
}

/// `LARGE_MEMBERS=16000` makes a long run, which prints its times.
#[tokio::test(flavor = "multi_thread")]
async fn the_door_stays_open_while_a_throttled_club_is_invoiced() {
    let world = World::with_members(std::env::var("LARGE_MEMBERS").map_or(300, |count| count.parse().unwrap())).await;
    let members = members(&world).await;
    let confirm = bill_everyone(&world, "Levy").await;
    world.wire.limit_writes(1000);
    let started = Instant::now();
    let (finished, has_finished) = tokio::sync::watch::channel(false);
    let billing = async {
        let created = created(&world.call(INVOICES, confirm).await.ok());
        println!("answered after {:?}", started.elapsed());
        while world.operator().await.tenant().state.job.is_some() {
            world.work().await;
        }
        finished.send_replace(true);
        created
    };
    let door = async {
        let mut came = Vec::new();
        for member in members.iter().take(50).take_while(|_| !*has_finished.borrow()) {
            let asked = Instant::now();
            check_in(&world, &member.id).await;
            println!("checked in within {:?}", asked.elapsed());
            came.push(member);
            tokio::time::sleep(std::time::Duration::from_millis(members.len().min(2000) as u64)).await;
        }
        came
    };

    let (created, came) = tokio::join!(billing, door);

    println!("saved after {:?}", started.elapsed());
    assert!(came.len() > 1);
    assert_both_are_stored(&world, created, &came).await;
}

#[tokio::test]
async fn a_request_commits_a_large_change_without_staging_it_in_the_store() {
    let world = World::with_members(600).await;
    let confirm = bill_everyone(&world, "Levy").await;
    world.wire.inject("TransactWriteItems", 1, 99, Fault::Fail);

    let (confirmed, calls) = world.wire.record(world.call(INVOICES, confirm)).await;

    world.wire.heal();
    let writes = calls.iter().filter(|call| matches!(&*call.operation, "PutItem" | "TransactWriteItems"));
    assert!(writes.map(|call| call.units).sum::<f64>() < 40.0);
    world.work().await;
    assert_eq!(invoices(&world).await, created(&confirmed.ok()));
    assert!(!world.snapshot().await.keys().any(|key| key.contains("/staged/")));
}

#[tokio::test]
async fn erasing_someone_whom_a_staged_change_names_loses_nothing_that_is_acknowledged() {
    let world = World::with_members(150).await;
    world.change("member_save", json!({ "name": "Ottoline Vasquez", "status": "contact" })).await;
    let gone = world.member_id("Ottoline Vasquez").await;
    let arguments =
        json!({ "match": { "status": "active" }, "description": "Gift for Ottoline Vasquez", "amount_cents": 500 });
    let confirm = world.previewed(&world.club.keys.write, INVOICES, arguments.clone()).await;
    let staging = world.wire.hold(STAGING);

    let (refused, ()) = tokio::join!(world.call(INVOICES, confirm), staging.meanwhile(world.erase(&gone)));

    // The erasure took the preview that named her, so nothing is acknowledged and nothing is left staged.
    refused.problem(409, "token_expired");
    assert_eq!(invoices(&world).await, 0);
    assert!(!world.snapshot().await.values().any(|stored| stored.contains("Ottoline")));
    let confirmed = world.change(INVOICES, arguments).await;
    assert!(confirmed["finished"] == true && created(&confirmed) > 40);
    assert_eq!(invoices(&world).await, created(&confirmed));
}

#[tokio::test]
async fn a_repeated_confirm_is_told_how_far_its_own_change_has_come() {
    let world = World::with_members(150).await;
    let confirm = bill_everyone(&world, "Levy").await;
    confirm_in_part(&world, &confirm).await;

    let during = world.call(INVOICES, confirm.clone()).await.problem(409, "token_used");
    world.work().await;
    let after = world.call(INVOICES, confirm).await.problem(409, "token_used");

    assert!(during.contains("still being saved: 1 of its"), "{during}");
    assert!(!after.contains("still"), "{after}");
}

/// Confirms a small change behind a large one, and does something once it is waiting.
async fn waiting_while(world: &World, something: impl Future<Output = ()>) -> Reply {
    let small = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Late" })).await;
    confirm_in_part(world, &bill_everyone(world, "Levy").await).await;
    let meanwhile = async {
        world.wire.after_calls(8).await;
        something.await;
        shared::engine::pipeline::finish_job(&world.app, &world.club.id, &|_| {}).await.unwrap();
    };
    let (reply, ()) = tokio::join!(world.call("group_save", small), meanwhile);
    assert!(!world.snapshot().await.values().any(|record| record.contains("Late")));
    reply
}

#[tokio::test]
async fn a_confirm_that_waits_is_refused_once_its_key_is_revoked() {
    let world = World::with_members(150).await;
    let revoke = async {
        let operator = world.operator().await;
        for key in keys::list(&world.app, &operator).await.unwrap() {
            keys::revoke(&world.app, &operator, &key.id).await.unwrap();
        }
    };
    waiting_while(&world, revoke).await.problem(401, "unauthorized");
}

#[tokio::test]
async fn a_confirm_that_waits_is_refused_once_its_club_is_suspended() {
    let world = World::with_members(150).await;
    let suspend = async { tenants::set_suspended(&world.app, world.operator().await.tenant(), true).await.unwrap() };
    assert!(waiting_while(&world, suspend).await.problem(403, "forbidden").contains("suspended"));
}

#[tokio::test]
async fn a_large_change_is_refused_if_its_key_is_revoked_while_it_is_staged() {
    let world = World::with_members(150).await;
    let confirm = bill_everyone(&world, "Levy").await;
    let staging = world.wire.hold(STAGING);
    let revoke = staging.meanwhile(async {
        let operator = world.operator().await;
        for key in keys::list(&world.app, &operator).await.unwrap() {
            keys::revoke(&world.app, &operator, &key.id).await.unwrap();
        }
    });

    tokio::join!(world.call(INVOICES, confirm), revoke).0.problem(401, "unauthorized");

    world.advance(SignedDuration::from_hours(1));
    world.work().await;
    assert_eq!(invoices(&world).await, 0);
    assert!(!world.snapshot().await.keys().any(|key| key.contains("/staged/")));
}

#[tokio::test]
async fn reads_and_counters_outlast_throttling() {
    let mut world = World::new().await;
    for operation in ["GetItem", "BatchGetItem", "Query", "UpdateItem"] {
        world.restart();
        if operation == "BatchGetItem" {
            world.lookup("groups_list", json!({})).await;
        }
        world.wire.inject(operation, 0, 20, Fault::Throttle);
        assert_eq!(world.lookup("members_search", json!({})).await["total"], 30);
        assert_eq!(world.wire.heal(), 20, "{operation}");
    }
}
