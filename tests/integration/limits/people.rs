//! Email addresses, families and birth years.

use serde_json::json;

use super::{assert_refused, bytes, import, storing_nothing};
use crate::support::World;

#[tokio::test]
async fn an_email_address_has_254_bytes_with_64_before_its_domain_and_labels_of_63() {
    let world = World::with_members(1).await;
    let three_labels = vec!["a".repeat(63); 3].join(".");
    for [last, past] in [
        bytes(64).map(|name| format!("{name}@example.org")),
        bytes(63).map(|label| format!("ada@{label}.example")),
        bytes(254 - three_labels.len() - "ada@..example".len())
            .map(|rest| format!("ada@{three_labels}.{rest}.example")),
    ] {
        world.call("member_save", json!({ "name": "Ada Pike", "email": last })).await.ok();
        assert_refused(&world, "member_save", json!({ "name": "Ada Pike", "email": past }), "not an email").await;
    }
}

#[tokio::test]
async fn an_import_links_a_family_of_20_and_a_merge_or_an_unlink_has_20_relatives() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let pikes = Vec::from_iter((0..20).map(|number| format!("Child {number}")));
    let rows: String = pikes.iter().map(|name| format!("{name},Pikes,2015\n")).collect();
    let others = "Ada Hill,Hills,2015\nBo Hill,Hills,2015\nCy Moor,Moors,2015\nDi Moor,Moors,2015\nEd Moor,Moors,2015";
    let preview = import(&browser, "/dashboard", &format!("Name,Family,Birth year\n{rows}{others}")).await;
    assert!(!preview.words().contains("leaves out"), "{}", preview.words());
    browser.submit(&preview, "Confirm", &[]).await.says(200, "Imported Created 25");

    // The member who stays has 19 relatives. Ada brings one more, and Cy two.
    let page = browser.get(&format!("/dashboard/members/{}/merge?query=ada", world.member_id("Child 0").await)).await;
    let (ada, cy) = (world.member_id("Ada Hill").await, world.member_id("Cy Moor").await);
    let merge = async |other: &str| browser.submit(&page, "This is the duplicate", &[("other", other)]).await;
    merge(&ada).await.says(200, "leaves the roster");
    storing_nothing(&world, merge(&cy)).await.says(409, "20 relatives");

    world.call("family_update", json!({ "member": "Ada Hill", "unlink": pikes })).await.ok();
    let past = [pikes, vec!["Bo Hill".to_owned()]].concat();
    assert_refused(&world, "family_update", json!({ "member": "Ada Hill", "unlink": past }), "20 items").await;
}

#[tokio::test]
async fn a_groups_birth_years_lie_between_1900_and_2200() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let page = browser.get("/dashboard/groups").await;
    let create = async |first: &str, last: &str| {
        browser.submit(&page, "Create group", &[("name", "All ages"), ("born_from", first), ("born_until", last)]).await
    };

    create("1900", "2200").await.says(200, "Confirm");
    for (first, last) in [("1899", "2200"), ("1900", "2201")] {
        storing_nothing(&world, create(first, last)).await.says(400, "four digits");
    }
}
