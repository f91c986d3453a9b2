//! JSON Schemas in the plain subset that every MCP client accepts: no references, no unions, one type for
//! each property, and no formats but dates.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// On an optional integer whose 0 is no placeholder.
pub(super) const KEEPS_ZERO: &str = "x-keeps-zero";
/// On an object: the fields that a caller may look for and that only the site sets, each with its page's path.
pub(super) const SITE_ONLY: &str = "x-site-only";

/// On an argument that many tools share: what a list of tools shows in its place.
pub(super) const LISTED_AS: &str = "x-listed-as";

pub(super) type Source = fn(SchemaGenerator) -> Schema;

pub(super) fn source<T: JsonSchema>(generator: SchemaGenerator) -> Schema {
    generator.into_root_schema_for::<T>()
}

pub(super) fn input(source: Source) -> Value {
    let mut schema = generate(source, settings().for_deserialize());
    simplify(&mut schema);
    schema
}

/// Without what a model has no use for: our own keywords, and bounds that no sensible call meets. Every call is still
/// held to them. Nor does it forbid placeholders, which some apps would then refuse on our behalf.
pub(super) fn listed(mut schema: Value) -> Value {
    /// A larger maximum guards against overflow or size, and tells a model nothing.
    const TELLING_MAXIMUM: u64 = 100;
    if let Some(short) = schema.get_mut(LISTED_AS) {
        return short.take();
    }
    let Some(keywords) = schema.as_object_mut() else { return schema };
    keywords.retain(|keyword, value| match keyword.as_str() {
        "default" | "minimum" | "maxLength" | "maxItems" | KEEPS_ZERO | SITE_ONLY => false,
        "maximum" => value.as_u64().is_some_and(|most| most <= TELLING_MAXIMUM),
        "additionalProperties" => *value != false,
        _ => true,
    });
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|inner| *inner = listed(inner.take()))
            }
            ("items", inner) => *inner = listed(inner.take()),
            _ => {}
        }
    }
    schema
}

/// Only OpenAPI shows these, and its readers take any schema.
pub(super) fn output(source: Source) -> Value {
    generate(source, settings().for_serialize())
}

pub fn output_schema_of<T: JsonSchema>() -> Value {
    output(source::<T>)
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

fn generate(source: Source, settings: SchemaSettings) -> Value {
    let mut schema = source(settings.into_generator());
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

fn simplify(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    collapse_unions(schema);
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        schema.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    schema.retain(|keyword, value| match keyword.as_str() {
        "format" => value == "date" || value == "date-time",
        "default" => value == false,
        "uniqueItems" => false,
        _ => true,
    });
    if schema.get("type").is_some_and(|name| name == "object") {
        schema.entry("properties").or_insert_with(|| json!({}));
        schema.entry("additionalProperties").or_insert(Value::Bool(false));
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(simplify),
            ("items" | "additionalProperties", inner) => simplify(inner),
            _ => {}
        }
    }
}

/// `Option<T>` becomes `T`, and an enum whose variants have comments becomes a plain `enum`.
fn collapse_unions(schema: &mut Map<String, Value>) {
    while let Some(Value::Array(mut choices)) = schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf")) {
        choices.retain(|choice| choice["type"] != "null");
        let merged = if let [only] = choices.as_mut_slice() {
            only.take()
        } else {
            let values =
                |choice: &Value| choice["enum"].as_array().cloned().unwrap_or_else(|| vec![choice["const"].clone()]);
            json!({ "type": "string", "enum": choices.iter().flat_map(values).collect::<Vec<_>>() })
        };
        for (keyword, value) in merged.as_object().into_iter().flatten() {
            schema.entry(keyword).or_insert_with(|| value.clone());
        }
    }
}
