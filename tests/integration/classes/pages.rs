use serde_json::{Value, json};

use super::{book, check_in, class, listed, sent, standing};
use crate::support::World;

#[tokio::test]
async fn a_class_is_added_booked_moved_and_cancelled_on_the_site() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let week = browser.get("/dashboard/schedule").await;
    let form = browser.get(&week.says(200, "No classes this week.").link("Add a class")).await;

    let typed = [("name", "<b>Foil</b>"), ("start", "2027-03-09T18:00"), ("capacity", "0"), ("until", "2027-03-16")];
    let refused = browser.submit(&form, "Preview", &typed).await;
    let asked = browser.submit(refused.says(400, "Give 1 to 5000 seats."), "Preview", &[("capacity", "1")]).await;
    let week = browser.submit(&asked, "Confirm", &[]).await;
    assert!(!week.says(200, "Tuesday 9 March").text().contains("<b>"));

    let mut page = browser.get(&week.link("<b>Foil</b>")).await;
    for name in ["zoe muller", "Wei Chen"] {
        page = browser.submit(&browser.submit(&page, "Book", &[("member", name)]).await, "Confirm", &[]).await;
    }
    let asked = browser.submit(page.says(200, "Waiting, no. 1"), "Remove", &[]).await;
    let page = browser.submit(asked.says(200, "Wei Chen now has a seat"), "Confirm", &[]).await;
    assert_eq!(standing(&world, &listed(&world, "id").await[0]).await, ["Wei Chen booked", "Zoë Müller cancelled"]);

    let form = browser.get(&page.link("Change or cancel")).await;
    let asked =
        browser.submit(&form, "Preview the change", &[("start", "2027-03-10T18:00"), ("following", "true")]).await;
    browser.submit(&asked, "Confirm", &[]).await.says(200, "Wed 10 Mar 2027 at 18:00");
    browser
        .submit(&browser.submit(&form, "Preview the cancellation", &[]).await, "Confirm", &[])
        .await
        .says(200, "Cancelled");
    assert_eq!(listed(&world, "start").await, ["2027-03-10T18:00:00-05:00", "2027-03-17T18:00:00-04:00"]);
    assert_eq!(listed(&world, "status").await, ["cancelled", "scheduled"]);
    assert_eq!(sent(&world).await.len(), 3);
    browser.get("/dashboard/schedule/ses_20270309_x").await.says(404, "That session is not on record");
    browser.get("/dashboard/schedule?week=9999-12-31").await.says(200, "No classes this week.");
}

#[tokio::test]
async fn the_door_checks_people_in_and_takes_a_wrong_tap_back() {
    let world = World::new().await;
    let session = &class(&world, json!({ "start": "2027-03-01T09:30" })).await[0];
    book(&world, session, &["Maya Chen"]).await;
    check_in(&world, &["Maya Chen"], json!({ "date": "2026-06-01" })).await;
    let browser = world.admin_browser().await;
    let last = async |name| world.member(name).await["lastCheckin"].take();

    let door = browser.get(&browser.get("/dashboard/schedule").await.link("Check in")).await;
    let door = browser.submit(door.says(200, "Expected (1)"), "Check in", &[]).await;
    door.says(200, "Maya Chen is checked in.").says(200, "Here (1)");
    assert_eq!(last("Maya Chen").await, "2027-03-01T09:30:00-05:00");
    let found = browser.submit(&door, "Search", &[("q", "siobhan")]).await;
    let door = browser.submit(&found, "Check in", &[]).await;

    let door = browser.submit(door.says(200, "Here (2)"), "Take back", &[]).await;
    assert_eq!(last("Maya Chen").await, "2026-06-01T12:00:00-04:00");
    browser.submit(&door, "Take back", &[]).await.says(200, "Here (0)");
    assert_eq!(last("Siobhán O'Brien").await, Value::Null);
    assert_eq!(world.lookup("checkins_list", json!({ "session": session })).await["total"], 0);
}
