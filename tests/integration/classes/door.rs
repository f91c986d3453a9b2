use serde_json::{Value, json};

use super::{book, check_in, class, column};
use crate::support::World;

/// Today's session, and the address of its door.
async fn session(world: &World) -> (String, String) {
    let session = class(world, json!({ "start": "2027-03-01T09:30" })).await.remove(0);
    let door = format!("/dashboard/schedule/{session}/door");
    (session, door)
}

async fn present(world: &World, session: &str) -> Vec<String> {
    column(&world.lookup("checkins_list", json!({ "session": session })).await["checkins"], "name")
}

#[tokio::test]
async fn rows_keep_their_places_and_a_wrong_tap_is_taken_back() {
    let world = World::new().await;
    let (session, door) = session(&world).await;
    book(&world, &session, &["Zoë Müller", "Maya Chen"]).await;
    check_in(&world, &["Maya Chen"], json!({ "date": "2026-06-01" })).await;
    let admin = world.admin_browser().await;
    let last = async |name| world.member(name).await["lastCheckin"].take();

    let first = admin.get(&door).await;
    admin.submit(&first, "Check in", &[]).await;
    let page = admin.submit(&first, "Check in", &[]).await;

    page.says(200, "1 here").says(200, "Expected (2) Maya Chen").says(200, "Here Take back Zoë Müller");
    assert_eq!(page.url.fragment().unwrap(), format!("row-{}", world.member_id("Maya Chen").await));
    assert_eq!(present(&world, &session).await, ["Maya Chen"]);
    assert_eq!(last("Maya Chen").await, "2027-03-01T09:30:00-05:00");
    let found = admin.submit(&page, "Search", &[("q", "siobhan")]).await;
    let found = admin.submit(&found, "Check in", &[]).await;
    let page = admin.get(&found.says(200, "Found Siobhán O'Brien").link("Back to the list")).await;

    let page = admin.submit(page.says(200, "2 here"), "Take back", &[]).await;
    assert_eq!(last("Maya Chen").await, "2026-06-01T12:00:00-04:00");
    admin.submit(&page, "Take back", &[]).await.says(200, "0 here").says(200, "Drop-ins Siobhán O'Brien");
    assert_eq!(last("Siobhán O'Brien").await, Value::Null);
    assert!(present(&world, &session).await.is_empty());
}

#[tokio::test]
async fn namesakes_differ_even_when_only_one_of_them_is_booked() {
    let world = World::new().await;
    let (session, door) = session(&world).await;
    let mut ids = Vec::new();
    for email in ["one@home.example", "two@home.example", "two@home.example"] {
        let added = world.change("member_save", json!({ "name": "Kit Vale", "email": email })).await;
        ids.push(added["result"]["id"].as_str().unwrap().to_owned());
    }
    world.change("bookings_add", json!({ "session": session, "member_ids": [ids[0]] })).await;
    let admin = world.admin_browser().await;

    for path in [&door, door.trim_end_matches("/door")] {
        admin.get(path).await.says(200, "Kit Vale one@home.example");
    }
    for id in &ids[1..] {
        let ending = &id[id.len() - 4..];
        admin.get(&format!("{door}?q=kit+vale")).await.says(200, &format!("record ending {ending}"));
        admin.get(&format!("/dashboard/members/{id}")).await.says(200, &format!("Record ending {ending}"));
    }
}

#[tokio::test]
async fn a_walk_in_is_added_and_checked_in_as_one_change() {
    let world = World::new().await;
    let (session, door) = session(&world).await;
    let admin = world.admin_browser().await;
    let add = "Add and check in";
    admin.press(&door, add, &[("name", "Maya Chan")]).await.says(200, "looks like someone already on the roster");

    let asked = admin.press(&format!("{door}?q=Nina+Newcomer"), add, &[("birthday", "2016-05-04")]).await;
    admin.submit(&asked, "Confirm", &[]).await;
    let page = admin.submit(&asked, "Confirm", &[]).await;

    page.says(200, "1 here").says(200, "Nina Newcomer Not booked No waiver Here");
    assert_eq!(present(&world, &session).await, ["Nina Newcomer"]);
    let nina = world.member("Nina Newcomer").await;
    assert_eq!(nina["membership"]["status"], "trial");
    assert_eq!(nina["lastCheckin"], "2027-03-01T09:30:00-05:00");
    admin.get(&format!("/dashboard/members/{}", nina["id"].as_str().unwrap())).await.says(200, "Minor");
    admin.press_and_confirm("/dashboard/activity", "Undo", &[]).await;
    assert!(present(&world, &session).await.is_empty());
    assert_eq!(world.lookup("members_search", json!({ "query": "newcomer" })).await["total"], 0);
}
