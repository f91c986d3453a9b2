//! XLS files, made from their records.

use std::io::{Cursor, Write};

use cfb::CompoundFile;

pub fn record(kind: u16, data: &[u8]) -> Vec<u8> {
    [&words(&[kind, data.len() as u16]), data].concat()
}

pub fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn string(text: &str) -> Vec<u8> {
    let units: Vec<u16> = text.encode_utf16().collect();
    [words(&[units.len() as u16]), vec![1], words(&units)].concat()
}

pub fn strings(texts: &[&str]) -> Vec<u8> {
    record(252, &[vec![0; 8], texts.iter().flat_map(|text| string(text)).collect()].concat())
}

pub fn showing(row: u16, column: u16, string: u16) -> Vec<u8> {
    record(253, &words(&[row, column, 0, string, 0]))
}

/// Style 1 is a date.
pub fn number(row: u16, column: u16, style: u16, value: f64) -> Vec<u8> {
    record(515, &[words(&[row, column, style]), value.to_le_bytes().into()].concat())
}

/// A workbook's records, with `sheets` sheets that all point at the same cells.
pub fn stream(globals: &[u8], sheets: u8, cells: &[u8]) -> Vec<u8> {
    let (begin, end) = (|kind| record(2057, &words(&[0x600, kind, 0, 0, 0, 0, 0, 0])), record(10, &[]));
    let start = [begin(5), record(224, &words(&[0, 0])), record(224, &words(&[0, 14])), globals.into()].concat();
    let sheet = |at: u32, name: u8| record(133, &[&at.to_le_bytes()[..], &[0, 0, 1, 0, name]].concat());
    let at = start.len() + usize::from(sheets) * sheet(0, 0).len() + end.len();
    let listed = (0..sheets).flat_map(|index| sheet(at as u32, b'A' + index)).collect();
    [start, listed, end.clone(), begin(16), cells.into(), end].concat()
}

pub fn file(name: &str, stream: &[u8]) -> Vec<u8> {
    let mut file = CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(name).unwrap().write_all(stream).unwrap();
    file.into_inner().into_inner()
}

pub fn workbook(globals: &[u8], sheets: u8, cells: &[u8]) -> Vec<u8> {
    file("Workbook", &stream(globals, sheets, cells))
}
