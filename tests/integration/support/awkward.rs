//! Awkward values for an action's arguments, made from its schema.

use serde_json::{Value, json};

const TEXTS: [&str; 20] = [
    "",
    " ",
    "#",
    "ses_",
    "ses_99999999_x",
    "inv_é",
    "act_",
    "mem_0000000000",
    "Chen",
    "Nobody Here",
    "2020-01-01T10:00",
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
pub fn variants(schema: &Value, valid: &Value) -> Vec<Value> {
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
