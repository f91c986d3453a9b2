use jiff::SignedDuration;
use serde_json::json;
use shared::club::waivers::text::PublishWaiver;
use shared::platform::store::Table;

use super::{WEI, delivered, ids, link_in};
use crate::accounts::Browser;
use crate::support::{URL, World};

const REQUEST: &str = "waiver_request";
const SIGN: &str = "Sign the waiver";
const SIGNED: [(&str, &str); 2] = [("name", "W. X. Chen"), ("agrees", "true")];

/// Publishes a waiver, requests it for the member, and returns the link.
pub(super) async fn signing_link(world: &World, member: &str) -> String {
    world.apply(&PublishWaiver { text: format!("Fence at your own <risk>, {}.", member.len()) }).await;
    world.change(REQUEST, json!({ "member_ids": ids(world, &[member]).await })).await;
    link_in(&delivered(world).await[0], "waiver")
}

pub(super) async fn sign(world: &World, link: &str) {
    let browser = Browser::new(world, URL);
    browser.submit(&browser.get(link).await, SIGN, &SIGNED).await.says(200, "Signed on 1 Mar 2027");
}

#[tokio::test]
async fn an_admin_publishes_versions_and_a_request_needs_one() {
    let world = World::new().await;
    let refusal = world.call(REQUEST, json!({ "match": { "all": true } })).await.problem(409, "conflict");
    assert!(refusal.contains("/dashboard/settings/waiver"), "{refusal}");
    let browser = world.admin_browser().await;

    let page = browser.get("/dashboard/settings/waiver").await;
    browser.submit(&page, "Publish", &[]).await.says(400, "needs a text");
    let page = browser.submit(&page, "Publish", &[("text", "First words")]).await;
    browser.submit(&page, "Publish", &[]).await.says(400, "nothing to publish");
    let page = browser.submit(&page, "Publish", &[("text", "Second words")]).await;

    page.says(200, "Version 2 is published.").says(200, "First words");
    assert!(!regex_lite::Regex::new(r"\d{10}").unwrap().is_match(&page.words()), "{}", page.words());
    let file =
        browser.get(&crate::transfer::export(&browser, "/dashboard").await.link("waiver_texts.csv")).await.text();
    assert_eq!(Vec::from_iter(file.lines().skip(1).map(|row| &row[..2])), ["1,", "2,"]);
    let preview = world.call(REQUEST, json!({ "match": { "query": "leo chen" } })).await.ok();
    assert_eq!(preview["preview"]["summary"], "Request version 2 of the waiver for 1 member");
}

#[tokio::test]
async fn only_the_guardian_gets_a_minors_link() {
    let world = World::new().await;
    world.apply(&PublishWaiver { text: "Words".into() }).await;
    world.change("member_save", json!({ "member": "Maya Chen", "email": "maya@demo.example" })).await;
    let aunt = json!([{ "person": "Zoë Müller", "relationship": "other", "gets_mail": true }]);
    world.change("family_update", json!({ "member": "Maya Chen", "links": aunt })).await;
    world.change("family_update", json!({ "member": "Maya Patel", "unlink": ["Priya Patel"] })).await;
    let members = ids(&world, &["Maya Chen", "Leo Chen", "Maya Patel"]).await;

    let told = world.change(REQUEST, json!({ "member_ids": members })).await["result"].take();

    assert_eq!([&told["queued"], &told["heldBack"]], [1, 1]);
    let [mail] = &delivered(&world).await[..] else { panic!("not one mail") };
    assert_eq!(mail.to, WEI);
    for child in ["Maya Chen", "Leo Chen"] {
        assert!(mail.body.contains(&format!("{child}: {URL}/waiver/")), "{}", mail.body);
    }
}

#[tokio::test]
async fn signing_sets_the_members_waiver_once_and_keeps_the_record_private() {
    let world = World::new().await;
    let (link, browser) = (signing_link(&world, "Maya Chen").await, Browser::new(&world, URL));
    let page = browser.get(&link).await;
    page.says(200, "guardian of Maya Chen").says(200, "own <risk>");
    assert!(!page.text().contains("<risk>"));
    browser.submit(&page, SIGN, &SIGNED[..1]).await.says(400, "tick the box");
    browser.submit(&page, SIGN, &SIGNED[1..]).await.says(400, "The name needs");

    sign(&world, &link).await;

    let waiver = json!({ "signedOn": "2027-03-01", "validUntil": "2028-02-29" });
    assert_eq!(world.member("Maya Chen").await["waiver"], waiver);
    world.advance(SignedDuration::from_hours(48));
    browser.submit(&page, SIGN, &SIGNED).await.says(409, "Nothing was changed. Signed on 1 Mar 2027");
    assert_eq!(world.member("Maya Chen").await["waiver"], waiver);
    let log = world.lookup("activity_list", json!({ "action": "waiver_sign" })).await;
    assert_eq!(log["entries"][0]["summary"], "Wei Chen signed version 1 of the waiver for Maya Chen");
    let open_to_keys = world.stored(&[Table::Data, Table::Transient, Table::Work]).await;
    assert!(!format!("{open_to_keys:?}").contains("W. X. Chen"));
    world.admin_browser().await.get("/dashboard/settings/waiver?member=Maya+Chen").await.says(200, "W. X. Chen");
}

#[tokio::test]
async fn a_link_signs_only_the_text_that_was_read_and_only_while_it_is_valid() {
    let world = World::new().await;
    let before = world.member("Maya Chen").await["waiver"].take();
    let (link, browser) = (signing_link(&world, "Maya Chen").await, Browser::new(&world, URL));
    let page = browser.get(&link).await;

    world.apply(&PublishWaiver { text: "Other words".into() }).await;
    let page = browser.submit(&page, SIGN, &SIGNED).await;
    page.says(409, "Version of the waiver 2 1").says(409, "Other words");
    world.change("family_update", json!({ "member": "Maya Chen", "unlink": ["Wei Chen"] })).await;
    browser.submit(&page, SIGN, &SIGNED).await.says(404, "no longer works");
    world.advance(SignedDuration::from_hours(24 * 30));
    browser.get(&link).await.says(404, "expired");

    assert_eq!(world.member("Maya Chen").await["waiver"], before);
}

#[tokio::test]
async fn a_spent_link_shows_the_text_that_was_signed() {
    let world = World::new().await;
    let link = signing_link(&world, "Maya Chen").await;
    sign(&world, &link).await;

    world.apply(&PublishWaiver { text: "Other words".into() }).await;

    let page = Browser::new(&world, URL).get(&link).await;
    page.says(200, "Signed on 1 Mar 2027").says(200, "Version 1, as it was signed Fence at your own <risk>");
    assert!(!page.words().contains("Other words") && !page.words().contains("Still to sign"));
}

#[tokio::test]
async fn a_signed_link_leads_on_to_the_next_child_for_no_longer_than_it_lasts() {
    let world = World::new().await;
    world.apply(&PublishWaiver { text: "Words".into() }).await;
    world.change(REQUEST, json!({ "member_ids": ids(&world, &["Maya Chen", "Leo Chen"]).await })).await;
    let (first, browser) = (link_in(&delivered(&world).await[0], "waiver"), Browser::new(&world, URL));
    sign(&world, &first).await;
    world.advance(SignedDuration::from_hours(24 * 29));

    let next = browser.get(&first).await.link("Sign for Leo Chen");
    let done = browser.submit(browser.get(&next).await.says(200, "guardian of Leo Chen"), SIGN, &SIGNED).await;

    assert!(!done.says(200, "Signed on 30 Mar 2027").words().contains("Still to sign"));
    assert_eq!(world.member("Leo Chen").await["waiver"]["signedOn"], "2027-03-30");
    world.advance(SignedDuration::from_hours(24));
    browser.get(&next).await.says(404, "no longer works");
}
