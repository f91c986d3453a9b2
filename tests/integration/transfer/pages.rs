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
    let page = upload(&browser, "/dashboard", "ID,Name,Phone\n7,Ada Pike,212 555 0100").await;
    club.import("ID,Name\n7,Ada Pike").await;
    browser.submit(&page, "Confirm", &[]).await.says(200, "changed since the preview").says(200, "1 updated");
    assert_eq!(club.person("Ada Pike").await.1.phone, None);

    // Here the change also brings a question, which the form on the screen did not have.
    let page = upload(&browser, "/dashboard", "Name,Phone\nBo Reyes,212 555 0101").await;
    club.import("Name\nBo Reyes").await;
    browser.submit(&page, "Confirm", &[]).await.says(409, "nothing was saved").says(409, "1 updated");
    assert_eq!(club.person("Bo Reyes").await.1.phone, None);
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

#[tokio::test]
async fn confirm_uses_the_columns_on_the_screen_unless_they_overwrite_what_was_not_shown() {
    let world = World::new().await;
    let (browser, club) = (world.admin_browser().await, Office::demo(&world));
    let page = upload(&browser, "/dashboard", "Name,Lane\nAda Pike,Sabre squad").await;
    browser.submit(&page, "Confirm", &[("answer", "column:1=Groups")]).await.says(200, "Imported Created 1");
    assert_eq!(world.member("Ada Pike").await["groups"][0], "Sabre squad");

    let page = upload(&browser, "/dashboard", "Name,Lane\nAda Pike,4 Elm Row").await;
    let page = browser.submit(&page, "Confirm", &[("answer", "column:1=Address")]).await;
    page.says(200, "changed since the preview").says(200, "Address: blank → \"4 Elm Row\"");
    assert_eq!(club.person("Ada Pike").await.1.address, None);
    browser.submit(&page, "Confirm", &[]).await.says(200, "Imported Created 0 Updated 1");
}

#[tokio::test]
async fn the_preview_pages_its_rows_with_the_doubtful_first_and_keeps_what_is_settled() {
    let world = World::with_members(1).await;
    let (browser, club) = (world.admin_browser().await, Office::demo(&world));
    let rows: String = (0..60).map(|number| format!("Kit{number} Orme,2015-03-25,\n")).collect();
    let file = format!("Name,Birthday,Parent\n{rows}Ivo Rask,2016,Pat Rask\nUna Dell,2014,Pat Rask");
    let page = upload(&browser, "/dashboard", file).await;
    page.says(200, "Answer 1 question").says(200, "Leave out 63 Una Dell 2014, minor Needs an answer");
    assert!(!page.says(200, "1–50 of 62").words().contains("Ivo Rask 2016"));

    let page = browser.submit(&page, "Next", &[("answer", "parent1:63=same"), ("skip", "2")]).await;
    page.says(200, "51–62 of 62").says(200, "Ivo Rask 2016, minor Pat Rask (parent, pays); Una Dell (sibling)");
    browser.submit(&page, "Confirm", &[]).await.says(200, "Created 61").says(200, "2 You left this row out");
    assert_eq!(club.guardians("Una Dell").await, ["Pat Rask"]);
}

#[tokio::test]
async fn a_birth_year_shows_and_survives_on_the_members_form() {
    let world = World::with_members(1).await;
    let (browser, club) = (world.admin_browser().await, Office::demo(&world));
    club.import("Name,Born\nIvo Rask,2016").await;
    let profile = format!("/dashboard/members/{}", world.member_id("Ivo Rask").await);
    let save = async |typed| browser.press(&format!("{profile}/edit"), "Save", typed).await;
    save(&[("phone", "212 555 0100")]).await.says(200, "Birthday In 2016");
    assert!(club.person("Ivo Rask").await.0.is_minor());
    save(&[("birth_year", "16")]).await.says(400, "year of birth must lie between");
    save(&[("birthday", "2016-05-20")]).await.says(200, "Birthday 20 May 2016");
    assert_eq!(super::counts(&club.import("Name,Born\nIvo Rask,2016").await), [0, 0, 1, 0]);
}
