//! A file's text reaches the model, whichever half of a result its app shows it.

use lopdf::{Document, Object, Stream, dictionary};
use serde_json::{Value, json};

use super::save;
use crate::mcp::Mcp;
use crate::support::World;

/// A PDF whose `pages` all draw this content.
fn pdf(content: &[u8], pages: usize) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let mut content = Stream::new(dictionary! {}, content.to_vec());
    content.compress().unwrap();
    let (tree, content) = (document.new_object_id(), document.add_object(content));
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding" };
    let resources = dictionary! { "Font" => dictionary! { "F1" => font } };
    let page = dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content, "Resources" => resources };
    let kids: Vec<Object> = (0..pages).map(|_| document.add_object(page.clone()).into()).collect();
    document.set_object(tree, dictionary! { "Type" => "Pages", "Count" => pages as i64, "Kids" => kids });
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// The data of `file_get`, which the text must repeat, with no `blob` beside it.
async fn read(world: &World, name: &str, bytes: &[u8]) -> Value {
    let (mcp, arguments) = (Mcp::club(world, &world.club.keys.read), json!({ "file": save(world, name, bytes).await }));
    assert!(!mcp.tool("file_get", arguments.clone()).await.to_string().contains("\"blob\""));
    mcp.data("file_get", arguments).await
}

#[tokio::test]
async fn a_pdf_gives_its_text_line_by_line() {
    let world = World::new().await;
    let page =
        b"BT /F1 12 Tf 72 720 Td (Salle rules) Tj 0 -14 Td (\xC9p\xE9e on Fridays) Tj ET BT 200 706 Td ($15) Tj ET";
    assert_eq!(read(&world, "rules.pdf", &pdf(page, 1)).await["text"], "Salle rules\nÉpée on Fridays $15");
}

#[tokio::test]
async fn a_pdf_without_text_to_give_says_why_and_harms_nothing() {
    let world = World::new().await;
    // One array of three million numbers needs more memory than there is; 400 pages of `q Q` need more time.
    let greedy = pdf(&[b"[", "0 ".repeat(3_000_000).as_bytes(), b"] TJ"].concat(), 1);
    let endless = pdf("q Q ".repeat(500_000).as_bytes(), 400);
    assert!(greedy.len().max(endless.len()) < 100_000);
    for (bytes, reason) in [
        (pdf(b"0 0 10 10 re f", 1), "holds no text"),
        (b"%PDF-1.7".to_vec(), "damaged, locked or too heavy"),
        (greedy, "too heavy"),
        (endless, "too heavy"),
    ] {
        let file = read(&world, "form.pdf", &bytes).await;
        assert!(file["message"].as_str().unwrap().contains(reason) && file["attached"] == false, "{file}");
    }
}

#[tokio::test]
async fn text_is_read_in_the_encodings_that_spreadsheets_save() {
    let world = World::new().await;
    for bytes in ["Épée".as_bytes(), b"\xC9p\xE9e", b"\xFF\xFE\xC9\0p\0\xE9\0e\0"] {
        assert_eq!(read(&world, "weapons.csv", bytes).await["text"], "Épée");
    }
}

#[tokio::test]
async fn a_long_text_comes_in_parts() {
    let (world, whole) = (World::new().await, "é".repeat(20_000) + "end");
    let first = read(&world, "long.txt", whole.as_bytes()).await;
    let arguments = json!({ "file": "long.txt", "offset": first["nextOffset"] });
    let second = Mcp::club(&world, &world.club.keys.read).data("file_get", arguments).await;
    assert_eq!(
        [&first["text"], &second["text"], &second["nextOffset"]],
        [&json!(whole[..40_000]), &json!("end"), &json!(null)]
    );
}
