use jiff::SignedDuration;
use shared::club::roster::Member;
use shared::supporter::Donation;
use shared::transfer::import::upload::PART_BYTES;

use super::{Office, long_list, sample, upload};
use crate::accounts::Browser;
use crate::support::{URL, World};

async fn stored_transfers(world: &World) -> String {
    let snapshot = world.snapshot().await;
    snapshot.into_iter().filter(|(key, _)| key.contains("/transfer/")).map(|(key, content)| key + &content).collect()
}

#[tokio::test]
async fn upload_correct_preview_confirm() {
    let world = World::new().await;
    let (browser, club) = (world.admin_browser().await, Office::demo(&world));
    let page = upload(&browser, "/dashboard", "Wer,Geboren\nAda Pike,03/04/2012\nBo Pike,never").await;
    page.says(200, "No column is read as Name");
    let page = browser.submit(&page, "Update the preview", &[("answer", "column:0=Name")]).await;
    page.says(200, "whether the day or the month comes first in \"03/04/2012\"");
    assert!(!page.words().contains("Confirm"));
    let page = browser.submit(&page, "Update the preview", &[("answer", "date-order=day-first")]).await;
    page.says(200, "1 created, 0 updated, 0 unchanged, 1 rejected").says(200, "\"never\" is not a date");
    assert_eq!(club.all::<Member>().await.len(), 30);

    let done = browser.submit(&page, "Confirm", &[]).await;
    done.says(200, "Imported Created 1");
    assert_eq!(club.person("Ada Pike").await.1.birthday.unwrap().to_string(), "2012-04-03");
    assert!(browser.get(&done.link("Download the whole list")).await.text().contains("3,\"Column"));
    assert!(!stored_transfers(&world).await.contains("Ada Pike"));

    browser.submit(&page, "Confirm", &[]).await.says(200, "Imported Created 1");
    assert_eq!(club.all::<Member>().await.len(), 31);
}

#[tokio::test]
async fn a_confirm_is_refused_if_the_outcome_has_changed() {
    let world = World::new().await;
    let (browser, club) = (world.admin_browser().await, Office::demo(&world));
    let page = upload(&browser, "/dashboard", "Name,Phone\nAda Pike,212 555 0100").await;
    club.import("Name\nAda Pike").await;
    browser.submit(&page, "Confirm", &[]).await.says(200, "changed since the preview").says(200, "1 updated");
    assert_eq!(club.person("Ada Pike").await.1.phone, None);
}

#[tokio::test]
async fn the_worker_does_a_long_import_for_the_admin() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let preview = upload(&browser, "/dashboard", long_list(150) + &",,nobody@example.org,\n".repeat(900)).await;
    let waiting = browser.submit(&preview, "Confirm", &[]).await;
    assert_eq!(waiting.says(200, "Preparing").header("refresh"), "1");
    world.work().await;
    browser.get(waiting.url.as_str()).await.says(200, "Imported Created 150");
    assert_eq!(Office::demo(&world).all::<Member>().await.len(), 180);
    let log = world.lookup("activity_list", serde_json::json!({ "action": "members_import" })).await;
    assert!(log.to_string().contains("Alex Rivera"), "{log}");
}

#[tokio::test]
async fn parts_must_come_in_order_and_stay_within_the_limit() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let (page, part) = (browser.get("/dashboard/import").await, vec![b'\n'; PART_BYTES]);
    let sent = browser.upload(&page, "Upload", &[("offset", "0")], ("file", "part", &part)).await.ok();
    let id = sent["id"].as_str().unwrap();
    for (offset, status) in [(7, 400), (7 * PART_BYTES, 413), (PART_BYTES, 200)] {
        let fields = [("upload", id), ("offset", &offset.to_string())];
        assert_eq!(browser.upload(&page, "Upload", &fields, ("file", "part", b"Name")).await.status, status);
    }
}

#[tokio::test]
async fn an_upload_is_its_clubs_alone_and_lasts_a_day() {
    let world = World::new().await;
    let page = upload(&world.admin_browser().await, "/dashboard", sample("spreadsheet")).await;
    let stranger = Browser::signed_in(&world, URL, &world.other.admin).await;
    stranger.get(page.url.path()).await.says(404, "That upload is gone");
    assert!(stored_transfers(&world).await.starts_with("file private/"));
    world.advance(SignedDuration::from_hours(24));
    world.work().await;
    assert_eq!(stored_transfers(&world).await, "");
}

#[tokio::test]
async fn a_discarded_or_unreadable_file_is_deleted_at_once() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let page = upload(&browser, "/dashboard", sample("spreadsheet")).await;
    browser.submit(&page, "Discard the file", &[]).await.says(200, "Nothing was imported");
    upload(&browser, "/dashboard", b"PK\x03\x04").await.says(400, "damaged");
    assert_eq!(stored_transfers(&world).await, "");
}

#[tokio::test]
async fn an_organisation_imports_donations() {
    let world = World::new().await;
    let (organisation, browser) = Office::riverside(&world).await;
    let before = organisation.all::<Donation>().await.len();
    let page = upload(&browser, "/admin", sample("stripe")).await;
    browser.submit(page.says(200, "Read as: Stripe"), "Confirm", &[]).await.says(200, "Imported Created 4");
    assert_eq!(organisation.all::<Donation>().await.len(), before + 4);
}
