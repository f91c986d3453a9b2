use serde_json::json;
use shared::transfer::erase::EraseMember;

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
    log.says(200, "Foil Zoë Müller Demo write key Key for Alex Rivera 1 Mar 2027, 10:00 Undo");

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
    let above_the_log = async || admin.get(&page).await.words().split_once(" Changes ").unwrap().0.to_owned();
    let before = above_the_log().await;
    admin.press(&format!("{page}/edit"), "Save", &[("birthday", "2015-06-17"), ("phone", "")]).await.says(200, "Minor");

    admin.press_and_confirm(LOG, "Undo", &[]).await.says(200, "The change is undone.");

    assert_eq!(above_the_log().await, before);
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

#[tokio::test]
async fn the_log_says_from_what_to_what_but_no_private_field_to_a_key_and_nothing_after_erasure() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let added = world.change("member_save", json!({ "name": "Nina Newcomer", "email": "nina@old.example" })).await;
    let id = added["result"]["id"].as_str().unwrap();
    let page = format!("/dashboard/members/{id}");
    world.change("member_save", json!({ "member": id, "email": "nina@new.example", "status": "trial" })).await;
    admin.press(&format!("{page}/edit"), "Save", &[("address", "9 Hidden Close")]).await;
    let link = json!({ "member": id, "links": [{ "person": "Wei Chen", "relationship": "spouse", "pays": true }] });
    world.change("family_update", link).await;

    let changes = ["Email: nina@old.example → nina@new.example", "Status: active → trial"];
    for path in [LOG, &page] {
        (admin.get(path).await.says(200, &changes.join(" ")))
            .says(200, "Update Nina Newcomer Address: none → 9 Hidden Close")
            .says(200, "Nina Newcomer · Link to Wei Chen: none → spouse, pays");
    }
    let log = world.lookup("activity_list", json!({})).await;
    assert_eq!(log["entries"][0]["members"], json!(["Nina Newcomer", "Wei Chen"]));
    assert_eq!(log["entries"][2]["changes"], json!(changes));
    assert!(!log.to_string().contains("Address"));

    world.apply(&EraseMember { member: id.to_owned(), ..Default::default() }).await;
    let after = format!("{} {}", admin.get(LOG).await.words(), world.lookup("activity_list", json!({})).await);
    for trace in ["Nina", "nina@", "Hidden Close"] {
        assert!(!after.contains(trace), "{trace} in {after}");
    }
}

#[tokio::test]
async fn an_organisations_log_names_a_contact_and_says_what_changed() {
    let world = World::with_members(1).await;
    add_organisation(&world, ORGANISATION_URL).await;
    let admin = Browser::signed_in(&world, ORGANISATION_URL, &world.club.admin).await;
    admin.press("/admin/contacts/new", "Save", &[("name", "Dee Donor"), ("email", "dee@old.example")]).await;
    let contact = admin.get("/admin/contacts").await.link("Dee Donor");
    admin.press(&contact, "Save", &[("email", "dee@new.example")]).await;

    admin.get("/admin/activity").await.says(200, "Edit the contact Dee Donor Email: dee@old.example → dee@new.example");
}
