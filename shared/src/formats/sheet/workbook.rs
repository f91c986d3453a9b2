//! XLSX. Cells are streamed, so a far-flung cell or a much-repeated string cannot fill the memory.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{Known, MAX_BYTES, MAX_COLUMNS, Row, TOP_ROWS, find_header, keep, too_many_columns};
use crate::{Error, Result};

const MAX_UNPACKED_BYTES: u64 = 120 * 1024 * 1024;
const MAX_TEXT_BYTES: usize = 2 * MAX_BYTES;
const SHEETS_SEARCHED: usize = 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn rows(bytes: &[u8], known: Known) -> Result<Vec<Row>> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let visible = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = visible.take(SHEETS_SEARCHED).map(|sheet| sheet.name.clone()).collect();
    let mut candidates = Vec::new();
    for name in names.iter().rev() {
        let top = read(&mut workbook, name, TOP_ROWS)?;
        candidates.push((find_header(&top, known).map(|(_, (known, width))| (known, width > 1)), name));
    }
    let Some((_, name)) = candidates.into_iter().max_by_key(|(likeness, _)| *likeness) else { return Ok(Vec::new()) };
    let mut rows = read(&mut workbook, name, usize::MAX)?;
    // A cell cannot slip into the wrong column here, so one without a heading is no fault.
    let width = rows.iter().map(|row| row.ends.len()).max().unwrap_or_default();
    rows.iter_mut().take(TOP_ROWS).for_each(|row| row.ends.resize(width, row.text.len() as u32));
    Ok(rows)
}

/// The sizes that the archive declares refuse most at once; unpacking catches one that lies.
fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
        return Err(unpacks_to_too_much());
    }
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?.take(left + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        left = left.checked_sub(size).ok_or_else(unpacks_to_too_much)?;
    }
    Ok(())
}

fn read(workbook: &mut Workbook, sheet: &str, most_rows: usize) -> Result<Vec<Row>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut rows, mut row, mut text_bytes) = (Vec::new(), Row::default(), 0);
    while rows.len() < most_rows
        && let Some(cell) = cells.next_cell().map_err(unreadable)?
    {
        let (text, (line, column)) = (text_of(cell.get_value()), cell.get_position());
        let (number, column) = (line as usize + 1, column as usize);
        text_bytes += text.len();
        if text_bytes > MAX_TEXT_BYTES {
            return Err(unpacks_to_too_much());
        }
        if text.is_empty() {
            continue;
        }
        if number != row.number {
            keep(&mut rows, std::mem::replace(&mut row, Row::new(number)))?;
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns());
        }
        if column < row.ends.len() {
            return Err(unreadable(()));
        }
        row.ends.resize(column, row.text.len() as u32);
        row.push(&text);
    }
    keep(&mut rows, row)?;
    Ok(rows)
}

fn text_of<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::Int(number) => number.to_string().into(),
        // A spreadsheet shows 15 digits, so 0.30000000000000004 is 0.3.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string().into(),
        DataRef::Bool(truth) => truth.to_string().into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::DateTime(moment) if !(0.0..3e6).contains(&moment.as_f64()) => moment.as_f64().to_string().into(),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let (date, time) = (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            match (moment.as_f64() < 1.0, time.as_str()) {
                (true, _) => time.into(),
                (false, "00:00:00") => date.into(),
                (false, _) => format!("{date} {time}").into(),
            }
        }
    }
}

fn unreadable<E>(_: E) -> Error {
    Error::invalid("The file is not an XLSX workbook, or is damaged. Save it again as XLSX or CSV.")
}

fn unpacks_to_too_much() -> Error {
    Error::too_large("The workbook unpacks to too much data. Save the sheet that you need as CSV, or split it.")
}
