//! What a subject's declaration brings about, and that the declarations are true.

use regex_lite::Regex;
use serde_json::{Value, json};
use shared::platform::store::{Range, Table};
use shared::subjects::WHOLE;
use shared::transfer::merge::Merge;

use super::lockers;
use crate::mcp::Mcp;
use crate::support::World;
use crate::transfer::export;

#[tokio::test]
async fn a_new_subject_is_listed_exported_merged_and_erased() {
    let mut world = World::new().await;
    world.add_subject(lockers::SUBJECT);
    let browser = world.admin_browser().await;
    let lockers = async || world.lookup("lockers_list", json!({})).await["lockers"].take();
    let zoe = world.member_id("Zoë Müller").await;
    let wei = world.member_id("Wei Chen").await;
    world.change("member_save", json!({ "name": "Zoe Mueller" })).await;
    world.change("locker_assign", json!({ "number": 1, "member": "Zoe Mueller", "note": "Sticks" })).await;
    world.change("locker_assign", json!({ "number": 2, "member": wei, "note": "Zoë Müller has the key" })).await;

    let listed = Mcp::club(&world, &world.club.keys.write).result("tools/list", json!({})).await.to_string();
    assert!(listed.contains("lockers_list") && listed.contains("locker_assign"));

    let file = browser.get(&export(&browser, "/dashboard").await.link("lockers.csv")).await.text();
    assert!(file.contains(&format!("\"{wei}\",\"Zoë Müller has the key\"")), "{file}");

    world.apply(&Merge { duplicate: "Zoe Mueller".into(), into: zoe.clone() }).await;
    assert_eq!(lockers().await[0], json!({ "number": 1, "member": zoe, "note": "Sticks" }));

    world.erase(&zoe).await;
    assert_eq!(lockers().await, json!([{ "number": 2, "member": wei, "note": "(erased) has the key" }]));
}

#[tokio::test]
async fn every_stored_kind_is_declared_with_each_field_that_holds_a_member() {
    let world = World::with_season().await;
    let any_member = Regex::new(r#""mem_\w{10}""#).unwrap();
    let mut kinds = std::collections::BTreeSet::new();
    for table in [Table::Data, Table::Private] {
        for item in world.app.store.range(table, &world.club.id, &Range::all()).await.unwrap() {
            // The engine's own: the head, and copies of other records.
            if ["tenant", "journal"].contains(&item.key.kind()) {
                continue;
            }
            let shape = WHOLE.shape(&item.key).unwrap_or_else(|_| panic!("{} is not declared", item.key.sort));
            let mut document: Value = shape.read(item.document.as_deref().unwrap(), item.format).unwrap();
            shape.each_person(&mut document, &mut |person| person.insert(0, '_'));
            assert!(!any_member.is_match(&document.to_string()), "{}: {document}", item.key.sort);
            kinds.insert(shape.kind);
        }
    }
    assert!(kinds.len() > 20, "{kinds:?}");
}
