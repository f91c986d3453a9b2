//! Groups on the site, and what follows from birthdays.

use serde_json::json;

use super::steps::DAY;
use super::{Browser, Shown};
use crate::support::World;

const GROUPS: &str = "/dashboard/groups";

async fn set_birthday(world: &World, admin: &Browser<'_>, name: &str, birthday: &str) -> Shown {
    let edit = format!("/dashboard/members/{}/edit", world.member_id(name).await);
    admin.press(&edit, "Save", &[("birthday", birthday)]).await
}

async fn names_in(world: &World, group: &str) -> Vec<String> {
    let found = world.lookup("members_search", json!({ "match": { "groups": [group] } })).await;
    found["members"].as_array().unwrap().iter().map(|member| member["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_group_kept_by_birth_year_follows_birthdays_and_cannot_be_filled_by_hand() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    set_birthday(&world, &admin, "Maya Chen", "2022-12-31").await;
    set_birthday(&world, &admin, "Leo Chen", "2023-01-01").await;
    let years = |first, last| [("name", "Minis"), ("born_from", first), ("born_until", last)];
    admin.press(GROUPS, "Create group", &years("2021", "")).await.says(400, "Give both birth years");
    admin.press(GROUPS, "Create group", &years("2022", "2021")).await.says(400, "the earlier one first");

    admin
        .press_and_confirm(GROUPS, "Create group", &years("2021", "2022"))
        .await
        .says(200, "1 member · Born 2021 to 2022");
    assert_eq!(names_in(&world, "Minis").await, ["Maya Chen"]);

    set_birthday(&world, &admin, "Leo Chen", "2021-01-01").await;
    set_birthday(&world, &admin, "Maya Chen", "").await;
    assert_eq!(names_in(&world, "Minis").await, ["Leo Chen"]);
    let by_hand = world.call("group_add_members", json!({ "group": "Minis", "match": { "query": "maya" } })).await;
    assert!(by_hand.problem(409, "conflict").contains("kept by birth year"));
}

#[tokio::test]
async fn a_group_kept_by_hand_is_filled_renamed_emptied_and_deleted() {
    let world = World::new().await;
    let (admin, before) = (world.admin_browser().await, world.lookup("groups_list", json!({})).await);
    admin.press(GROUPS, "Create group", &[("name", "foil")]).await.says(409, "There is already a group");
    let page = admin.press(GROUPS, "Create group", &[("name", "Veterans")]).await.url.to_string();

    admin.press(&page, "Add", &[("member", "zoe muller")]).await.says(200, "Zoë Müller is in the group.");
    admin.press(&page, "Save", &[("name", "Masters")]).await.says(200, "The group is saved.");
    assert_eq!(names_in(&world, "Masters").await, ["Zoë Müller"]);
    admin.press(&page, "Remove", &[]).await.says(200, "Nobody is in this group.");
    admin.press_and_confirm(&page, "Delete group", &[]).await.says(200, "The group is deleted.");
    assert_eq!(world.lookup("groups_list", json!({})).await, before);
}

#[tokio::test]
async fn a_minor_comes_of_age_overnight_and_the_log_names_nobody() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let page = set_birthday(&world, &admin, "Zoë Müller", "2009-03-03").await.url.to_string();
    let after_a_night = async || {
        world.advance(DAY);
        world.work().await;
        let upkeep = world.lookup("activity_list", json!({ "action": "members_refresh" })).await;
        assert!(!upkeep.to_string().contains("Zoë"));
        (admin.get(&page).await.words().contains("Minor"), upkeep["total"].as_u64().unwrap())
    };

    assert_eq!(after_a_night().await, (true, 0));
    assert_eq!(after_a_night().await, (false, 1));
    assert_eq!(after_a_night().await, (false, 1));
}
