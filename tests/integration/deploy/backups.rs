use club_office::operator::{backup, tenants};
use serde_json::json;
use shared::club::money::stripe::Connection;
use shared::club::staff::admins::Dismiss;
use shared::club::staff::invitations;
use shared::engine::principal::{Access, Principal};
use shared::identity::keys;
use shared::platform::files::Area;
use shared::platform::store::Table;

use crate::support::World;

async fn new_read_key(world: &World, club: &str) -> String {
    let operator = Principal::operator(&world.app, club).await.unwrap();
    keys::create_for_operator(&world.app, &operator, "After restore", Access::Read).await.unwrap().1.reveal().to_owned()
}

#[tokio::test]
async fn a_backup_restored_elsewhere_answers_alike_and_revives_and_sends_nothing() {
    let world = World::with_season().await;
    let mail = json!({ "match": { "query": "maya" }, "subject": "Queued", "body": "Not yet sent." });
    world.change("message_send", mail).await;
    let path = world.folder.path().join("demo.zip");
    backup::back_up(&world.app, "demo", &path).await.unwrap();
    let mut elsewhere = World::new().await;
    tenants::delete(&elsewhere.app, &elsewhere.services, &tenants::find(&elsewhere.app, "demo").await.unwrap())
        .await
        .unwrap();
    let credentials = elsewhere.stored(&[Table::Credentials]).await;

    let restored = backup::restore(&elsewhere.app, &elsewhere.services, &path, false).await.unwrap();

    assert_eq!(json!(restored.admins), json!([{ "email": "alex.rivera@demo.example", "can_sign_in": false }]));
    assert_eq!(elsewhere.stored(&[Table::Credentials]).await, credentials);
    assert_eq!(elsewhere.action(&world.club.keys.read, "club_summary", &json!({})).send().await.status, 401);
    elsewhere.club.keys.read = new_read_key(&elsewhere, &world.club.id).await;
    let (mut there, mut here) = (elsewhere.answers().await, world.answers().await);
    let listed = (there.remove("messages_list").unwrap(), here.remove("messages_list").unwrap());
    assert_eq!(there, here);
    let queued = world.lookup("messages_list", json!({ "status": "queued" })).await["total"].as_u64().unwrap();
    assert!(queued > 0 && listed.0["total"].as_u64() == listed.1["total"].as_u64().map(|held_back| held_back + queued));
    assert_eq!(elsewhere.lookup("messages_list", json!({ "status": "queued" })).await["total"], 0);
    assert!(listed.0["messages"][0]["reason"].as_str().unwrap().contains("a restore sends nothing"));
    elsewhere.advance(jiff::SignedDuration::from_hours(48));
    elsewhere.work().await;
    assert!(elsewhere.mailbox.take().iter().all(|mail| mail.subject != "Queued"));
}

#[tokio::test]
async fn restoring_over_a_club_needs_replace_and_warm_functions_follow() {
    let mut world = World::new().await;
    let path = world.folder.path().join("demo.zip");
    backup::back_up(&world.app, "demo", &path).await.unwrap();
    world.change("member_save", json!({ "name": "After Backup" })).await;

    let refusal = backup::restore(&world.app, &world.services, &path, false).await.err().unwrap();
    assert!(refusal.to_string().contains("--replace"));
    let restored = backup::restore(&world.app, &world.services, &path, true).await.unwrap();

    assert!(restored.admins[0].can_sign_in);
    world.call("club_summary", json!({})).await.problem(401, "unauthorized");
    world.club.keys.read = new_read_key(&world, &world.club.id).await;
    assert_eq!(world.lookup("members_search", json!({})).await["total"], 30);
    let logged = world.lookup("activity_list", json!({ "action": "tenant_restore" })).await;
    assert_eq!([&logged["total"], &logged["entries"][0]["via"]], [&json!(1), &json!("operator")]);
    assert_eq!(world.admin_browser().await.get("/dashboard/members").await.status, 200);
}

#[tokio::test]
async fn restoring_over_a_club_ends_its_queued_work_and_its_stripe_connection() {
    let world = World::with_members(5).await;
    let (path, records) = (world.folder.path().join("demo.zip"), world.app.store.partition(&world.club.id));
    let connection = Connection { since: world.now(), live: true };
    world.app.store.write_each(&[records.overwrite(&connection).unwrap()]).await.unwrap();
    let export = Area::Private.path(&world.club.id, "transfer/exp_1-members.csv");
    world.app.files.put(&export, b"Name,Phone".into()).await.unwrap();
    world.change("message_send", json!({ "match": { "all": true }, "subject": "Queued", "body": "Hello" })).await;
    backup::back_up(&world.app, "demo", &path).await.unwrap();

    for _ in 0..2 {
        backup::restore(&world.app, &world.services, &path, true).await.unwrap();
    }
    world.advance(jiff::SignedDuration::from_hours(24));
    world.work().await;

    assert!(world.mailbox.take().is_empty());
    let tasks = world.stored(&[Table::Work]).await;
    for club in [&world.club, &world.other] {
        assert_eq!(tasks.values().filter(|task| task.contains(&club.id)).count(), 1, "{tasks:?}");
    }
    assert!(records.get::<Connection>("").await.unwrap().is_none());
    assert_eq!(world.app.files.get(&export).await.unwrap(), None);
}

#[tokio::test]
async fn a_damaged_backup_is_refused_before_anything_is_deleted() {
    let world = World::new().await;
    let path = world.folder.path().join("demo.zip");
    backup::back_up(&world.app, "demo", &path).await.unwrap();
    assert!(backup::back_up(&world.app, "demo", &path).await.is_err(), "a backup must not overwrite another");
    let mut bytes = std::fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0xff;
    std::fs::write(&path, bytes).unwrap();
    let before = world.snapshot().await;

    let refusal = backup::restore(&world.app, &world.services, &path, true).await.err().unwrap();

    assert!(refusal.to_string().contains("not a whole Club Office backup"));
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn deleting_a_club_leaves_nothing_of_it_and_all_of_the_other() {
    let world = World::with_season().await;
    world.change("group_delete", json!({ "group": "Foil" })).await;
    let of_other = async || {
        world.snapshot().await.into_iter().filter(|(key, _)| key.contains(&world.other.id)).collect::<Vec<_>>()
    };
    let before = of_other().await;

    tenants::delete(&world.app, &world.services, &tenants::find(&world.app, "demo").await.unwrap()).await.unwrap();

    assert_eq!(of_other().await, before);
    let left: Vec<_> = world
        .snapshot()
        .await
        .into_iter()
        .filter(|(key, record)| key.contains(&world.club.id) || record.contains(&world.club.id))
        .collect();
    assert_eq!(left, []);
    world.call("club_summary", json!({})).await.problem(401, "unauthorized");
}

#[tokio::test]
async fn neither_a_restore_nor_their_own_link_lets_a_removed_admin_back_in() {
    let world = World::new().await;
    let link = invitations::by_operator(&world.app, &world.club.id, "guest@example.org", "Guest Admin").await.unwrap();
    let path = world.folder.path().join("demo.zip");
    backup::back_up(&world.app, "demo", &path).await.unwrap();
    let opens = async || world.request("GET", &link).send().await.status;
    assert_eq!(opens().await, 200);

    let operator = world.operator().await;
    world.apply(&Dismiss::of(&world.app, &operator, &operator.tenant().admins[1].account).await.unwrap()).await;
    assert_eq!(opens().await, 404);

    backup::restore(&world.app, &world.services, &path, true).await.unwrap();
    assert_eq!(opens().await, 404);
}
