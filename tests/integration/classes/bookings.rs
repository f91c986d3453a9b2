use serde_json::json;

use super::{book, class, column, ids, in_session, listed, merged, preview, sent, standing, undo_of};
use crate::support::{Reply, World};

const ADD: &str = "bookings_add";
const ZOE: &str = "Zoë Müller";
const WEI: &str = "Wei Chen";
const PRIYA: &str = "Priya Patel";
const JOSE: &str = "José Álvarez";

/// Previews a booking for each of two members, then confirms both at once on different instances.
async fn race(world: &World, session: &str) -> [Reply; 2] {
    let (key, other) = (&world.club.keys.write, world.other_instances());
    let zoe = world.previewed(key, ADD, in_session(world, session, &[ZOE]).await).await;
    let wei = world.previewed(key, ADD, in_session(world, session, &[WEI]).await).await;
    tokio::join!(world.action(key, ADD, &zoe).send(), world.action(key, ADD, &wei).through(&other).send()).into()
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_bookings_for_the_last_seat_one_is_stale_and_then_previews_as_waitlist() {
    let world = World::new().await;
    let session = &class(&world, json!({ "capacity": 1 })).await[0];

    let [zoe, wei] = race(&world, session).await;

    let (winner, loser, refused) = if zoe.status == 200 { (ZOE, WEI, wei) } else { (WEI, ZOE, zoe) };
    refused.problem(409, "token_stale");
    assert_eq!(standing(&world, session).await, [format!("{winner} booked")]);
    let again = preview(&world, ADD, in_session(&world, session, &[loser]).await).await;
    assert!(again.contains("Put 1 on the waitlist for Foil on Tue 9 Mar 2027 at 18:00"), "{again}");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_bookings_for_two_seats_both_confirm() {
    let world = World::new().await;
    let session = &class(&world, json!({ "capacity": 2 })).await[0];

    for reply in race(&world, session).await {
        assert_eq!(reply.ok()["result"]["booked"], 1);
    }

    assert_eq!(listed(&world, "booked").await, ["2"]);
}

#[tokio::test]
async fn a_booking_is_refused_if_its_session_was_cancelled_or_moved_since_the_preview() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "repeat": { "until": "2027-03-16" } })).await;
    let overtakers = [("class_cancel", json!({})), ("class_update", json!({ "start": "2027-03-16T19:00" }))];

    for (session, (action, more)) in sessions.iter().zip(overtakers) {
        let confirm = world.previewed(&world.club.keys.write, ADD, in_session(&world, session, &[ZOE]).await).await;
        world.change(action, merged(json!({ "session": session }), more)).await;

        world.call(ADD, confirm).await.problem(409, "token_stale");
        assert!(standing(&world, session).await.is_empty());
    }
    assert!(sent(&world).await.is_empty());
}

#[tokio::test]
async fn the_first_in_line_gets_a_freed_seat_and_is_told_and_coaches_take_none() {
    let world = World::new().await;
    let session = &class(&world, json!({ "capacity": 2, "coach": "Alex Rivera" })).await[0];
    let added = book(&world, session, &["Alex Rivera", ZOE, WEI, "Maya Patel", JOSE]).await;
    assert_eq!(added["result"], json!({ "booked": 2, "waiting": 2, "skipped": 1, "sessionCount": 1 }));
    assert_eq!(book(&world, session, &[ZOE, JOSE]).await["result"]["skipped"], 2);

    let cancelled = world.change("bookings_cancel", in_session(&world, session, &[ZOE]).await).await;

    assert_eq!(cancelled["result"]["promoted"], json!(ids(&world, &["Maya Patel"]).await));
    let expected = ["Wei Chen booked", "Maya Patel booked", "José Álvarez waiting", "Zoë Müller cancelled"];
    assert_eq!(standing(&world, session).await, expected);
    let mail = sent(&world).await;
    assert_eq!(Vec::from_iter(mail.iter().map(|mail| &mail.to)), ["priya.patel@demo.example"]);
    assert!(mail[0].body.contains("Maya Patel now has a seat in Foil on Tue 9 Mar 2027 at 18:00."), "{}", mail[0].body);

    book(&world, session, &[ZOE]).await;
    let waiting = world.lookup("list_bookings", json!({ "session": session, "status": "waiting" })).await;
    assert_eq!(column(&waiting["bookings"], "name"), [JOSE, ZOE]);
    assert_eq!(column(&waiting["bookings"], "position"), ["1", "2"]);
}

#[tokio::test]
async fn more_seats_or_a_new_coach_move_the_line_and_fewer_seats_turn_nobody_out() {
    let world = World::new().await;
    let session = &class(&world, json!({ "capacity": 1 })).await[0];
    book(&world, session, &[ZOE, WEI, PRIYA, JOSE]).await;

    world.change("class_update", json!({ "session": session, "capacity": 2 })).await;
    assert_eq!(Vec::from_iter(sent(&world).await.iter().map(|mail| &mail.to)), ["wei.chen@demo.example"]);
    world.change("class_update", json!({ "session": session, "coach": ZOE, "notify": false })).await;
    assert_eq!(Vec::from_iter(sent(&world).await.iter().map(|mail| &mail.to)), ["priya.patel@demo.example"]);

    let expected = ["Wei Chen booked", "Priya Patel booked", "José Álvarez waiting", "Zoë Müller cancelled"];
    assert_eq!(standing(&world, session).await, expected);
    let fewer = world.call("class_update", json!({ "session": session, "capacity": 1 })).await;
    assert!(fewer.problem(409, "conflict").contains("has 2 booked"));
}

#[tokio::test]
async fn a_series_is_booked_and_released_to_a_date() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "capacity": 1, "repeat": { "until": "2027-04-06" } })).await;
    book(&world, &sessions[1], &[WEI]).await;
    world.change("class_cancel", json!({ "session": sessions[2] })).await;
    let until = async |session, date| merged(in_session(&world, session, &[ZOE]).await, json!({ "until": date }));

    let shown = preview(&world, ADD, until(&sessions[0], "2027-03-30").await).await;
    assert!(shown.contains("Zoë Müller: booked for 2 sessions, and on the waitlist for Tue 16 Mar 2027"), "{shown}");
    world.change(ADD, until(&sessions[0], "2027-03-30").await).await;
    world.change("bookings_cancel", until(&sessions[1], "2027-03-23").await).await;

    let hers = world.lookup("bookings_list", json!({ "match": { "query": "zoe muller" } })).await;
    assert_eq!(column(&hers["bookings"], "sessionId"), [0, 1, 3].map(|n| sessions[n].as_str()));
    assert_eq!(column(&hers["bookings"], "status"), ["booked", "cancelled", "booked"]);

    world.set_time("2027-03-10T15:00:00Z");
    let late = world.call(ADD, in_session(&world, &sessions[0], &[PRIYA]).await).await;
    assert!(late.problem(409, "conflict").contains("has passed"));
}

#[tokio::test]
async fn booked_in_matches_those_with_a_seat() {
    let world = World::new().await;
    let session = &class(&world, json!({ "capacity": 2 })).await[0];
    book(&world, session, &[ZOE, "Maya Chen", WEI]).await;
    let search =
        async |filter| column(&world.lookup("members_search", json!({ "match": filter })).await["members"], "name");

    assert_eq!(search(json!({ "booked_in": session })).await, ["Maya Chen", ZOE]);
    assert_eq!(search(json!({ "booked_in": "foil", "groups": ["Youth"] })).await, ["Maya Chen"]);
    world.call("members_search", json!({ "match": { "booked_in": "sabre" } })).await.problem(404, "not_found");
}

#[tokio::test]
async fn no_undo_overfills_a_session_or_strands_a_booking() {
    let world = World::new().await;
    let create =
        json!({ "name": "Foil", "start": "2027-03-09T18:00", "capacity": 1, "repeat": { "until": "2027-03-16" } });
    let created = world.change("class_create", create).await;
    let sessions = column(&created["result"]["sessions"], "id");
    let raised =
        world.change("class_update", json!({ "session": sessions[0], "scope": "following", "capacity": 2 })).await;
    let booked = book(&world, &sessions[1], &[ZOE, WEI]).await;
    let released = world.change("bookings_cancel", in_session(&world, &sessions[1], &[ZOE]).await).await;
    let refilled = book(&world, &sessions[1], &[PRIYA]).await;

    for change in [&created, &raised, &released] {
        let refusal = world.call("activity_undo", undo_of(change)).await.problem(409, "conflict");
        assert!(refusal.contains(refilled["activityId"].as_str().unwrap()), "{refusal}");
    }

    for change in [&refilled, &released, &booked, &raised] {
        world.change("activity_undo", undo_of(change)).await;
    }
    assert_eq!(
        (listed(&world, "capacity").await, listed(&world, "booked").await),
        (vec!["1".into(); 2], vec!["0".into(); 2])
    );
    world.change("activity_undo", undo_of(&created)).await;
    assert!(listed(&world, "id").await.is_empty());
}
