//! What a release stored must open in every later one. Each archive in `tests/fixtures` holds a small deployment's
//! raw items and files, made-up credentials, and the answers that it gave. A release writes its own, once.

use std::collections::BTreeMap;
use std::fs::File;

use aws_sdk_dynamodb::types::AttributeValue;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use club_office::demo::{self, Keys, SignIn};
use club_office::operator::{backup, tenants};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shared::club::staff::invitations;
use shared::engine::principal::{Access, Principal};
use shared::identity::keys;
use shared::platform::signer::SIGNING_KEYS;
use shared::platform::store::{FORMAT_VERSION, Table};
use zip::write::SimpleFileOptions;

use crate::accounts::Browser;
use crate::mcp::Mcp;
use crate::oauth::flow::Flow;
use crate::support::{Fault, ORGANISATION_URL, URL, World};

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
    in_use: Option<InUse>,
}

/// What a deployment has beside its records, at the moment of an upgrade. It was also half-way through adding
/// everyone to the group "Everyone".
#[derive(Serialize, Deserialize)]
struct InUse {
    signing_keys: String,
    access_token: String,
    cookie: String,
    /// Mailed links, with something that each one's page says.
    links: BTreeMap<String, String>,
    /// In base64, with the answers of its moment.
    backup: String,
    answers_of_backup: Value,
}

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
const MEMBERS: usize = 120;

async fn answers(world: &World, supporter_token: &str) -> Value {
    let mut answers = json!(world.answers().await);
    for tool in ["get_organisation", "list_clubs", "list_donations"] {
        answers[tool] = Mcp::supporter(world, supporter_token).data(tool, json!({})).await;
    }
    answers
}

/// The one answer that has changed on purpose: the count of members leaves out contacts.
fn without_contacts(answers: &mut Value) {
    let counts = &mut answers["club_summary"]["counts"];
    let by_status = counts["byStatus"].as_object().unwrap().iter().filter(|(status, _)| *status != "contact");
    counts["members"] = by_status.map(|(_, count)| count.as_u64().unwrap()).sum::<u64>().into();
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
    let paths = Vec::from_iter(std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()));
    for format in 1..=FORMAT_VERSION {
        assert!(paths.contains(&format!("{FOLDER}/format-{format}.zip").into()), "format {format} has no fixture");
    }
    for path in paths {
        println!("{}", path.display());
        let mut archive = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
        let mut fixture: Fixture =
            serde_json::from_reader(std::io::BufReader::new(archive.by_name(ENTRY).unwrap())).unwrap();
        let mut world = open(&fixture).await;
        without_contacts(&mut fixture.answers);
        fixture.in_use.iter_mut().for_each(|in_use| without_contacts(&mut in_use.answers_of_backup));

        assert_within(&fixture.answers, &answers(&world, &fixture.supporter_token).await, "");

        let browser = Browser::signed_in(&world, URL, &fixture.admin).await;
        browser.get(world.member("Wei Chen").await["adminUrl"].as_str().unwrap()).await.says(200, "Orchard Lane");
        Browser::signed_in(&world, ORGANISATION_URL, &fixture.admin)
            .await
            .get("/admin/contacts")
            .await
            .says(200, "Contacts");
        if let Some(in_use) = &fixture.in_use {
            in_use.goes_on(&world).await;
        }
        let refresh: Vec<_> = fixture.refresh.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        world.request("POST", "/api/oauth/token").form(&refresh).send().await.ok();
        let undone = &fixture.answers["activity_list"]["entries"][0]["id"];
        world.change("activity_undo", json!({ "activity_id": undone })).await;
        world.work().await;
        assert!(world.mailbox.take().iter().any(|mail| mail.subject == "Queued"));
        if let Some(in_use) = &fixture.in_use {
            in_use.backup_opens(&mut world).await;
        }
    }
}

impl InUse {
    async fn goes_on(&self, world: &World) {
        world.action(&self.access_token, "club_summary", &json!({})).send().await.ok();
        let page = world.request("GET", "/dashboard/members").header("cookie", &self.cookie).send().await;
        assert_eq!(page.status, 200);
        for (link, words) in &self.links {
            Browser::new(world, URL).get(link).await.says(200, words);
        }
        world.advance(SignedDuration::from_secs(15));
        world.work().await;
        assert_eq!(
            world.lookup("members_search", json!({ "match": { "groups": ["Everyone"] } })).await["total"],
            MEMBERS
        );
    }

    async fn backup_opens(&self, world: &mut World) {
        let path = world.folder.path().join("backup.zip");
        std::fs::write(&path, STANDARD.decode(&self.backup).unwrap()).unwrap();
        backup::restore(&world.app, &world.services, &path, true).await.unwrap();
        let operator =
            Principal::operator(&world.app, &tenants::find(&world.app, "demo").await.unwrap().id).await.unwrap();
        let (_, key) = keys::create_for_operator(&world.app, &operator, "Restored", Access::Read).await.unwrap();
        world.club.keys.read = key.reveal().to_owned();
        assert_within(&self.answers_of_backup, &json!(world.answers().await), "backup");
    }

    async fn of(flow: &Flow) -> Self {
        let world = &flow.world;
        let wei = json!({ "query": "Wei Chen" });
        world.change("member_save", json!({ "member": "Wei Chen", "waiver": "2025-01-01" })).await;
        world.change("waiver_request", json!({ "match": wei })).await;
        let news = json!({ "match": wei, "subject": "News", "body": "Pay at {{pay_link}}", "purpose": "marketing" });
        world.change("message_send", news).await;
        world.work().await;
        let mailed = String::from_iter(world.mailbox.take().into_iter().map(|mail| mail.body + " "));
        let link = |(path, words): (&str, &str)| {
            let link = mailed.split_whitespace().find(|word| word.starts_with(&format!("{URL}/{path}/")));
            (link.expect(path).to_owned(), words.to_owned())
        };
        let mut links =
            BTreeMap::from([("pay", "Left to pay"), ("waiver", "I agree"), ("unsubscribe", "Unsubscribe")].map(link));
        let invitation = invitations::by_operator(&world.app, &world.club.id, "guest@example.org", "Guest Admin").await;
        links.insert(invitation.unwrap(), "guest@example.org".to_owned());
        let path = world.folder.path().join("backup.zip");
        backup::back_up(&world.app, "demo", &path).await.unwrap();
        Self {
            signing_keys: world.services.secrets.get(SIGNING_KEYS).await.unwrap().unwrap(),
            access_token: flow.connect().await.access,
            cookie: world.admin_browser().await.cookie_header(),
            links,
            backup: STANDARD.encode(std::fs::read(path).unwrap()),
            answers_of_backup: json!(world.answers().await),
        }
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
    if let Some(in_use) = &fixture.in_use {
        world.services.secrets.put(SIGNING_KEYS, &in_use.signing_keys).await.unwrap();
    }
    world
}

async fn write_fixture() {
    let flow = Flow::at_club(World::with_members(MEMBERS - 1).await).await;
    let world = &flow.world;
    world.club.add_season(&world.app, &world.services).await.unwrap();
    world.change("group_save", json!({ "name": "Everyone" })).await;
    let in_use = Some(InUse::of(&flow).await);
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
    let everyone = json!({ "group": "Everyone", "match": { "all": true } });
    let confirm = world.previewed(&world.club.keys.write, "group_add_members", everyone).await;
    world.wire.inject("TransactWriteItems", 2, 4, Fault::Fail);
    assert_eq!(world.call("group_add_members", confirm).await.ok()["finished"], false);
    world.wire.heal();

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
        Fixture { now: world.now().to_string(), items, files, keys, admin, refresh, supporter_token, answers, in_use };
    let mut archive = zip::ZipWriter::new(File::create_new(format!("{FOLDER}/format-{FORMAT_VERSION}.zip")).unwrap());
    archive.start_file(ENTRY, SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, &serde_json::to_vec(&fixture).unwrap()).unwrap();
    archive.finish().unwrap();
}
