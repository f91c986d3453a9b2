use serde_json::json;
use shared::club::files::admin::Upload;

use crate::support::World;

#[tokio::test]
async fn a_members_page_holds_all_that_is_theirs_and_reads_it_together() {
    let world = World::with_season().await;
    let admin = world.admin_browser().await;
    let added = world.change("member_save", json!({ "name": "Nina Newcomer", "email": "nina@home.example" })).await;
    let id = added["result"]["id"].as_str().unwrap();
    let class = json!({ "name": "Footwork", "start": "2027-03-01T09:00", "repeat": { "until": "2027-03-08" } });
    world.change("class_create", class).await;
    for (action, arguments) in [
        ("membership_set", json!({ "member_ids": [id], "plan": "Monthly" })),
        ("payment_record", json!({ "payer": id, "amount_cents": 100_000, "method": "cash" })),
        ("bookings_add", json!({ "member_ids": [id], "session": "Footwork 2027-03-08" })),
        ("checkins_record", json!({ "member_ids": [id], "session": "Footwork 2027-03-01" })),
        ("message_send", json!({ "member_ids": [id], "subject": "Welcome aboard", "body": "Hello" })),
        (
            "results_record",
            json!({ "tournament": "Winter Open", "event": "Senior Foil", "date": "2027-02-06", "rows": [{ "member_id": id, "place": 7 }] }),
        ),
    ] {
        world.change(action, arguments).await;
    }
    world.apply(&Upload { name: "licence.txt".into(), bytes: b"text".into(), member: Some(id.into()) }).await;
    let credit = world.lookup("invoices_list", json!({ "member_ids": [id] })).await["creditCents"].as_i64().unwrap();
    let path = format!("/dashboard/members/{id}");
    admin.get(&path).await;

    let (page, waits) = world.wire.waits(admin.get(&path)).await;

    for wanted in [
        "Plan Monthly Active",
        &format!("Owes $0.00 Credit {}", shared::base::currency::format(credit, "USD")),
        "Next bookings Footwork 8 Mar 2027, 09:00",
        "Check-ins Footwork 1 Mar 2027, 09:00",
        "Messages Welcome aboard",
        "Files licence.txt",
        "Results Place 7",
        "Check in Nina Newcomer to Footwork",
    ] {
        page.says(200, wanted);
    }
    assert!(credit > 0 && !page.words().contains(id));
    let (_, for_signing_in) = world.wire.waits(admin.get("/dashboard/groups")).await;
    assert!(waits <= for_signing_in + 2, "{waits} waits, of which {for_signing_in} are any page's");
    let other = admin.get(&format!("/dashboard/members/{}", world.member_id("Zoë Müller").await)).await.words();
    assert!(["Footwork 8 Mar", "Welcome aboard", "licence.txt", "Winter Open"].iter().all(|it| !other.contains(it)));
}

#[tokio::test]
async fn changing_a_link_keeps_who_pays() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let link = json!({ "person": "Wei Chen", "relationship": "sibling", "pays": true });
    world.change("family_update", json!({ "member": "Zoë Müller", "links": [link] })).await;
    let path = format!("/dashboard/members/{}", world.member_id("Zoë Müller").await);

    let again = [("person", &*world.member_id("Wei Chen").await), ("relationship", "spouse")];
    let refused = admin.press(&path, "Link", &again).await;
    let change = refused.says(409, "Wei Chen is linked already.").link("Change");
    let page = admin.press_and_confirm(&change, "Save", &[("relationship", "spouse")]).await;

    page.says(200, "Wei Chen Spouse Pays Change").says(200, "Paid for by Wei Chen");
}

#[tokio::test]
async fn a_custom_field_with_no_value_is_refused_and_one_that_is_wholly_blank_is_removed() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let edit = format!("/dashboard/members/{}/edit", world.member_id("Wei Chen").await);

    let refused = admin.press(&edit, "Save", &[("custom_names", "Allergies")]).await;
    let saved =
        admin.submit(refused.says(400, "“Allergies” has no value."), "Save", &[("custom_values", "Nuts")]).await;
    saved.says(200, "Allergies Nuts");

    let emptied = [("custom_values", ""), ("custom_values", "")];
    admin.press(&edit, "Save", &emptied).await.says(400, "“Allergies” has no value.");
    let removed = admin.press(&edit, "Save", &[emptied, [("custom_names", ""); 2]].concat()).await;
    assert!(!removed.says(200, "Saved.").words().contains("Allergies Nuts"));
}
