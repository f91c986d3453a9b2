use serde_json::json;
use shared::platform::store::Table;

use crate::support::World;

#[tokio::test]
async fn saving_a_member_shows_each_change_and_leaves_other_fields() {
    let world = World::new().await;
    let arguments =
        json!({ "member": "Maya Chen", "email": " Maya@Example.org", "status": "Trial", "waiver": "2027-02-28" });

    let preview = world.call("member_save", arguments.clone()).await.ok();
    world.change("member_save", arguments).await;

    let details = preview["preview"]["details"].as_array().unwrap();
    assert_eq!(details[..2], ["Email: wei.chen@demo.example → maya@example.org", "Status: active → trial"]);
    let maya = world.member("Maya Chen").await;
    assert_eq!((&maya["email"], &maya["groups"]), (&json!("maya@example.org"), &json!(["Youth"])));
    assert_eq!(maya["waiver"], json!({ "signedOn": "2027-02-28", "validUntil": "2028-02-27" }));
}

#[tokio::test]
async fn saving_warns_of_look_alikes_and_refuses_bad_values() {
    let world = World::new().await;
    world.change("member_save", json!({ "member": "Leo Chen", "usa_fencing_id": "00417" })).await;

    for name in ["Maya Chenn", "Chen Maya"] {
        let preview = world.call("member_save", json!({ "name": name })).await.ok();
        assert!(preview["preview"]["details"][0].as_str().unwrap().contains("already on the roster: Maya Chen"));
    }
    for bad in [
        json!({}),
        json!({ "name": " - " }),
        json!({ "name": "A", "email": "a@b" }),
        json!({ "name": "A", "waiver": "2027-03-02" }),
    ] {
        world.call("member_save", bad).await.problem(400, "invalid_input");
    }
    world.call("member_save", json!({ "name": "A", "usa_fencing_id": "00417" })).await.problem(409, "conflict");
    world.call("member_save", json!({ "name": "A", "isAdmin": true })).await.problem(400, "invalid_arguments");
}

#[tokio::test]
async fn a_family_link_stands_on_both_members() {
    let world = World::new().await;
    let link = json!({ "person": "Zoë Müller", "relationship": "guardian", "pays": true });
    let arguments = json!({ "member": "Maya Patel", "links": [link], "unlink": ["Priya Patel"] });

    let preview = world.call("family_update", arguments.clone()).await.ok();
    world.change("family_update", arguments).await;

    let details =
        ["New invoices go to Zoë Müller", "Unlink Priya Patel", "Zoë Müller: guardian, pays, gets their mail"];
    assert_eq!(preview["preview"]["details"], json!(details));
    let (maya, zoe) = (world.member("Maya Patel").await, world.member("Zoë Müller").await);
    assert_eq!(maya["family"], json!([{ "id": zoe["id"], "name": "Zoë Müller", "relationship": "guardian" }]));
    assert_eq!(zoe["family"], json!([{ "id": maya["id"], "name": "Maya Patel", "relationship": "child" }]));
    assert_eq!(world.member("Priya Patel").await["family"], json!([]));
    let oneself = json!({ "member": "Leo Chen", "links": [{ "person": "Leo Chen", "relationship": "parent" }] });
    world.call("family_update", oneself).await.problem(400, "invalid_input");
}

#[tokio::test]
async fn a_group_is_made_filled_renamed_emptied_and_deleted() {
    let world = World::new().await;
    let chens = json!({ "group": "camp", "match": { "query": "chen" } });
    world.change("group_save", json!({ "name": "Camp" })).await;
    assert_eq!(world.change("group_save", json!({ "name": "CAMP" })).await["result"]["created"], false);
    world
        .change("group_add_members", json!({ "group": "Camp", "member_ids": [world.member_id("Leo Chen").await] }))
        .await;

    let preview = world.call("group_add_members", chens.clone()).await.ok();
    assert_eq!(
        preview["preview"]["details"],
        json!(["Maya Chen", "Wei Chen", "Skipped 1 (already in Camp): Leo Chen"])
    );
    world.change("group_add_members", chens).await;

    world.call("group_save", json!({ "name": "Camp", "rename_to": "epee" })).await.problem(409, "conflict");
    world.change("group_save", json!({ "name": "Camp", "rename_to": "Autumn camp" })).await;
    world.change("group_remove_members", json!({ "group": "autumn-camp", "match": { "query": "wei" } })).await;
    let listed = &world.lookup("groups_list", json!({})).await["groups"][1];
    assert_eq!((&listed["name"], &listed["memberCount"]), (&json!("Autumn camp"), &json!(2)));

    assert_eq!(world.change("group_delete", json!({ "group": listed["id"] })).await["result"]["memberCount"], 2);
    assert_eq!(world.member("Leo Chen").await["groups"], json!(["Youth"]));
}

#[tokio::test]
async fn the_activity_log_stores_ids_and_shows_present_names() {
    let world = World::new().await;
    world.change("member_save", json!({ "member": "Leo Chen", "status": "paused" })).await;
    world.advance(jiff::SignedDuration::from_hours(24));
    world.change("member_save", json!({ "member": "Leo Chen", "name": "Leon Chen" })).await;
    world.change("group_save", json!({ "name": "Camp" })).await;
    let total = async |filter| world.lookup("activity_list", filter).await["total"].take();

    let log = world.lookup("activity_list", json!({ "member": "Leon Chen" })).await;

    assert_eq!(
        [&log["from"], &log["to"], &log["entries"][1]["at"]],
        ["2027-02-01", "2027-03-02", "2027-03-01T10:00:00-05:00"]
    );
    assert_eq!((&log["total"], &log["entries"][1]["summary"]), (&json!(2), &json!("Update Leon Chen")));
    assert_eq!(total(json!({ "actor": "rivera", "from": "2027-03-02" })).await, 2);
    assert_eq!(total(json!({ "actor": "write key", "to": "2027-03-01" })).await, 1);
    let stored = world.stored(&[Table::Data]).await;
    assert!(stored.iter().filter(|(key, _)| key.contains(" activity#")).all(|(_, entry)| !entry.contains("Chen")));
}
