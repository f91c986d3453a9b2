//! Files on their way in and out.

use serde_json::json;
use shared::transfer::export::Export;
use shared::transfer::import::upload::PART_BYTES;

use super::{alter, characters, import, storing_nothing};
use crate::support::World;

const MEBIBYTE: usize = 1024 * 1024;
const REACHED_THE_READER: &str = "not a workbook, or is damaged";

/// The reader checks its size, and then turns it away at its first bytes, which keeps these tests quick.
fn old_workbook(size: usize) -> Vec<u8> {
    let mut file = vec![b'x'; size];
    file[..4].copy_from_slice(b"\xd0\xcf\x11\xe0");
    file
}

#[tokio::test]
async fn an_import_sent_in_parts_has_20_mebibytes() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let (page, file) = (browser.get("/dashboard/import").await, old_workbook(20 * MEBIBYTE + 1));
    let first = browser.upload(&page, "Upload", &[("offset", "0")], ("file", "part", &file[..PART_BYTES])).await.ok();
    let send = async |from: usize, to: usize| {
        let offset = from.to_string();
        let fields = [("upload", first["id"].as_str().unwrap()), ("offset", offset.as_str())];
        browser.upload(&page, "Upload", &fields, ("file", "part", &file[from..to])).await
    };
    let whole_parts = file.len() / PART_BYTES;
    for part in 1..whole_parts {
        send(part * PART_BYTES, (part + 1) * PART_BYTES).await.ok();
    }

    storing_nothing(&world, send(whole_parts * PART_BYTES, file.len())).await.says(413, "20 MB");
    send(whole_parts * PART_BYTES, file.len() - 1).await.ok();
    browser.get(first["url"].as_str().unwrap()).await.says(400, REACHED_THE_READER);
}

#[tokio::test]
async fn an_import_sent_whole_has_what_the_gateway_lets_through() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let page = browser.get("/dashboard/import").await;
    let upload =
        async |size: usize| browser.upload(&page, "Upload", &[], ("file", "list.xls", &old_workbook(size))).await;

    // The rest of the form takes a few hundred bytes.
    upload(4_499_000).await.says(400, REACHED_THE_READER);
    assert_eq!(storing_nothing(&world, upload(4_500_000)).await.status, 413);
}

#[tokio::test]
async fn an_imports_page_lists_50_rejected_rows_and_takes_a_clubs_name_of_200() {
    const REASON: &str = "not an email address";
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let rows: String = (0..51).map(|number| format!("Bo{number} Pike,nowhere\n")).collect();
    let page = import(&browser, "/dashboard", &format!("Name,Email\nAda Pike,ada@example.org\n{rows}")).await;

    let words = page.says(200, "51 rejected").words();
    assert_eq!(words.matches(REASON).count(), 50);
    assert_eq!(browser.get(&page.link("Download the whole list")).await.text().matches(REASON).count(), 51);

    let [last, past] = characters(200);
    let correct = async |club: &str| browser.submit(&page, "Update the preview", &[("only_club", club)]).await;
    assert_eq!(storing_nothing(&world, correct(&past)).await.status, 400);
    correct(&last).await.says(200, "51 rejected");
}

#[tokio::test]
async fn a_results_file_has_places_up_to_9998_and_ratings_of_100_characters() {
    let world = World::new().await;
    let content = format!("Place,Name,Rating Earned\n9998,Wei Chen,{}\n9999,Leo Chen,", "A".repeat(101));
    world.change("file_save", json!({ "name": "cup.csv", "content": content })).await;
    let event = json!({ "tournament": "Winter Cup", "event": "Foil", "date": "2027-02-06", "file": "cup.csv" });

    let preview = world.call("results_record", event).await.ok()["preview"].to_string();
    assert!(preview.contains(&format!("Wei Chen: place 9998, earned {} (", "A".repeat(100))), "{preview}");
    assert!(preview.contains("(has no place): Leo Chen"), "{preview}");
}

#[tokio::test]
async fn a_local_server_hands_over_3_mebibytes_of_an_export_at_once() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let archive = browser.press("/dashboard/export", "Export everything", &[]).await.link("everything.zip");

    alter(&world, |export: &mut Export| export.downloads[0].bytes = 3 * MEBIBYTE).await;
    assert_eq!(browser.get(&archive).await.status, 200);
    alter(&world, |export: &mut Export| export.downloads[0].bytes += 1).await;
    browser.get(&archive).await.says(413, "needs JavaScript");
}
