mod pages;
mod reading;
mod report_pages;
mod result_files;
mod result_pages;
mod results;
mod same_event;
mod saving;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use crate::support::World;

/// Saves a file with the write key, and returns its id.
pub async fn save(world: &World, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let arguments = json!({ "name": name, "content": STANDARD.encode(bytes), "encoding": "base64" });
    world.change("file_save", arguments).await["result"]["id"].as_str().unwrap().to_owned()
}

async fn stored_files(world: &World) -> Vec<String> {
    world.app.files.list("").await.unwrap()
}

/// Every result, as `event: member place`.
async fn places(world: &World) -> Vec<String> {
    let listed = world.lookup("results_list", json!({ "from": "2000-01-01" })).await;
    let line = |row: &serde_json::Value| {
        format!("{}: {} {}", row["event"].as_str().unwrap(), row["memberName"].as_str().unwrap(), row["place"])
    };
    listed["results"].as_array().unwrap().iter().map(line).collect()
}
