use serde_json::json;
use shared::platform::store::Table;

use crate::support::World;

const NEW: &str = "/dashboard/members/new";

#[tokio::test]
async fn private_fields_show_on_the_site_and_reach_no_key() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let private = [
        ("phone", "+1 646 555 0177"),
        ("birthday", "2015-06-17"),
        ("address", "9 Hidden Close"),
        ("custom_names", "Allergies"),
        ("custom_values", "Peanuts"),
    ];

    let page = admin.press_and_confirm(NEW, "Save", &[&private[..], &[("name", "Nina Newcomer")]].concat()).await;
    page.says(200, "Minor")
        .says(200, "Phone +1 646 555 0177 Birthday 17 Jun 2015 Address 9 Hidden Close Allergies Peanuts");
    let saved = admin.press(&page.link("Edit"), "Save", &[("address", "10 Hidden Close")]).await;
    saved.says(200, "10 Hidden Close Allergies Peanuts");

    let log = world.lookup("activity_list", json!({})).await;
    let undo = world.call("activity_undo", json!({ "activity_id": log["entries"][0]["id"] })).await.text();
    let (member, found) =
        (world.member("Nina Newcomer").await, world.lookup("members_search", json!({ "query": "nina" })).await);
    let readable = format!("{log} {undo} {member} {found} {:?}", world.stored(&[Table::Data, Table::Transient]).await);
    for secret in ["555 0177", "2015-06-17", "Hidden Close", "Allergies", "Peanuts"] {
        assert!(!readable.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_form_changes_only_what_was_typed_and_never_overwrites_a_newer_change() {
    let world = World::new().await;
    let (admin, mut maya) = (world.admin_browser().await, world.member("Maya Chen").await);
    let edit = format!("/dashboard/members/{}/edit", maya["id"].as_str().unwrap());
    let refused = admin.press(&edit, "Save", &[("birthday", "2030-01-01"), ("address", "Typed with care")]).await;
    refused.says(400, "The birthday must lie between").says(400, "Typed with care");

    admin.press(&edit, "Save", &[("name", "Maya Chen-Li")]).await.says(200, "Saved.");
    maya["name"] = json!("Maya Chen-Li");
    assert_eq!(world.member("Maya Chen-Li").await, maya);

    let stale = admin.get(&edit).await;
    world.change("member_save", json!({ "member": maya["id"], "email": "maya@new.example" })).await;
    admin.submit(&stale, "Save", &[]).await.says(409, "Email maya@new.example wei.chen@demo.example");
    assert_eq!(world.member("Maya Chen-Li").await["email"], "maya@new.example");
}

#[tokio::test]
async fn the_roster_is_searched_and_paged() {
    let world = World::with_members(60).await;
    let admin = world.admin_browser().await;
    let first = admin.get("/dashboard/members").await;
    admin.get(&first.says(200, "1–50 of 60").link("Next")).await.says(200, "51–60 of 60");
    admin.submit(&first, "Search", &[("query", "zoe muller")]).await.says(200, "1 person").says(200, "Zoë Müller");
}

#[tokio::test]
async fn a_relative_is_linked_and_unlinked() {
    let world = World::new().await;
    let (admin, before) = (world.admin_browser().await, world.member("Zoë Müller").await);
    let page = format!("/dashboard/members/{}", before["id"].as_str().unwrap());
    admin.press(&page, "Link", &[("_find:person", "Nobody Known")]).await.says(200, "Nobody fits");

    admin
        .press_and_confirm(&page, "Link", &[("_find:person", "Wei Chen"), ("relationship", "sibling")])
        .await
        .says(200, "Wei Chen Sibling");
    assert!(world.member("Zoë Müller").await.to_string().contains("Wei Chen"));
    admin.press_and_confirm(&page, "Unlink", &[]).await.says(200, "No relatives are linked.");
    assert_eq!(world.member("Zoë Müller").await, before);
}

#[tokio::test]
async fn markup_in_a_name_stays_text() {
    const NAME: &str = r#""><img src=x onerror=alert(1)>"#;
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let preview = admin.press(NEW, "Save", &[("name", NAME), ("address", NAME)]).await;
    let profile = admin.submit(&preview, "Confirm", &[]).await;
    let group = admin.get(&admin.get("/dashboard/groups").await.link("Foil")).await;
    let mut pages =
        vec![admin.get(&profile.link("Edit")).await, admin.submit(&group, "Add", &[("member", NAME)]).await];
    for path in ["/dashboard/members", "/dashboard/activity"] {
        pages.push(admin.get(path).await);
    }

    for page in pages.iter().chain([&preview, &profile]) {
        assert!(!page.says(200, NAME).text().contains("<img"), "{}", page.url);
    }
}
