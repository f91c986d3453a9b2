//! Awkward values in every argument of every action. None may be our failure.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::World;

const TEXTS: [&str; 16] = [
    "",
    " ",
    "#",
    "ses_",
    "ses_99999999_x",
    "inv_é",
    "act_",
    "../..",
    "{{",
    "{{name",
    "İ\u{300}ß🤺",
    "9999-12-31T23:59",
    "0000-01-01T00:00",
    "2027-03-14T02:30",
    "-1",
    "\n",
];
const DATES: [&str; 4] = ["1900-01-01", "2199-12-31", "2028-02-29", "2027-03-01"];

/// Every way to put one awkward value somewhere in `valid`.
fn variants(schema: &Value, valid: &Value) -> Vec<Value> {
    match schema["type"].as_str().unwrap() {
        "object" => {
            let with = |name: &str, value| {
                let mut object = if valid.is_object() { valid.clone() } else { json!({}) };
                object[name] = value;
                object
            };
            let properties =
                schema["properties"].as_object().unwrap().iter().filter(|(name, _)| *name != "confirm_token");
            properties
                .flat_map(|(name, schema)| variants(schema, &valid[name]).into_iter().map(|value| with(name, value)))
                .collect()
        }
        "array" => variants(&schema["items"], &valid[0])
            .into_iter()
            .map(|item| json!([item]))
            .chain([json!([]), json!([valid[0], valid[0]])])
            .collect(),
        "string" if schema["enum"].is_array() => schema["enum"].as_array().unwrap().clone(),
        "string" if schema["format"] == "date" => DATES.map(Value::from).into(),
        "string" => TEXTS.map(Value::from).into_iter().chain([json!("🤺".repeat(500))]).collect(),
        "boolean" => vec![json!(true), json!(false)],
        _ => vec![
            json!(0),
            json!(1),
            json!(-1),
            json!(8_999_999_999_999_999_i64),
            schema["maximum"].clone(),
            schema["minimum"].clone(),
        ],
    }
}

/// The suite tries a seeded sample; `HOSTILE_INPUTS=1000` tries them all.
#[tokio::test]
async fn no_argument_causes_a_panic_or_a_500() {
    let most = std::env::var("HOSTILE_INPUTS").map_or(20, |most| most.parse().unwrap());
    let (world, mut random) = (World::for_examples().await, fastrand::Rng::with_seed(1));
    let (mut tried, mut failures) = (0, Vec::new());
    for action in world.each_action() {
        let mut inputs = variants(action.input_schema(), &world.example(action).await);
        random.shuffle(&mut inputs);
        for input in inputs.iter().take(most) {
            world.advance(SignedDuration::from_secs(1));
            let call = tokio::spawn(world.action(&world.club.keys.test, action.about.name, input).send());
            if !call.await.is_ok_and(|reply| matches!(reply.status, 200 | 400 | 403 | 404 | 409 | 413)) {
                failures.push(format!("{} {:.200}", action.about.name, input.to_string()));
            }
            tried += 1;
        }
    }
    println!("{tried} inputs tried");
    assert_eq!(failures, [""; 0]);
}
