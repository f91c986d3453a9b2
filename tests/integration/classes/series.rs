use serde_json::{Value, json};

use super::{book, class, column, listed, merged, preview, sent, standing, undo_of};
use crate::support::World;

#[tokio::test]
async fn a_series_keeps_its_local_time_when_the_clocks_change() {
    let world = World::new().await;
    let repeat = json!({ "days": ["tue"], "until": "2027-03-30", "skip": ["2027-03-23"] });
    class(&world, json!({ "repeat": repeat, "capacity": 8, "coach": "zoe muller", "room": "Salle" })).await;

    let starts = listed(&world, "start").await;
    assert_eq!(starts, ["2027-03-09T18:00:00-05:00", "2027-03-16T18:00:00-04:00", "2027-03-30T18:00:00-04:00"]);
    let utc: Vec<_> = starts.iter().map(|start| start.parse::<jiff::Timestamp>().unwrap().to_string()).collect();
    assert_eq!(utc[..2], ["2027-03-09T23:00:00Z", "2027-03-16T22:00:00Z"]);

    let found =
        world.lookup("list_classes", json!({ "from": "2027-03-16", "to": "2027-03-16", "query": "müller" })).await;
    let row = &found["sessions"][0];
    let expected = json!({
        "id": row["id"], "classId": row["classId"], "name": "Foil", "start": starts[1], "minutes": 60,
        "status": "scheduled", "capacity": 8, "booked": 0, "waiting": 0, "coach": "Zoë Müller", "room": "Salle",
    });
    assert_eq!(found["sessions"], json!([expected]));
    assert_eq!(world.lookup("classes_list", json!({ "query": "sabre" })).await["total"], 0);
}

#[tokio::test]
async fn hours_that_the_clocks_skip_or_repeat_are_explained() {
    let world = World::new().await;
    let night = |start: &str, until: &str| json!({ "name": "Night", "start": start, "repeat": { "until": until } });

    let forward = preview(&world, "class_create", night("2027-03-07T02:30", "2027-03-14")).await;
    assert!(forward.contains("go forward on Sun 14 Mar 2027, so that session starts at 03:30"), "{forward}");
    let back = preview(&world, "class_create", night("2027-10-31T01:30", "2027-11-07")).await;
    assert!(back.contains("go back on Sun 7 Nov 2027; that session starts at the first 01:30"), "{back}");
    world.change("class_create", night("2027-03-07T02:30", "2027-03-14")).await;
    assert_eq!(listed(&world, "start").await, ["2027-03-07T02:30:00-05:00", "2027-03-14T03:30:00-04:00"]);
}

#[tokio::test]
async fn moving_a_session_keeps_its_bookings_and_a_parent_of_two_gets_one_mail() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "name": "Foil {{name}}", "repeat": { "until": "2027-03-16" } })).await;
    book(&world, &sessions[0], &["Maya Chen", "Leo Chen"]).await;

    let update = json!({ "session": "foil name 2027-03-09", "start": "2027-03-10T17:30", "reason": "Floor repairs." });
    world.change("class_update", update).await;

    assert_eq!(listed(&world, "start").await, ["2027-03-10T17:30:00-05:00", "2027-03-16T18:00:00-04:00"]);
    assert_eq!(listed(&world, "id").await, sessions);
    assert_eq!(standing(&world, "Foil name 2027-03-10").await, ["Maya Chen booked", "Leo Chen booked"]);
    let mail = sent(&world).await;
    assert_eq!(Vec::from_iter(mail.iter().map(|mail| &mail.to)), ["wei.chen@demo.example"]);
    for words in ["Maya", "Leo", "Foil {{name}} on Tue 9 Mar", "moves to Wed 10 Mar 2027 at 17:30", "Floor repairs."] {
        assert!(mail[0].body.contains(words), "{words}: {}", mail[0].body);
    }
}

#[tokio::test]
async fn a_session_moved_far_is_found_with_its_bookings_on_its_new_date_only() {
    let world = World::new().await;
    let session = &class(&world, json!({})).await[0];
    book(&world, session, &["Zoë Müller"]).await;

    let moved =
        world.change("class_update", json!({ "session": session, "start": "2027-06-01T18:00", "notify": false })).await;

    assert!(sent(&world).await.is_empty());
    let on = async |date| world.lookup("classes_list", json!({ "from": date, "to": date })).await["sessions"].take();
    assert_eq!(on("2027-03-09").await, json!([]));
    assert_eq!(column(&on("2027-06-01").await, "booked"), ["1"]);
    assert_eq!(standing(&world, "Foil 2027-06-01").await, ["Zoë Müller booked"]);
    world.change("activity_undo", undo_of(&moved)).await;
    assert_eq!(listed(&world, "start").await, ["2027-03-09T18:00:00-05:00"]);
}

#[tokio::test]
async fn following_changes_the_rest_and_a_new_day_moves_only_that_weekday() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "repeat": { "days": ["tue", "thu"], "until": "2027-03-23" } })).await;
    let following = |session: &str, more| merged(json!({ "session": session, "scope": "following" }), more);

    world.change("class_update", following(&sessions[2], json!({ "start": "2027-03-17T19:00" }))).await;
    world.change("class_update", following(&sessions[3], json!({ "start": "2027-03-18T20:00", "room": "Gym" }))).await;

    let starts: Vec<_> = listed(&world, "start").await.iter().map(|start| start[5..16].to_owned()).collect();
    assert_eq!(starts, ["03-09T18:00", "03-11T18:00", "03-17T19:00", "03-18T20:00", "03-24T20:00"]);
    assert_eq!(listed(&world, "room").await, ["null", "null", "null", "Gym", "Gym"]);
}

#[tokio::test]
async fn cancelled_sessions_stay_listed_and_each_cancellation_can_be_undone() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "repeat": { "until": "2027-03-30" }, "capacity": 1 })).await;
    book(&world, &sessions[3], &["Zoë Müller", "Maya Patel"]).await;

    let first = world.change("class_cancel", json!({ "session": sessions[0] })).await;
    world.change("class_cancel", json!({ "session": sessions[2], "scope": "following" })).await;

    assert_eq!(listed(&world, "status").await, ["cancelled", "scheduled", "cancelled", "cancelled"]);
    assert_eq!(standing(&world, &sessions[3]).await, ["Zoë Müller cancelled", "Maya Patel cancelled"]);
    let mail = sent(&world).await;
    assert_eq!(
        Vec::from_iter(mail.iter().map(|mail| &mail.to)),
        ["priya.patel@demo.example", "zoe.muller@demo.example"]
    );
    assert_eq!(mail[0].subject, "Cancelled: Foil on Tue 23 Mar 2027 at 18:00");
    let again = world.call("class_cancel", json!({ "session": sessions[0] })).await;
    assert!(again.problem(409, "conflict").contains("is cancelled"));
    world.change("activity_undo", undo_of(&first)).await;
    assert_eq!(listed(&world, "status").await, ["scheduled", "scheduled", "cancelled", "cancelled"]);
}

#[tokio::test]
async fn clashes_of_coach_and_room_are_warned_of() {
    let world = World::new().await;
    let weekly = json!({ "repeat": { "until": "2027-03-16" }, "coach": "Zoë Müller", "room": "Main hall" });
    let sessions = class(&world, weekly.clone()).await;
    let sabre = |start: &str| merged(json!({ "name": "Sabre", "start": start }), weekly.clone());

    let overlapping =
        preview(&world, "class_create", merged(sabre("2027-03-09T18:30"), json!({ "room": "MAIN HALL" }))).await;
    let dates = "Foil at 18:00 on Tue 9 Mar 2027, Tue 16 Mar 2027.";
    assert!(overlapping.contains(&format!("Coach clash: Zoë Müller also coaches {dates}")), "{overlapping}");
    assert!(overlapping.contains(&format!("Room clash: Main hall is also used by {dates}")), "{overlapping}");
    assert!(!preview(&world, "class_create", sabre("2027-03-09T19:00")).await.contains("clash"));

    world.change("class_create", sabre("2027-03-09T19:00")).await;
    let longer = json!({ "session": sessions[0], "minutes": 90 });
    assert!(
        preview(&world, "class_update", longer.clone())
            .await
            .contains("also coaches Sabre at 19:00 on Tue 9 Mar 2027.")
    );
    world.change("class_cancel", json!({ "session": "Sabre 2027-03-09" })).await;
    assert!(!preview(&world, "class_update", longer).await.contains("clash"));
}

#[tokio::test]
async fn a_name_is_taken_only_where_it_means_one_session() {
    let world = World::new().await;
    let sessions = class(&world, json!({ "repeat": { "until": "2027-03-16" } })).await;
    class(&world, json!({ "name": "Épée camp" })).await;

    book(&world, "EPEE-CAMP", &["Zoë Müller"]).await;

    assert_eq!(standing(&world, "épée camp").await, ["Zoë Müller booked"]);
    let refusal = world.call("class_cancel", json!({ "session": "foil" })).await.problem(400, "invalid_input");
    assert!(sessions.iter().all(|id| refusal.contains(id)), "{refusal}");
    for unknown in ["Foil 2027-03-10", "Sabre", "ses_20270309_0000000000", "ses_99999999_x", "ses_2027030é"] {
        let reply = world.call("bookings_list", json!({ "session": unknown })).await;
        assert!(reply.problem(404, "not_found").contains("classes_list"), "{unknown}");
    }
    let elsewhere = world.action(&world.other.keys.write, "class_cancel", &json!({ "session": sessions[0] }));
    elsewhere.send().await.problem(404, "not_found");
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause() {
    let world = World::new().await;
    let session = &class(&world, json!({})).await[0];
    let before = world.snapshot().await;
    let creations = [
        (json!({ "start": "next Tuesday" }), "is not a date and time"),
        (json!({ "start": "2027-02-30T18:00" }), "is not a date and time"),
        (json!({ "start": "2027-03-09" }), "has no time of day"),
        (json!({ "start": "2027-03-09T18:00:00Z" }), "offset"),
        (json!({ "start": "2027-03-14T02:30" }), "the clocks go forward"),
        (json!({ "start": "9999-12-31T18:00" }), "1900 to 2199"),
        (json!({ "name": " - " }), "at least one letter"),
        (json!({ "minutes": -1 }), "at least 1"),
        (json!({ "capacity": -1 }), "at least 1"),
        (json!({ "coach": "Maya" }), "Maya Chen (mem_"),
        (json!({ "repeat": { "days": ["someday"] } }), "mon, tue"),
        (json!({ "repeat": { "until": "2027-03-08" } }), "before start"),
        (json!({ "repeat": { "until": "2199-12-31" } }), "500 sessions"),
        (json!({ "repeat": { "days": ["fri"], "until": "2027-03-11" } }), "leaves no session"),
    ];
    let create = |more| ("class_create", merged(json!({ "name": "Épée", "start": "2027-03-09T18:00" }), more));
    let others = [
        (("class_update", json!({ "session": session })), "Say what to change"),
        (("class_update", json!({ "session": session, "start": "2027-02-01T18:00" })), "has passed"),
        (("bookings_add", json!({ "session": session })), "Say who"),
        (("bookings_add", json!({ "session": session, "match": { "all": true }, "until": "2027-03-08" })), "is before"),
        (("checkins_record", json!({ "session": session, "match": { "all": true } })), "in the future"),
        (("checkins_record", json!({ "date": "2007-03-01", "match": { "all": true } })), "Check the year"),
        (("classes_list", json!({ "from": "2027-03-09", "to": "2027-03-01" })), "Swap them"),
        (("report_get", json!({ "report": "retention", "group_by": "coach" })), "month or week"),
    ];

    for ((action, arguments), cause) in creations.map(|(more, cause)| (create(more), cause)).into_iter().chain(others) {
        let reply = world.call(action, arguments.clone()).await;
        assert!((400..500).contains(&reply.status) && reply.text().contains(cause), "{arguments}: {}", reply.text());
    }

    assert_eq!(world.snapshot().await, before);
    let own_offset =
        preview(&world, "class_create", json!({ "name": "foil", "start": "2027-03-09T18:00:00-05:00" })).await;
    assert!(own_offset.contains("foil on Tue 9 Mar 2027 at 18:00 already exists"), "{own_offset}");
}

#[tokio::test]
async fn the_demo_has_a_class_every_day_a_waitlist_and_a_past() {
    let world = World::with_season().await;

    let week = world.lookup("classes_list", json!({ "to": "2027-03-07" })).await;
    let days: std::collections::BTreeSet<_> =
        column(&week["sessions"], "start").iter().map(|at| at[..10].to_owned()).collect();
    assert_eq!(days.len(), 7);
    assert!(column(&week["sessions"], "waiting").iter().any(|waiting| waiting != "0"));
    assert!(world.lookup("checkins_list", json!({})).await["total"].as_u64() > Some(50));

    let alone = World::with_members(1).await;
    alone.club.add_season(&alone.app, &alone.services).await.unwrap();
    assert_eq!(alone.lookup("classes_list", json!({ "to": "2027-03-07" })).await["total"], week["total"]);
}

#[tokio::test]
async fn a_query_finds_a_number_only_whole_and_never_inside_an_id() {
    let world = World::with_members(1).await;
    let mut ids = Vec::new();
    for level in 1..=12 {
        let class = json!({ "name": format!("Level {level}"), "start": "2027-03-09T18:00" });
        ids.push(world.change("class_create", class).await["result"]["id"].take());
    }
    for (query, found) in
        [(json!("Level 1"), json!([ids[0]])), (ids[3].clone(), json!([ids[3]])), (json!("cls"), json!([]))]
    {
        let listed = world.lookup("classes_list", json!({ "query": query })).await;
        let classes = listed["sessions"].as_array().unwrap().iter().map(|session| session["classId"].clone());
        assert_eq!(Value::from_iter(classes), found, "{query}");
    }
}
