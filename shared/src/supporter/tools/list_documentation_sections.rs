use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::access;
use crate::supporter::guides::{BLURB, GUIDES, SECTION};

#[derive(Deserialize, JsonSchema)]
pub struct ListDocumentationSections {}

#[derive(Serialize, JsonSchema)]
pub struct Sections {
    sections: Vec<Section>,
}

#[derive(Serialize, JsonSchema)]
struct Section {
    title: &'static str,
    blurb: &'static str,
    page_ids: Vec<&'static str>,
}

impl Lookup for ListDocumentationSections {
    const ABOUT: About = About::new(
        "list_documentation_sections",
        "List the documentation",
        Risk::Lookup,
        Permission::Scope(access::DOCUMENTATION),
    )
    .description("Lists the sections of the Supporter Club documentation, and the ids of the pages in each.");
    type Output = Sections;

    async fn run(self, _: &Reader) -> Result<Sections> {
        let page_ids = GUIDES.iter().map(|guide| guide.id).collect();
        Ok(Sections { sections: vec![Section { title: SECTION, blurb: BLURB, page_ids }] })
    }
}
