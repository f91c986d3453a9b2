//! Keeps `docs/actions.md` equal to the catalogue. `make docs` rewrites it.

use std::fmt::Write;

use serde_json::Value;
use shared::engine::action::Action;
use shared::subjects::club_catalogue;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/actions.md");
const INTRODUCTION: &str = "# Actions

<!-- Made from the catalogue by `make docs`. -->

Each action is an [MCP tool](mcp.md) and a [REST route](rest.md). Every change also takes `confirm_token`.
`/api/v1/openapi.json` has the full schema of each result. In the examples, `\"<member>\"` and the like stand for an id.
";

#[test]
fn the_action_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for actions in club_catalogue().all().chunk_by(|a, b| a.about.risk == b.about.risk) {
        write!(page, "\n## {}\n", actions[0].about.risk.label()).unwrap();
        actions.iter().for_each(|action| describe(&mut page, action));
    }
    page +=
        "\n## match\n\nOne filter everywhere. Its fields are ANDed, and an empty one is an error, never everyone.\n";
    page += &table(&club_catalogue().find("members_search").unwrap().input_schema()["properties"]["match"]);

    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        std::fs::write(PATH, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == page, "docs/actions.md is stale; run `make docs`");
}

fn describe(page: &mut String, action: &Action) {
    let about = action.about;
    write!(page, "\n### {}\n\n{}\n{}", about.name, about.description, table(action.input_schema())).unwrap();
    let output = action.output_schema();
    let fields: Vec<_> = output["properties"].as_object().unwrap().keys().map(|name| format!("`{name}`")).collect();
    write!(page, "\nResult: {}.", fields.join(", ")).unwrap();
    about.older_names.iter().for_each(|name| write!(page, " Also answers to `{name}`.").unwrap());
    let example: Value = serde_json::from_str(about.example).unwrap();
    write!(page, "\n\n```json\n{example}\n```\n").unwrap();
}

fn table(schema: &Value) -> String {
    let rows = rows(schema, "");
    if rows.is_empty() { rows } else { format!("\n| Argument | Type | |\n|---|---|---|\n{rows}") }
}

fn rows(schema: &Value, prefix: &str) -> String {
    let mut table = String::new();
    for (name, property) in
        schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "confirm_token")
    {
        if name == "match" {
            table += "| `match` | [filter](#match) | |\n";
            continue;
        }
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
        let meaning = property["description"].as_str().unwrap_or_default().replace('\n', " ");
        writeln!(
            table,
            "| `{prefix}{name}` | {}{} | {meaning} |",
            kind(property),
            if required { ", required" } else { "" }
        )
        .unwrap();
        table += &rows(property, &format!("{prefix}{name}."));
        table += &rows(&property["items"], &format!("{prefix}{name}[]."));
    }
    table
}

fn kind(property: &Value) -> String {
    match (property["enum"].as_array(), property["format"].as_str().or(property["type"].as_str()).unwrap()) {
        (Some(choices), _) => {
            choices.iter().map(|choice| format!("`{}`", choice.as_str().unwrap())).collect::<Vec<_>>().join(" / ")
        }
        (None, "array") => format!("list of {}", kind(&property["items"])),
        (None, name) => name.to_owned(),
    }
}
