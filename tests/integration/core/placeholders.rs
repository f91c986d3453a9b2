//! Models fill optional arguments with `""`, `[]`, `{}` or `0`. Each counts as absent.

use serde_json::{Map, Value, json};

use crate::support::World;

fn placeholder(schema: &Value) -> Value {
    match schema["type"].as_str().unwrap() {
        "string" => json!(""),
        "array" => json!([]),
        "object" => filled(schema, &json!({})),
        "integer" if schema["x-keeps-zero"] != true => json!(0),
        "boolean" => schema["default"].clone(),
        _ => Value::Null,
    }
}

/// The arguments, with a placeholder in each that they leave out.
fn filled(schema: &Value, given: &Value) -> Value {
    let properties = schema["properties"].as_object().unwrap().iter();
    let fields = properties.map(|(name, schema)| {
        let value = match given.get(name) {
            Some(value) if value.is_object() => filled(schema, value),
            Some(value) => value.clone(),
            None => placeholder(schema),
        };
        (name.clone(), value)
    });
    Map::from_iter(fields).into()
}

#[tokio::test]
async fn every_action_answers_the_same_with_placeholders_as_without() {
    let world = World::for_examples().await;
    for action in world.each_action() {
        let name = action.about.name;
        let plain = world.example(action).await;
        let mut padded = filled(action.input_schema(), &plain);
        let answer = world.call(name, plain).await.ok();
        if !action.is_change() {
            assert_eq!(world.call(name, padded).await.ok(), answer, "{name}");
            continue;
        }
        assert_eq!(world.call(name, padded.clone()).await.ok()["preview"], answer["preview"], "{name}");
        // They are the same arguments, so the one's token confirms the other.
        let test_key = &world.club.keys.test;
        let previewed = world.previewed(test_key, name, world.example(action).await).await;
        padded["confirm_token"] = previewed["confirm_token"].clone();
        world.action(test_key, name, &padded).send().await.ok();
    }
}

#[tokio::test]
async fn a_limit_of_zero_gives_the_usual_page() {
    let world = World::new().await;
    for limit in [json!(0), json!("0"), json!(""), json!([])] {
        let found = world.lookup("members_search", json!({ "limit": limit, "match": "{}" })).await;
        assert_eq!(found["members"].as_array().unwrap().len(), 25);
    }
}

#[tokio::test]
async fn a_change_still_refuses_an_empty_audience() {
    let world = World::new().await;
    let audiences = [
        json!({ "match": {} }),
        json!({ "member_ids": [] }),
        json!({ "member_ids": [], "match": { "query": "", "groups": [], "overdue_days": 0, "all": false } }),
    ];
    for mut arguments in audiences {
        arguments["group"] = "Youth".into();
        let refusal = world.call("group_add_members", arguments).await.problem(400, "invalid_input");
        assert!(refusal.contains("Say who"), "{refusal}");
    }
}

#[tokio::test]
async fn a_refund_of_zero_is_not_one_of_everything() {
    let world = World::with_season().await;
    let payment = world.lookup("payments_list", json!({})).await["payments"][0]["id"].take();
    let reply = world.call("payment_refund", json!({ "payment": payment, "amount_cents": 0 })).await;
    assert!(reply.problem(400, "invalid_arguments").contains("at least 1"));
}

#[tokio::test]
async fn only_clear_empties_a_members_field() {
    let world = World::new().await;
    let fields = async || {
        let member = world.member("Wei Chen").await;
        json!([member["email"], member["usaFencingId"]])
    };
    world
        .change("member_save", json!({ "member": "Wei Chen", "email": "w@example.org", "usa_fencing_id": "77" }))
        .await;
    world
        .change("member_save", json!({ "member": "Wei Chen", "status": "trial", "email": "", "usa_fencing_id": " " }))
        .await;
    assert_eq!(fields().await, json!(["w@example.org", "77"]));

    let both = json!({ "member": "Wei Chen", "email": "x@example.org", "clear": ["email"] });
    assert!(world.call("member_save", both).await.problem(400, "invalid_input").contains("both given and in clear"));
    world.change("member_save", json!({ "member": "Wei Chen", "email": "", "clear": ["email"] })).await;
    assert_eq!(fields().await, json!([null, "77"]));
    world.change("member_save", json!({ "member": "Wei Chen", "clear": ["usa_fencing_id"] })).await;
    assert_eq!(fields().await, json!([null, null]));
}

#[tokio::test]
async fn only_clear_takes_a_coach_or_a_room_away() {
    let world = World::new().await;
    let class = json!({ "name": "Foil", "start": "2027-03-09T18:00", "coach": "Wei Chen", "room": "Hall" });
    world.change("class_create", class).await;
    let after = async |mut edit: Value| {
        edit["session"] = "Foil".into();
        world.change("class_update", edit).await;
        let session = &world.lookup("classes_list", json!({})).await["sessions"][0];
        json!([session["coach"], session["room"]])
    };
    assert_eq!(after(json!({ "minutes": 45, "coach": "", "room": "" })).await, json!(["Wei Chen", "Hall"]));
    assert_eq!(after(json!({ "clear": ["room"] })).await, json!(["Wei Chen", null]));
    assert_eq!(after(json!({ "clear": ["coach"] })).await, json!([null, null]));
}
