use serde_json::json;
use shared::platform::store::Table;

use super::{save, stored_files};
use crate::accounts::Browser;
use crate::support::{URL, World};

const NOTE: (&str, &str, &[u8]) = ("file", "asthma plan.txt", b"inhaler in the red bag");

#[tokio::test]
async fn an_upload_is_hidden_from_keys_until_it_is_shared_and_again_after() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let list = browser.get("/dashboard/files").await;
    let page = browser.upload(&list, "Upload", &[("member", "Maya Chen")], NOTE).await;
    let id = page.says(200, "Admins only").url.path().rsplit('/').next().unwrap().to_owned();
    let assert_hidden = async || {
        let listed = world.lookup("files_list", json!({})).await;
        assert_eq!([&listed["total"], &listed["hidden"]], [0, 1]);
        let link = world.lookup("file_get", json!({ "file": id })).await;
        assert_eq!([&link["restricted"], &link["attached"]], [true, false]);
        browser.get(link["url"].as_str().unwrap()).await.says(200, NOTE.1);
        world.call("file_get", json!({ "file": NOTE.1 })).await.problem(404, "not_found");
        world.call("results_record", json!({ "file": id })).await.problem(403, "forbidden");
        assert!(!json!([link, world.stored(&[Table::Data]).await]).to_string().contains("asthma"));
        world.work().await;
        assert!(matches!(&stored_files(&world).await[..], [only] if only.starts_with("private/")));
    };
    assert_hidden().await;

    let page = browser.submit(&page, "Share with apps", &[]).await;
    assert_eq!(world.lookup("file_get", json!({ "file": NOTE.1 })).await["memberName"], "Maya Chen");
    // Before the worker has deleted the first copy, whose deletion must not hit the third.
    browser.submit(&page, "Stop sharing", &[]).await.says(200, "No longer shared.");
    assert_hidden().await;
    assert_eq!(browser.get(&page.link("Download")).await.body, NOTE.2);
}

#[tokio::test]
async fn a_download_is_an_attachment_and_only_for_the_clubs_admins() {
    let world = World::new().await;
    let id = save(&world, "<b>Zoë\"; x.html", "<script>alert(1)</script>").await;
    let path = format!("/dashboard/files/{id}/download");
    let browser = world.admin_browser().await;

    let download = browser.get(&path).await;
    assert_eq!(download.header("content-disposition"), "attachment; filename*=UTF-8''%3Cb%3EZo%C3%AB%22%3B%20x.html");
    assert_eq!(
        [download.header("content-type"), download.header("x-content-type-options")],
        ["application/octet-stream", "nosniff"]
    );
    assert!(!browser.get("/dashboard/files").await.says(200, "<b>Zoë").text().contains("<b>Zoë"));
    assert_eq!(Browser::new(&world, URL).get(&path).await.url.path(), "/sign-in");
    assert_eq!(Browser::signed_in(&world, URL, &world.other.admin).await.get(&path).await.status, 404);
}

#[tokio::test]
async fn deleting_asks_first_and_removes_the_bytes() {
    let world = World::new().await;
    let id = save(&world, "old.txt", "old").await;
    let browser = world.admin_browser().await;

    let asking = browser.submit(&browser.get(&format!("/dashboard/files/{id}")).await, "Delete", &[]).await;
    asking.says(200, "old.txt is deleted for good");
    assert_eq!(world.lookup("files_list", json!({})).await["total"], 1);
    browser.submit(&asking, "Confirm", &[]).await.says(200, "No files found.");
    world.work().await;
    assert_eq!(stored_files(&world).await, [""; 0]);
}

#[tokio::test]
async fn a_refused_upload_says_why_and_stores_nothing() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let list = browser.get("/dashboard/files").await;

    browser.upload(&list, "Upload", &[], ("file", "", b"")).await.says(400, "Choose a file");
    browser.upload(&list, "Upload", &[], ("file", "big.bin", &vec![1; 4_000_001])).await.says(413, "4 MB");
    let unknown = browser.upload(&list, "Upload", &[("_find:member", "Nobody Known")], NOTE).await;
    assert!(unknown.says(200, "Nobody fits").text().contains("value=\"Nobody Known\""));
    assert_eq!(stored_files(&world).await, [""; 0]);
}
