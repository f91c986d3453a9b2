//! What a release stored must open in every later one. `tests/fixtures/format-N.zip` holds a small deployment's
//! raw items and files, made-up credentials, and the answers that it gave. A fixture is written once, never again.

use std::collections::BTreeMap;
use std::fs::File;

use aws_sdk_dynamodb::types::AttributeValue;
use club_office::demo::{self, Keys, SignIn};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shared::platform::store::{FORMAT_VERSION, Table};
use zip::write::SimpleFileOptions;

use crate::accounts::Browser;
use crate::mcp::Mcp;
use crate::oauth::flow::Flow;
use crate::support::{ORGANISATION_URL, URL, World};

const ENTRY: &str = "deployment.json";

#[derive(Serialize, Deserialize)]
struct Fixture {
    now: String,
    /// Each attribute is a JSON string or number, as DynamoDB's `S` or `N`.
    items: Vec<(Table, BTreeMap<String, Value>)>,
    files: BTreeMap<String, Vec<u8>>,
    keys: Keys,
    admin: SignIn,
    refresh: BTreeMap<String, String>,
    supporter_token: String,
    answers: Value,
}

fn path(format: u32) -> String {
    format!("{}/fixtures/format-{format}.zip", env!("CARGO_MANIFEST_DIR"))
}

async fn answers(world: &World, supporter_token: &str) -> Value {
    let mut answers = json!(world.answers().await);
    for tool in ["get_organisation", "list_clubs", "list_donations"] {
        answers[tool] = Mcp::supporter(world, supporter_token).data(tool, json!({})).await;
    }
    answers
}

/// A later release may add fields.
fn assert_within(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().for_each(|(name, old)| assert_within(old, &new[name], &format!("{path}.{name}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_within(old, new, &format!("{path}[]")));
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[tokio::test]
async fn every_format_opens_and_answers_as_it_did() {
    if std::env::var_os("WRITE_FIXTURE").is_some() {
        write_fixture().await;
    }
    for format in 1..=FORMAT_VERSION {
        let mut archive = zip::ZipArchive::new(File::open(path(format)).unwrap()).unwrap();
        let fixture: Fixture =
            serde_json::from_reader(std::io::BufReader::new(archive.by_name(ENTRY).unwrap())).unwrap();
        let world = open(&fixture).await;

        assert_within(&fixture.answers, &answers(&world, &fixture.supporter_token).await, "");

        let browser = Browser::signed_in(&world, URL, &fixture.admin).await;
        browser.get(world.member("Wei Chen").await["adminUrl"].as_str().unwrap()).await.says(200, "Orchard Lane");
        Browser::signed_in(&world, ORGANISATION_URL, &fixture.admin)
            .await
            .get("/admin/contacts")
            .await
            .says(200, "Contacts");
        let refresh: Vec<_> = fixture.refresh.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        world.request("POST", "/api/oauth/token").form(&refresh).send().await.ok();
        let undone = &fixture.answers["activity_list"]["entries"][0]["id"];
        world.change("activity_undo", json!({ "activity_id": undone })).await;
        world.work().await;
        assert!(world.mailbox.take().iter().any(|mail| mail.subject == "Queued"));
    }
}

/// The fixture's items take the place of the new world's own, where their keys meet.
async fn open(fixture: &Fixture) -> World {
    let mut world = World::with_members(1).await;
    world.set_time(&fixture.now);
    let client = world.dynamodb();
    for (table, item) in &fixture.items {
        let attribute = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| AttributeValue::N(value.to_string()), |text| AttributeValue::S(text.to_owned()))
        };
        let item = item.iter().map(|(name, value)| (name.clone(), attribute(value))).collect();
        client.put_item().table_name(world.app.store.table_name(*table)).set_item(Some(item)).send().await.unwrap();
    }
    for (path, bytes) in &fixture.files {
        world.app.files.put(path, bytes.clone()).await.unwrap();
    }
    world.club.keys = fixture.keys.clone();
    world
}

async fn write_fixture() {
    let flow = Flow::at_club(World::with_season().await).await;
    let world = &flow.world;
    let integration = demo::organisation::create(&world.app, &world.club.account).await.unwrap();
    let credentials = [
        ("grant_type", "client_credentials"),
        ("client_id", &integration.client_id),
        ("client_secret", &integration.client_secret),
    ];
    let issued =
        world.request("POST", &format!("{ORGANISATION_URL}/api/oauth/token")).form(&credentials).send().await.ok();
    let supporter_token = issued["access_token"].as_str().unwrap().to_owned();
    let refresh = [
        ("grant_type", "refresh_token".to_owned()),
        ("client_id", flow.client_id.clone()),
        ("refresh_token", flow.connect().await.refresh),
    ];
    world.change("group_add_members", json!({ "group": "Adults", "match": { "query": "maya" } })).await;
    world
        .change("message_send", json!({ "match": { "query": "maya" }, "subject": "Queued", "body": "Hello {{name}}" }))
        .await;

    let (answers, mut items, mut files) = (answers(world, &supporter_token).await, Vec::new(), BTreeMap::new());
    for table in Table::ALL {
        let scan = world.dynamodb().scan().table_name(world.app.store.table_name(table)).into_paginator().items();
        let plain = |value: AttributeValue| {
            value.as_n().map_or_else(|_| json!(value.as_s().unwrap()), |number| number.parse().unwrap())
        };
        let found = scan.send().try_collect().await.unwrap().into_iter();
        items.extend(found.map(|item| (table, item.into_iter().map(|(name, value)| (name, plain(value))).collect())));
    }
    for path in world.app.files.list("").await.unwrap() {
        files.insert(path.clone(), world.app.files.get(&path).await.unwrap().unwrap());
    }
    let (keys, admin, refresh) = (
        world.club.keys.clone(),
        world.club.admin.clone(),
        refresh.map(|(name, value)| (name.to_owned(), value)).into(),
    );
    let fixture =
        Fixture { now: world.now().to_string(), items, files, keys, admin, refresh, supporter_token, answers };
    let mut archive = zip::ZipWriter::new(File::create_new(path(FORMAT_VERSION)).unwrap());
    archive.start_file(ENTRY, SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, &serde_json::to_vec(&fixture).unwrap()).unwrap();
    archive.finish().unwrap();
}
