use serde_json::json;

use super::Browser;
use crate::oauth::flow::add_organisation;
use crate::support::{ORGANISATION_URL, World};

const LOG: &str = "/dashboard/activity";

#[tokio::test]
async fn the_log_shows_which_key_did_what_for_whom_and_undoes_it_once() {
    let world = World::new().await;
    let (admin, before) = (world.admin_browser().await, world.member("Zoë Müller").await);
    world.change("group_add_members", json!({ "group": "Foil", "member_ids": [before["id"]] })).await;
    let log = admin.get(LOG).await;
    log.says(200, "Foil Demo write key Key for Alex Rivera 1 Mar 2027, 10:00 Undo");

    admin.submit(&log, "Filter", &[("_find:member", "zoe muller")]).await.says(200, "Demo write key");
    admin.submit(&log, "Filter", &[("_find:member", "Nobody Known")]).await.says(200, "Nobody fits “Nobody Known”.");

    let preview = admin.submit(&log, "Undo", &[]).await;
    assert_ne!(world.member("Zoë Müller").await, before);
    let done = admin.submit(&preview, "Confirm", &[]).await;

    done.says(200, "Alex Rivera on this site").says(200, "10:00 Undone");
    assert_eq!(world.member("Zoë Müller").await, before);
    admin.submit(&preview, "Confirm", &[]).await.says(200, "The change is undone. It was sent twice, and done once.");
    assert_eq!(world.member("Zoë Müller").await, before);
}

#[tokio::test]
async fn undo_puts_private_fields_back() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let page = format!("/dashboard/members/{}", world.member_id("Zoë Müller").await);
    let before = admin.get(&page).await.words();
    admin.press(&format!("{page}/edit"), "Save", &[("birthday", "2015-06-17"), ("phone", "")]).await.says(200, "Minor");

    admin.press_and_confirm(LOG, "Undo", &[]).await.says(200, "The change is undone.");

    assert_eq!(admin.get(&page).await.words(), before);
}

#[tokio::test]
async fn an_organisations_log_names_its_admins_by_address() {
    let world = World::with_members(1).await;
    add_organisation(&world, ORGANISATION_URL).await;
    let admin = Browser::signed_in(&world, ORGANISATION_URL, &world.club.admin).await;
    admin.press_and_confirm("/admin/settings/admins", "Invite", &[("email", "sam@home.example")]).await;
    assert!(super::steps::mailed_link(&world, "sam@home.example").starts_with(ORGANISATION_URL));

    let wanted = format!("Invite sam@home.example to be an admin {} on this site", world.club.admin.email);
    admin.get("/admin/activity").await.says(200, &wanted);
    admin.get(LOG).await.says(404, "There is no page");
}
