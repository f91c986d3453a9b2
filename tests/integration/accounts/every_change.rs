//! The site makes every change that the catalogue has.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use shared::club::money::plan_save::PlanSave;
use shared::club::money::plans::Interval;
use shared::club::waivers::text::PublishWaiver;
use shared::subjects::club_catalogue;

use super::{Browser, Shown};
use crate::support::World;

/// The site's own forms of two actions, which run them and add the private fields that no key may set.
const WRAPPERS: [(&str, &str); 2] = [("member_edit", "member_save"), ("group_define", "group_save")];
const ZOE: (&str, &str) = ("_find-several:member", "Zoë Müller");

/// Fills in a form, and confirms its preview if it has one.
async fn make(admin: &Browser<'_>, path: &str, button: &str, typed: &[(&str, &str)]) -> Shown {
    let page = admin.get(path).await;
    let mut typed = typed.to_vec();
    let mut page = match typed.iter().position(|field| *field == ZOE) {
        Some(at) => admin.submit(&page, "Find", &[typed.remove(at)]).await,
        None => page,
    };
    page = admin.submit(&page, button, &typed).await;
    if page.words().contains("Nothing changes until you confirm.") {
        page = admin.submit(&page, "Confirm", &[]).await;
    }
    assert_eq!(page.status, 200, "{button} at {path}: {}", page.words());
    page
}

async fn run_a_club(admin: &Browser<'_>) {
    let added = make(admin, "/dashboard/members/new", "Save", &[("name", "Ines Duarte")]).await;
    make(admin, added.url.as_str(), "Link", &[("_find:person", "Wei Chen"), ("relationship", "spouse")]).await;

    let group = make(admin, "/dashboard/groups", "Create group", &[("name", "Veterans")]).await.url.to_string();
    make(admin, &group, "Add", &[ZOE]).await;
    make(admin, &group, "Remove", &[]).await;
    make(admin, &group, "Delete group", &[]).await;
    make(admin, "/dashboard/activity", "Undo", &[]).await;

    let week =
        make(admin, "/dashboard/schedule/new", "Preview", &[("name", "Drills"), ("start", "2027-03-01T10:30")]).await;
    let session = week.link("Drills");
    let page = make(admin, &session, "Book", &[ZOE]).await;
    let (path, query) = session.split_once('?').unwrap();
    make(admin, &format!("{path}/door?{query}"), "Check in", &[]).await;
    make(admin, &session, "Remove", &[]).await;
    make(admin, &page.link("Change or cancel"), "Preview the change", &[("room", "Annex")]).await;
    make(admin, &page.link("Change or cancel"), "Preview the cancellation", &[]).await;

    make(admin, "/dashboard/messages/new", "Preview", &[ZOE, ("subject", "Kit"), ("body", "Bring a mask.")]).await;
    make(admin, "/dashboard/messages/waivers", "Preview", &[ZOE]).await;

    let list =
        make(admin, "/dashboard/invoices/new", "Preview", &[ZOE, ("description", "Camp"), ("amount", "50")]).await;
    make(admin, &list.link("INV-1001"), "Credit", &[("amount", "5")]).await;
    let invoice = make(admin, &list.link("INV-1001"), "Record", &[]).await;
    make(admin, &invoice.link("1 Mar 2027"), "Refund", &[("amount", "10")]).await;
    make(admin, "/dashboard/memberships/change", "Preview", &[ZOE, ("plan", "Seniors")]).await;
    make(admin, "/dashboard/memberships/end", "Preview", &[ZOE]).await;

    let event = [("tournament", "Spring Open"), ("event", "Foil"), ("date", "2027-02-27")];
    let place = [("_find:member", "Zoë Müller"), ("place", "3")];
    make(admin, "/dashboard/results/new", "Preview", &[&event[..], &place].concat()).await;
    let files = admin.get("/dashboard/files").await;
    admin.upload(&files, "Upload", &[("shared", "true")], ("file", "kit.txt", b"A mask.")).await.says(200, "shared");
}

async fn log(world: &World) -> Vec<Value> {
    let log = world.lookup("activity_list", json!({ "limit": 100 })).await;
    assert!(log["nextOffset"].is_null());
    log["entries"].as_array().unwrap().clone()
}

#[tokio::test]
async fn every_change_in_the_catalogue_is_made_by_some_page() {
    let world = World::new().await;
    world.apply(&PublishWaiver { text: "Fence at your own risk.".into() }).await;
    let (name, interval) = ("Seniors".to_owned(), Interval::Monthly);
    world.apply(&PlanSave { id: None, name, interval, price_cents: 4000, months: None, closed: false }).await;
    let before = log(&world).await;

    run_a_club(&world.admin_browser().await).await;

    let mut made = BTreeSet::new();
    for entry in log(&world).await.iter().filter(|entry| before.iter().all(|old| old["id"] != entry["id"])) {
        let action = entry["action"].as_str().unwrap();
        let wrapped = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == action).map(|(_, wrapped)| *wrapped);
        made.insert(wrapped.unwrap_or(action).to_owned());
    }
    let changes = club_catalogue().all().iter().filter(|action| action.is_change()).map(|action| action.about.name);
    let missing = Vec::from_iter(changes.filter(|name| !made.contains(*name)));
    assert!(missing.is_empty(), "no page made {missing:?}. Give each a screen, and use it in run_a_club");
}
