use serde_json::json;

use super::{book, check_in, class, ids, in_session, listed, preview, sent, standing};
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

fn page_of(session: &str) -> String {
    format!("/dashboard/schedule/{session}")
}

#[tokio::test]
async fn a_twice_weekly_class_is_made_and_fills_the_calendar() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let class = [("name", "Foil"), ("start", "2027-03-09T18:00"), ("skip", "2027-03-16")];
    admin.press("/dashboard/schedule/new", "Preview", &class).await.says(400, "Choose its weekdays.");

    let repeat = [("days", "tue"), ("days", "thu"), ("until", "2027-03-18")];
    let week = admin.press_and_confirm("/dashboard/schedule/new", "Preview", &[class, repeat].concat()).await;

    week.says(200, "Monday 8 March Tuesday 9 March 18:00 Foil").says(200, "Thursday 11 March 18:00 Foil");
    let days: Vec<_> = listed(&world, "start").await.iter().map(|start| start[5..10].to_owned()).collect();
    assert_eq!(days, ["03-09", "03-11", "03-18"]);
}

#[tokio::test]
async fn a_group_is_booked_for_a_series_and_one_of_them_leaves_the_rest_of_it() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let sessions = class(&world, json!({ "repeat": { "until": "2027-03-30" } })).await;
    world.change("group_save", json!({ "name": "Squad" })).await;
    admin.press(&page_of(&sessions[0]), "Book", &[("group", "Squad")]).await.says(400, "Squad has no members to book.");
    let squad = ids(&world, &["Maya Chen", "Siobhán O'Brien", "Zoë Müller"]).await;
    world.change("group_add_members", json!({ "group": "Squad", "member_ids": squad })).await;
    world.change("member_save", json!({ "member": squad[1], "status": "lapsed" })).await;

    admin.press_and_confirm(&page_of(&sessions[0]), "Book", &[("group", "Squad"), ("until", "2027-03-30")]).await;
    world.change("class_cancel", json!({ "session": sessions[2] })).await;
    admin.press_and_confirm(&page_of(&sessions[1]), "Remove from the rest", &[]).await;
    admin.press_and_confirm(&page_of(&sessions[2]), "Restore", &[]).await;

    assert_eq!(standing(&world, &sessions[0]).await, ["Maya Chen booked", "Zoë Müller booked"]);
    for session in &sessions[1..] {
        assert_eq!(standing(&world, session).await, ["Zoë Müller booked", "Maya Chen cancelled"]);
    }
}

#[tokio::test]
async fn restoring_brings_bookings_back_and_tells_those_who_were_told_of_the_cancellation() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let sessions = class(&world, json!({ "capacity": 1, "repeat": { "until": "2027-03-23" } })).await;
    book(&world, &sessions[1], &["Maya Chen", "Zoë Müller"]).await;
    world.change("class_cancel", json!({ "session": sessions[0], "scope": "following" })).await;
    let told: Vec<_> = sent(&world).await.into_iter().map(|mail| mail.to).collect();

    let typed = [("following", "true"), ("reason", "The roof is mended.")];
    admin.press_and_confirm(&page_of(&sessions[1]), "Restore", &typed).await.says(200, "It is back on.");

    assert_eq!(listed(&world, "status").await, ["cancelled", "scheduled", "scheduled"]);
    assert_eq!(standing(&world, &sessions[1]).await, ["Maya Chen booked", "Zoë Müller waiting"]);
    let mails = sent(&world).await;
    assert!(told.len() >= 2 && mails.iter().map(|mail| &mail.to).eq(&told), "{told:?}");
    for mail in mails {
        assert_eq!(mail.subject, "Back on: Foil on Tue 16 Mar 2027 at 18:00");
        assert!(mail.body.contains("The roof is mended."), "{}", mail.body);
    }
}

#[tokio::test]
async fn a_sessions_list_holds_its_drop_ins_and_cancelling_it_warns_of_check_ins() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let session = &class(&world, json!({ "start": "2027-03-01T09:30" })).await[0];
    book(&world, session, &["Maya Chen", "Wei Chen"]).await;
    assert!(!preview(&world, "class_cancel", json!({ "session": session })).await.contains("check-in"));
    world.change("bookings_cancel", in_session(&world, session, &["Wei Chen"]).await).await;
    check_in(&world, &["Maya Chen", "Wei Chen", "Zoë Müller"], json!({ "session": session })).await;

    let page = admin.get(&page_of(session)).await;

    page.says(200, "1 booked Checked in 3, with 2 drop-ins")
        .says(200, "Maya Chen Booked Checked in Remove Wei Chen Drop-in Checked in Zoë Müller Drop-in Checked in");
    assert_eq!(page.words().matches("Wei Chen").count(), 1);
    let asked = admin.press(&page.link("Change or cancel"), "Preview the cancellation", &[]).await;
    let page = admin.submit(asked.says(200, "Warning: this already has 3 check-ins."), "Confirm", &[]).await;
    admin.press(&page.link("Take check-ins back"), "Take back", &[]).await.says(200, "2 here");
}

#[tokio::test]
async fn a_change_says_what_it_replaces() {
    let world = World::new().await;
    let was = json!({ "room": "Hall", "capacity": 8, "coach": "Wei Chen" });
    let session = &class(&world, was).await[0];
    let change = json!({ "session": session, "room": "Studio", "capacity": 9, "minutes": 90, "coach": "Zoë Müller" });
    world.change("class_update", change).await;

    world.admin_browser().await.get("/dashboard/activity").await.says(
        200,
        "lasts 90 minutes (was 60); the coach is Zoë Müller (was Wei Chen); the room is Studio (was Hall); has 9 seats (was 8)",
    );
}
