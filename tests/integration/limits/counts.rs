//! How many there can be. Most are brought to one below their limit behind the front door.

use serde_json::{Value, json};
use shared::base::id::MemberId;
use shared::club::classes::BookingSheet;
use shared::club::files::admin::Upload;
use shared::club::money::plans::MembershipPlan;
use shared::club::results::{Event, Placing};
use shared::engine::action::Reader;
use shared::engine::tenant::{Admin, Tenant};
use shared::platform::store::Record;
use shared::supporter::Club;

use super::{alter, assert_refused, import, monthly_plan, plant, storing_nothing};
use crate::support::World;
use crate::supporter::Charity;

fn numbered(prefix: &str, count: usize) -> impl Iterator<Item = String> {
    (0..count).map(move |number| format!("{prefix}{number}"))
}

/// Copies of a record, each with an id of its own.
fn copies(record: Value, count: usize) -> impl Iterator<Item = (String, Value)> {
    numbered("copy", count).map(move |id| {
        let mut copy = record.clone();
        copy["id"] = json!(id);
        (id, copy)
    })
}

async fn everyone(world: &World) -> Vec<String> {
    let club = Reader::new(&world.app, &world.operator().await).unwrap();
    let members = club.roster().await.unwrap().members();
    members.map(|member| member.id.to_string()).collect()
}

#[tokio::test]
async fn admins_with_those_invited() {
    let world = World::with_members(1).await;
    let others = || numbered("account", 23).map(|account| Admin { account: account.into(), member: None });
    world.edit_club(move |club| club.admins.extend(others())).await;
    let (browser, page) = (world.admin_browser().await, "/dashboard/settings/admins");

    let last = [("name", "Ada Pike"), ("email", "ada@example.org")];
    browser.press_and_confirm(page, "Invite", &last).await.says(200, "on its way");
    let past = browser.press(page, "Invite", &[("name", "Bo Pike"), ("email", "bo@example.org")]);
    storing_nothing(&world, past).await.says(409, "25 admins");
    assert_eq!(world.mailbox.take().len(), 1);
}

#[tokio::test]
async fn groups() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let room = 500 - world.lookup("groups_list", json!({})).await["total"].as_u64().unwrap() as usize;
    let groups = Vec::from_iter(numbered("Squad ", room)).join(";");

    let preview = import(&browser, "/dashboard", &format!("Name,Groups\nAda Pike,{groups}\nBo Pike,One more")).await;
    preview.says(200, "1 created, 0 updated, 0 unchanged, 1 rejected").says(200, "500 groups");
    browser.submit(&preview, "Confirm", &[]).await;

    assert_eq!(world.lookup("groups_list", json!({})).await["total"], 500);
    assert_refused(&world, "group_save", json!({ "name": "One more" }), "500 groups").await;
}

#[tokio::test]
async fn relatives() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let children = Vec::from_iter(numbered("Child ", 21));
    let rows: String = children.iter().map(|child| format!("{child},Pikes\n")).collect();
    let preview = import(&browser, "/dashboard", &format!("Name,Family\nAda Pike,\n{rows}")).await;
    preview.says(200, "leaves out 21 family links");
    browser.submit(&preview, "Confirm", &[]).await.says(200, "Imported Created 22");

    let linking = |member: &str, people: &[String]| {
        let links = people.iter().map(|person| json!({ "person": person, "relationship": "other" }));
        json!({ "member": member, "links": Value::from_iter(links) })
    };
    assert_refused(&world, "family_update", linking("Ada Pike", &children), "20 items").await;
    world.change("family_update", linking("Ada Pike", &children[..20])).await;
    assert_refused(&world, "family_update", linking("Ada Pike", &children[20..]), "20 relatives").await;
    assert_refused(&world, "family_update", linking(&children[20], &["Ada Pike".to_owned()]), "20 relatives").await;
}

#[tokio::test]
async fn bookings_of_a_session() {
    let world = World::new().await;
    world.change("class_create", json!({ "name": "Foil", "start": "2027-03-09T18:00", "capacity": 1 })).await;
    let booking = |name| json!({ "session": "Foil 2027-03-09", "match": { "query": name } });
    world.change("bookings_add", booking("Wei Chen")).await;
    alter(&world, |sheet: &mut BookingSheet| sheet.seats.cancelled.extend(numbered("mem_", 4_998).map(MemberId::from)))
        .await;

    assert_eq!(world.change("bookings_add", booking("Maya Chen")).await["result"]["waiting"], 1);
    assert_refused(&world, "bookings_add", booking("Leo Chen"), "5000 bookings").await;
}

#[tokio::test]
async fn bookings_in_one_call_and_the_lines_of_their_preview() {
    let world = World::with_members(201).await;
    let daily = json!({ "days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "until": "2028-07-20" });
    let class = json!({ "name": "Foil", "start": "2027-03-09T18:00", "repeat": daily });
    assert_eq!(world.change("class_create", class).await["result"]["sessionCount"], 500);
    let members = everyone(&world).await;
    let booking =
        |count: usize, until| json!({ "session": "Foil 2027-03-09", "member_ids": members[..count], "until": until });

    let preview = world.call("bookings_add", booking(200, "2028-07-20")).await.ok()["preview"].take();
    assert!(preview["summary"].as_str().unwrap().starts_with("Make 100000 bookings"), "{preview}");
    assert_refused(&world, "bookings_add", booking(201, "2028-07-20"), "100000 bookings").await;

    world.change("bookings_add", booking(11, "2027-03-09")).await;
    let preview = world.call("bookings_add", booking(11 + 31, "2027-03-09")).await.ok();
    let lines: Vec<String> = serde_json::from_value(preview["preview"]["details"].clone()).unwrap();
    let [listed @ .., rest, skipped] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!(listed.iter().filter(|line| line.ends_with(": booked")).count(), 30);
    assert_eq!(rest, "… and 1 more");
    assert!(skipped.starts_with("Skipped 11") && skipped.ends_with(" and 1 more"), "{skipped}");
}

#[tokio::test]
async fn plans() {
    let world = World::with_members(1).await;
    world.apply(&monthly_plan("First")).await;
    let plan = json!({ "name": "Copy", "interval": "monthly", "price_cents": 1, "closed": false });
    plant(&world, &world.club.id, MembershipPlan::KIND, copies(plan, 48)).await;
    let (browser, page) = (world.admin_browser().await, "/dashboard/settings/plans");

    browser.press(page, "Add plan", &[("name", "Last"), ("amount", "5")]).await.says(200, "Plan added.");
    let past = browser.press(page, "Add plan", &[("name", "One more"), ("amount", "5")]);
    storing_nothing(&world, past).await.says(409, "50 plans");
}

#[tokio::test]
async fn files() {
    let world = World::with_members(1).await;
    plant(&world, &world.club.id, "file", copies(json!({ "file": null }), 4_999)).await;

    world.apply(&Upload { name: "last.txt".to_owned(), bytes: b"x".to_vec(), member: None }).await;
    assert_refused(&world, "file_save", json!({ "name": "past.txt", "content": "x" }), "5,000 files").await;
    assert_eq!(world.app.files.list("").await.unwrap().len(), 1);
}

#[tokio::test]
async fn results_of_an_event_and_events_of_a_file() {
    let world = World::new().await;
    let at_the_cup = |field: &str, value: Value| json!({ "tournament": "Winter Cup", "event": "Foil", "date": "2027-02-06", field: value });
    let result = |name| at_the_cup("rows", json!([{ "name": name, "place": 1 }]));
    world.change("results_record", result("Wei Chen")).await;
    let others = numbered("mem_", 1_498).map(|id| (id.into(), Placing { place: 2, rating: None, by_hand: true }));
    alter(&world, |event: &mut Event| event.placings.extend(others)).await;

    assert_eq!(world.change("results_record", result("Maya Chen")).await["result"]["added"], 1);
    assert_refused(&world, "results_record", result("Leo Chen"), "1,500 members").await;

    let heats = Vec::from_iter(numbered("1,Maya Chen,Heat ", 1_000)).join("\n");
    world.change("file_save", json!({ "name": "heats.csv", "content": format!("Place,Name,Event\n{heats}") })).await;
    let preview = world.call("results_record", at_the_cup("file", json!("heats.csv"))).await.ok();
    assert_eq!(preview["preview"]["summary"], "Record 1000 results for 1000 events");
}

#[tokio::test]
async fn clubs_of_an_organisation() {
    let world = World::with_members(1).await;
    let charity = Charity::empty(&world, "riverside").await;
    let first = world.app.store.partition(&charity.id).get::<Club>(&charity.add_club("First").await).await;
    plant(&world, &charity.id, Club::KIND, copies(json!(first.unwrap().unwrap().value), 1_998)).await;

    charity.add_club("Last").await;
    let browser = charity.browser().await;
    let past = browser.press("/admin/clubs/new", "Save", &[("name", "One more")]);
    storing_nothing(&world, past).await.says(409, "2000 clubs");
}

#[tokio::test]
async fn changes_being_saved() {
    let world = World::with_members(1).await;
    let confirm = world.previewed(&world.club.keys.write, "group_save", json!({ "name": "Camp" })).await;
    let journal = json!({ "activity": "act_stuck", "private": false });
    let stuck = json!({ "journal": journal, "chunks": 1, "chunks_saved": 0, "skipped": 0 });
    alter(&world, |club: &mut Tenant| club.state.job = serde_json::from_value(stuck).unwrap()).await;

    let started = std::time::Instant::now();
    assert_refused(&world, "group_save", confirm, "busy saving other changes").await;
    assert!(started.elapsed().as_secs() >= 12);
}
