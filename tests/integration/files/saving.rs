use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::SignedDuration;
use serde_json::json;
use shared::club::files::admin::{Share, Upload};

use super::{save, stored_files};
use crate::mcp::Mcp;
use crate::support::World;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

#[tokio::test]
async fn a_saved_file_is_listed_found_and_read() {
    let world = World::new().await;
    let arguments = json!({ "name": "Épée plan.txt", "content": "Lunge\r\ndrills ", "member": "maya chen" });
    let id = world.change("file_save", arguments.clone()).await["result"]["id"].take();
    save(&world, "other.txt", "x").await;

    let file = json!({
        "id": id, "name": "Épée plan.txt", "mimeType": "text/plain", "sizeBytes": 14,
        "memberId": world.member_id("Maya Chen").await, "memberName": "Maya Chen", "addedAt": "2027-03-01T10:00:00-05:00",
    });
    for filter in [json!({ "query": "epee" }), json!({ "member": "Maya Chen" })] {
        assert_eq!(world.lookup("files_list", filter).await["files"], json!([file]));
    }
    let read = world.lookup("file_get", json!({ "file": "epee plan.txt" })).await;
    assert_eq!(read["contentBase64"], STANDARD.encode("Lunge\r\ndrills "));

    let again = world.change("file_save", arguments).await;
    assert_eq!([&again["result"]["id"], &again["result"]["created"]], [&id, &json!(false)]);
    assert_eq!(stored_files(&world).await.len(), 2);
}

#[tokio::test]
async fn a_second_file_of_one_name_overwrites_nothing() {
    let world = World::new().await;
    let ids = [save(&world, "notes.txt", "old").await, save(&world, "notes.txt", "new").await];
    let message = world.call("file_get", json!({ "file": "notes.txt" })).await.problem(400, "invalid_input");
    assert!(ids.iter().all(|id| message.contains(id)));
    assert_eq!(world.lookup("file_get", json!({ "file": ids[0] })).await["contentBase64"], STANDARD.encode("old"));
}

#[tokio::test]
async fn over_mcp_the_bytes_decide_the_kind_of_block() {
    let world = World::new().await;
    let mcp = Mcp::club(&world, &world.club.keys.read);
    let block = async |name: &str, bytes: &[u8]| {
        mcp.tool("file_get", json!({ "file": save(&world, name, bytes).await })).await["content"][1].clone()
    };

    assert_eq!(
        block("photo.jpg", PNG).await,
        json!({ "type": "image", "data": STANDARD.encode(PNG), "mimeType": "image/png" })
    );
    let false_picture = block("photo.png", b"words").await;
    assert_eq!([&false_picture["type"], &false_picture["resource"]["text"]], ["resource", "words"]);
    assert_eq!(block("roster.xlsx", b"PK\x03\x04\xff").await, json!(null));
}

#[tokio::test]
async fn a_large_file_gives_a_link_and_a_batch_of_files_stays_within_a_reply() {
    let world = World::new().await;
    let shared = async |size| {
        let id = world
            .apply(&Upload {
                name: "scan.png".to_owned(),
                bytes: [PNG, &vec![0xff; size - PNG.len()]].concat(),
                member: None,
            })
            .await;
        world.apply(&Share { file: id.as_str().unwrap().to_owned(), shared: true }).await;
        json!({ "name": "file_get", "arguments": { "file": id } })
    };
    let mcp = Mcp::club(&world, &world.club.keys.read);

    let large = mcp.result("tools/call", shared(1_500_001).await).await;
    assert_eq!(
        (large["content"].as_array().unwrap().len(), &large["structuredContent"]["attached"]),
        (1, &json!(false))
    );
    assert!(
        large["structuredContent"]["url"].as_str().unwrap().starts_with("https://office.test/dashboard/files/fil_")
    );

    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": shared(1_500_000).await });
    let replies = mcp.post(&json!([call, call])).send().await.ok();
    assert_eq!(replies[0]["result"]["structuredContent"]["attached"], true);
    assert_eq!(replies[1]["error"]["code"], -32600);
}

#[tokio::test]
async fn a_preview_a_test_key_or_bad_input_stores_nothing() {
    let world = World::new().await;
    let before = world.snapshot().await;
    let arguments = json!({ "name": "notes.txt", "content": "x" });
    let test_key = &world.club.keys.test;

    let confirming = world.previewed(test_key, "file_save", arguments).await;
    assert_eq!(world.action(test_key, "file_save", &confirming).send().await.ok()["test"], true);
    for (arguments, cause) in [
        (json!({ "name": "a.png", "content": "not base64!", "encoding": "base64" }), "not base64"),
        (json!({ "name": "a.txt", "content": "" }), "empty"),
        (json!({ "name": "../", "content": "x" }), "letter or digit"),
    ] {
        assert!(world.call("file_save", arguments).await.problem(400, "invalid_input").contains(cause));
    }
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn the_nightly_sweep_deletes_only_the_bytes_of_an_undone_save() {
    let world = World::new().await;
    save(&world, "kept.txt", "kept").await;
    world.apply(&Upload { name: "hidden.txt".to_owned(), bytes: b"hidden".to_vec(), member: None }).await;
    let kept = stored_files(&world).await;
    let saved = world.change("file_save", json!({ "name": "slip.txt", "content": "slip" })).await;
    world.change("activity_undo", json!({ "activity_id": saved["activityId"] })).await;

    world.advance(SignedDuration::from_hours(20));
    world.work().await;
    assert_eq!(stored_files(&world).await.len(), 3);
    world.advance(SignedDuration::from_hours(24));
    world.work().await;
    assert_eq!(stored_files(&world).await, kept);
}
