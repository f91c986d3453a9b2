use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::guides::SECTION;
use crate::supporter::{access, guides};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct SearchDocumentation {
    /// A word or exact phrase. Case does not matter.
    query: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    results: Vec<Found>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    page_id: &'static str,
    title: &'static str,
    section: &'static str,
    snippet: String,
}

impl Lookup for SearchDocumentation {
    const ABOUT: About = About::new(
        "search_documentation",
        "Search the documentation",
        Risk::Lookup,
        Permission::Scope(access::DOCUMENTATION),
    )
    .description(
        "Finds the documentation pages that hold a word or phrase. Call it for questions on how to do something.",
    )
    .example(r#"{"query": "consent screen"}"#);
    type Output = Results;

    async fn run(self, _: &Reader) -> Result<Results> {
        if self.query.trim().is_empty() {
            return Err(Error::invalid("The query argument must be a non-empty string."));
        }
        let results = guides::search(&self.query).map(|(guide, snippet)| Found {
            page_id: guide.id,
            title: guide.title(),
            section: SECTION,
            snippet,
        });
        Ok(Results { results: results.collect() })
    }
}
