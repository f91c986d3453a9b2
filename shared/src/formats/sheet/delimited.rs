//! CSV, whatever its encoding, separator and line ends.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::{Known, MAX_COLUMNS, Row, TOP_ROWS, find_header, keep, too_many_columns, too_many_rows};
use crate::{Error, Result};

const SEPARATORS: [u8; 4] = *b"|\t;,";
/// Enough of a file to find its header in.
const SAMPLE_BYTES: usize = 64 * 1024;
/// The parser takes eight bytes for each separator in a row.
const MAX_ROW_BYTES: usize = 1024 * 1024;
/// Blank ones included. A spreadsheet has no more.
const MAX_LINES: usize = 1 << 20;

pub(super) fn rows(bytes: &[u8], known: Known) -> Result<Vec<Row>> {
    let text = decode(bytes)?;
    let declared = declared_separator(&text);
    let separator = declared.unwrap_or_else(|| {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let likeness = |separator: &u8| {
            let too_wide = Some((0, MAX_COLUMNS));
            let rows = tidy(sample, *separator).and_then(|(tidied, _)| parse(&tidied, *separator, TOP_ROWS));
            rows.map_or(too_wide, |rows| find_header(&rows, known).map(|(_, likeness)| likeness))
        };
        SEPARATORS.into_iter().max_by_key(likeness).unwrap_or(b',')
    });
    match tidy(&text, separator)? {
        (tidied, None) => {
            drop(text);
            let mut rows = parse(&tidied, separator, usize::MAX)?;
            rows.retain(|row| row.number > 1 || declared.is_none());
            Ok(rows)
        }
        (_, Some(row)) => Err(Error::invalid(format!(
            "Row {row} opens a quotation mark that is not closed. Close it or remove it, and save the file again."
        ))),
    }
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and plain ASCII tells it nothing.
    let mut room = 2 * SAMPLE_BYTES;
    for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_ascii()) {
        let ascii_start = line.iter().take_while(|byte| byte.is_ascii()).count();
        let telling = &line[ascii_start.saturating_sub(20)..];
        detector.feed(&telling[..telling.len().min(room)], false);
        room = room.saturating_sub(telling.len());
        if room == 0 {
            break;
        }
    }
    let (text, _, malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if malformed || text.chars().take(200).filter(|&character| character == '\0').count() > 2 {
        return Err(Error::invalid("The file is not text in one encoding. Save it as \"CSV UTF-8\" or as XLSX."));
    }
    Ok(text)
}

/// Excel's `sep=;` line.
fn declared_separator(text: &str) -> Option<u8> {
    match text.trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if SEPARATORS.contains(separator) => {
            Some(*separator)
        }
        _ => None,
    }
}

/// Gives the parser one kind of line end, no spaces before a field, and no empty line, which it would skip
/// without counting. Also returns the row of a quote that is left open, which would swallow the rows after it.
fn tidy(text: &str, separator: u8) -> Result<(Vec<u8>, Option<usize>)> {
    let mut tidied = Vec::with_capacity(text.len());
    let mut row = 1;
    let mut quoted = false;
    let mut field_starts = true;
    let mut spans_lines = false;
    let mut bytes = text.bytes().peekable();
    let mut row_start = 0;
    while let Some(mut byte) = bytes.next() {
        if byte == b'\r' {
            bytes.next_if_eq(&b'\n');
            byte = b'\n';
        }
        match byte {
            b'"' if quoted && bytes.next_if_eq(&b'"').is_some() => tidied.push(b'"'),
            b'"' if quoted => {
                let field_ends = bytes.peek().is_none_or(|next| *next == separator || next.is_ascii_whitespace());
                if spans_lines && !field_ends {
                    break;
                }
                quoted = false;
            }
            b'\n' if quoted => spans_lines = true,
            b'"' if field_starts => (quoted, spans_lines) = (true, false),
            b' ' if field_starts => continue,
            b'\n' => {
                (row, row_start) = (row + 1, tidied.len());
                if row > MAX_LINES + 1 {
                    return Err(too_many_rows());
                }
                if tidied.last().is_none_or(|last| *last == b'\n') {
                    tidied.push(b' ');
                }
            }
            _ => {}
        }
        field_starts = !quoted && (byte == separator || byte == b'\n');
        tidied.push(byte);
        if tidied.len() - row_start > MAX_ROW_BYTES {
            if quoted && spans_lines {
                break;
            }
            return Err(Error::too_large(format!("Row {row} is longer than 1 MB. Shorten it, or delete it.")));
        }
    }
    Ok((tidied, quoted.then_some(row)))
}

fn parse(tidied: &[u8], separator: u8, most_rows: usize) -> Result<Vec<Row>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(tidied);
    let mut rows = Vec::new();
    let mut record = csv::StringRecord::new();
    let mut number = 0;
    let unreadable = |_| Error::invalid("The file cannot be read as CSV. Save it as \"CSV UTF-8\" or as XLSX.");
    while rows.len() < most_rows && reader.read_record(&mut record).map_err(unreadable)? {
        number += 1;
        if record.as_slice().trim().is_empty() {
            continue;
        }
        if record.iter().skip(MAX_COLUMNS).any(|cell| !cell.is_empty()) {
            return Err(too_many_columns());
        }
        let mut row = Row::new(number);
        record.iter().take(MAX_COLUMNS).for_each(|cell| row.push(cell));
        // The copy has no spare room.
        keep(&mut rows, row.clone())?;
    }
    Ok(rows)
}
