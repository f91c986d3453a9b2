use std::time::Instant;

use jiff::SignedDuration;
use serde_json::json;
use shared::base::secret::Digest;
use shared::base::text::fold;
use shared::club::members::details::Details;
use shared::engine::action::Risk;
use shared::engine::queue;
use shared::platform::store::{Expect, Key, Operation, Table, Write};
use shared::supporter::{Contact, Donation};
use shared::transfer::erase::{EraseMember, Review, Sweep};
use shared::transfer::merge::Merge;

use super::{Office, counts, export, long_list, sample, upload};
use crate::accounts::Browser;
use crate::support::World;

pub(super) async fn erase(browser: &Browser<'_>, path: &str) {
    let preview = browser.submit(&browser.get(&format!("{path}/erase")).await, "Preview the erasure", &[]).await;
    browser.submit(preview.says(200, "cannot be undone"), "Confirm", &[]).await.says(200, "Erased.");
}

/// The keys of all that holds any of these, in every table and file, whatever its case and punctuation.
pub(super) async fn traces(world: &World, wanted: &[&str]) -> Vec<String> {
    let everything = world.snapshot().await.into_iter().chain(world.stored(&[Table::Transient]).await);
    // The other club's demo members have the same phone numbers.
    let everything = everything.filter(|(key, _)| !key.contains(&world.other.id));
    let holds = |text: String| wanted.iter().any(|wanted| text.contains(&fold(wanted)));
    everything.filter(|(key, content)| holds(fold(&format!("{key} {content}")))).map(|(key, _)| key).collect()
}

#[tokio::test]
async fn no_trace_is_left_in_the_store_or_the_files() {
    let world = World::with_season().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    let file = "ID,Name,Email,Phone,Address,USA Fencing ID\n\
                7,Thaïs Quillfeather,tq@example.org,(212) 555-0188,9 Lantern Mews,100987654\n8,Thais Quilfether,typo@example.org,,,";
    club.import(file).await;
    let id = world.member_id("Thaïs Quillfeather").await;
    world.apply(&Merge { duplicate: "Thais Quilfether".into(), into: id.clone() }).await;
    let (zoe, said) =
        (world.member_id("Zoë Müller").await, "Ring QUILLFEATHER, Thais on +1 212.555.0188 or TQ@example.org.");
    let sessions = world.lookup("classes_list", json!({ "from": "2027-03-02" })).await;
    for (action, arguments) in [
        ("member_save", json!({ "member": id, "name": "Thaïs Brightwater", "email": "tb@example.org" })),
        ("bookings_add", json!({ "session": sessions["sessions"][0]["id"], "member_ids": [id] })),
        (
            "invoices_create",
            json!({ "member_ids": [id], "description": "Thaïs Brightwater’s mask", "amount_cents": 4200 }),
        ),
        (
            "message_send",
            json!({ "member_ids": [id, zoe], "channel": "email", "subject": "Lifts", "body": said, "purpose": "service" }),
        ),
        ("file_save", json!({ "name": "thais-brightwater.txt", "content": "Her physio’s note", "member": id })),
        ("file_save", json!({ "name": "lifts", "content": format!("{said} Zoë Müller drives.") })),
        ("group_save", json!({ "name": "Lessons with Thaïs Brightwater" })),
        ("group_save", json!({ "name": "Lessons with Thaïs Brightwater", "rename_to": "Private lessons" })),
    ] {
        world.change(action, arguments).await;
    }
    world.work().await;
    world.edit_club(|club| club.rules.approval_for = [Risk::MoneyOrMinors].into()).await;
    world.call("member_save", json!({ "member": id, "status": "paused" })).await.ok();
    // That preview has now expired, but is still stored.
    world.advance(SignedDuration::from_mins(11));
    upload(&browser, "/dashboard", file).await;
    export(&browser, "/dashboard").await;
    let wanted = [
        "Thais",
        "Quillfeather",
        "Quilfether",
        "Brightwater",
        "tq@example",
        "tb@example",
        "typo@example",
        "555 0188",
        "Lantern Mews",
        "100987654",
        "physio",
    ];
    assert!(traces(&world, &wanted).await.len() > 15);
    let invoices = world.lookup("invoices_list", json!({ "limit": 1 })).await;

    erase(&browser, &format!("/dashboard/members/{id}")).await;
    world.work().await;
    assert_eq!(traces(&world, &wanted).await, [""; 0]);
    assert_eq!(world.lookup("invoices_list", json!({ "limit": 1 })).await["total"], invoices["total"]);
    let kept = world.snapshot().await.into_values().collect::<String>();
    assert!(kept.contains("Ring (erased) on (erased) or (erased). Zoë Müller drives.") && kept.contains("4200"));
    let cleaned = "Ring (erased) on (erased) or (erased). Zoë Müller drives.";
    assert!(kept.contains(&format!(r#""size":{},"digest":"{}""#, cleaned.len(), Digest::of(cleaned).as_str())));

    let entries = world.lookup("activity_list", json!({ "action": "member_save" })).await;
    let undo = world.call("activity_undo", json!({ "activity_id": entries["entries"][0]["id"] })).await;
    assert!(undo.problem(409, "conflict").contains("since been erased"));
}

#[tokio::test]
async fn the_worker_finishes_the_erasure_of_someone_with_a_whole_season() {
    let world = World::with_season().await;
    let phone = Office::demo(&world).person("Zoë Müller").await.1.phone.unwrap();
    let leo = world.member_id("Leo Chen").await;
    for name in ["Maya Chen", "Wei Chen", "Zoë Müller"] {
        let new_payers = [(leo.clone(), leo.clone())].into();
        world.apply(&EraseMember { member: name.into(), new_payers, ..EraseMember::default() }).await;
    }
    world.work().await;
    assert_eq!(traces(&world, &["Maya Chen", "Chen Maya", "zoe.muller", &phone]).await, [""; 0]);
    assert_eq!(world.member("Leo Chen").await["family"], json!([]));
    export(&world.admin_browser().await, "/dashboard").await.says(200, "everything.zip");
}

#[tokio::test]
async fn a_shared_address_and_a_longer_name_stay_their_owners() {
    let world = World::new().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    club.import("Name,Email\nAnn Pike,ann.pike@example.org\nMary Ann Pike,ann.pike@example.org").await;
    erase(&browser, &format!("/dashboard/members/{}", world.member_id("Ann Pike").await)).await;
    let other = world.member_id("Mary Ann Pike").await;
    let mail =
        json!({ "member_ids": [other], "channel": "email", "subject": "Kit", "body": "Hello", "purpose": "service" });
    world.change("message_send", mail).await;
    world.work().await;
    assert_eq!(world.mailbox.take().iter().map(|mail| &*mail.to).collect::<Vec<_>>(), ["ann.pike@example.org"]);
}

#[tokio::test]
async fn an_erased_donors_gifts_stay_and_the_same_file_does_not_bring_them_back() {
    let world = World::new().await;
    let (organisation, browser) = Office::riverside(&world).await;
    organisation.import(sample("gifts")).await;
    export(&browser, "/admin").await;
    let gifts = organisation.all::<Donation>().await;
    let donor =
        organisation.all::<Contact>().await.into_iter().find(|contact| contact.label() == "Kenzo Arai").unwrap();
    erase(&browser, &Contact::path(&donor.id)).await;
    assert_eq!(counts(&organisation.import(sample("gifts")).await), [0, 0, 5, 0]);
    assert_eq!(traces(&world, &["Kenzo"]).await, [""; 0]);
    assert_eq!(organisation.all::<Donation>().await, gifts);
}

/// A club in which other people's private fields hold these texts.
pub(super) async fn with_notes(texts: impl IntoIterator<Item = impl Into<String>>) -> World {
    let world = World::new().await;
    let records = world.app.store.partition(&world.club.id);
    let note = |(at, text): (usize, String)| {
        let (member, custom) = (format!("note{at:04}").into(), [("Note".to_owned(), text)].into());
        records.overwrite(&Details { member, custom, ..Details::default() }).unwrap()
    };
    world.app.store.write_each(&Vec::from_iter(texts.into_iter().map(Into::into).enumerate().map(note))).await.unwrap();
    world
}

pub(super) async fn notes(world: &World) -> Vec<String> {
    let details = Office::demo(world).all::<Details>().await.into_iter();
    details.filter(|details| details.member.starts_with("note")).map(|details| details.custom["Note"].clone()).collect()
}

#[tokio::test]
async fn the_worker_finishes_a_search_that_a_request_cannot_and_goes_on_where_it_stopped() {
    let world =
        with_notes((0..900).map(|at| format!("{} {at}", if at % 2 == 0 { "Ask Zoë Müller" } else { "Nothing" }))).await;
    let (browser, zoe) = (world.admin_browser().await, world.member_id("Zoë Müller").await);
    let begun = Review::open(&world.app, &world.operator().await, &zoe, false, Instant::now()).await.unwrap();
    assert!(!begun.is_finished());
    let path = format!("/dashboard/members/{zoe}/erase?waited=true");
    browser.get(&path).await.says(200, "Searching the other records");

    world.work().await;
    let (page, calls) = world.wire.record(browser.get(&path)).await;
    assert!(calls.iter().map(|call| call.items_read).sum::<usize>() < 100);
    let preview = browser.submit(page.says(200, "too many to list"), "Preview the erasure", &[]).await;
    browser
        .submit(preview.says(200, "400 listed texts, and of all the rest"), "Confirm", &[])
        .await
        .says(200, "Erased.");
    world.work().await;

    assert_eq!(notes(&world).await.iter().filter(|note| note.starts_with("Ask (erased)")).count(), 450);
    assert_eq!(traces(&world, &["Zoë Müller", "zoe.muller"]).await, [""; 0]);
}

#[tokio::test]
async fn an_erasure_begun_in_format_1_is_finished() {
    let world = with_notes(["Ask Ines Varga on 212 555 0199"]).await;
    let person = json!({ "names": ["Ines Varga"], "emails": [], "phones": ["2125550199"], "phrases": [] });
    let document = json!({ "ids": ["mem_0000000000"], "person": person, "pass": 2, "after": "invoice#" }).to_string();
    let key = Key { table: Table::Private, partition: world.club.id.clone(), sort: "erasure#mem_0000000000".into() };
    let search = Write::new(key, Expect::Anything, Operation::Put { document, expires: None, format: 1 });
    let task = queue::enqueue(&world.app.store, &world.club.id, &Sweep, world.now()).unwrap();
    world.app.store.write_each(&[search, task]).await.unwrap();

    world.work().await;

    assert_eq!(notes(&world).await, ["Ask (erased) on (erased)"]);
    assert_eq!(traces(&world, &["Varga"]).await, [""; 0]);
}

#[tokio::test]
async fn of_a_large_imports_undo_images_only_their_own_is_deleted() {
    let world = World::new().await;
    Office::demo(&world).import(long_list(300)).await;
    let images = async || world.stored(&[Table::Private]).await.keys().filter(|key| key.contains("journal#")).count();
    let before = images().await;

    erase(&world.admin_browser().await, &format!("/dashboard/members/{}", world.member_id("Given7 Family7").await))
        .await;

    // Their member record and their private fields are in different parts.
    assert!(before > 5 && (1..=2).contains(&(before - images().await)));
    assert_eq!(traces(&world, &["Given7 Family7", "person7@example"]).await, [""; 0]);
}

#[tokio::test]
async fn a_name_that_wraps_is_erased_and_the_ends_of_two_rows_are_not() {
    let wrapped = [("Ring Maya\nChen today", "Ring (erased) today"), ("Yours,\r\nMaya\r\nChen", "Yours,\r\n(erased)")];
    let rows = ["Tom Chen\nMaya Okoro", "Okoro, Maya\nChen, Tom", "1,okoro,maya\nchen,tom,2", "for Maya\n\nChen next"];
    let cases = Vec::from_iter(wrapped.into_iter().chain(rows.map(|rows| (rows, rows))));
    let world = with_notes(cases.iter().map(|case| case.0)).await;

    erase(&world.admin_browser().await, &format!("/dashboard/members/{}", world.member_id("Maya Chen").await)).await;

    assert_eq!(notes(&world).await, Vec::from_iter(cases.iter().map(|case| case.1)));
}
