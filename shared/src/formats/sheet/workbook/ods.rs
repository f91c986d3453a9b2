//! ODS, which repeats a row or a cell by a count. calamine lays every repeat out in memory, even the blank ones that
//! pad each row of an ordinary file, so the cells are streamed here.

use std::collections::HashSet;

use jiff::SignedDuration;
use jiff::civil::Time;

use super::archive::Archive;
use super::budget::{Budget, STRING_BYTES, too_much};
use super::search::Search;
use super::{has_password, number_text, unreadable};
use crate::Result;
use crate::formats::sheet::MAX_COLUMNS;
use crate::formats::xml::{self, Element, MAX_NODE_BYTES, Node, Place};

pub const CONTENT: &str = "content.xml";
const MANIFEST: &str = "META-INF/manifest.xml";

pub fn read(mut archive: Archive, search: &mut Search) -> Result<()> {
    let budget = archive.budget;
    let mut is_encrypted = false;
    archive.unpack(MANIFEST, |part| {
        xml::walk(part, |node, _| {
            is_encrypted |= matches!(node, Node::Open(element) if element.name() == "encryption-data");
            budget.pieces.spend(1)
        })
    })?;
    if is_encrypted {
        return Err(has_password());
    }
    let mut content = Content::default();
    archive.unpack(CONTENT, |part| xml::walk(part, |node, place| content.visit(node, place, search, budget)))?;
    if content.has_sheets { Ok(()) } else { Err(unreadable(())) }
}

#[derive(Default)]
struct Content {
    has_sheets: bool,
    /// The style that is being described, and those that hide a sheet.
    style: String,
    hiding_styles: HashSet<String>,
    /// The depth of an element whose contents are no part of a cell: a hidden sheet, a comment, a drawing.
    skipped: Option<usize>,
    line: usize,
    row: Option<Row>,
    cell: Option<Cell>,
}

struct Row {
    depth: usize,
    repeats: usize,
    column: usize,
    filled: Vec<(usize, String)>,
}

struct Cell {
    depth: usize,
    repeats: usize,
    /// A number or date as it is stored, whatever it is shown as.
    value: Option<String>,
    shown: String,
    paragraph_depth: Option<usize>,
}

impl Content {
    fn visit(&mut self, node: Node, Place { depth, .. }: Place, search: &mut Search, budget: &Budget) -> Result<()> {
        budget.pieces.spend(usize::from(!matches!(node, Node::Close)))?;
        match (node, &mut self.cell) {
            (Node::Close, _) if self.skipped.take_if(|skipped| *skipped == depth).is_some() => Ok(()),
            _ if self.skipped.is_some() => Ok(()),
            (Node::Close, _) => self.close(depth, search, budget),
            (Node::Text(text), Some(cell)) if cell.paragraph_depth.is_some() => cell.show(&text),
            (Node::Text(_), _) => Ok(()),
            (Node::Open(element), Some(cell)) => match element.name() {
                "p" | "h" if cell.paragraph_depth.is_none() => {
                    cell.paragraph_depth = Some(depth);
                    cell.show(if cell.shown.is_empty() { "" } else { "\n" })
                }
                "s" => cell.show(&" ".repeat(count(&element, "c")?.min(100))),
                "tab" => cell.show("\t"),
                "line-break" => cell.show("\n"),
                name => {
                    self.skipped = (name == "annotation" || cell.paragraph_depth.is_none()).then_some(depth);
                    Ok(())
                }
            },
            (Node::Open(element), None) => self.open(&element, depth, search, budget),
        }
    }

    fn open(&mut self, element: &Element, depth: usize, search: &mut Search, budget: &Budget) -> Result<()> {
        match element.name() {
            "spreadsheet" => self.has_sheets = true,
            "style" => self.style = element.attribute("name")?.unwrap_or_default().into_owned(),
            "table-properties" if element.attribute("display")?.as_deref() == Some("false") => {
                budget.memory.spend(STRING_BYTES + self.style.len())?;
                self.hiding_styles.insert(std::mem::take(&mut self.style));
            }
            "table" if element.attribute("style-name")?.is_some_and(|name| self.hiding_styles.contains(&*name)) => {
                self.skipped = Some(depth);
            }
            "table" => {
                search.begin_sheet();
                self.line = 0;
            }
            "shapes" | "dde-links" => self.skipped = Some(depth),
            "table-row" if !search.wants_cells() => self.skipped = Some(depth),
            "table-row" => {
                let repeats = count(element, "number-rows-repeated")?;
                self.row = Some(Row { depth, repeats, column: 0, filled: Vec::new() });
            }
            "table-cell" | "covered-table-cell" => {
                let repeats = count(element, "number-columns-repeated")?;
                let value = stored_value(element)?;
                self.cell = Some(Cell { depth, repeats, value, shown: String::new(), paragraph_depth: None });
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, depth: usize, search: &mut Search, budget: &Budget) -> Result<()> {
        if let Some(cell) = self.cell.take_if(|cell| cell.depth == depth) {
            return self.row.as_mut().map_or(Ok(()), |row| row.add(cell, budget));
        }
        if let Some(cell) = &mut self.cell {
            cell.paragraph_depth.take_if(|paragraph| *paragraph == depth);
        }
        let Some(row) = self.row.take_if(|row| row.depth == depth) else { return Ok(()) };
        let lines = self.line..self.line + row.repeats;
        self.line = lines.end;
        for line in lines {
            if row.filled.is_empty() || !search.wants_cells() {
                break;
            }
            budget.pieces.spend(row.filled.len())?;
            row.filled.iter().try_for_each(|(column, text)| search.put(line, *column, text))?;
        }
        Ok(())
    }
}

impl Row {
    fn add(&mut self, cell: Cell, budget: &Budget) -> Result<()> {
        let text = cell.value.unwrap_or(cell.shown);
        let columns = self.column..self.column + cell.repeats;
        self.column = columns.end;
        // One cell past the last column is enough to show that the sheet is too wide.
        let copies = if text.is_empty() { 0 } else { cell.repeats.min(MAX_COLUMNS + 1 - self.filled.len()) };
        budget.pieces.spend(copies.saturating_sub(1))?;
        budget.memory.spend(copies * text.len())?;
        self.filled.extend(columns.take(copies).map(|column| (column, text.clone())));
        Ok(())
    }
}

impl Cell {
    fn show(&mut self, text: &str) -> Result<()> {
        self.shown.push_str(text);
        if self.shown.len() > MAX_NODE_BYTES { Err(too_much()) } else { Ok(()) }
    }
}

fn count(element: &Element, attribute: &str) -> Result<usize> {
    element
        .attribute(attribute)?
        .map_or(Ok(1), |count| count.parse::<u32>().map(|count| count as usize).map_err(unreadable))
}

/// Written as the other kinds of workbook give it.
fn stored_value(cell: &Element) -> Result<Option<String>> {
    let value = match cell.attribute("value-type")?.as_deref() {
        Some("float" | "percentage" | "currency") => {
            let number = cell.attribute("value")?.and_then(|value| value.parse().ok()).map(number_text);
            let currency = cell.attribute("currency")?.map(|code| format!(" {code}")).unwrap_or_default();
            number.map(|number| number + &currency)
        }
        Some("date") => cell.attribute("date-value")?.map(|date| date.trim_end_matches("T00:00:00").replace('T', " ")),
        Some("time") => (cell.attribute("time-value")?.and_then(|time| time.parse::<SignedDuration>().ok()))
            .and_then(|since_midnight| Time::midnight().checked_add(since_midnight).ok())
            .map(|time| time.strftime("%T").to_string()),
        Some("boolean") => cell.attribute("boolean-value")?.map(|truth| truth.to_lowercase()),
        _ => cell.attribute("string-value")?.filter(|text| !text.is_empty()).map(Into::into),
    };
    Ok(value)
}
