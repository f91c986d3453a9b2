//! Checks arguments against their schema, and reads them as real clients send them: numbers and lists inside
//! strings, and placeholders for what is absent. Two spellings of the same arguments come out equal.

use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::{KEEPS_ZERO, SITE_ONLY};
use crate::base::error::Kind;
use crate::base::text;
use crate::base::words::Part;
use crate::{Error, Result};

/// For text whose schema states no length of its own.
const DEFAULT_MAX_LENGTH: u64 = 500;

pub(super) fn canonical(arguments: Value, schema: &Value) -> Result<Value> {
    read(unquoted(arguments, schema), schema, "")
}

pub(super) fn typed<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        fault_as(&error.path().to_string(), &format!("is not valid: {}", error.inner()), "is not valid")
    })
}

/// What a string holds, where the schema wants something else.
fn unquoted(value: Value, schema: &Value) -> Value {
    match value {
        Value::String(text) if schema["type"] != "string" && !text.trim().is_empty() => {
            match serde_json::from_str(&text) {
                Ok(Value::Array(items)) => Value::Array(items),
                _ if schema["type"] == "array" => Value::Array(vec![Value::String(text)]),
                Ok(inner) => inner,
                Err(_) => Value::String(text),
            }
        }
        value => value,
    }
}

/// Whether this is what a model fills in for an optional argument that it has no value for.
fn is_placeholder(value: &Value, schema: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => *value == schema["default"],
        // For a boolean it could as well mean false.
        Value::Number(number) => {
            number.as_f64() == Some(0.0) && schema["type"] != "boolean" && schema[KEEPS_ZERO] != true
        }
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

fn read(value: Value, schema: &Value, path: &str) -> Result<Value> {
    match (schema["type"].as_str().unwrap_or_default(), value) {
        ("object", Value::Object(fields)) => read_object(fields, schema, path),
        ("array", Value::Array(items)) => {
            within(items.len() as u64, schema, ("minItems", "maxItems"), None, path, " items")?;
            let item =
                |(index, item)| read(unquoted(item, &schema["items"]), &schema["items"], &format!("{path}[{index}]"));
            items.into_iter().enumerate().map(item).collect()
        }
        ("string", Value::String(text)) => read_string(text, schema, path),
        ("integer", Value::Number(number)) => {
            let exact = |float: &f64| float.fract() == 0.0 && float.abs() < 9e15;
            let whole = number
                .as_f64()
                .filter(exact)
                .ok_or_else(|| fault(path, "must be a whole number under 9,000,000,000,000,000"))?;
            within(whole as i64, schema, ("minimum", "maximum"), None, path, "")?;
            Ok(Value::from(whole as i64))
        }
        ("number", value @ Value::Number(_)) | ("boolean", value @ Value::Bool(_)) => Ok(value),
        ("string", _) if schema["format"] == "date" => Err(fault(path, "must be a date such as 2027-03-09")),
        ("object", _) => Err(fault(path, "must be an object")),
        ("array", _) => Err(fault(path, "must be a list")),
        ("integer", _) => Err(fault(path, "must be a whole number")),
        ("boolean", _) => Err(fault(path, "must be true or false")),
        (expected, _) => Err(fault(path, &format!("must be a {expected}"))),
    }
}

fn read_object(fields: Map<String, Value>, schema: &Value, path: &str) -> Result<Value> {
    let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    let required = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut read_fields = Map::new();
    for (name, value) in fields {
        let others = Some(&schema["additionalProperties"]).filter(|others| others.is_object());
        let Some(property) = schema["properties"].get(&name).or(others) else {
            return Err(unknown(&name, &path_of, schema));
        };
        let is_optional = required().all(|required| required != name);
        let is_absent = |value: &Value| value.is_null() || (is_optional && is_placeholder(value, property));
        let value = unquoted(value, property);
        let value = if is_absent(&value) { value } else { read(value, property, &path_of(&name))? };
        // An object may have held nothing but placeholders.
        if !is_absent(&value) {
            read_fields.insert(name, value);
        }
    }
    if let Some(missing) = required().find(|name| !read_fields.contains_key(*name)) {
        return Err(fault(&path_of(missing), "is required"));
    }
    read_fields.sort_keys();
    Ok(Value::Object(read_fields))
}

fn read_string(text: String, schema: &Value, path: &str) -> Result<Value> {
    within(
        text.chars().count() as u64,
        schema,
        ("minLength", "maxLength"),
        Some(DEFAULT_MAX_LENGTH),
        path,
        " characters",
    )?;
    if text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t')) {
        return Err(fault(path, "must not hold control characters"));
    }
    if let Some(choices) = schema["enum"].as_array() {
        let names = choices.iter().filter_map(Value::as_str);
        let chosen = names.clone().find(|name| name.eq_ignore_ascii_case(text.trim())).map(Value::from);
        return chosen.ok_or_else(|| {
            fault_as(
                path,
                &format!("must be one of {}", names.collect::<Vec<_>>().join(", ")),
                "is not one of the choices",
            )
        });
    }
    if schema["format"] == "date"
        && !(text.len() == 10 && text.parse::<Date>().is_ok_and(|date| (1900..2200).contains(&date.year())))
    {
        return Err(fault(path, "must be a date such as 2027-03-09, from the years 1900 to 2199"));
    }
    Ok(Value::String(text))
}

fn within(
    amount: impl Into<i128>,
    schema: &Value,
    (least, most): (&str, &str),
    default_most: Option<u64>,
    path: &str,
    unit: &str,
) -> Result<()> {
    let amount = amount.into();
    let bound = |keyword: &str| schema[keyword].as_number().and_then(serde_json::Number::as_i128);
    let verb = if unit.is_empty() { "be" } else { "have" };
    // A bound on an amount is in minor units, which a person never reads.
    let beyond = |limit: String, for_amounts: &str| {
        let problem = format!("must {verb} {limit}{unit}");
        Err(fault_as(path, &problem, if path.ends_with("_cents") { for_amounts } else { &problem }))
    };
    match (bound(least), bound(most).or(default_most.map(i128::from))) {
        (Some(least), _) if amount < least => beyond(format!("at least {least}"), "is too small an amount"),
        (_, Some(most)) if amount > most => beyond(format!("at most {most}"), "is too large an amount"),
        _ => Ok(()),
    }
}

fn unknown(name: &str, path_of: &dyn Fn(&str) -> String, schema: &Value) -> Error {
    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let guess = text::nearest(name, known.clone()).map(|nearest| format!("Did you mean \"{}\"? ", path_of(nearest)));
    let advice = match known.collect::<Vec<_>>().join(", ") {
        choices if choices.is_empty() => "This action takes none.".to_owned(),
        choices => format!("{}The choices are {choices}.", guess.unwrap_or_default()),
    };
    let shown: String = name.chars().take(64).collect();
    let models = format!("Unknown argument \"{}\". {advice}", path_of(&shown));
    let error =
        Error::new(Kind::Arguments, Part::either(models, "The form is out of date. Reload the page, and try again."));
    match schema[SITE_ONLY][name].as_str() {
        Some(page) => error.advise("No tool sets that field.", "").needs_page(page),
        None => error,
    }
}

fn fault(path: &str, problem: &str) -> Error {
    fault_as(path, problem, problem)
}

/// A person reads it beside the field, so it need not say which.
fn fault_as(path: &str, for_models: &str, for_people: &str) -> Error {
    let argument = Some(path).filter(|path| !matches!(*path, "" | "."));
    let subject = argument.map_or_else(|| "The input".to_owned(), |path| format!("The argument \"{path}\""));
    let models = format!("{subject} {for_models}. Correct it and call again.");
    let error = Error::new(Kind::Arguments, Part::either(models, format!("This {for_people}.")));
    match argument {
        Some(path) => error.at(path),
        None => error,
    }
}
