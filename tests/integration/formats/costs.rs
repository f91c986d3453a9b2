//! Small files that describe huge ones. Each test runs under a cap on memory and processor time.

use serde_json::json;
use shared::base::error::Kind;
use shared::formats::sheet::Sheet;

use super::kinds::{self, ods_cell};
use super::zipped::{Run, Workbook, link, numbers, once, record, thousands, wide};
use super::{is_capped, shared_file, xls};
use crate::support::World;

/// For all of a test's files, in a build without optimisation.
const CPU_SECONDS: usize = 60;

#[track_caller]
fn assert_too_large(what: &str, file: &[u8]) {
    let started = std::time::Instant::now();
    let outcome = Sheet::read(file, &|key| key == "name").map(|sheet| sheet.rows.len());
    println!("{what}: {} bytes, {:.2?}", file.len(), started.elapsed());
    assert!(outcome.as_ref().is_err_and(|error| error.kind == Kind::TooLarge), "{what}: {outcome:?}");
}

fn between(start: &str, run: Run, end: &str) -> [Run; 3] {
    [once(start), run, once(end)]
}

fn xlsx_with(part: &str, start: &str, run: Run, end: &str) -> Vec<u8> {
    kinds::xlsx().with(part, between(start, run, end)).zipped()
}

fn sheet_of(run: Run) -> [Run; 3] {
    between("<worksheet><sheetData>", run, "</sheetData></worksheet>")
}

fn styles_sharing(shared: &str, styles: Run) -> Vec<u8> {
    xlsx_with("xl/styles.xml", &format!("<styleSheet>{shared}<cellXfs>"), styles, "</cellXfs></styleSheet>")
}

fn sheets_sharing(cells: Run) -> Vec<u8> {
    let links: String = (1..=20).map(|id| link(&format!("s{id}"), "worksheet", "worksheets/1.xml")).collect();
    (Workbook::new(&[""; 20], &[]).with("xl/worksheets/1.xml", sheet_of(cells)))
        .with("xl/_rels/workbook.xml.rels", between("<Relationships>", once(links), "</Relationships>"))
        .zipped()
}

#[test]
fn the_cap_on_memory_is_real() {
    if is_capped("costs::the_cap_on_memory_is_real", CPU_SECONDS) {
        assert!(Vec::<u8>::new().try_reserve(210_000_000).is_err());
    }
}

#[test]
fn an_xlsx_file_cannot_multiply_what_is_kept() {
    if !is_capped("costs::an_xlsx_file_cannot_multiply_what_is_kept", CPU_SECONDS) {
        return;
    }
    let format = |length| format!(r#"<numFmts><numFmt numFmtId="164" formatCode="{}"/></numFmts>"#, "0".repeat(length));
    let font = format!(r#"<fonts><font><name val="{}"/></font></fonts>"#, "a".repeat(100_000));
    let styles = || thousands(r#"<xf numFmtId="164" fontId="0"/>"#, 200);
    assert_too_large("a 1 MB format in 200,000 styles", &styles_sharing(&format(1_000_000), styles()));
    assert_too_large("a 2 KB format in 200,000 styles", &styles_sharing(&format(2_000), styles()));
    assert_too_large("a font's name in 200,000 styles", &styles_sharing(&font, styles()));
    assert_too_large("20 million styles", &styles_sharing("", thousands("<xf/>", 20_000)));
    let strings = |run| xlsx_with("xl/sharedStrings.xml", "<sst>", run, "</sst>");
    assert_too_large("24 million empty strings", &strings(thousands("<si/>", 24_000)));
    let sheets = thousands(r#"<sheet name="a" r:id="s1"/>"#, 100);
    assert_too_large("100,000 sheets", &xlsx_with("xl/workbook.xml", "<workbook>", sheets, "</workbook>"));
    assert_too_large("20,000 parts", &Workbook(vec![("a".into(), vec![]); 20_000]).zipped());
}

#[test]
fn an_xlsx_file_cannot_multiply_what_is_read() {
    if !is_capped("costs::an_xlsx_file_cannot_multiply_what_is_read", CPU_SECONDS) {
        return;
    }
    assert_too_large("20 sheets sharing 28 million empty cells", &sheets_sharing(thousands("<c/>", 28_000)));
    assert_too_large("20 sheets sharing 100,000 empty rows", &sheets_sharing(thousands("<row/>", 100)));
    let cell = |run| {
        let (start, end) = ("<worksheet><sheetData><c><is>", "</is></c></sheetData></worksheet>");
        xlsx_with("xl/worksheets/1.xml", start, run, end)
    };
    assert_too_large("a cell of 100 MB", &cell(thousands("a".repeat(100), 1000)));
    assert_too_large("a cell of many runs", &cell(thousands(format!("<r><t>{}</t></r>", "a".repeat(1000)), 100)));
}

#[test]
fn an_xlsb_file_cannot_state_or_multiply_a_size() {
    if !is_capped("costs::an_xlsb_file_cannot_state_or_multiply_a_size", CPU_SECONDS) {
        return;
    }
    let longest = || once(b"\x06\xff\xff\xff\x7f");
    assert_too_large("a cell that states 256 MB", &Workbook::binary(longest(), &[]).zipped());
    for part in ["xl/workbook.bin", "xl/styles.bin", "xl/sharedStrings.bin"] {
        assert_too_large(part, &kinds::xlsb().with(part, [longest()]).zipped());
    }
    let strings = [once(record(159, &numbers(&[u32::MAX; 2]))), thousands(record(19, &[0; 5]), 17_000)];
    assert_too_large("17 million strings", &kinds::xlsb().with("xl/sharedStrings.bin", strings).zipped());
    assert_too_large("blank cells", &Workbook::binary(thousands(record(1, &[0; 8]), 10_000), &[]).zipped());

    // Names are never written out, and a style's colours are never taken for a record that states 256 MB.
    let (mut names, long_name) =
        (kinds::xlsb(), record(39, &[vec![0; 9], wide(&"a".repeat(100_000)), vec![0; 4]].concat()));
    let formula = [vec![0; 9], wide("b"), numbers(&[50_000]), b"\x23\x01\0\0\0".repeat(10_000)].concat();
    let book = &mut names.0[0].1[0].0;
    book.splice(book.len() - 3.., [long_name, record(39, &formula), record(132, &[])].concat());
    names.0[2].1.insert(0, once(record(45, b"\xe7\x04\xff\xff\xff\x7f")));
    assert_eq!(Sheet::read(&names.zipped(), &|key| key == "name").unwrap().rows[0].get(1), "2027-02-06");
}

#[test]
fn an_xls_file_cannot_state_or_multiply_a_size() {
    if !is_capped("costs::an_xls_file_cannot_state_or_multiply_a_size", CPU_SECONDS) {
        return;
    }
    let corners = |column| [xls::number(0, 0, 0, 1.0), xls::number(u16::MAX, column, 0, 1.0)].concat();
    assert_too_large("two far corners", &xls::workbook(&[], 1, &corners(255)));
    assert_too_large("20 sheets sharing their cells", &xls::workbook(&[], 20, &corners(9)));
    let long = xls::strings(&[&"a".repeat(30_000)]);
    assert_too_large("a long string in 50,000 cells", &xls::workbook(&long, 1, &xls::showing(0, 0, 0).repeat(50_000)));
    let label = xls::record(516, &[xls::words(&[0, 0, 0, u16::MAX]), vec![0]].concat());
    assert_too_large("cells that state 64 KB", &xls::workbook(&[], 1, &label.repeat(50_000)));
    let continued = [xls::strings(&[]), xls::record(60, &[0; 3]).repeat(200_000)].concat();
    assert_too_large("200,000 records of strings", &xls::workbook(&continued, 1, &[]));
}

#[test]
fn an_ods_file_cannot_repeat_without_end() {
    if !is_capped("costs::an_ods_file_cannot_repeat_without_end", CPU_SECONDS) {
        return;
    }
    let repeating = |rows: u32, columns: u32, text: &str| {
        let cell = ods_cell(text).replacen(' ', &format!(r#" table:number-columns-repeated="{columns}" "#), 1);
        let row = format!(r#"<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>"#);
        Workbook::open_document(&format!("<table:table>{row}</table:table>")).zipped()
    };
    assert_too_large("rows", &repeating(u32::MAX, 1, "a"));
    assert_too_large("columns", &repeating(1, u32::MAX, "a"));
    assert_too_large("both, within their limits", &repeating(50_000, 250, "a"));
    assert_too_large("rows that count as blank", &repeating(u32::MAX, 1, "-"));
    assert_too_large("a long cell across", &repeating(1, 250, &"a".repeat(900_000)));
    assert_too_large("a long cell down", &repeating(1000, 1, &"a".repeat(900_000)));
    assert_too_large("spaces", &repeating(1, 1, &r#"a<text:s text:c="4000000000"/>"#.repeat(20_000)));
}

#[test]
fn a_csv_file_cannot_be_one_huge_row_or_all_line_ends() {
    if !is_capped("costs::a_csv_file_cannot_be_one_huge_row_or_all_line_ends", CPU_SECONDS) {
        return;
    }
    for (what, byte) in [("commas", b','), ("line ends", b'\n'), ("euro signs", 0x80)] {
        assert_too_large(what, &vec![byte; 20 * 1024 * 1024]);
    }
}

#[tokio::test]
async fn xml_costs_no_more_than_its_length() {
    if !is_capped("costs::xml_costs_no_more_than_its_length", CPU_SECONDS) {
        return;
    }
    let world = World::with_members(1).await;
    let (file, stored) = shared_file(&world).await;
    let competition = |attributes: &str, fencers: &str| {
        let about = r#"Arme="E" Date="06.02.2027" TitreLong="Cup""#;
        format!("<CompetitionIndividuelle {attributes} {about}><Tireurs>{fencers}</Tireurs></CompetitionIndividuelle>")
    };
    let many = |count, prefix| String::from_iter((0..count).map(|index| format!(r#" {prefix}{index}="{index}""#)));
    for (what, xml, status) in [
        ("namespaces", competition(&many(20_000, "xmlns:n"), &r#"<a xmlns:b="c"/>"#.repeat(20_000)), 400),
        ("attributes", competition(&many(50_000, "a"), ""), 400),
        ("a longer tag", competition(&many(100_000, "a"), ""), 413),
        ("depth", competition("", &"<a>".repeat(300_000)), 400),
        ("fencers", competition("", &"<Tireur/>".repeat(100_000)), 413),
    ] {
        std::fs::write(&stored, xml).unwrap();
        let started = std::time::Instant::now();
        assert_eq!(world.call("results_record", json!({ "file": file })).await.status, status, "{what}");
        println!("{what}: {:.2?}", started.elapsed());
    }
}
