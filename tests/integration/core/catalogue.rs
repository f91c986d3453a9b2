//! Promises that hold for every action. A new action is covered as soon as it is in the catalogue.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use shared::club::members::details::Details;
use shared::engine::action::Action;
use shared::platform::store::Range;
use shared::subjects::club_catalogue;

use crate::support::World;

/// The replies to a call and, if it was previewed, to its confirm.
async fn attempt(world: &World, key: &str, action: &Action, mut arguments: Value) -> Vec<(u16, Value)> {
    let first = world.action(key, action.about.name, &arguments).send().await;
    let mut replies = vec![(first.status, first.json())];
    if let Some(token) = replies[0].1.get("confirm_token") {
        arguments["confirm_token"] = token.clone();
        let second = world.action(key, action.about.name, &arguments).send().await;
        replies.push((second.status, second.json()));
    }
    replies
}

#[test]
fn the_catalogue_suits_every_client() {
    let actions = club_catalogue().all();
    let names: Vec<_> =
        actions.iter().flat_map(|action| action.about.older_names.iter().chain([&action.about.name])).collect();

    assert!(actions.len() < 40);
    assert!(actions.is_sorted_by_key(Action::is_change));
    assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), names.len());
    assert!(
        names.iter().all(|name| name.len() <= 21 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
    );
    assert!(actions.iter().all(|action| !action.about.description.is_empty()));
}

#[tokio::test]
async fn read_and_test_keys_change_nothing_and_see_no_private_field() {
    let world = World::for_examples().await;
    let details = world.app.store.partition(&world.club.id).list::<Details>(Range::all()).await.unwrap();
    let private = |details: &Details| {
        [details.phone.clone(), details.address.clone(), details.birthday.map(|day| day.to_string())]
    };
    let private: Vec<String> = details.iter().flat_map(|details| private(details)).flatten().collect();
    assert!(private.len() > 60);
    let before = world.snapshot().await;

    for action in world.each_action() {
        let (name, arguments) = (action.about.name, world.example(action).await);
        let read = attempt(&world, &world.club.keys.read, action, arguments.clone()).await;
        let test = attempt(&world, &world.club.keys.test, action, arguments).await;

        assert!(test.iter().all(|(status, _)| *status == 200), "{name}: {test:?}");
        if action.is_change() {
            assert_eq!(read[0].0, 403, "{name}");
            assert_eq!((&test[1].1["test"], &test[1].1["changed"]), (&json!(true), &json!(false)), "{name}");
        } else {
            assert_eq!(read, test, "{name}");
            assert!(name == "file_get" || read[0].1.to_string().len() < 10_240, "{name}'s default page is over 10 KB");
        }
        let seen = json!([read, test]).to_string();
        assert_eq!(private.iter().find(|value| seen.contains(*value)), None, "{name}");
    }
    assert_eq!(world.snapshot().await, before);
    assert!(world.mailbox.take().is_empty());
}

#[tokio::test]
async fn another_clubs_key_neither_sees_nor_changes_this_club() {
    let world = World::for_examples().await;
    let own = |mut snapshot: BTreeMap<String, String>| {
        snapshot.retain(|key, _| key.contains(&world.club.id));
        snapshot
    };
    let before = own(world.snapshot().await);
    let roster = world.lookup("members_search", json!({ "limit": 100 })).await;
    let members = roster["members"].as_array().unwrap().iter();
    let facts: Vec<_> =
        members.flat_map(|member| ["id", "name", "email"].map(|field| member[field].as_str().unwrap())).collect();

    for action in world.each_action() {
        let (name, mut arguments) = (action.about.name, world.example(action).await);
        let mut replies = attempt(&world, &world.other.keys.write, action, arguments.clone()).await;
        if action.about.example.contains("\"<") {
            assert_eq!(replies[0].0, 404, "{name} took this club's id: {replies:?}");
        }
        if action.is_change() {
            arguments = world.previewed(&world.club.keys.write, name, arguments).await;
            replies.extend(attempt(&world, &world.other.keys.write, action, arguments.clone()).await);
            assert_eq!(replies.last().unwrap().0, 409, "{name} took this club's token");
        }
        let (seen, sent) = (json!(replies).to_string(), arguments.to_string());
        assert_eq!(facts.iter().find(|fact| seen.contains(*fact) && !sent.contains(*fact)), None, "{name}");
    }
    assert_eq!(own(world.snapshot().await), before);
}

/// What every lookup but the logs of activity and messages says.
async fn answers(world: &World) -> BTreeMap<&'static str, Value> {
    let mut answers = world.answers().await;
    answers.retain(|name, _| !["activity_list", "messages_list"].contains(name));
    answers
}

#[tokio::test]
async fn undoing_any_change_leaves_every_lookup_as_it_was() {
    let world = World::for_examples().await;
    let (mut before, mut without_undo) = (answers(&world).await, Vec::new());

    for action in world.each_action().filter(|action| action.is_change() && action.about.name != "activity_undo") {
        let name = action.about.name;
        let confirmed = world.change(name, world.example(action).await).await;
        let undo = json!({ "activity_id": confirmed["activityId"] });
        if world.call("activity_undo", undo.clone()).await.status == 200 {
            world.change("activity_undo", undo).await;
            assert_eq!(answers(&world).await, before, "{name}");
        } else {
            without_undo.push(name);
            before = answers(&world).await;
        }
    }
    insta::assert_json_snapshot!(without_undo);
}

#[tokio::test]
async fn brief_rows_are_the_same_rows_with_only_the_fields_offered() {
    let world = World::for_examples().await;
    let lists: Vec<_> =
        world.each_action().filter_map(|action| Some((action.about.name, action.about.brief?))).collect();
    assert!(lists.len() > 10);
    for (name, brief) in lists {
        let mut expected = world.lookup(name, json!({})).await;
        let rows = expected[brief.rows].as_array_mut().unwrap();
        assert!(!rows.is_empty(), "{name}");
        for row in rows {
            *row = brief.fields.iter().map(|field| (*field, row.get(field).expect(field).clone())).collect();
        }
        assert_eq!(world.lookup(name, json!({ "brief": true })).await, expected);
    }
}
