//! Choosing people, without JavaScript.

use serde_json::json;

use super::times_done;
use crate::accounts::Shown;
use crate::accounts::browser::{attribute, tags};
use crate::support::World;

const PAYMENT: &str = "/dashboard/invoices/payments/new";

fn offered(page: &Shown, name: &str) -> Vec<String> {
    let html = page.text();
    let own = tags(&html, "input").filter(|tag| attribute(tag, "name").as_deref() == Some(name));
    own.filter(|tag| !tag.contains("hidden")).filter_map(|tag| attribute(tag, "value")).collect()
}

#[tokio::test]
async fn namesakes_are_told_apart_and_none_is_guessed() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let mut ids = Vec::new();
    for email in ["sam@one.example", "", ""] {
        let added =
            admin.press_and_confirm("/dashboard/members/new", "Save", &[("name", "Sam Pike"), ("email", email)]).await;
        ids.push(added.url.path_segments().unwrap().next_back().unwrap().to_owned());
    }

    let page = admin.press(PAYMENT, "Record", &[("_find:payer", "Sam Pike"), ("amount", "20")]).await;

    page.says(200, "3 people fit “Sam Pike”").says(200, "Sam Pike sam@one.example");
    for twin in &ids[1..] {
        page.says(200, &format!("record ending {}", &twin[twin.len() - 4..]));
    }
    assert_eq!(page.form("Record", &[]).value("payer"), None);
    let preview = admin.submit(&page, "Record", &[("payer", &ids[2])]).await;
    admin.submit(&preview, "Confirm", &[]).await.says(200, "Payment recorded.");
    assert_eq!(world.lookup("payments_list", json!({ "member_ids": [ids[2]] })).await["total"], 1);
}

#[tokio::test]
async fn several_are_gathered_over_several_searches() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let group = admin.press("/dashboard/groups", "Create group", &[("name", "Veterans")]).await;
    admin.submit(&group, "Add", &[]).await.says(400, "choose someone");

    let page = admin.submit(&group, "Find", &[("_find-several:member", "chen")]).await;
    let wei = world.member_id("Wei Chen").await;
    assert!(offered(&page, "member").len() > 2);
    let page = admin.submit(&page, "Add", &[("member", &wei), ("_find-several:member", "zoe mul")]).await;
    assert_eq!((offered(&page, "member").len(), times_done(&world, "group_add_members").await), (2, 0));

    admin.submit(&page, "Add", &[]).await.says(200, "2 members are in the group.").says(200, "Wei Chen Active");
}

#[tokio::test]
async fn a_large_roster_gives_a_short_list() {
    let world = World::with_members(400).await;
    let admin = world.admin_browser().await;
    let blank = admin.get(PAYMENT).await;
    let page = admin.submit(&blank, "Record", &[("_find:payer", "a")]).await;

    page.says(200, "Choose from these 20, or type more.");
    assert_eq!((offered(&blank, "payer").len(), offered(&page, "payer").len()), (0, 20));
    assert_eq!(offered(&admin.get("/people?field=_find:payer&typed=a").await, "payer"), offered(&page, "payer"));
    let stranger = crate::accounts::Browser::new(&world, crate::support::URL);
    assert_eq!(stranger.get("/people?field=_find:payer&typed=a").await.url.path(), "/sign-in");
}
