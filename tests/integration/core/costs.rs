//! Waits and capacity units, which do not vary with the machine.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::World;

/// The reply, its waits, and a line that gives those with its units.
async fn cost(world: &World, action: &str, arguments: &Value) -> (Value, usize, String) {
    let (reply, calls) = world.wire.record_with_waits(world.call(action, arguments.clone())).await;
    let units = |is_read: bool| {
        let calls = calls.iter().filter(|call| tests::capacity::is_read(&call.operation) == is_read);
        calls.map(|call| call.units).sum::<f64>()
    };
    let waits = calls.iter().map(|call| call.wait).max().unwrap();
    (reply.ok(), waits, format!("{waits} waits, {} read units, {} write units", units(true), units(false)))
}

#[tokio::test]
async fn no_warm_action_waits_more_than_three_times_or_takes_more_units_than_it_did() {
    let (world, mut costs) = (World::for_examples().await, BTreeMap::new());

    for action in shared::subjects::club_catalogue().all() {
        // Within one key's budget, and within the ten minutes for which its use stays noted.
        world.advance(jiff::SignedDuration::from_secs(5));
        let (name, mut arguments) = (action.about.name, world.example(action).await);
        world.lookup("groups_list", json!({})).await;
        let (reply, mut waits, line) = cost(&world, name, &arguments).await;
        costs.insert(name.to_owned(), line);
        if action.is_change() {
            arguments["confirm_token"] = reply["confirm_token"].clone();
            let (_, confirm_waits, line) = cost(&world, name, &arguments).await;
            waits = waits.max(confirm_waits);
            costs.insert(format!("{name}, confirmed"), line);
        }
        assert!(waits <= 3, "{name} waits {waits} times");
    }

    insta::assert_json_snapshot!(costs);
}

#[tokio::test]
async fn an_undo_of_records_outside_the_roster_waits_three_times() {
    let world = World::new().await;
    let made =
        world.change("class_create", json!({ "name": "Foil", "start": "2027-03-09T18:00", "minutes": 60 })).await;
    let booking = json!({ "session": "Foil", "match": { "query": "maya" } });
    let booked = world.change("bookings_add", booking).await;

    for change in [booked, made] {
        let mut undo = json!({ "activity_id": change["activityId"] });
        let (previewed, preview_waits, _) = cost(&world, "activity_undo", &undo).await;
        undo["confirm_token"] = previewed["confirm_token"].clone();
        assert_eq!((preview_waits, cost(&world, "activity_undo", &undo).await.1), (3, 3));
    }
}

#[tokio::test]
async fn later_changes_to_many_people_add_no_wait_to_an_undo() {
    let world = World::with_members(110).await;
    let added = world.change("member_save", json!({ "name": "Ada Pike" })).await;
    let made = world.change("group_save", json!({ "name": "Camp" })).await;
    for subject in ["One", "Two"] {
        world.change("message_send", json!({ "match": { "all": true }, "subject": subject, "body": "Hello" })).await;
    }
    world.change("group_add_members", json!({ "group": "Adults", "match": { "all": true } })).await;

    assert_eq!(cost(&world, "activity_undo", &json!({ "activity_id": made["activityId"] })).await.1, 3);
    let refused = world.call("activity_undo", json!({ "activity_id": added["activityId"] })).await;
    assert!(refused.problem(409, "conflict").contains("to Adults"), "{}", refused.text());
}
