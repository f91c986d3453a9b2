//! The OpenAPI document, made from the catalogue.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Map, Value, json};
use shared::App;
use shared::engine::action::{Action, output_schema_of};
use shared::engine::pipeline::{Committed, Previewed, Simulated};
use shared::subjects::club_catalogue;

use crate::problem;

const PROBLEMS: [(&str, &str); 8] = [
    ("400", "The input is not valid."),
    ("401", "The key is missing, revoked or expired."),
    ("403", "The key may not do this, or the change awaits an admin's approval."),
    ("404", "An action or record is unknown."),
    ("409", "The confirm token is used, expired or stale, or the club's data stands in the way."),
    ("413", "The request is too large."),
    ("429", "Over 120 requests a minute. Wait for Retry-After."),
    ("500", "A failure on our side."),
];

pub async fn serve(State(app): State<App>) -> impl IntoResponse {
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], Json(document(&app.config.url)))
}

fn document(url: &str) -> Value {
    let listing =
        json!({ "type": "object", "properties": { "actions": { "type": "array", "items": { "type": "object" } } } });
    let list = json!({ "operationId": "list_actions", "summary": "List the actions that this key may use", "responses": responses(&listing) });
    let mut paths = Map::from_iter([("/api/v1/actions".to_owned(), json!({ "get": list }))]);
    paths.extend(
        club_catalogue()
            .all()
            .iter()
            .map(|action| (format!("/api/v1/actions/{}", action.about.name), operations(action))),
    );
    let text = json!({ "type": "string" });
    let flow = json!({
        "authorizationUrl": format!("{url}/oauth/authorize"),
        "tokenUrl": format!("{url}/api/oauth/token"),
        "scopes": { "read": "Look things up", "write": "Make confirmed changes" },
    });
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Fencing Office",
            "version": "1",
            "description": "One club's records. A change takes two calls: the first returns a preview and a confirm_token, and the second repeats the arguments with that token.",
        },
        "servers": [{ "url": url }],
        "security": [{ "key": [] }, { "signIn": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer" },
                "signIn": { "type": "oauth2", "flows": { "authorizationCode": flow } },
            },
            "schemas": {
                "Previewed": output_schema_of::<Previewed>(),
                "Simulated": output_schema_of::<Simulated>(),
                "Problem": {
                    "type": "object",
                    "properties": { "type": text, "title": text, "status": { "type": "integer" }, "code": text, "detail": text },
                    "required": ["status", "code", "detail"],
                },
            },
        },
    })
}

fn operations(action: &Action) -> Value {
    let about = action.about;
    let input = action.input_schema();
    let output = if action.is_change() {
        let mut committed = output_schema_of::<Committed>();
        committed["properties"]["result"] = action.output_schema();
        json!({ "anyOf": [component("Previewed"), committed, component("Simulated")] })
    } else {
        action.output_schema()
    };
    let operation = |id: &str| {
        json!({
            "operationId": id, "summary": about.title, "description": about.description, "tags": [about.risk.label()],
            "responses": responses(&output),
        })
    };
    let mut methods = json!({ "post": operation(about.name) });
    let example: Value = serde_json::from_str(about.example).unwrap_or_default();
    methods["post"]["requestBody"] =
        json!({ "content": { "application/json": { "schema": input, "example": example } } });
    if !action.is_change() {
        methods["get"] = operation(&format!("{}_by_query", about.name));
        methods["get"]["parameters"] = parameters(input);
    }
    methods
}

fn parameters(input: &Value) -> Value {
    let parameter = |(name, schema): (&String, &Value)| {
        let required = input["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
        let mut parameter = json!({ "name": name, "in": "query", "required": required });
        if schema["type"] == "object" {
            parameter["content"] = json!({ "application/json": { "schema": schema } });
        } else {
            parameter["schema"] = schema.clone();
        }
        parameter
    };
    input["properties"].as_object().into_iter().flatten().map(parameter).collect()
}

fn responses(success: &Value) -> Value {
    let mut responses =
        json!({ "200": { "description": "Done.", "content": { "application/json": { "schema": success } } } });
    for (status, description) in PROBLEMS {
        responses[status] = json!({ "description": description, "content": { problem::MEDIA_TYPE: { "schema": component("Problem") } } });
    }
    responses
}

fn component(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}
