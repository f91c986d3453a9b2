//! XLSB. calamine trusts each record's stated length, and writes out every named formula, so it gets an archive that
//! holds only the sheets, their strings and their number formats.

use std::io::{BufRead, BufReader, Cursor, Read, Write};

use calamine::{Data, Reader, Xlsb};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::archive::Archive;
use super::budget::{Budget, STRING_BYTES, too_much};
use super::search::Search;
use super::{searched_sheets, text_of, unreadable, xlsx};
use crate::Result;

pub const WORKBOOK: &str = "xl/workbook.bin";
const STYLES: &str = "xl/styles.bin";
const STRINGS: &str = "xl/sharedStrings.bin";
const LINKS: &str = "xl/_rels/workbook.bin.rels";
const SHEETS: &str = "xl/worksheets/";
const MAX_RECORD_BYTES: usize = 1024 * 1024;
/// A sheet's entry, with its copy of a path.
const SHEET_BYTES: usize = 4096;

// Record types, from [MS-XLSB] 2.3.2.
const SHARED_STRING: u16 = 19;
const FORMAT: u16 = 44;
const STYLE: u16 = 47;
const END_BOOK: u16 = 132;
const END_SHEETS: u16 = 144;
const BOOK_PROPERTIES: u16 = 153;
const SHEET: u16 = 156;
const BEGIN_FORMATS: u16 = 615;
const BEGIN_CELL_STYLES: u16 = 617;
const END_CELL_STYLES: u16 = 618;

pub fn read(archive: Archive, search: &mut Search) -> Result<()> {
    let budget = archive.budget;
    let sifted = sift(archive)?;
    let mut workbook = Xlsb::new(Archive::open(&sifted, budget)?.guarded(inspect)?).map_err(unreadable)?;
    for name in searched_sheets(workbook.sheets_metadata()) {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        search.begin_sheet();
        while search.wants_cells()
            && let Some(cell) = cells.next_cell().map_err(unreadable)?
        {
            let (line, column) = cell.get_position();
            search.put(line as usize, column as usize, &text_of(&Data::from(cell.get_value().clone())))?;
        }
    }
    Ok(())
}

fn inspect(name: &str, part: &mut dyn Read, budget: &Budget) -> Result<()> {
    if name == LINKS {
        return xlsx::inspect(part, budget);
    }
    each_record(part, budget, |kind, data| match kind {
        // Two bytes of UTF-16 take up to three as UTF-8.
        SHARED_STRING => budget.memory.spend(STRING_BYTES + data.len() * 3 / 2),
        SHEET => budget.memory.spend(SHEET_BYTES + data.len() * 3),
        _ => Ok(()),
    })
}

fn sift(mut archive: Archive) -> Result<Vec<u8>> {
    let mut sifted = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in [(WORKBOOK, sheet_list(&mut archive)?), (STYLES, number_formats(&mut archive)?)] {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        sifted.start_file(name, stored).map_err(unreadable)?;
        sifted.write_all(&contents).map_err(unreadable)?;
    }
    for index in 0..archive.zip.len() {
        let part = archive.zip.by_index_raw(index).map_err(unreadable)?;
        let name = part.name().map_err(unreadable)?;
        if name.eq_ignore_ascii_case(STRINGS) || name == LINKS || name.starts_with(SHEETS) {
            archive.budget.memory.spend(part.compressed_size() as usize)?;
            sifted.raw_copy_file(part).map_err(unreadable)?;
        }
    }
    Ok(sifted.finish().map_err(unreadable)?.into_inner())
}

fn sheet_list(archive: &mut Archive) -> Result<Vec<u8>> {
    let budget = archive.budget;
    let mut list = Records::default();
    archive.unpack(WORKBOOK, |part| {
        each_record(part, budget, |kind, data| match kind {
            BOOK_PROPERTIES | SHEET => list.add(kind, data, budget),
            _ => Ok(()),
        })
    })?;
    list.add(END_SHEETS, &[], budget)?;
    list.add(END_BOOK, &[], budget)?;
    Ok(list.bytes)
}

fn number_formats(archive: &mut Archive) -> Result<Vec<u8>> {
    let budget = archive.budget;
    let mut formats = Records::default();
    let mut styles = Records::default();
    let mut among_cell_styles = false;
    archive.unpack(STYLES, |part| {
        each_record(part, budget, |kind, data| {
            match kind {
                FORMAT => formats.add(kind, data, budget)?,
                STYLE if among_cell_styles => styles.add(kind, data, budget)?,
                BEGIN_CELL_STYLES | END_CELL_STYLES => among_cell_styles = kind == BEGIN_CELL_STYLES,
                _ => {}
            }
            Ok(())
        })
    })?;
    let mut both = Records::default();
    for (begin, list) in [(BEGIN_FORMATS, formats), (BEGIN_CELL_STYLES, styles)] {
        both.add(begin, &list.count.to_le_bytes(), budget)?;
        both.bytes.extend(list.bytes);
    }
    Ok(both.bytes)
}

#[derive(Default)]
struct Records {
    bytes: Vec<u8>,
    count: u32,
}

impl Records {
    fn add(&mut self, kind: u16, data: &[u8], budget: &Budget) -> Result<()> {
        budget.memory.spend(3 * (data.len() + 6))?;
        for mut number in [kind.into(), data.len()] {
            while number >= 0x80 {
                self.bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.bytes.push(number as u8);
        }
        self.bytes.extend(data);
        self.count += 1;
        Ok(())
    }
}

fn each_record(part: &mut dyn Read, budget: &Budget, mut visit: impl FnMut(u16, &[u8]) -> Result<()>) -> Result<()> {
    let mut part = BufReader::new(part);
    let mut data = Vec::new();
    while !part.fill_buf().map_err(unreadable)?.is_empty() {
        budget.pieces.spend(1)?;
        let (kind, length) = (number(&mut part, 2)?, number(&mut part, 4)?);
        if length > MAX_RECORD_BYTES {
            return Err(too_much());
        }
        data.resize(length, 0);
        part.read_exact(&mut data).map_err(unreadable)?;
        visit(kind as u16, &data)?;
    }
    Ok(())
}

/// Seven bits a byte, the lowest first.
fn number(part: &mut impl Read, most_bytes: usize) -> Result<usize> {
    let mut number = 0;
    let mut byte = [0];
    for position in 0..most_bytes {
        part.read_exact(&mut byte).map_err(unreadable)?;
        number |= usize::from(byte[0] & 0x7f) << (7 * position);
        if byte[0] < 0x80 {
            break;
        }
    }
    Ok(number)
}
