use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::access;
use crate::supporter::guides::{GUIDES, SECTION};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct GetDocumentationPage {
    /// A page id, such as guides/mcp-scopes.
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    id: &'static str,
    title: &'static str,
    section: &'static str,
    content: &'static str,
    last_updated_at: &'static str,
}

impl Lookup for GetDocumentationPage {
    const ABOUT: About = About::new(
        "get_documentation_page",
        "Read a documentation page",
        Risk::Lookup,
        Permission::Scope(access::DOCUMENTATION),
    )
    .description("Returns one documentation page as Markdown. Ids come from list_documentation_sections or a search.")
    .example(r#"{"id": "guides/mcp-scopes"}"#);
    type Output = Page;

    async fn run(self, _: &Reader) -> Result<Page> {
        let Some(guide) = GUIDES.iter().find(|guide| guide.id == self.id) else {
            let message = "No documentation page has that id. list_documentation_sections lists them.";
            return Err(Error::not_found(message).with_id("page_id", self.id));
        };
        let content = guide.markdown;
        let last_updated_at = guide.last_updated_at;
        Ok(Page { id: guide.id, title: guide.title(), section: SECTION, content, last_updated_at })
    }
}
