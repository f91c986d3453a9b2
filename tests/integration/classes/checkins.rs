use serde_json::{Value, json};

use super::{book, check_in, class, column, in_session, undo_of};
use crate::support::World;

const MAYA: &str = "Maya Chen";
const NOW: &str = "2027-03-01T10:00:00-05:00";

async fn last(world: &World, name: &str) -> Value {
    world.member(name).await["lastCheckin"].take()
}

#[tokio::test]
async fn last_nights_check_in_leaves_todays_as_the_last_and_a_repeat_adds_nothing() {
    let world = World::new().await;
    let last_night = json!({ "session": class(&world, json!({ "start": "2027-02-28T19:00" })).await[0] });

    check_in(&world, &[MAYA], json!({})).await;
    check_in(&world, &[MAYA], last_night.clone()).await;
    for repeat in
        [json!({}), json!({ "date": "2027-02-28" }), json!({ "session": "foil", "date": "2027-02-28" }), last_night]
    {
        assert_eq!(check_in(&world, &[MAYA], repeat).await["result"]["recorded"], 0);
    }

    assert_eq!(last(&world, MAYA).await, NOW);
    let listed = world.lookup("list_checkins", json!({})).await;
    assert_eq!([&listed["from"], &listed["to"]], ["2027-01-31", "2027-03-01"]);
    assert_eq!(column(&listed["checkins"], "at"), [NOW, "2027-02-28T19:00:00-05:00"]);
    assert_eq!(column(&listed["checkins"], "className"), ["null", "Foil"]);
}

#[tokio::test]
async fn undo_keeps_the_last_check_in_right() {
    let world = World::new().await;
    let today = check_in(&world, &[MAYA], json!({})).await;
    check_in(&world, &["Leo Chen"], json!({})).await;
    let earlier = check_in(&world, &[MAYA], json!({ "date": "2027-02-28" })).await;

    // Putting back "never" would be wrong while the earlier day's check-in stands.
    let refusal = world.call("activity_undo", undo_of(&today)).await.problem(409, "conflict");
    assert!(refusal.contains(earlier["activityId"].as_str().unwrap()), "{refusal}");
    world.change("activity_undo", undo_of(&earlier)).await;
    assert_eq!(last(&world, MAYA).await, NOW);
    world.change("activity_undo", undo_of(&today)).await;

    assert_eq!(last(&world, MAYA).await, Value::Null);
    assert_eq!(column(&world.lookup("checkins_list", json!({})).await["checkins"], "name"), ["Leo Chen"]);
}

#[tokio::test]
async fn who_has_not_been_in_for_a_month_is_one_lookup_in_the_clubs_own_days() {
    let world = World::new().await;
    // Already 1 February in UTC.
    class(&world, json!({ "start": "2027-01-31T21:00" })).await;
    check_in(&world, &[MAYA], json!({ "session": "Foil 2027-01-31" })).await;
    check_in(&world, &["Leo Chen"], json!({ "date": "2027-02-01" })).await;

    let filter = json!({ "no_checkin_since": "2027-02-01", "family_of": MAYA });
    let absent = world.lookup("members_search", json!({ "match": filter })).await;

    assert_eq!(column(&absent["members"], "name"), [MAYA, "Wei Chen"]);
    let ever = json!({ "from": "1900-01-01", "to": "2199-12-31", "match": { "query": "maya" } });
    assert_eq!(column(&world.lookup("checkins_list", ever).await["checkins"], "date"), ["2027-01-31"]);
}

#[tokio::test]
async fn check_ins_follow_a_moved_session_and_then_hold_it_to_its_day() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "repeat": { "until": "2027-03-16" } })).await;
    book(&world, &sessions[0], &[MAYA, "Leo Chen"]).await;
    world.change("class_update", json!({ "session": sessions[0], "start": "2027-03-01T18:00" })).await;
    check_in(&world, &["Wei Chen"], json!({})).await;

    world.change("checkins_record", json!({ "session": "foil", "match": { "booked_in": sessions[0] } })).await;

    assert_eq!(world.lookup("checkins_list", json!({ "session": sessions[0] })).await["total"], 2);
    assert_eq!(last(&world, MAYA).await, NOW);
    let again = world.call("class_update", json!({ "session": sessions[0], "start": "2027-03-02T18:00" })).await;
    assert!(again.problem(409, "conflict").contains("has check-ins"));
    world.set_time("2027-03-04T15:00:00Z");
    assert_eq!(check_in(&world, &[MAYA], json!({ "session": sessions[0] })).await["result"]["recorded"], 0);

    world.change("class_cancel", json!({ "session": sessions[1] })).await;
    world.set_time("2027-03-16T23:00:00Z");
    let cancelled = world.call("checkins_record", in_session(&world, &sessions[1], &[MAYA]).await).await;
    assert!(cancelled.problem(409, "conflict").contains("is cancelled"));
}
