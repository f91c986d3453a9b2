use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use super::Charity;
use crate::support::World;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");
const TITLE: &str = "Connecting an AI agent (MCP scopes)";

#[tokio::test]
async fn the_pages_are_the_files_in_the_guides_folder() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let listed = charity.data("list_documentation_sections", json!({})).await;
    let page_ids = &listed["sections"][0]["page_ids"];
    let blurb = "A set of useful guides and tutorials on using the Supporter Club platform.";
    assert_eq!(listed, json!({ "sections": [{ "title": "Guides", "blurb": blurb, "page_ids": page_ids }] }));

    let served: BTreeSet<String> = serde_json::from_value(page_ids.clone()).unwrap();
    let files = fs::read_dir(format!("{DOCS}/guides")).unwrap().map(|file| file.unwrap().path());
    let files = files.map(|path| format!("guides/{}", path.file_stem().unwrap().display()));
    assert_eq!(served, files.collect(), "list each guide in shared/src/supporter/guides.rs");
    for id in served {
        let page = charity.data("get_documentation_page", json!({ "id": id })).await;
        let content = fs::read_to_string(format!("{DOCS}/{id}.md")).unwrap();
        let title = content.lines().next().unwrap().strip_prefix("# ").unwrap();
        let updated: jiff::Timestamp = page["last_updated_at"].as_str().unwrap().parse().unwrap();
        let expected =
            json!({ "id": id, "title": title, "section": "Guides", "content": content, "last_updated_at": updated });
        assert_eq!(page, expected);
    }
}

#[tokio::test]
async fn a_page_also_answers_to_page_id_and_an_unknown_one_is_not_found() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    assert_eq!(charity.data("get_documentation_page", json!({ "page_id": "guides/mcp-scopes" })).await["title"], TITLE);
    let error = charity.error("get_documentation_page", json!({ "id": "guides/nothing" })).await;
    assert_eq!((&error["code"], &error["ids"]), (&json!("not_found"), &json!({ "page_id": "guides/nothing" })));
}

#[tokio::test]
async fn a_search_shows_plain_text_around_the_first_match() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let search = async |query: &str| charity.data("search_documentation", json!({ "query": query })).await;

    let found = search("The CONSENT screen names").await;
    let snippet = found["results"][0]["snippet"].as_str().unwrap();
    let result = json!({ "page_id": "guides/mcp-scopes", "title": TITLE, "section": "Guides", "snippet": snippet });
    assert_eq!(found, json!({ "results": [result] }));
    let inner = snippet.strip_prefix("...").unwrap().strip_suffix("...").unwrap();
    let (before, after) = inner.split_once("The consent screen names").unwrap();
    assert_eq!((before.chars().count(), after.chars().count()), (80, 80));
    assert!(after.contains("Press Authorize or Deny."), "{after}");

    let at_the_start = search("donor privacy").await;
    assert!(at_the_start["results"][0]["snippet"].as_str().unwrap().starts_with("Donor privacy A contact"));
    let everywhere = search("e").await;
    let in_order: Vec<_> = everywhere["results"].as_array().unwrap().iter().map(|found| &found["page_id"]).collect();
    assert_eq!(
        json!(in_order),
        charity.data("list_documentation_sections", json!({})).await["sections"][0]["page_ids"]
    );
    assert_eq!(search(".* İ (").await, json!({ "results": [] }));

    let blank = json!({ "code": "validation_error", "message": "The query argument must be a non-empty string." });
    for query in ["", " \n "] {
        assert_eq!(charity.error("search_documentation", json!({ "query": query })).await, blank);
    }
}
