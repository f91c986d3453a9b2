//! Files as people really save them.

use std::io::{Cursor, Write};

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use regex_lite::{Captures, Regex};
use shared::base::error::Kind;
use shared::engine::tenant::TenantKind;
use shared::engine::tenant::TenantKind::{Club, Organisation};
use shared::formats::sheet::{MAX_BYTES, Sheet};
use shared::transfer::import::{Outcome, Subject};
use zip::write::SimpleFileOptions;

use super::{Office, counts, sample};
use crate::support::World;

type Rows = Vec<Vec<String>>;

fn rows_of(subject: Subject, file: &str) -> Rows {
    let sheet = subject.read(file.as_bytes()).unwrap();
    let rows = sheet.rows.iter().map(|row| row.cells().map(str::to_owned).collect());
    [sheet.header.clone()].into_iter().chain(rows).collect()
}

fn written(rows: &Rows, separator: &str, line_end: &str) -> String {
    let quoted = |cell: &String| {
        if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.clone() }
    };
    rows.iter().map(|row| row.iter().map(quoted).collect::<Vec<_>>().join(separator) + line_end).collect()
}

/// A workbook with a sheet of notes first. Dates and amounts are numbers, as a spreadsheet keeps them.
fn workbook(rows: &Rows) -> Vec<u8> {
    const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |text: &String| match (text.parse::<Date>(), text.parse::<f64>()) {
        (Ok(day), _) if text.len() == 10 => format!(r#"<c s="1"><v>{}</v></c>"#, (day - date(1899, 12, 30)).get_days()),
        (_, Ok(number)) if text.contains('.') => format!("<c><v>{number}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, text.replace('&', "&amp;")),
    };
    let sheet = |rows: &Rows| {
        let rows: String =
            rows.iter().map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>())).collect();
        format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>"#)
    };
    let link = |id, kind, target| format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#);
    let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
    let sheets = r#"<sheet name="Notes" sheetId="1" r:id="a"/><sheet name="List" sheetId="2" r:id="b"/>"#;
    zipped(&[
        ("_rels/.rels", links(&[link("w", "officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns="{MAIN}" xmlns:r="{OFFICE}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(&[link("a", "worksheet", "worksheets/a.xml"), link("b", "worksheet", "worksheets/b.xml")]),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.to_owned(),
        ),
        ("xl/worksheets/a.xml", sheet(&vec![vec!["Exported in spring".to_owned()]])),
        ("xl/worksheets/b.xml", sheet(rows)),
    ])
}

fn zipped(parts: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn variants(rows: &Rows) -> Vec<(&'static str, Vec<u8>)> {
    let plain = written(rows, ",", "\n");
    let dated = |text: &str, spelling: &str| {
        let respell = |found: &Captures| found[0].parse::<Date>().unwrap().strftime(spelling).to_string();
        Regex::new(r"\d{4}-\d\d-\d\d").unwrap().replace_all(text, respell).into_owned()
    };
    let (header, body) = plain.split_once('\n').unwrap();
    let european =
        Regex::new(r"(;-?\d+)\.(\d\d)\b").unwrap().replace_all(&written(rows, ";", "\r\n"), "$1,$2").into_owned();
    let tabbed = dated(&written(rows, "\t", "\r\n"), "%-m/%-d/%Y");
    let reversed = rows.iter().map(|row| row.iter().rev().cloned().collect()).collect();
    vec![
        (
            "Windows, semicolons, decimal commas, day first",
            encoding_rs::WINDOWS_1252.encode(&dated(&european, "%d.%m.%Y")).0.into(),
        ),
        ("UTF-16, tabs, month first", format!("\u{feff}{tabbed}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        (
            "sep line, old Mac line ends, month names",
            dated(&format!("\u{feff}sep=|\r{}", written(rows, "|", "\r")), "%-d %b %Y").into(),
        ),
        (
            "title, capitals, blank rows, totals",
            format!("Spring list, 2027\n\n{}\n{}Total,4\n,,\n", header.to_uppercase(), body.replace('\n', "\n \n"))
                .into(),
        ),
        ("spaces after commas, columns reversed", written(&reversed, ", ", ",\n").into()),
        ("workbook", workbook(rows)),
    ]
}

/// Neither file adds anything to what the other imported, so both were read alike.
async fn assert_read_alike(kind: TenantKind, samples: &[&str]) {
    let world = World::with_members(12).await;
    for name in samples {
        let (file, first) = (sample(name), Office::empty(&world, kind).await);
        let outcome = counts(&first.import(&file).await);
        let again = [0, 0, outcome[..3].iter().sum(), outcome[3]];
        let subject = if kind == Club { Subject::Members } else { Subject::Donations };
        for (how, variant) in variants(&rows_of(subject, &file)) {
            let second = Office::empty(&world, kind).await;
            assert_eq!(counts(&first.preview(&variant).await.expect(how)), again, "{name}: {how}");
            assert_eq!(counts(&second.import(&variant).await), outcome, "{name}: {how}");
            assert_eq!(counts(&second.preview(&file).await.unwrap()), again, "{name}: {how}");
        }
    }
}

#[tokio::test]
async fn member_lists_are_read_alike_however_they_were_saved() {
    assert_read_alike(
        Club,
        &["spreadsheet", "wild-apricot", "usa-fencing", "mindbody", "teamsnap", "mailchimp", "google"],
    )
    .await;
}

#[tokio::test]
async fn donations_are_read_alike_however_they_were_saved() {
    assert_read_alike(Organisation, &["gifts", "stripe", "paypal", "justgiving", "donorbox"]).await;
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let mut bomb = zipped(&[("xl/worksheets/a.xml", "x".repeat(1000))]);
    let directory = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    for (file, kind, cause) in [
        (vec![b'x'; MAX_BYTES + 1], Kind::TooLarge, "20 MB"),
        (format!("Name\n{}", "a\n".repeat(50_001)).into(), Kind::TooLarge, "50,000 rows"),
        ("a,".repeat(300).into(), Kind::TooLarge, "columns"),
        (bomb, Kind::TooLarge, "unpacks"),
        (b"PK\x03\x04 and no more".into(), Kind::Invalid, "damaged"),
        (b"\xd0\xcf\x11\xe0".into(), Kind::Invalid, "damaged"),
        (b"\n ,\n".into(), Kind::Invalid, "empty"),
        (b"Name,Notes\nAda,\"six\nBo,\"tall\"\n".into(), Kind::Invalid, "Row 2 opens a quotation mark"),
        (b"N\0a\0m\0e\0".into(), Kind::Invalid, "not text"),
    ] {
        let error = Subject::Members.read(&file).unwrap_err();
        assert!(error.kind == kind && error.for_models().contains(cause), "{cause}: {error}");
    }
}

#[test]
fn dates_and_amounts_in_their_many_spellings() {
    let sheet = Sheet::read(b"Only\n", &|_| false).unwrap();
    let (dates, amounts) = (sheet.dates(0, None, date(2027, 3, 1)), sheet.amounts(0, None));
    for cell in ["2026/4/3", "20260403", "3 April 2026", "Apr 3rd, 2026", "03-Apr-26", "Friday, April 3, 2026 6:30 PM"]
    {
        assert_eq!(dates.date(cell).unwrap(), date(2026, 4, 3), "{cell}");
    }
    assert_eq!(dates.date("5 May 31").unwrap().year(), 1931);
    assert!(dates.date("46115").unwrap_err().for_models().contains("Format the column as dates"));
    for cell in
        ["2026-04-03T18:30:00Z", "2026-04-03 19:30 +0100", "2026-04-04T00:00:00.0+05:30", "3 Apr 2026 2:30 pm EDT"]
    {
        assert_eq!(dates.moment(cell, &TimeZone::UTC).unwrap().to_string(), "2026-04-03T18:30:00Z", "{cell}");
    }
    for cell in ["1250.5", "1,250.50", "1.250,50", "1\u{a0}250,50 €", "1'250.50", "EUR 1250,5", "1250.5000"] {
        assert_eq!(amounts.minor_units(cell, "EUR").unwrap(), 125_050, "{cell}");
    }
    for cell in ["-5", "(5.00)", "5-", "−€5"] {
        assert_eq!(amounts.minor_units(cell, "EUR").unwrap(), -500, "{cell}");
    }
    for cell in ["about 5", "5k", "1.2E+3", "12,34.5", "0.125", "#DIV/0!", "99999999999999999999"] {
        assert!(amounts.minor_units(cell, "EUR").is_err(), "{cell}");
    }
}

#[tokio::test]
async fn no_cell_makes_an_importer_panic_or_lose_count() {
    const PIECES: &str =
        r#"([0-9]{1,20}|[-/.,:;+()'"$€=@ \n]|\PC|pm|Z|May|UTC|E\+|2026-04-25|12:30| ::: |mem_x parent){0,5}"#;
    let world = World::with_members(12).await;
    let mut runner = TestRunner::deterministic();
    for (kind, subject, name) in [
        (Club, Subject::Members, "spreadsheet"),
        (Club, Subject::Members, "wild-apricot"),
        (Organisation, Subject::Donations, "paypal"),
    ] {
        let (office, rows) = (Office::empty(&world, kind).await, rows_of(subject, &sample(name)));
        let rows: Rows = rows[..1].iter().chain(rows[1..].iter().cycle().take(80)).cloned().collect();
        let damage = prop::collection::vec((1..rows.len(), 0..rows[0].len(), PIECES), 120);
        for _ in 0..6 {
            let mut rows = rows.clone();
            for (row, column, cell) in damage.new_tree(&mut runner).unwrap().current() {
                rows[row][column] = cell;
            }
            let quoted = |row: &Vec<String>| {
                row.iter().map(|cell| format!("\"{}\",", cell.replace('"', "\"\""))).collect::<String>() + "\n"
            };
            match office.preview(rows.iter().map(quoted).collect::<String>()).await {
                Ok(report) => {
                    let waiting = report.rows.iter().filter(|reading| reading.outcome == Outcome::Waiting).count();
                    assert_eq!(counts(&report).iter().sum::<usize>() + waiting, rows.len() - 1, "{rows:?}");
                    assert!(waiting == 0 || report.open > 0);
                }
                Err(error) => assert_eq!(error.kind, Kind::Invalid, "{rows:?}"),
            }
        }
    }
}
