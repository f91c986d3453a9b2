//! What DynamoDB does and its emulator does not.

use serde_json::{Value, json};
use shared::platform::store::Table;

use crate::support::{Fault, Reply, World};

const TRANSACT: &str = "TransactWriteItems";

/// Confirms a new member while the commit meets a fault.
async fn confirm_under(world: &World, times: usize, fault: Fault) -> (Reply, Value) {
    let arguments = world.previewed(&world.club.keys.write, "member_save", json!({ "name": "Only Once" })).await;
    world.wire.inject(TRANSACT, 0, times, fault);
    let reply = world.call("member_save", arguments.clone()).await;
    assert_eq!(world.wire.heal(), times);
    (reply, arguments)
}

async fn times_made(world: &World) -> (Value, Value) {
    let members = world.lookup("members_search", json!({ "query": "only once" })).await;
    let entries = world.lookup("activity_list", json!({ "action": "member_save" })).await;
    (members["total"].clone(), entries["total"].clone())
}

#[tokio::test]
async fn a_conflict_is_retried() {
    let world = World::new().await;

    let (reply, _) = confirm_under(&world, 4, Fault::Conflict).await;

    assert_eq!(reply.ok()["changed"], true);
    assert_eq!(times_made(&world).await, (json!(1), json!(1)));
}

#[tokio::test]
async fn a_write_that_commits_and_answers_500_is_neither_doubled_nor_reported_as_refused() {
    // Once, the SDK's retry hears the answer. Four times, no attempt does.
    for (times, fault) in [(1, Fault::CommitThenFail), (4, Fault::CommitThenFail), (4, Fault::CommitThenTimeOut)] {
        let world = World::new().await;

        let (reply, _) = confirm_under(&world, times, fault).await;

        assert_eq!(reply.ok()["result"]["id"], world.member_id("Only Once").await);
        assert_eq!(times_made(&world).await, (json!(1), json!(1)));
    }
}

#[tokio::test]
async fn a_write_that_never_commits_is_our_failure_and_leaves_the_token_good() {
    let world = World::new().await;

    let (reply, arguments) = confirm_under(&world, 4, Fault::Fail).await;

    assert_eq!(reply.problem(500, "internal_error"), "The tool failed. Try again, or narrow the request.");
    assert_eq!(times_made(&world).await, (json!(0), json!(0)));
    world.call("member_save", arguments).await.ok();
    assert_eq!(times_made(&world).await, (json!(1), json!(1)));
}

#[tokio::test]
async fn a_retried_count_is_charged_once() {
    let world = World::new().await;
    let limit = shared::platform::rate::Limit::per_minute(10);
    let instance = world.instance(club_office::local::gateway::Function::Rest);

    world.wire.inject("UpdateItem", 0, 1, Fault::CommitThenFail);
    let usage = instance.limiter.charge("budget", limit, 1).await.unwrap();

    assert_eq!((world.wire.heal(), usage.remaining), (1, 9));
    assert_eq!(world.stored(&[Table::Transient]).await.len(), 1);
}

#[tokio::test]
async fn short_pages_lose_no_member() {
    let world = World::new().await;

    world.wire.inject("Query", 0, 20, Fault::Short);
    let found = world.lookup("members_search", json!({})).await;

    assert_eq!((world.wire.heal(), &found["total"]), (20, &json!(30)));
}
