//! Actions as MCP tools, and their replies as tool results.

use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, ResourceContents, Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use shared::engine::action::{Action, Attachment, Reply};
use shared::engine::subject::Subjects;
use shared::engine::tenant::TenantKind;
use shared::{App, Result};

use crate::card;

/// The pictures that models can look at. Any other kind would fail the app's whole conversation.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// An API's tools, for one instance.
pub struct Tools {
    subjects: &'static Subjects,
    tenant: TenantKind,
    /// Each is made when it is first listed.
    definitions: OnceLock<Vec<OnceLock<Tool>>>,
}

impl Tools {
    pub fn of(app: &App, tenant: TenantKind) -> Self {
        Self { subjects: app.subjects, tenant, definitions: OnceLock::new() }
    }

    pub fn find(&self, name: &str) -> Result<&'static Action> {
        self.subjects.catalogue(self.tenant).find(name)
    }

    pub fn is_change(&self, name: &str) -> bool {
        self.find(name).is_ok_and(Action::is_change)
    }

    pub fn definitions(&self, listed: impl Fn(&Action) -> bool) -> Vec<Tool> {
        let actions = self.subjects.catalogue(self.tenant).all();
        let cells = self.definitions.get_or_init(|| vec![OnceLock::new(); actions.len()]);
        let wanted = actions.iter().zip(cells).filter(|(action, _)| listed(action));
        wanted.map(|(action, cell)| cell.get_or_init(|| define(action)).clone()).collect()
    }
}

/// There is no `outputSchema`: some clients check errors against it too, and then hide the error.
fn define(action: &Action) -> Tool {
    let about = action.about;
    let hints = action.about.risk.hints();
    let annotations = ToolAnnotations::new()
        .read_only(hints.read_only)
        .destructive(hints.destructive)
        .idempotent(hints.idempotent)
        .open_world(hints.open_world);
    let schema = fields(action.listed_schema());
    let mut tool =
        Tool::new(about.name, about.description, schema).with_title(about.title).with_annotations(annotations);
    tool.meta =
        action.is_change().then(|| meta(json!({ "ui": { "resourceUri": card::URI }, "ui/resourceUri": card::URI })));
    tool
}

/// Apps show the model the text or the data, so each is complete alone.
pub fn success(Reply { mut data, attachment }: Reply) -> CallToolResult {
    let file = attachment.and_then(|attachment| file_block(attachment, &mut data));
    let mut result = CallToolResult::success([ContentBlock::text(data.to_string())].into_iter().chain(file).collect());
    result.structured_content = Some(data);
    result
}

pub fn failure(message: String, data: Option<Value>) -> Box<CallToolResult> {
    let mut result = CallToolResult::error(vec![ContentBlock::text(message)]);
    result.structured_content = data;
    Box::new(result)
}

/// There is never a `blob`: hosted Claude fails the whole call over one, and other apps show the model nothing of it.
fn file_block(Attachment { uri, media_type, bytes }: Attachment, data: &mut Value) -> Option<ContentBlock> {
    if IMAGE_TYPES.contains(&media_type.as_str()) {
        return Some(ContentBlock::image(STANDARD.encode(bytes), media_type));
    }
    let Some(part) = data["text"].as_str() else {
        data["attached"] = false.into();
        if data.get("message").is_none() {
            data["message"] = "This kind of file has no text to give. An admin can download it at the url.".into();
        }
        return None;
    };
    let whole = str::from_utf8(&bytes).ok().filter(|_| media_type != "application/pdf" && data["offset"] == 0);
    Some(ContentBlock::resource(match whole {
        Some(text) => ResourceContents::text(text, uri).with_mime_type(media_type),
        None => ResourceContents::text(part, uri).with_mime_type("text/plain"),
    }))
}

pub fn meta(object: Value) -> MetaObject {
    MetaObject(fields(object))
}

fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object { fields } else { Map::new() }
}
