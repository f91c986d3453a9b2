//! XLSX. calamine streams the cells, but keeps every shared string, style, sheet and name.

use std::io::Read;

use calamine::{Data, Reader, Style, Xlsx};

use super::archive::Archive;
use super::budget::{Budget, STRING_BYTES, too_much};
use super::search::Search;
use super::{searched_sheets, text_of, unreadable};
use crate::Result;
use crate::formats::xml::{self, MAX_NODE_BYTES, Node, Place};

/// The tag that gives a part's path, which each sheet copies.
const MAX_LINK_BYTES: usize = 2048;
/// The signs that name one currency. calamine gives `$` for any country's own.
const CURRENCY_SIGNS: [char; 3] = ['£', '€', '₹'];

pub fn read(archive: Archive, search: &mut Search) -> Result<()> {
    let mut workbook = Xlsx::new(archive.guarded(|_, part, budget| inspect(part, budget))?).map_err(unreadable)?;
    let mut signs = None;
    for name in searched_sheets(workbook.sheets_metadata()) {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        let signs: &Vec<_> = signs.get_or_insert_with(|| cells.styles().iter().map(currency_sign).collect());
        search.begin_sheet();
        while search.wants_cells()
            && let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)?
        {
            let ((line, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            let mut text = text_of(&value);
            if let (Data::Float(_), Some(Some(sign))) = (&value, signs.get(style)) {
                text.to_mut().insert(0, *sign);
            }
            search.put(line as usize, column as usize, &text)?;
        }
    }
    Ok(())
}

/// A sum's currency may be written nowhere but in its format.
fn currency_sign(style: &Style) -> Option<char> {
    style.number_format.as_ref()?.format_code.chars().find(|character| CURRENCY_SIGNS.contains(character))
}

/// An element whose text calamine joins into one string.
struct Joined {
    start: Place,
    is_kept: bool,
}

pub fn inspect(part: &mut dyn Read, budget: &Budget) -> Result<()> {
    // Each style holds its own copy of a number format and of a font's name.
    let mut longest_copied = 0;
    let mut joined: Option<Joined> = None;
    xml::walk(part, |node, place| {
        if joined.as_ref().is_some_and(|joined| place.offset - joined.start.offset > MAX_NODE_BYTES as u64) {
            return Err(too_much());
        }
        let kept = match node {
            Node::Close => {
                joined.take_if(|joined| joined.start.depth == place.depth);
                return Ok(());
            }
            Node::Text(text) if joined.as_ref().is_some_and(|joined| joined.is_kept) => text.len(),
            Node::Text(_) => 0,
            Node::Open(element) => {
                let name = element.name();
                if let "c" | "si" | "definedName" = name {
                    joined.get_or_insert(Joined { start: place, is_kept: false }).is_kept |= name != "c";
                }
                if let "numFmt" | "name" = name {
                    longest_copied = element.bytes().max(longest_copied);
                }
                match name {
                    "si" => STRING_BYTES,
                    "xf" => size_of::<Style>() + 2 * longest_copied,
                    "sheet" => 2 * (element.bytes() + MAX_LINK_BYTES),
                    "Relationship" if element.bytes() > MAX_LINK_BYTES => return Err(too_much()),
                    "Relationship" | "definedName" | "numFmt" | "font" | "name" | "fill" | "border" => {
                        4 * STRING_BYTES + element.bytes()
                    }
                    _ => 0,
                }
            }
        };
        budget.pieces.spend(1)?;
        budget.memory.spend(kept)
    })
}
