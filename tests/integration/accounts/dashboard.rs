use serde_json::json;
use shared::base::text;

use super::steps::ADMINS;
use crate::support::World;

#[tokio::test]
async fn the_dashboard_agrees_with_what_a_key_is_told() {
    let world = World::with_season().await;
    let (admin, summary) = (world.admin_browser().await, world.lookup("club_summary", json!({})).await);

    let page = admin.get("/dashboard").await;

    page.says(200, "Monday 1 March 2027").says(200, summary["todaysClasses"][0]["name"].as_str().unwrap());
    admin.get(&page.link("Check in")).await.says(200, "Find a member");
    for (label, field) in [("No valid waiver", "withoutWaiver"), ("Payment overdue", "overduePayers")] {
        let people = text::count(summary["needsAttention"][field].as_u64().unwrap() as usize, "person");
        page.says(200, &format!("{label} {people}"));
        admin.get(&page.link(label)).await.says(200, &format!("Members {people}"));
    }
    assert_eq!(page.text().matches("<svg class=\"chart\"").count(), 2);
    assert!(!page.words().contains("First steps"));
}

#[tokio::test]
async fn a_new_club_is_shown_its_first_steps_until_each_is_done_or_skipped() {
    let world = World::with_members(1).await;
    let admin = world.admin_browser().await;
    let page = admin.get("/dashboard").await;
    page.says(200, "First steps").says(200, "No classes today.").says(200, "Income this month $0.00");

    admin.press_and_confirm(ADMINS, "Invite", &[("name", "Sam Second"), ("email", "sam@home.example")]).await;
    admin.get("/dashboard").await.says(200, "your old system. Skip").says(200, "ChatGPT. Done");
    world.change("member_save", json!({ "name": "Nina Newcomer" })).await;
    let page = admin.get("/dashboard").await;
    page.says(200, "your old system. Done").says(200, "usual rules. Skip");

    assert!(!admin.submit(&page, "Skip", &[]).await.says(200, "skipped").words().contains("First steps"));
}
