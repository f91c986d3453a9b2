//! Settings → Assistant, as keys meet it.

use serde_json::json;
use shared::engine::action::Risk;

use crate::support::World;

#[tokio::test]
async fn a_tool_that_is_turned_off_is_neither_listed_nor_callable() {
    let world = World::new().await;
    let confirm = world.previewed(&world.club.keys.write, "group_delete", json!({ "group": "Foil" })).await;

    world.edit_club(|club| club.rules.tools_off = ["group_delete", "members_search"].map(String::from).into()).await;

    let listed = world.request("GET", "/api/v1/actions").bearer(&world.club.keys.write).send().await.ok();
    let names: Vec<_> =
        listed["actions"].as_array().unwrap().iter().map(|action| action["name"].as_str().unwrap()).collect();
    assert!(names.contains(&"group_save") && !names.contains(&"group_delete") && !names.contains(&"members_search"));
    assert!(world.call("group_delete", confirm).await.problem(403, "forbidden").contains("turned group_delete off"));
    world.call("search_members", json!({})).await.problem(403, "forbidden");
}

#[tokio::test]
async fn the_audience_cap_counts_the_people_touched_for_live_and_test_keys() {
    let world = World::new().await;
    world.edit_club(|club| club.rules.max_audience = Some(2)).await;

    for key in [&world.club.keys.write, &world.club.keys.test] {
        let three = world.action(key, "group_add_members", &json!({ "group": "Adults", "match": { "query": "maya" } }));
        assert!(three.send().await.problem(403, "forbidden").contains("touches 3 people, and the club allows 2"));
    }
    world.call("group_delete", json!({ "group": "Youth" })).await.problem(403, "forbidden");
    world.change("group_add_members", json!({ "group": "Adults", "match": { "query": "chen" } })).await;
}

#[tokio::test]
async fn a_token_does_not_work_before_its_approval() {
    let world = World::new().await;
    let earlier = world.previewed(&world.club.keys.write, "group_delete", json!({ "group": "Foil" })).await;
    world.edit_club(|club| club.rules.approval_for = [Risk::Deletes].into()).await;
    let before = world.snapshot().await;

    let preview = world.call("group_delete", json!({ "group": "Foil" })).await.ok();
    let (url, token) = (preview["approvalUrl"].as_str().unwrap(), preview["confirm_token"].as_str().unwrap());
    let refusal = world.call("group_delete", json!({ "group": "Foil", "confirm_token": token })).await;

    assert!(refusal.problem(403, "approval_required").contains(url));
    assert!(!url.contains(&token[5..]));
    world.call("group_delete", earlier).await.problem(409, "token_stale");
    assert_eq!(world.snapshot().await, before);
    assert!(world.change("group_save", json!({ "name": "No approval needed" })).await.get("approvalUrl").is_none());
}
