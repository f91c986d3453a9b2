//! Bounces, complaints and unsubscribing.

use serde_json::{Map, Value, json};
use shared::platform::mail::Mail;

use super::{ADULTS, PRIYA, SEND, WEI, addresses, delivered, link_in, note, outcomes, preview};
use crate::accounts::Browser;
use crate::support::{URL, World};

/// Hands the worker an event about a mail, as EventBridge does.
async fn report(world: &World, mail: &Mail, kind: &str, facts: Value) {
    let tags = Map::from_iter(mail.tags.iter().map(|(name, value)| (name.clone(), json!([value]))));
    let mut detail = json!({ "eventType": kind, "mail": { "destination": [mail.to], "tags": tags } });
    detail[kind.to_lowercase()] = facts;
    worker::handle(&world.worker(), json!({ "source": "aws.ses", "detail": detail })).await.unwrap();
}

async fn bounce(world: &World, mail: &Mail, kind: &str) {
    report(world, mail, "Bounce", json!({ "bounceType": kind, "bounceSubType": "General" })).await;
}

async fn complain(world: &World, mail: &Mail) {
    report(world, mail, "Complaint", json!({ "complaintFeedbackType": "abuse" })).await;
}

#[tokio::test]
async fn a_lasting_bounce_or_a_complaint_stops_further_mail() {
    let world = World::new().await;
    let arguments = note(&world, &ADULTS[..3], "Hello").await;
    world.change(SEND, arguments.clone()).await;
    let [priya, wei, zoe] = &delivered(&world).await[..] else { panic!("not three mails") };

    bounce(&world, wei, "Permanent").await;
    complain(&world, priya).await;
    bounce(&world, zoe, "Transient").await;
    bounce(&world, &Mail { tags: Vec::new(), ..zoe.clone() }, "Permanent").await;

    let expected = [
        "Wei Chen: bounced (the address bounced)",
        "Priya Patel: sent (they reported the club's mail as spam)",
        "Zoë Müller: bounced (the mailbox did not take it this time)",
    ];
    assert_eq!(outcomes(&world).await, expected);
    assert!(preview(&world, SEND, &arguments).await.contains("(held back: the address bounced): Wei Chen"));
    world.change(SEND, arguments).await;
    assert_eq!(addresses(&world).await, [zoe.to.as_str()]);
}

#[tokio::test]
async fn mail_that_ses_suppresses_has_failed_and_is_not_held_against_the_club() {
    let world = World::new().await;
    let arguments = note(&world, &ADULTS[..4], "Hello").await;
    world.change(SEND, arguments.clone()).await;
    let (mails, cause) = (delivered(&world).await, "OnAccountSuppressionList");

    report(&world, &mails[0], "Bounce", json!({ "bounceType": "Permanent", "bounceSubType": cause })).await;
    for mail in &mails[1..] {
        report(&world, mail, "Complaint", json!({ "complaintSubType": cause })).await;
    }

    let failed = format!(": failed (the sender refused it ({cause}))");
    assert_eq!(outcomes(&world).await.iter().filter(|outcome| outcome.ends_with(&failed)).count(), 4);
    assert_eq!(world.change(SEND, arguments).await["result"]["queued"], 4);
}

#[tokio::test]
async fn many_bounces_pause_the_club_until_an_admin_resumes() {
    let world = World::new().await;
    world.change(SEND, json!({ "match": { "all": true }, "subject": "To all", "body": "Hello" })).await;
    let mut mails = delivered(&world).await;
    mails.retain(|mail| mail.to != WEI);
    let arguments = note(&world, &["Wei Chen"], "Hello").await;

    for mail in mails[..9].iter().chain(&mails[..3]) {
        bounce(&world, mail, "Permanent").await;
    }
    assert_eq!(world.change(SEND, arguments.clone()).await["result"]["queued"], 1, "repeats count once");
    bounce(&world, &mails[9], "Permanent").await;

    assert!(delivered(&world).await.is_empty());
    assert!(preview(&world, SEND, &arguments).await.contains("No email will be sent: the club's email is paused"));
    let browser = world.admin_browser().await;
    let page = browser.get("/dashboard/messages").await;
    page.says(200, "10 bounced").says(200, "held back the club's email is paused");
    browser.submit(&page, "Resume email", &[]).await.says(200, "on again");
    world.change(SEND, arguments).await;
    assert_eq!(addresses(&world).await, [WEI]);
}

#[tokio::test]
async fn three_complaints_pause_a_small_club() {
    let world = World::new().await;
    let arguments = note(&world, &ADULTS, "Hello").await;
    world.change(SEND, arguments.clone()).await;

    for (mail, queued) in delivered(&world).await.iter().zip(["Sends 5 emails", "Sends 4 emails", "No email"]) {
        complain(&world, mail).await;
        assert!(preview(&world, SEND, &arguments).await.contains(queued));
    }
}

#[tokio::test]
async fn one_post_unsubscribes_and_a_get_only_asks() {
    let world = World::new().await;
    let mut news = note(&world, &ADULTS[..2], "News").await;
    news["purpose"] = json!("marketing");
    world.change(SEND, news.clone()).await;
    let [priya, wei] = &delivered(&world).await[..] else { panic!("not two mails") };
    let url = wei.unsubscribe_url.as_deref().unwrap();
    assert_eq!(link_in(wei, "unsubscribe"), url);

    let browser = Browser::new(&world, URL);
    let asked = browser.get(&link_in(priya, "unsubscribe")).await;
    asked.says(200, "Hudson Fencing Club");
    assert_eq!(world.request("POST", &format!("{url}x")).send().await.status, 404);
    let one_click = world.request("POST", url).header("origin", "https://mail.example");
    assert_eq!(one_click.form(&[("List-Unsubscribe", "One-Click")]).send().await.status, 200);
    world.change(SEND, news.clone()).await;
    assert_eq!(addresses(&world).await, [PRIYA]);

    browser.submit(&asked, "Unsubscribe", &[]).await.says(200, "You are unsubscribed");
    assert_eq!(world.change(SEND, news).await["result"]["heldBack"], 2);
}

#[tokio::test]
async fn an_admin_records_and_lifts_an_opt_out() {
    let world = World::new().await;
    let (browser, arguments) = (world.admin_browser().await, note(&world, &["Leo Chen"], "Hello").await);
    let page = browser.get("/dashboard/messages/opt-outs").await;

    browser.submit(&page, "Record opt-out", &[("member", "Maya")]).await.says(400, "Maya Patel");
    let page = browser.submit(&page, "Record opt-out", &[("member", "wei chen"), ("stop", "all")]).await;
    page.says(200, &format!("Leo Chen, Maya Chen, Wei Chen {WEI} opted out of all messages"));
    assert_eq!(world.change(SEND, arguments.clone()).await["result"]["queued"], 0);

    browser.submit(&page, "Lift", &[]).await.says(200, "Nobody has opted out.");
    world.change(SEND, arguments).await;
    assert_eq!(addresses(&world).await, [WEI]);
}
