//! Upgrading a record, and what an older function does with a newer one.

use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shared::platform::store::{Migration, Record, Table};

use crate::support::World;

#[derive(Serialize, Deserialize)]
struct OldKit {
    weapon: String,
}

impl Record for OldKit {
    const KIND: &'static str = "kit";

    fn id(&self) -> String {
        String::new()
    }
}

#[derive(Serialize, Deserialize)]
struct Kit {
    weapons: Vec<String>,
}

impl Record for Kit {
    const KIND: &'static str = "kit";
    const MIGRATIONS: &'static [Migration] = &[Migration {
        to: 2,
        upgrade: Some(|kit| {
            if let Some(weapon) = kit.as_object_mut().unwrap().shift_remove("weapon") {
                kit["weapons"] = json!([weapon]);
            }
        }),
    }];

    fn id(&self) -> String {
        String::new()
    }
}

#[tokio::test]
async fn a_record_is_upgraded_as_it_is_read_and_the_older_release_then_refuses_it() {
    let world = World::with_members(1).await;
    let (store, records) = (&world.app.store, world.app.store.partition("kits"));
    store.write_each(&[records.overwrite(&OldKit { weapon: "foil".into() }).unwrap()]).await.unwrap();

    let kit = records.get::<Kit>("").await.unwrap().unwrap();
    assert_eq!(kit.weapons, ["foil"]);
    let both = Kit { weapons: vec!["foil".into(), "epee".into()] };
    assert!(store.commit(&[records.save(Some(&kit), &both).unwrap()]).await.unwrap().is_done());

    assert!(records.get::<OldKit>("").await.is_err());
    assert_eq!(records.get::<Kit>("").await.unwrap().unwrap().weapons, both.weapons);
}

/// Adds a field as a later release would, though without saying so in the item's format.
async fn add_field(world: &World, sort_key: &str, object: &str, name: &str) {
    let mut document: Value = serde_json::from_str(&stored(world, sort_key).await).unwrap();
    document.pointer_mut(object).unwrap()[name] = json!("coach");
    let update = world.dynamodb().update_item().table_name(world.app.store.table_name(Table::Data));
    let update =
        update.key("pk", AttributeValue::S(world.club.id.to_string())).key("sk", AttributeValue::S(sort_key.into()));
    let update = update.update_expression("SET doc = :doc");
    update.expression_attribute_values(":doc", AttributeValue::S(document.to_string())).send().await.unwrap();
}

async fn stored(world: &World, sort_key: &str) -> String {
    world.stored(&[Table::Data]).await.remove(&format!("data {} {sort_key}", world.club.id)).unwrap()
}

#[tokio::test]
async fn a_field_that_this_release_does_not_know_is_never_dropped() {
    let mut world = World::new().await;
    let maya = format!("roster#member#{}", world.member_id("Maya Chen").await);
    let wei = world.member_id("Wei Chen").await;
    let rename = |name| json!({ "member": &maya["roster#member#".len()..], "name": name });
    let bill = json!({ "member_ids": [wei], "description": "Mask", "amount_cents": 100 });

    world.change("invoices_create", bill.clone()).await;
    add_field(&world, &maya, "", "rank").await;
    world.restart();
    world.change("member_save", rename("Maya Li")).await;
    assert!(stored(&world, &maya).await.contains(r#""rank":"coach""#));

    for (sort_key, object, action, arguments) in [
        (maya.clone(), "/family/0", "member_save", rename("Maya Wu")),
        (format!("payer#{wei}"), "", "invoices_create", bill),
        ("tenant#".to_owned(), "/admins/0", "group_save", json!({ "name": "Camp" })),
    ] {
        let confirm = world.previewed(&world.club.keys.write, action, arguments).await;
        add_field(&world, &sort_key, object, "role").await;
        world.restart();
        let before = world.snapshot().await;

        world.call(action, confirm).await.problem(500, "internal_error");

        assert_eq!(world.snapshot().await, before, "{sort_key}");
    }
}
