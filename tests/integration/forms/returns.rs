//! A form that comes back: from an old tab, from its preview, or at an address that is no page.

use serde_json::json;

use super::times_done;
use crate::support::World;

#[tokio::test]
async fn an_old_tab_shows_the_difference_and_then_saves_both_admins_work() {
    let world = World::new().await;
    let (admin, id) = (world.admin_browser().await, world.member_id("Zoë Müller").await);
    let edit = format!("/dashboard/members/{id}/edit");
    let old = admin.get(&edit).await;
    admin.press(&edit, "Save", &[("status", "paused")]).await;
    world.change("group_add_members", json!({ "group": "Foil", "member_ids": [id] })).await;

    let refused = admin.submit(&old, "Save", &[("email", "zoe@new.example")]).await;
    refused.says(409, "Field Is now You sent Status Paused Active Foil Ticked Not ticked");
    admin.submit(&refused, "Save", &[]).await.says(200, "Saved.");

    let zoe = world.member("Zoë Müller").await;
    assert_eq!((&zoe["email"], &zoe["membership"]["status"]), (&json!("zoe@new.example"), &json!("paused")));
    assert!(zoe["groups"].to_string().contains("Foil"));
}

#[tokio::test]
async fn of_admins_who_save_one_record_at_the_same_moment_one_succeeds() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let edit = format!("/dashboard/members/{}/edit", world.member_id("Zoë Müller").await);
    let (admin, page) = (&admin, &admin.get(&edit).await);
    let save = |field| async move { admin.submit(page, "Save", &[(field, "12345")]).await.status };

    let mut statuses = futures_util::future::join_all(["phone", "address", "usa_fencing_id"].map(save)).await;

    statuses.sort();
    assert_eq!((statuses, times_done(&world, "member_edit").await), (vec![200, 409, 409], 1));
}

#[tokio::test]
async fn a_record_that_changes_under_its_preview_is_not_put_back() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let years = [("name", "Minis"), ("born_from", "2021"), ("born_until", "2022")];
    let group = admin.press_and_confirm("/dashboard/groups", "Create group", &years).await;
    let preview = admin.submit(&group, "Save", &[("born_from", "2020")]).await;
    admin.press_and_confirm(group.url.as_str(), "Save", &[("name", "Tots")]).await;

    admin.submit(&preview, "Confirm", &[]).await.says(409, "Name Tots Minis");
}

#[tokio::test]
async fn going_back_from_a_preview_keeps_the_form_even_a_day_later() {
    let world = World::new().await;
    let (admin, wei) = (world.admin_browser().await, world.member_id("Wei Chen").await);
    let typed = [("_find:payer", "wei chen"), ("amount", "20"), ("method", "cash"), ("reference", "“7” & <8>")];
    let preview = admin.press("/dashboard/invoices/payments/new", "Record", &typed).await;
    world.advance(jiff::SignedDuration::from_hours(24));

    let form = admin.submit(&preview, "Go back", &[]).await.says(200, "Wei Chen").form("Record", &[]);

    let kept = ["payer", "amount", "method", "reference", "date"].map(|name| form.value(name).unwrap());
    assert_eq!(kept, [&*wei, "20", "cash", "“7” & <8>", "2027-03-01"]);
    assert_eq!(times_done(&world, "payment_record").await, 0);
}

#[tokio::test]
async fn a_form_from_an_earlier_session_comes_back_and_then_works_and_no_password_does() {
    let world = World::with_members(1).await;
    let (earlier, admin) = (world.admin_browser().await, world.admin_browser().await);
    let refused = admin.submit(&earlier.get("/dashboard/groups").await, "Create group", &[("name", "Tots")]).await;
    admin.submit(refused.says(403, "out of date"), "Create group", &[]).await.says(200, "Tots");

    let typed = [("password", "not the password"), ("new_password", "a brand new password")];
    let page = admin.press("/dashboard/settings/account", "Change password", &typed).await;
    assert!(page.status == 400 && typed.iter().all(|(_, password)| !page.text().contains(password)));
}

#[tokio::test]
async fn a_custom_field_with_no_value_is_not_dropped() {
    let world = World::new().await;
    let edit = format!("/dashboard/members/{}/edit", world.member_id("Zoë Müller").await);
    let refused =
        world.admin_browser().await.press(&edit, "Save", &[("custom_names", "Allergies"), ("custom_values", "")]).await;
    assert_eq!(
        refused.says(400, "“Allergies” has no value").form("Save", &[]).value("custom_names"),
        Some("Allergies")
    );
}

#[tokio::test]
async fn an_address_that_is_no_page_leads_to_one() {
    let world = World::with_members(1).await;
    let admin = world.admin_browser().await;
    for (address, page) in [
        ("/dashboard/", "/dashboard"),
        ("/dashboard/settings", "/dashboard/settings/connections"),
        ("/dashboard/settings/connections/keys?club=demo", "/dashboard/settings/connections"),
        ("/dashboard/activity/undo", "/dashboard/activity"),
        ("/sign-out", "/dashboard"),
        ("/.//elsewhere.example/", "/dashboard"),
    ] {
        let shown = admin.get(&format!("{}{address}", crate::support::URL)).await;
        assert_eq!((shown.status, shown.url.path()), (200, page), "{address}");
    }
    admin.post("/dashboard", &[]).await.says(405, "the start page");
    admin.get("/dashboard/members?offset=many").await.says(400, "Part of this link or search is missing or mistyped.");
}
