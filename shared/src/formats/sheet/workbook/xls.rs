//! XLS. calamine lays out every sheet in full, copies a shared string into each cell that shows it, and writes out
//! every formula. So it gets a file that holds only the searched sheets' values, once those are paid for.

use std::io::{Cursor, Read, Write};

use calamine::{Reader, Xls};
use cfb::CompoundFile;

use super::budget::{Budget, STRING_BYTES, too_much};
use super::search::Search;
use super::{SHEETS_SEARCHED, has_password, searched_sheets, text_of, unreadable};
use crate::Result;
use crate::formats::sheet::MAX_BYTES;

const STREAM: &str = "Workbook";
/// What calamine takes for a cell that it has read, and for each place in the rectangle around a sheet's cells.
const CELL_BYTES: usize = 40;
const PLACE_BYTES: usize = 80;
/// A file of the largest size has a quarter as many, and calamine's time grows with their square.
const MAX_STRING_RECORDS: usize = 10_000;
/// Where a formula's record stops giving its value, and begins to give the formula.
const FORMULA_START: usize = 20;

// Record types, from [MS-XLS] 2.3.
const FORMULA: u16 = 6;
const END: u16 = 10;
const DATE_SYSTEM: u16 = 34;
const PASSWORD: u16 = 47;
const CONTINUE: u16 = 60;
const CODE_PAGE: u16 = 66;
const SHEET: u16 = 133;
const SHORT_NUMBERS: u16 = 189;
const RICH_LABEL: u16 = 214;
const STYLE: u16 = 224;
const SHARED_STRINGS: u16 = 252;
const SHARED_LABEL: u16 = 253;
const NUMBER: u16 = 515;
const LABEL: u16 = 516;
const TRUTH_OR_ERROR: u16 = 517;
const FORMULA_TEXT: u16 = 519;
const SHORT_NUMBER: u16 = 638;
const FORMAT: u16 = 1054;
const BEGIN: u16 = 2057;

pub fn read(bytes: &[u8], budget: &Budget, search: &mut Search) -> Result<()> {
    let sifted = sift(&workbook_stream(bytes)?, budget)?;
    let file = compound_file(sifted).map_err(unreadable)?;
    let mut workbook = Xls::new(file).map_err(unreadable)?;
    for name in searched_sheets(workbook.sheets_metadata()) {
        let sheet = workbook.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = sheet.start().unwrap_or_default();
        search.begin_sheet();
        for (line, column, value) in sheet.used_cells() {
            search.put(top as usize + line, left as usize + column, &text_of(value))?;
        }
    }
    Ok(())
}

fn workbook_stream(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    if file.exists("EncryptedPackage") {
        return Err(has_password());
    }
    let stream = file.open_stream(STREAM).or_else(|_| file.open_stream("Book")).map_err(unreadable)?;
    let mut contents = Vec::new();
    stream.take(MAX_BYTES as u64).read_to_end(&mut contents).map_err(unreadable)?;
    Ok(contents)
}

fn compound_file(stream: Vec<u8>) -> std::io::Result<Cursor<Vec<u8>>> {
    let mut file = CompoundFile::create(Cursor::new(Vec::new()))?;
    file.create_stream(STREAM)?.write_all(&stream)?;
    file.flush()?;
    Ok(file.into_inner())
}

struct Sifted<'a> {
    bytes: Vec<u8>,
    budget: &'a Budget,
}

fn sift(stream: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let mut sifted = Sifted { bytes: Vec::new(), budget };
    let mut sheets = Vec::new();
    let mut strings = Vec::new();
    let mut continued = None;
    each_record(stream, budget, |kind, data| {
        if kind != CONTINUE {
            continued = Some(kind);
        }
        match (kind, data) {
            (PASSWORD, _) => return Err(has_password()),
            (BEGIN | CODE_PAGE | DATE_SYSTEM | FORMAT | STYLE, _) => sifted.add(kind, data)?,
            // Where the sheet starts, that it is visible, and that it is a worksheet.
            (SHEET, &[a, b, c, d, 0, 0, ..]) if sheets.len() < SHEETS_SEARCHED => {
                sifted.add(kind, data)?;
                sheets.push((u32::from_le_bytes([a, b, c, d]) as usize, sifted.bytes.len() - data.len()));
            }
            _ if continued != Some(SHARED_STRINGS) => {}
            _ if strings.len() >= MAX_STRING_RECORDS => return Err(too_much()),
            _ => strings.push(data),
        }
        Ok(())
    })?;
    let lengths = string_lengths(&strings, budget)?;
    for (index, data) in strings.into_iter().enumerate() {
        sifted.add(if index == 0 { SHARED_STRINGS } else { CONTINUE }, data)?;
    }
    sifted.add(END, &[])?;
    for (start, noted_at) in sheets {
        let new_start = sifted.bytes.len() as u32;
        sifted.bytes[noted_at..][..4].copy_from_slice(&new_start.to_le_bytes());
        sifted.add_sheet(stream.get(start..).unwrap_or_default(), &lengths)?;
    }
    Ok(sifted.bytes)
}

impl Sifted<'_> {
    fn add(&mut self, kind: u16, data: &[u8]) -> Result<()> {
        // Once in the new file, and once as calamine takes it out again.
        self.budget.memory.spend(2 * (4 + data.len()))?;
        self.bytes.extend_from_slice(&kind.to_le_bytes());
        self.bytes.extend_from_slice(&(data.len() as u16).to_le_bytes());
        self.bytes.extend_from_slice(data);
        Ok(())
    }

    fn add_sheet(&mut self, stream: &[u8], string_lengths: &[u16]) -> Result<()> {
        let budget = self.budget;
        let mut height = 0;
        let mut width = 0;
        each_record(stream, budget, |kind, data| {
            let (cells, characters) = match kind {
                NUMBER | SHORT_NUMBER | TRUTH_OR_ERROR => (1, 0),
                SHORT_NUMBERS => (data.len() / 6, 0),
                LABEL | RICH_LABEL => (1, word(data, 6)?),
                SHARED_LABEL => {
                    let index = word(data, 6)? | word(data, 8)? << 16;
                    (1, string_lengths.get(index).copied().unwrap_or_default().into())
                }
                FORMULA_TEXT => (1, word(data, 0)?),
                // It also gets a cell that says why it has no formula.
                FORMULA => (4, 0),
                _ => return Ok(()),
            };
            // Once in the sheet, and once in the copy that calamine hands out.
            budget.memory.spend(cells * CELL_BYTES + 2 * text_bytes(characters))?;
            if kind != FORMULA_TEXT {
                height = height.max(word(data, 0)? + 1);
                width = width.max(word(data, if kind == SHORT_NUMBERS { data.len() - 2 } else { 2 })? + 1);
            }
            match data.get(..FORMULA_START).filter(|_| kind == FORMULA) {
                Some(value) => self.add(kind, &[value, &[0, 0]].concat()),
                None => self.add(kind, data),
            }
        })?;
        budget.memory.spend(height * width * PLACE_BYTES)?;
        self.add(END, &[])
    }
}

/// The records from a beginning to its end, without those of the charts inside.
fn each_record<'a>(
    mut stream: &'a [u8],
    budget: &Budget,
    mut visit: impl FnMut(u16, &'a [u8]) -> Result<()>,
) -> Result<()> {
    let mut depth = 0;
    loop {
        budget.pieces.spend(1)?;
        let (kind, length) = (word(stream, 0)? as u16, word(stream, 2)?);
        let data = &take(&mut stream, 4 + length)?[4..];
        depth += usize::from(kind == BEGIN);
        match (kind, depth) {
            (END, ..=1) => return Ok(()),
            (END, _) => depth -= 1,
            (_, ..=1) => visit(kind, data)?,
            _ => {}
        }
    }
}

/// The characters in each shared string. One may run on into the next record: [MS-XLS] 2.5.293.
fn string_lengths(records: &[&[u8]], budget: &Budget) -> Result<Vec<u16>> {
    let mut lengths = Vec::new();
    let mut records = records.iter().copied();
    let mut data = records.next().and_then(|first| first.get(8..)).unwrap_or_default();
    while let Some(start) = if data.is_empty() { records.next() } else { Some(data) } {
        data = start;
        let characters = word(take(&mut data, 2)?, 0)?;
        let flags = take(&mut data, 1)?[0];
        budget.pieces.spend(1)?;
        budget.memory.spend(STRING_BYTES + text_bytes(characters))?;
        lengths.push(characters as u16);
        let mut trailer = if flags & 8 == 0 { 0 } else { 4 * word(take(&mut data, 2)?, 0)? };
        if flags & 4 != 0 {
            trailer += word(take(&mut data, 2)?, 0)? | word(take(&mut data, 2)?, 0)? << 16;
        }
        let mut left = characters;
        let mut width = 1 + usize::from(flags & 1);
        while left * width > data.len() {
            left -= data.len() / width;
            data = records.next().unwrap_or_default();
            width = 1 + usize::from(take(&mut data, 1)?[0] & 1);
        }
        let mut rest = left * width + trailer;
        while rest > data.len() {
            rest -= data.len();
            data = records.next().ok_or_else(|| unreadable(()))?;
        }
        data = &data[rest..];
    }
    Ok(lengths)
}

fn text_bytes(characters: usize) -> usize {
    if characters == 0 { 0 } else { 16 + 3 * characters }
}

fn word(data: &[u8], at: usize) -> Result<usize> {
    let pair = data.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| unreadable(()))?;
    Ok(u16::from_le_bytes(*pair).into())
}

fn take<'a>(data: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    data.split_off(..length).ok_or_else(|| unreadable(()))
}
