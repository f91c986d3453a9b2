use serde_json::json;
use shared::club::activity::activity_undo::ActivityUndo;
use shared::club::roster::Member;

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
    let page = browser.get(&format!("/dashboard/members/{admin}/erase")).await;
    browser.submit(&page, "Preview the erasure", &[]).await.says(409, "is an admin");
}
