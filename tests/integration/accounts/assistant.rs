use serde_json::{Value, json};
use shared::engine::action::Risk;
use shared::subjects::club_catalogue;

use super::Browser;
use super::steps::HOUR;
use crate::support::{URL, World};

const RULES: &str = "/dashboard/settings/assistant";

/// With approval on for deletions: the page for one, and the arguments that confirm it.
async fn awaiting_approval(world: &World, admin: &Browser<'_>) -> (String, Value) {
    admin.press(RULES, "Save rules", &[("approval_for", Risk::Deletes.label())]).await.says(200, "Saved.");
    let preview = world.call("group_delete", json!({ "group": "Foil" })).await.ok();
    let confirm = json!({ "group": "Foil", "confirm_token": preview["confirm_token"] });
    (preview["approvalUrl"].as_str().unwrap().to_owned(), confirm)
}

#[tokio::test]
async fn an_unticked_tool_is_off_for_keys_and_stays_so_when_the_form_is_saved_again() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let names = club_catalogue().all().iter().map(|action| action.about.name).filter(|name| *name != "group_save");
    admin.press(RULES, "Save rules", &Vec::from_iter(names.map(|name| ("tools_on", name)))).await.says(200, "Saved.");
    admin.press(RULES, "Save rules", &[]).await.says(200, "Saved.");

    world.call("group_save", json!({ "name": "Veterans" })).await.problem(403, "forbidden");
    assert_eq!(world.operator().await.tenant().rules.tools_off, ["group_save".to_owned()].into());
    admin.press("/dashboard/groups", "Create group", &[("name", "Veterans")]).await.says(200, "The group is saved.");
}

#[tokio::test]
async fn caps_hold_for_keys_until_they_are_emptied() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let save = async |people, money| {
        admin.press(RULES, "Save rules", &[("max_audience", people), ("max_amount", money)]).await
    };
    let charge = async |query, cents| {
        world
            .call(
                "invoices_create",
                json!({ "match": { "query": query }, "description": "Camp", "split_cents": cents }),
            )
            .await
    };
    save("0", "").await.says(400, "Allow at least 1 person");
    save("", "10,50").await.says(400, "as a whole number");

    save("2", "10").await.says(200, "Saved.");
    charge("Zoë Müller", 1000).await.ok();
    assert!(charge("Zoë Müller", 1001).await.problem(403, "forbidden").contains("$10.01"));
    assert!(charge("Chen", 900).await.problem(403, "forbidden").contains("the club allows 2"));

    save("", "").await.says(200, "Saved.");
    charge("Chen", 90_000).await.ok();
}

#[tokio::test]
async fn only_this_clubs_admin_can_approve_and_the_token_then_works_once() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let (url, confirm) = awaiting_approval(&world, &admin).await;
    let stranger = Browser::signed_in(&world, URL, &world.other.admin).await;
    let token = stranger.get("/dashboard").await.form("Sign out", &[]).fields.remove(0).1;

    assert!(!stranger.get(&url).await.says(403, "not an admin here").text().contains("Foil"));
    stranger.post(&url, &[("_csrf", &token), ("decision", "approve")]).await.says(403, "not an admin here");
    let by_key = world.request("POST", &url).bearer(&world.club.keys.write).form(&[("decision", "approve")]);
    assert!(by_key.send().await.header("location").starts_with("/sign-in"));
    let page = admin.get(&url).await;
    page.says(200, "Demo write key, for Alex Rivera").says(200, "Foil");
    world.call("group_delete", confirm.clone()).await.problem(403, "approval_required");

    admin.submit(&page, "Approve", &[]).await.says(200, "Approved.");

    assert_eq!(world.call("group_delete", confirm.clone()).await.ok()["changed"], true);
    world.call("group_delete", confirm).await.problem(409, "token_used");
    admin.get(&url).await.says(200, "The change was made.");
}

#[tokio::test]
async fn a_declined_or_expired_change_cannot_be_made() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let ((late, _), (url, confirm)) =
        (awaiting_approval(&world, &admin).await, awaiting_approval(&world, &admin).await);
    let page = admin.get(&url).await;

    admin.submit(&page, "Decline", &[]).await.says(200, "Nothing was changed.");
    let before = world.snapshot().await;
    assert!(world.lookup("groups_list", json!({})).await.to_string().contains("Foil"));

    admin.submit(&page, "Approve", &[]).await.says(200, "This was declined.");
    assert!(world.call("group_delete", confirm).await.problem(409, "token_used").contains("An admin declined"));
    world.advance(HOUR);
    admin.get(&late).await.says(200, "This ran out of time.");
    assert_eq!(world.snapshot().await, before);
}
