//! What people read of errors and previews holds no tool name, argument name or id.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use shared::club::groups::group_define::GroupDefine;
use shared::engine::action::Action;
use shared::engine::principal::Principal;
use shared::subjects::club_catalogue;
use shared::{Error, Result};

use crate::support::World;
use crate::support::awkward::variants;

/// Every tool's name and every id has an underscore, and a nested argument has a dot. An address, a time zone or a
/// merge field may have either.
fn jargon(sentence: &str) -> Vec<&str> {
    let is_jargon = |word: &&str| {
        let is_typed = word.contains(['@', '/']) || word.contains("{{");
        !is_typed && (word.contains('_') || word.contains("match.") && word.len() > 6 || word.contains("repeat."))
    };
    sentence.split_whitespace().filter(is_jargon).collect()
}

/// Whether the schema has this path, such as `links[0].person`.
fn has_argument(schema: &Value, path: &str) -> bool {
    let found = path.split(['.', '[']).fold(schema, |schema, step| match step.strip_suffix(']') {
        Some(_) => &schema["items"],
        None => &schema["properties"][step],
    });
    found.is_object()
}

async fn call(world: &World, caller: &Principal, action: &Action, arguments: &Value) -> Result<Value> {
    action.call(&world.app, caller, arguments.clone()).await.map(|reply| reply.data)
}

async fn refusal(world: &World, name: &str, arguments: Value) -> Error {
    call(world, &world.operator().await, club_catalogue().find(name).unwrap(), &arguments).await.expect_err(name)
}

#[tokio::test(flavor = "multi_thread")]
async fn no_error_or_preview_in_the_catalogue_shows_a_person_jargon() {
    let world = World::for_examples().await;
    world.change("member_save", json!({ "name": "Wei Chen" })).await;
    let operator = world.operator().await;
    let mut faults = BTreeSet::new();
    let mut wordings = BTreeSet::new();
    for action in world.each_action() {
        let example = world.example(action).await;
        let mut inputs = variants(action.input_schema(), &example);
        inputs.extend([json!({}), json!({ "no_such": 1 }), json!([]), example]);
        for input in inputs {
            let lines = match call(&world, &operator, action, &input).await {
                Ok(reply) => {
                    let details = reply["preview"]["details"].as_array().into_iter().flatten();
                    details.chain([&reply["preview"]["summary"]]).filter_map(Value::as_str).map(str::to_owned).collect()
                }
                Err(error) => {
                    let argument = error.argument.as_deref();
                    if let Some(path) = argument.filter(|path| !has_argument(action.input_schema(), path)) {
                        faults.insert(format!("{} has no argument {path}", action.about.name));
                    }
                    assert!(error.for_people().ends_with(['.', '?']), "{error}");
                    wordings.insert(error.for_people());
                    vec![error.for_people()]
                }
            };
            // A preview repeats free text, such as a name or a reason, as it was typed.
            let typed = input.to_string();
            let is_echo = |word: &&str| typed.contains(word.trim_matches(|c: char| !c.is_alphanumeric() && c != '_'));
            let is_error = lines.len() == 1 && wordings.contains(&lines[0]);
            for line in lines.iter().filter(|line| jargon(line).iter().any(|word| is_error || !is_echo(word))) {
                faults.insert(format!("{}: {line:.200}", action.about.name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(wordings.len() > 100, "only {} errors were provoked", wordings.len());
}

#[tokio::test]
async fn a_person_reads_money_and_names_where_a_model_reads_minor_units_and_ids() {
    let world = World::new().await;
    let maya = world.member_id("Maya Chen").await;
    let wei = world.member_id("Wei Chen").await;
    let link = json!({ "person": wei, "relationship": "parent", "pays": true });
    world.call("family_update", json!({ "member": maya, "links": [link] })).await.ok();
    world
        .change("invoices_create", json!({ "member_ids": [maya], "description": "Camp", "amount_cents": 14286 }))
        .await;
    let paid = json!({ "invoice": "INV-1001", "amount_cents": 14286, "method": "cash" });
    let payment = world.change("payment_record", paid.clone()).await["result"]["id"].take();

    let cases = [
        (
            "invoice_adjust",
            json!({ "invoice": "INV-1001", "how": "credit", "amount_cents": 20000 }),
            "amount_cents",
            "14286",
            "$142.86",
        ),
        ("payment_refund", json!({ "payment": payment, "amount_cents": 20000 }), "amount_cents", "14286", "$142.86"),
        (
            "payment_refund",
            json!({ "payment": payment, "amount_cents": -1 }),
            "amount_cents",
            "at least 1",
            "too small",
        ),
        ("payment_record", json!({ "payer": maya, "amount_cents": 1, "method": "cash" }), "payer", &*wei, "Wei Chen"),
        ("payment_record", paid, "invoice", &*wei, "Wei Chen"),
        ("member_get", json!({ "member": "Chen" }), "member", &*wei, "Wei Chen"),
        ("member_save", json!({ "member": maya, "waiver": "2030-01-01" }), "waiver", "waiver is", "A waiver"),
        ("group_add_members", json!({ "group": "Nope", "member_ids": [maya] }), "group", "groups_list", "\"Nope\""),
        ("members_search", json!({ "match": { "groups": ["Nope"] } }), "match.groups", "groups_list", "\"Nope\""),
    ];
    for (name, arguments, argument, for_models, for_people) in cases {
        let error = refusal(&world, name, arguments).await;
        let people = error.for_people();
        assert_eq!(error.argument.as_deref(), Some(argument), "{error}");
        assert!(error.for_models().contains(for_models), "{error}");
        assert!(people.contains(for_people) && !people.contains(for_models) && jargon(&people).is_empty(), "{people}");
    }
}

#[tokio::test]
async fn where_only_the_site_can_do_it_a_model_gets_the_page() {
    let world = World::new().await;
    let by_age = GroupDefine { group: None, name: "Y12".to_owned(), birth_years: Some((2014, 2016)) };
    let group = format!("groups/{}", world.apply(&by_age).await.as_str().unwrap());
    let cases = [
        ("member_save", json!({ "member": "Maya Chen", "phone": "555 0100" }), "members"),
        ("membership_set", json!({ "member_ids": ["Maya Chen"], "plan": "Gold" }), "settings/plans"),
        ("group_add_members", json!({ "member_ids": ["Maya Chen"], "group": "Y12" }), &group),
        ("waiver_request", json!({ "member_ids": ["Maya Chen"] }), "settings/waiver"),
    ];
    for (name, arguments, page) in cases {
        let detail = world.call(name, arguments).await.json()["detail"].to_string();
        assert!(detail.contains(&format!("https://office.test/dashboard/{page}?club=demo")), "{detail}");
    }
}
