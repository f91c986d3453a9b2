//! What an erasure must leave alone.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::files;
use shared::club::members::details::Details;
use shared::club::roster::Member;
use shared::engine::action::Reader;
use shared::platform::store::{Range, Table};
use shared::transfer::erase::{EraseMember, Review, Texts};

use super::Office;
use super::erasing::{erase, notes, traces, with_notes};
use crate::support::World;

async fn path_of(world: &World, name: &str) -> String {
    format!("/dashboard/members/{}", world.member_id(name).await)
}

async fn review(world: &World, member: &str) -> Review {
    let until = std::time::Instant::now() + std::time::Duration::from_secs(60);
    Review::open(&world.app, &world.operator().await, member, false, until).await.unwrap()
}

async fn contents(world: &World, name: &str) -> String {
    let club = Reader::new(&world.app, &world.operator().await).unwrap();
    let file = files::all(&club).await.unwrap().into_iter().find(|file| file.name == name).unwrap();
    String::from_utf8(file.bytes(&club).await.unwrap()).unwrap()
}

/// Every record and file but the log's and the erasure's own, and every lookup's answer but the log's.
async fn state(world: &World) -> (BTreeMap<String, String>, BTreeMap<&'static str, Value>) {
    world.advance(SignedDuration::from_secs(61));
    let mut stored = world.snapshot().await;
    let own = [" tenant#", " activity#", " journal#", " departure#", " mark-key#", " sign-in#", "work "];
    stored.retain(|key, document| !document.is_empty() && !own.iter().any(|kind| key.contains(kind)));
    let mut answers = world.answers().await;
    answers.remove("activity_list");
    (stored, answers)
}

#[tokio::test]
async fn whatever_a_member_is_called_only_they_go() {
    let world = World::with_season().await;
    world.work().await;
    let (browser, records) = (world.admin_browser().await, world.app.store.partition(&world.club.id));
    let before = state(&world).await;
    let log = async || world.stored(&[Table::Data]).await.into_iter().filter(|(key, _)| key.contains(" activity#"));
    let summary = |entry: &str| serde_json::from_str::<Value>(entry).unwrap()["summary"].clone();
    let summaries = Vec::from_iter(log().await.map(|(key, entry)| (key, summary(&entry))));

    let mut things = Vec::new();
    for item in world.app.store.range(Table::Data, &world.club.id, &Range::all()).await.unwrap() {
        if let Ok(shape) = world.app.subjects.shape(&item.key) {
            let mut document = shape.read(item.document.as_deref().unwrap(), item.format).unwrap();
            shape.each_name(&mut document, &mut |name| things.push(name.clone()));
        }
    }
    things.sort();
    things.dedup();
    assert!(things.len() > 15, "{things:?}");
    let junk = ["2026", "2027", "03", "2027-03-01", "12000", "a", "E", "id", "name", "member", "active", "mem", "USD"];
    let junk =
        junk.into_iter().chain(["INV-1001", "Monday", "March", "null", "true", "Chen", "Maya Chen", "Alex Rivera"]);
    let mut awkward = Vec::from_iter(junk.map(str::to_owned).chain(things));
    let mut random = fastrand::Rng::with_seed(15);
    random.shuffle(&mut awkward[1..]);

    // Each is a name, a former name or an address of one of the members.
    for (round, [name, former, address]) in awkward.as_chunks::<3>().0.iter().enumerate() {
        let email = format!("leaver{round}@example.org");
        Office::demo(&world).import(format!("Name,Email\nLeaver Number{round},{email}")).await;
        let id = world.member_id(&format!("Leaver Number{round}")).await;
        for name in [former, name] {
            world.change("member_save", json!({ "member": id, "name": name })).await;
        }
        let details = Details { member: id.clone().into(), address: Some(address.clone()), ..Details::default() };
        world.app.store.write_each(&[records.overwrite(&details).unwrap()]).await.unwrap();

        erase(&browser, &format!("/dashboard/members/{id}")).await;

        world.work().await;
        assert_eq!(traces(&world, &[&email]).await, [""; 0]);
        let after = state(&world).await;
        let changed = Vec::from_iter(after.0.iter().filter(|(key, document)| before.0.get(*key) != Some(document)));
        assert_eq!((changed, after.0.len()), (vec![], before.0.len()), "{name}, {former}, {address}");
        assert_eq!(after.1, before.1, "{name}, {former}, {address}");
    }
    let entries = BTreeMap::from_iter(log().await);
    summaries.iter().for_each(|(key, before)| assert_eq!(summary(&entries[key]), *before));
}

#[tokio::test]
async fn things_keep_their_names_and_a_town_is_nobodys() {
    let world = with_notes(["Meet in Salle Verte", "Moved to Kingston", "Lessons with Salle Verte are full"]).await;
    let club = Office::demo(&world);
    club.import("Name,Address\nSalle Verte,Kingston").await;
    for name in ["Salle Verte", "Lessons with Salle Verte"] {
        world.change("group_save", json!({ "name": name })).await;
    }
    let (groups, texts) = (world.lookup("groups_list", json!({})).await, notes(&world).await);
    let (browser, path) = (world.admin_browser().await, path_of(&world, "Salle Verte").await);

    let page = browser.get(&format!("{path}/erase")).await;
    page.says(200, "Group: Lessons with Salle Verte").says(200, "may mean someone or something else");
    erase(&browser, &path).await;

    assert_eq!((world.lookup("groups_list", json!({})).await, notes(&world).await), (groups, texts));
}

#[tokio::test]
async fn dates_ids_and_amounts_stay_even_in_a_ticked_text() {
    let world = with_notes(["INV paid INV-1001 on 2026-12-09: $1234567 to 1234567"]).await;
    Office::demo(&world).import("Name,Phone,USA Fencing ID\nINV,2026-12-09,1234567").await;
    let member = world.member_id("INV").await;
    let texts = Texts::Ticked(review(&world, &member).await.texts.into_iter().map(|found| found.id).collect());

    world.apply(&EraseMember { member, texts, ..EraseMember::default() }).await;
    world.work().await;

    assert_eq!(notes(&world).await, ["(erased) paid INV-1001 on 2026-12-09: $1234567 to (erased)"]);
}

#[tokio::test]
async fn only_the_ticked_texts_change_and_every_copy_of_one_alike() {
    let world = with_notes(["The Zoë Müller Cup is in May", "Rides with Zoë Müller"]).await;
    let (member, leo) = (world.member_id("Zoë Müller").await, world.member_id("Leo Chen").await);
    let invoice = json!({ "member_ids": [leo], "description": "Mask from Zoë Müller", "amount_cents": 900 });
    world.change("invoices_create", invoice).await;
    let found = review(&world, &member).await.texts;
    assert_eq!(found.len(), 3);
    let ticked = found.into_iter().filter(|found| !found.excerpt.concat().contains("Cup")).map(|found| found.id);
    let texts = Texts::Ticked(ticked.collect());
    world
        .change("invoices_create", json!({ "member_ids": [leo], "description": "Zoë Müller Cup", "amount_cents": 5 }))
        .await;

    world.apply(&EraseMember { member, texts, ..EraseMember::default() }).await;
    world.work().await;

    assert_eq!(notes(&world).await, ["The Zoë Müller Cup is in May", "Rides with (erased)"]);
    let stored = world.snapshot().await.into_values().collect::<String>();
    assert_eq!((stored.matches("Mask from (erased)").count(), stored.matches("Mask from").count()), (2, 2));
    assert_eq!(stored.matches(r#""description":"Zoë Müller Cup""#).count(), 2);
}

#[tokio::test]
async fn their_row_leaves_a_table_and_any_other_file_that_names_them_is_listed() {
    let world = World::new().await;
    let (head, other) = ("No,First,Last,Born\r\n", "2,Ian,Bell,2001-02-03\r\n");
    let theirs = format!("{head}1,Zoë,Müller,1999-08-07\r\n{other}");
    let untouched = [
        ("parents.csv", "Child,Born,Parent\nIda Roy,2015-01-02,Zoë Müller\n"),
        ("wrapped.csv", "Name,Note\nZoë Müller,\"two\nlines\"\n"),
        ("entries.json", r#"{"name": "Zoë Müller", "born": "1999-08-07"}"#),
    ];
    for (name, content) in
        untouched.into_iter().chain([("squad.csv", &*theirs), ("squad.txt", &*theirs.replace(',', ";"))])
    {
        world.change("file_save", json!({ "name": name, "content": content })).await;
    }
    let (browser, path) = (world.admin_browser().await, path_of(&world, "Zoë Müller").await);

    let page = browser.get(&format!("{path}/erase")).await;
    page.says(200, "1,Zoë,Müller,1999-08-07");
    erase(&browser, &path).await;

    assert_eq!(contents(&world, "squad.csv").await, format!("{head}{other}"));
    assert_eq!(contents(&world, "squad.txt").await, format!("{head}{other}").replace(',', ";"));
    for (name, content) in untouched {
        page.says(200, &format!("File: {name}"));
        assert_eq!(contents(&world, name).await, content);
    }
}

#[tokio::test]
async fn the_dashboard_and_the_invoices_agree_on_an_erased_debtor() {
    let world = World::new().await;
    let (browser, zoe) = (world.admin_browser().await, world.member_id("Zoë Müller").await);
    world
        .change("invoices_create", json!({ "member_ids": [zoe], "description": "Mask", "amount_cents": 12_345 }))
        .await;

    erase(&browser, &format!("/dashboard/members/{zoe}")).await;

    browser.get("/dashboard").await.says(200, "$123.45");
    browser.get("/dashboard/invoices").await.says(200, "$123.45");
}

#[tokio::test]
async fn the_admin_picks_who_pays_for_a_child_from_then_on() {
    let world = World::new().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    club.import("Name,Birthday,Parent name,Parent email\nPia Holt,2016-04-05,Greta Holt,greta@example.org").await;
    let (pia, zoe) = (world.member_id("Pia Holt").await, world.member_id("Zoë Müller").await);
    let page = browser.get(&format!("{}/erase", path_of(&world, "Greta Holt").await)).await;
    let before = club.all::<Member>().await;

    browser.submit(&page, "Preview the erasure", &[]).await.says(400, "Greta Holt pays for Pia Holt. Choose who");
    assert_eq!(club.all::<Member>().await, before);
    let preview =
        browser.submit(&page, "Preview the erasure", &[(&format!("_find:payer_of_{pia}"), "Zoë Müller")]).await;
    browser
        .submit(preview.says(200, "New invoices for Pia Holt go to Zoë Müller"), "Confirm", &[])
        .await
        .says(200, "Erased.");

    assert_eq!(*club.person("Pia Holt").await.0.payer(), zoe);
    assert!(club.person("Zoë Müller").await.0.link_to(&pia).is_some());
}
