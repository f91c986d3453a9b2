//! What holds for every form of the site.

mod crawl;
mod every_form;
mod filling;
mod pickers;
mod repeats;
mod returns;

use crate::support::World;

/// How many changes the demo club's log has of this action.
async fn times_done(world: &World, action: &str) -> u64 {
    world.lookup("activity_list", serde_json::json!({ "action": action })).await["total"].as_u64().unwrap()
}
