//! Refunding, deleting and merging on the site, and what the tools then say.

use serde_json::{Value, json};
use shared::club::activity::activity_undo::ActivityUndo;
use shared::platform::store::{Range, Table};
use shared::supporter::changes::SaveContact;
use shared::supporter::{Gift, MergedContact};
use shared::transfer::merge_contacts::MergeContacts;

use super::Charity;
use super::charity::gift;
use crate::support::World;

async fn total(charity: &Charity<'_>, filter: Value) -> Value {
    let summary = charity.data("list_donations", filter).await["summary"].take();
    json!([summary["count"], summary["sum_cents"]])
}

#[tokio::test]
async fn a_refund_is_a_dated_record_and_the_gift_keeps_its_amount() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let id = charity.add_donation(gift(2500, "2027-01-10T10:00:00Z".parse().unwrap())).await;
    let (admin, path) = (charity.browser().await, format!("/admin/donations/{id}"));
    let refund = async |typed: &[(&str, &str)]| admin.submit(&admin.get(&path).await, "Record the refund", typed).await;
    refund(&[("refund", "26")]).await.says(400, "Only £25.00 of this gift");
    refund(&[("refund", "5"), ("refunded_on", "2027-01-09")]).await.says(400, "between the gift's and today");
    let page = refund(&[("refund", "10"), ("refunded_on", "2027-02-03")]).await;
    admin.submit(page.says(200, "Donation of £25.00"), "Save", &[("amount", "10")]).await.says(400, "must be more");
    let shown = charity.data("get_donation", json!({ "id": id })).await;
    assert_eq!(shown["refunds"], json!([{ "amount_cents": 1000, "created_at": "2027-02-03T12:00:00Z" }]));
    assert_eq!((&shown["amount_cents"], total(&charity, json!({})).await), (&json!(1500), json!([1, 1500])));

    let page = admin.submit(&admin.get(&path).await, "Save", &[("state", "refunded")]).await;
    let shown = charity.data("get_donation", json!({ "id": id })).await;
    assert_eq!([&shown["amount_cents"], &shown["refunds"][1]["amount_cents"]], [2500, 1500]);
    assert_eq!(total(&charity, json!({})).await, json!([0, 0]));
    admin.submit(&page, "Remove", &[]).await;
    assert_eq!(total(&charity, json!({})).await, json!([1, 1000]));
}

#[tokio::test]
async fn a_gift_far_in_the_future_is_confirmed_first_and_a_mistake_can_be_deleted() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let admin = charity.browser().await;
    let typed = [("amount", "25"), ("given_at", "2072-03-01T10:00")];
    let question = admin.submit(&admin.get("/admin/donations/new").await, "Save", &typed).await;
    assert_eq!(total(&charity, json!({})).await, json!([0, 0]));
    let donation = admin.submit(question.says(200, "far in the future"), "Confirm", &[]).await;
    assert_eq!(total(&charity, json!({})).await, json!([1, 2500]));

    let preview = admin.submit(&donation, "Delete", &[]).await;
    admin.submit(preview.says(200, "Delete a donation of £25.00"), "Confirm", &[]).await.says(200, "Deleted.");
    assert_eq!(total(&charity, json!({})).await, json!([0, 0]));
    assert_eq!(charity.error("get_donation", json!({ "id": donation.url.as_str() })).await["code"], "not_found");
}

#[tokio::test]
async fn a_duplicates_gifts_and_memberships_follow_it_and_its_address_still_opens() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let [shared, own] = [charity.add_club("Night Run").await, charity.add_club("Bake Sale").await];
    let (stays, goes) = (charity.add_contact("Alys Ashdown").await, charity.add_contact("A. Quillfeather").await);
    let details = serde_json::from_value(json!({ "name": "A. Quillfeather", "email": "alys@example.org" })).unwrap();
    charity.save(&SaveContact { id: Some(goes.clone().into()), details }).await;
    let (kept, doubled) = (charity.add_membership(&shared, &stays).await, charity.add_membership(&shared, &goes).await);
    let moved = charity.add_membership(&own, &goes).await;
    let given =
        Gift { contact: Some(goes.clone().into()), membership: Some(doubled.clone().into()), ..gift(700, world.now()) };
    charity.add_donation(given).await;

    let merged = charity.apply(&MergeContacts { duplicate: goes.clone().into(), into: stays.clone().into() }).await;
    charity.apply(&ActivityUndo { activity_id: merged.unwrap().activity_id.into() }).await.unwrap();
    assert_eq!(total(&charity, json!({ "membership_id": doubled })).await, json!([1, 700]));

    let admin = charity.browser().await;
    let form = admin.get(&admin.get(&format!("/admin/contacts/{stays}")).await.link("Merge a duplicate")).await;
    let preview = admin.submit(&form, "Preview the merge", &[("duplicate", &goes)]).await;
    admin.submit(preview.says(200, "Moves 1 donation"), "Confirm", &[]).await.says(200, "Merged.");
    let page = admin.get(&format!("/admin/contacts/{goes}")).await;
    page.says(200, "Total in GBP £7.00").says(200, "A. Quillfeather, alys@example.org").says(200, &stays);
    assert_eq!(total(&charity, json!({ "membership_id": kept })).await, json!([1, 700]));
    assert_eq!(charity.data("get_membership", json!({ "id": moved })).await["contact"]["id"], stays);
    let members = charity.data("list_memberships", json!({ "club_id": shared })).await;
    assert_eq!(super::charity::ids(&members), [kept]);

    let preview = admin.submit(&admin.get(&page.link("Erase")).await, "Preview the erasure", &[]).await;
    admin.submit(&preview, "Confirm", &[]).await.says(200, "Erased.");
    let merged = world.app.store.partition(&charity.id).list::<MergedContact>(Range::all()).await;
    assert!(merged.unwrap().is_empty());
    world.work().await;
    let mut traces = world.stored(&[Table::Data, Table::Private, Table::Transient]).await;
    traces.retain(|_, document| document.contains("Quillfeather"));
    assert!(traces.is_empty(), "{traces:?}");
}
