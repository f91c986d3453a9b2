use serde_json::json;
use shared::club::messages::{Channel, Stop};
use shared::club::waivers::text::PublishWaiver;

use super::{PRIYA, SEND, WEI, addresses, delivered, ids, link_in, note, opt_out};
use crate::accounts::Browser;
use crate::support::{URL, World};

const NEW: &str = "/dashboard/messages/new";
const DRAFT: [(&str, &str); 2] =
    [("subject", "Kit for {{members}}"), ("body", "Hello {{first_name}},\r\n<b>masks</b>")];

#[tokio::test]
async fn a_message_to_a_group_is_previewed_sent_and_read_with_its_totals() {
    let world = World::new().await;
    let group = world.change("group_save", json!({ "name": "Squad" })).await["result"]["id"].take();
    let squad = ids(&world, &["Maya Chen", "Leo Chen", "Zoë Müller"]).await;
    world.change("group_add_members", json!({ "group": "Squad", "member_ids": squad })).await;
    opt_out(&world, "Zoë Müller", Channel::Email, Stop::All).await;
    let admin = world.admin_browser().await;
    admin.press(NEW, "Preview", &DRAFT).await.says(400, "Choose a group above").says(400, "<b>masks</b>");
    let page = format!("{NEW}?group={}", group.as_str().unwrap());
    admin.press(&page, "Preview", &[DRAFT[0], ("body", "{{nickname}}")]).await.says(400, "no merge field");

    let asked = admin.press(&page, "Preview", &DRAFT).await;
    asked.says(200, "Subject: Kit for Leo Chen and Maya Chen Hello Wei,");
    assert!(delivered(&world).await.is_empty());
    let sent = admin.submit(&asked, "Confirm", &[]).await;

    sent.says(200, "Queued to send: 1. Held back: 1.");
    let [mail] = &delivered(&world).await[..] else { panic!("not one mail") };
    assert_eq!((mail.to.as_str(), mail.body.as_str()), (WEI, "Hello Wei,\n<b>masks</b>"));
    let page = admin.get(&admin.get("/dashboard/messages").await.link("Kit for Leo Chen and Maya Chen")).await;
    page.says(200, "Sent 1 Held back 1 As written to Wei Chen Hello Wei, <b>masks</b>");
    let held = admin.submit(&page, "Filter", &[("status", "held_back")]).await;
    held.says(200, "Sent 1 Held back 1").says(200, "Zoë Müller held back opted out of all messages");
    assert!(!held.words().contains(WEI));
}

#[tokio::test]
async fn a_message_goes_to_a_session_a_class_or_a_search_and_to_those_picked_beside_it() {
    let world = World::new().await;
    let class = json!({ "name": "Drills", "start": "2027-03-16T18:00", "repeat": { "until": "2027-03-23" } });
    world.change("class_create", class).await;
    let sessions = world.lookup("classes_list", json!({ "to": "2027-03-31" })).await["sessions"].take();
    for (session, name) in [(&sessions[0], "Leo Chen"), (&sessions[1], "Maya Patel")] {
        let booking = json!({ "session": session["id"], "member_ids": ids(&world, &[name]).await });
        world.change("bookings_add", booking).await;
    }
    delivered(&world).await;
    let (session, wei) = (sessions[1]["id"].as_str().unwrap(), world.member_id("Wei Chen").await);
    let class = shared::club::classes::Class::id_of_session(&session.into());
    let admin = world.admin_browser().await;

    for (query, shown, wanted) in [
        (format!("session={session}"), "Session: Drills on Tue 23 Mar", vec![PRIYA]),
        (format!("class={class}"), "Class: Drills", vec![PRIYA, WEI]),
        ("query=patel&status=active".to_owned(), "Your search: “patel”, active, 2 found", vec![PRIYA]),
        (format!("query=patel&member={wei}"), "Wei Chen", vec![PRIYA, WEI]),
    ] {
        admin.get(&format!("{NEW}?{query}")).await.says(200, shown);
        admin.press_and_confirm(&format!("{NEW}?{query}"), "Preview", &DRAFT).await;
        assert_eq!(addresses(&world).await, wanted, "{query}");
    }
    admin.press(&format!("{NEW}?query=nobody"), "Preview", &DRAFT).await.says(400, "Nobody is in that.");
}

#[tokio::test]
async fn a_listed_subject_is_the_one_that_was_sent() {
    let world = World::new().await;
    let invoice =
        json!({ "member_ids": ids(&world, &["Leo Chen"]).await, "description": "Camp", "amount_cents": 1250 });
    world.change("invoices_create", invoice).await;
    let mut arguments = note(&world, &["Leo Chen"], "Hello").await;
    arguments["subject"] = json!("{{first_name}} ({{name}}): {{balance}} for {{members}}");
    world.change(SEND, arguments).await;
    let sent = delivered(&world).await.remove(0).subject;

    world.change("payment_record", json!({ "payer": "Wei Chen", "amount_cents": 1250, "method": "cash" })).await;

    assert_eq!(sent, "Wei (Wei Chen): $12.50 for Leo Chen");
    assert_eq!(world.lookup("messages_list", json!({})).await["messages"][0]["subject"], sent);
}

#[tokio::test]
async fn waivers_are_asked_for_once_the_club_has_a_text() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let page = format!("/dashboard/messages/waivers?member={}", world.member_id("Leo Chen").await);
    admin.get(&page).await.says(200, "The club has no waiver yet.");
    world.apply(&PublishWaiver { text: "Words".into() }).await;

    admin.press_and_confirm(&page, "Preview", &[]).await.says(200, "[signing link]");

    assert!(delivered(&world).await[0].body.contains(&format!("Leo Chen: {URL}/waiver/")));
}

#[tokio::test]
async fn what_a_link_opens_bears_the_clubs_name_and_never_ours() {
    let world = World::new().await;
    world.edit_club(|club| club.name = "Salle <Nord>".to_owned()).await;
    let waiver = super::waivers::signing_link(&world, "Leo Chen").await;
    let mut arguments = note(&world, &["Leo Chen"], "{{pay_link}}").await;
    arguments["purpose"] = json!("marketing");
    world.change(SEND, arguments).await;
    let mail = delivered(&world).await.remove(0);
    let (pay, unsubscribe) = (link_in(&mail, "pay"), link_in(&mail, "unsubscribe"));
    let parent = Browser::new(&world, URL);

    for (link, status) in [(&waiver, 200), (&pay, 200), (&unsubscribe, 200), (&format!("{pay}/1001"), 404)] {
        let page = parent.get(link).await;
        assert_eq!(page.status, status, "{link}");
        assert!(page.text().contains(r#"· Salle &lt;Nord&gt;</title>"#), "{link}");
        assert!(page.text().contains(r#"<header class="brand">Salle &lt;Nord&gt;</header>"#), "{link}");
        assert!(!page.text().contains("Club Office"), "{link}");
    }
    for link in [waiver, pay, unsubscribe] {
        let dead = parent.get(&format!("{link}x")).await;
        assert!(dead.status == 404 && !dead.text().contains("Club Office"), "{link}");
    }
}
