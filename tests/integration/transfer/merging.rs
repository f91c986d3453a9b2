use serde_json::json;
use shared::club::activity::activity_undo::ActivityUndo;
use shared::club::roster::Member;
use shared::transfer::merge::Merge;

use super::{Office, counts};
use crate::support::World;

const TWICE: &str = "ID,Name,Email,Phone,Groups,Parent name\n1,Ottilie Vance,otti@example.org,,Foil,\n\
                     2,Otti Vance,old@example.org,212 555 0166,Sabre,Rhea Vance";

#[tokio::test]
async fn the_duplicates_records_move_to_the_member_who_stays() {
    let world = World::with_season().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    club.import(TWICE).await;
    let (stays, duplicate) = (world.member_id("Ottilie Vance").await, world.member_id("Otti Vance").await);
    world.change("checkins_record", json!({ "date": "2027-02-26", "member_ids": [duplicate] })).await;
    let before = club.all::<Member>().await;

    let page = browser.get(&format!("/dashboard/members/{stays}/merge")).await;
    let preview = browser.submit(&page, "This is the duplicate", &[("other", &duplicate)]).await;
    preview.says(200, "Email: stays, and old@example.org is kept as a private field");
    assert_eq!(club.all::<Member>().await, before);
    browser.submit(&preview, "Confirm", &[]).await.says(200, "Merged.");

    let ((member, details), parent) = (club.person("Ottilie Vance").await, club.person("Rhea Vance").await.0);
    assert_eq!((member.email.as_deref(), details.phone.as_deref()), (Some("otti@example.org"), Some("212 555 0166")));
    assert_eq!((member.groups.len(), member.payer(), &*parent.family[0].person), (2, &parent.id, &*stays));
    assert_eq!(world.lookup("checkins_list", json!({ "member_ids": [stays] })).await["total"], 1);
    assert_eq!(club.all::<Member>().await.len(), before.len() - 1);
    assert_eq!(counts(&club.preview(TWICE).await.unwrap()), [0, 0, 2, 0]);

    let entries = world.lookup("activity_list", json!({ "action": "member_merge" })).await;
    world.apply(&ActivityUndo { activity_id: entries["entries"][0]["id"].as_str().unwrap().to_owned() }).await;
    assert_eq!(club.all::<Member>().await, before);
}

#[tokio::test]
async fn an_admins_record_is_neither_merged_away_nor_erased() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let (admin, other) = (world.member_id("Alex Rivera").await, world.member_id("Zoë Müller").await);
    let page = browser.get(&format!("/dashboard/members/{admin}/merge?query=zoe")).await;
    browser.submit(&page, "Keep this one instead", &[("other", &other)]).await.says(409, "is an admin");
    browser.get(&format!("/dashboard/members/{admin}/erase")).await.says(409, "is an admin");
}

#[tokio::test]
async fn the_duplicates_history_and_id_lead_to_the_member_who_stays() {
    let world = World::new().await;
    Office::demo(&world).import(TWICE).await;
    let (stays, duplicate) = (world.member_id("Ottilie Vance").await, world.member_id("Otti Vance").await);
    world.change("member_save", json!({ "member": duplicate, "status": "paused" })).await;

    world.apply(&Merge { duplicate: duplicate.clone(), into: stays.clone() }).await;

    assert_eq!(world.member(&duplicate).await["id"], stays);
    assert_eq!(world.lookup("members_search", json!({ "query": duplicate })).await["total"], 1);
    let log = world.lookup("activity_list", json!({ "member": stays, "action": "member_save" })).await;
    assert_eq!(log["entries"][0]["summary"], "Update Ottilie Vance");
    world.change("checkins_record", json!({ "date": "2027-02-26", "member_ids": [duplicate, stays] })).await;
    assert_eq!(world.lookup("checkins_list", json!({ "member_ids": [duplicate] })).await["total"], 1);
}

#[tokio::test]
async fn a_merge_of_format_1_is_followed_after_the_daily_upkeep() {
    let world = World::new().await;
    let (zoe, mut details) = Office::demo(&world).person("Zoë Müller").await;
    details.source_ids.insert("club-office merged from mem_0000000000".into(), "mem_0000000000".into());
    world
        .app
        .store
        .write_each(&[world.app.store.partition(&world.club.id).overwrite(&details).unwrap()])
        .await
        .unwrap();

    world.advance(jiff::SignedDuration::from_hours(25));
    world.work().await;

    assert_eq!(world.member("mem_0000000000").await["id"], *zoe.id);
}

#[tokio::test]
async fn a_payer_follows_and_what_conflicts_is_shown() {
    let world = World::new().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    club.import("Name,USA Fencing ID\nAda One,100000001\nBea Two,100000002\nCat Three,").await;
    for (member, payer, pays) in
        [("Ada One", "Zoë Müller", false), ("Bea Two", "Zoë Müller", true), ("Cat Three", "Wei Chen", true)]
    {
        let links = json!([{ "person": payer, "relationship": "parent", "pays": pays }]);
        world.change("family_update", json!({ "member": member, "links": links })).await;
    }
    let ada = world.member_id("Ada One").await;

    for (duplicate, warning) in
        [("Bea Two", "ids differ (100000001 and 100000002)"), ("Cat Three", "Zoë Müller goes on paying, not Wei Chen")]
    {
        let page = browser.get(&format!("/dashboard/members/{ada}/merge?query={}", &duplicate[4..])).await;
        let preview =
            browser.submit(&page, "This is the duplicate", &[("other", &world.member_id(duplicate).await)]).await;
        browser.submit(preview.says(200, warning), "Confirm", &[]).await.says(200, "Merged.");
        assert_eq!(*club.person("Ada One").await.0.payer(), world.member_id("Zoë Müller").await);
    }
}

#[tokio::test]
async fn a_duplicate_of_an_admin_is_merged_into_them() {
    let world = World::new().await;
    let duplicate = "Alexander Rivera";
    world.change("member_save", json!({ "name": duplicate })).await;
    let (admin, duplicate) = (world.member_id("Alex Rivera").await, world.member_id(duplicate).await);

    world.apply(&Merge { duplicate: duplicate.clone(), into: admin.clone() }).await;

    assert_eq!(world.member(&duplicate).await["id"], admin);
    assert_eq!(world.admin_browser().await.get("/dashboard/members").await.status, 200);
}
