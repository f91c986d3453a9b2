use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::json;
use shared::engine::principal::Access;
use shared::identity::{LastUse, keys};
use shared::platform::store::Table;

use crate::support::World;

async fn status(world: &World, key: &str) -> u16 {
    world.action(key, "club_summary", &json!({})).send().await.status
}

#[tokio::test]
async fn keys_have_the_specified_form_and_are_stored_only_as_hashes() {
    let world = World::new().await;
    let stored = format!("{:?}", world.stored(&Table::ALL).await);

    let keys = &world.club.keys;
    for (key, prefix) in [(&keys.read, "fo_live_"), (&keys.write, "fo_live_"), (&keys.test, "fo_test_")] {
        assert_eq!(key.strip_prefix(prefix).unwrap().len(), 43);
        assert_eq!(status(&world, key).await, 200);
        assert!(!stored.contains(&key[8..20]));
    }
}

#[tokio::test]
async fn anything_but_a_live_key_gets_the_challenge() {
    let world = World::new().await;
    let key = &world.club.keys.read;
    let challenge = r#"Bearer realm="Fencing Office", resource_metadata="https://office.test/.well-known/oauth-protected-resource/api/mcp", scope="read write""#;

    let wrong = [
        format!("Bearer {key}x"),
        format!("Basic {key}"),
        key.clone(),
        format!("Bearer {}", key.replace("live", "test")),
    ];
    for header in wrong.iter().map(Some).chain([None]) {
        let mut call = world.request("GET", "/api/v1/actions");
        if let Some(header) = header {
            call = call.header("authorization", header);
        }
        let reply = call.send().await;
        reply.problem(401, "unauthorized");
        assert_eq!(reply.header("www-authenticate"), challenge);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_club_has_ten_keys_at_most_even_under_a_race() {
    let world = World::new().await;
    let operator = world.operator().await;
    let create = || keys::create(&world.app, &operator, &operator.tenant().admins[0], "Racer", Access::Read);

    let (made, refused): (Vec<_>, Vec<_>) =
        join_all((0..20).map(|_| create())).await.into_iter().partition(Result::is_ok);

    assert_eq!(made.len(), 7);
    assert!(refused.iter().all(|refusal| refusal.as_ref().unwrap_err().for_models().contains("can have 10 keys")));
    assert_eq!(keys::list(&world.app, &operator).await.unwrap().len(), 10);
    keys::revoke(&world.app, &operator, &made[0].as_ref().unwrap().0.id).await.unwrap();
    create().await.unwrap();
}

#[tokio::test]
async fn revoking_stops_a_key_on_the_next_request_of_a_warm_instance() {
    let world = World::new().await;
    let operator = world.operator().await;
    let confirm = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Late" })).await;

    let listed = keys::list(&world.app, &operator).await.unwrap();
    keys::revoke(&world.app, &operator, &listed.iter().find(|key| key.access == Access::Write).unwrap().id)
        .await
        .unwrap();

    world.call("group_save", confirm).await.problem(401, "unauthorized");
    assert_eq!(status(&world, &world.club.keys.read).await, 200);
}

#[tokio::test]
async fn a_key_is_read_only_once_its_maker_is_no_admin() {
    let world = World::new().await;
    let confirm = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Late" })).await;

    world.edit_club(|club| club.admins.clear()).await;

    assert!(world.call("group_save", confirm).await.problem(403, "forbidden").contains("no longer an admin"));
    for key in [&world.club.keys.write, &world.club.keys.test] {
        let listed = world.request("GET", "/api/v1/actions").bearer(key).send().await.ok();
        assert!(listed["actions"].as_array().unwrap().iter().all(|action| action["risk"] == "lookup"));
        assert_eq!(status(&world, key).await, 200);
    }
}

#[tokio::test]
async fn a_suspended_club_is_refused() {
    let world = World::new().await;
    world.edit_club(|club| club.suspended = true).await;

    assert!(world.call("club_summary", json!({})).await.problem(403, "forbidden").contains("suspended"));
    assert_eq!(status(&world, &world.other.keys.read).await, 200);
}

#[tokio::test]
async fn last_use_is_noted_at_most_every_ten_minutes_across_instances() {
    let mut world = World::new().await;
    let id = keys::list(&world.app, &world.operator().await).await.unwrap()[0].id.clone();
    let start = world.now();

    for (minutes, noted_at) in [(0, 0), (9, 0), (1, 10), (5, 10)] {
        world.advance(SignedDuration::from_mins(minutes));
        world.restart();
        assert_eq!(status(&world, &world.club.keys.read).await, 200);
        let noted = world.app.store.partition(&world.club.id).get::<LastUse>(&id).await.unwrap().unwrap();
        assert_eq!(noted.at, start + SignedDuration::from_mins(noted_at));
    }
}

#[tokio::test]
async fn a_key_gets_120_requests_a_minute_across_instances() {
    let world = World::new().await;
    let instances = [world.other_instances(), world.other_instances()];
    let call =
        |n: usize| world.action(&world.club.keys.read, "groups_list", &json!({})).through(&instances[n % 2]).send();
    world.advance(SignedDuration::from_secs(18));

    for n in 0..120 {
        assert_eq!(call(n).await.status, 200);
    }
    for n in 0..2 {
        let refused = call(n).await;
        refused.problem(429, "rate_limited");
        assert_eq!(refused.header("retry-after"), "42");
    }
    let (_, calls) = world.wire.record(call(0)).await;
    assert!(calls.iter().all(|call| call.operation == "GetItem"), "a flood must cost no writes");
    assert_eq!(status(&world, &world.club.keys.write).await, 200);

    world.advance(SignedDuration::from_secs(42));
    assert_eq!(call(0).await.status, 200);
}
