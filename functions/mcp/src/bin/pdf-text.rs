//! Reads a PDF on standard input and prints its text. `shared::platform::pdf` runs it.
//!
//! It is a program of its own so that the kernel can bound it, and so that no function carries a PDF parser.

use std::error::Error;
use std::io::{Read, Write};

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream};
use rlimit::Resource;

const MAX_MEMORY_BYTES: u64 = 192 << 20;
const MAX_PROCESSOR_SECONDS: u64 = 3;
const MAX_TEXT_BYTES: usize = 2_000_000;
const TEXT_OPERATORS: [&str; 6] = ["Tf", "Tj", "TJ", "'", "\"", "T*"];

fn main() -> Result<(), Box<dyn Error>> {
    Resource::CORE.set(0, 0)?;
    Resource::AS.set(MAX_MEMORY_BYTES, MAX_MEMORY_BYTES)?;
    Resource::CPU.set(MAX_PROCESSOR_SECONDS, MAX_PROCESSOR_SECONDS)?;
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let mut document = Document::load_mem(&bytes)?;
    let mut text = String::new();
    for (number, page) in document.get_pages() {
        mark_lines(&mut document, page)?;
        for chunk in document.extract_text_chunks(&[number]) {
            text.push_str(chunk.as_deref().unwrap_or("[unreadable]"));
        }
        text.push('\n');
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text.push_str("\n[The rest is left out.]");
            break;
        }
    }
    Ok(std::io::stdout().write_all(text.trim().as_bytes())?)
}

/// The library breaks a line where a text object ends, but writers put many lines in one, or one word. So this keeps
/// only a page's text, with a break wherever it moves up or down.
fn mark_lines(document: &mut Document, page: ObjectId) -> lopdf::Result<()> {
    // The library reads an empty array as a gap between words.
    let space = || Operation::new("TJ", vec![Object::Array(Vec::new())]);
    let mut operations = Vec::new();
    let mut height = 0.0;
    let mut last_height = None;
    let mut is_new_object = false;
    for operation in Content::decode_iter(&document.get_page_content(page)) {
        let operation = operation?;
        let number = |at: usize| operation.operands.get(at).and_then(|operand| operand.as_float().ok()).unwrap_or(0.0);
        match operation.operator.as_str() {
            "BT" => (height, is_new_object) = (0.0, true),
            "Td" | "TD" => height += number(1),
            "Tm" => height = number(5),
            "Tj" | "TJ" => {
                if last_height.replace(height) != Some(height) {
                    operations.push(Operation::new("T*", Vec::new()));
                } else if is_new_object {
                    operations.push(space());
                }
                is_new_object = false;
            }
            _ => {}
        }
        if TEXT_OPERATORS.contains(&operation.operator.as_str()) {
            operations.push(operation);
        }
    }
    let content = document.add_object(Stream::new(Dictionary::new(), Content { operations }.encode()?));
    document.get_dictionary_mut(page)?.set("Contents", content);
    Ok(())
}
