//! The confirm card, an MCP App. Hosts cache it, so it holds nothing about the caller.

use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::{Value, json};

use crate::tools;

pub const URI: &str = "ui://fencing-office/confirm.html";
pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const MEDIA_TYPE: &str = "text/html;profile=mcp-app";

/// Whether a client with these capabilities can show the card.
pub fn is_declared_in(capabilities: &Value) -> bool {
    capabilities["extensions"][EXTENSION]["mimeTypes"]
        .as_array()
        .is_some_and(|types| types.contains(&MEDIA_TYPE.into()))
}

pub fn listing(origin: &str) -> Resource {
    Resource::new(URI, "confirm")
        .with_title("Confirm a change")
        .with_description("Shows what a change would do, with Confirm and Cancel buttons.")
        .with_mime_type(MEDIA_TYPE)
        .with_meta(policy(origin))
}

pub fn contents(origin: &str) -> ResourceContents {
    let page = include_str!("card.html")
        .replace("/* card.css */", include_str!("card.css"))
        .replace("/* card.js */", include_str!("card.js"));
    ResourceContents::text(page, URI).with_mime_type(MEDIA_TYPE).with_meta(policy(origin))
}

/// No outside site at all, in the standard's keys and in ChatGPT's older ones. Its directory wants each card to
/// name a domain, from which it derives the card's sandbox.
fn policy(origin: &str) -> MetaObject {
    let csp = json!({ "connectDomains": [], "resourceDomains": [], "frameDomains": [], "baseUriDomains": [] });
    tools::meta(json!({
        "ui": { "csp": csp, "prefersBorder": true },
        "openai/widgetCSP": { "connect_domains": [], "resource_domains": [], "frame_domains": [] },
        "openai/widgetPrefersBorder": true,
        "openai/widgetDomain": origin,
    }))
}
