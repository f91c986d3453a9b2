//! One small list, in each kind of workbook.

use serde_json::json;
use shared::formats::sheet::Sheet;

use super::xls;
use super::zipped::{Workbook, numbers, once, record, wide};
use crate::files::save;
use crate::support::World;

const HEADER: [&str; 3] = ["Name", "Date", "Place"];
/// 6 February 2027.
const DAY: f64 = 46_424.0;

pub fn xlsx() -> Workbook {
    let rows = format!(
        r#"<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c t="s"><v>2</v></c></row>
        <row r="3"><c t="inlineStr"><is><t>Zoë Müller</t></is></c><c s="1"><v>{DAY}</v></c><c><f>1+1</f><v>2</v></c></row>"#
    );
    Workbook::new(&[&rows], &HEADER)
}

pub fn xlsb() -> Workbook {
    let number = |kind, column, style, value: f64| {
        record(kind, &[numbers(&[column, style]), value.to_le_bytes().into()].concat())
    };
    let header = (0..3).flat_map(|column| record(7, &numbers(&[column, 0, column]))).collect();
    let name = record(6, &[numbers(&[0, 0]), wide("Zoë Müller")].concat());
    let row = |number| record(0, &numbers(&[number]));
    Workbook::binary(once([row(0), header, row(2), name, number(5, 1, 1, DAY), number(9, 2, 0, 2.0)].concat()), &HEADER)
}

/// Its last shared string runs on into a second record, and its place is a formula's value.
pub fn xls_stream() -> Vec<u8> {
    let mut strings = xls::strings(&["Name", "Date", "Place", "Zoë Müller"]);
    strings = xls::record(252, &strings[4..strings.len() - 2 * "ller".len()]);
    strings.extend(xls::record(60, b"\0ller"));
    let formula = [xls::words(&[2, 2, 0]), 2_f64.to_le_bytes().into(), vec![0; 6], vec![3, 0, 0x1e, 2, 0]].concat();
    let header = (0..3).flat_map(|column| xls::showing(0, column, column)).collect();
    let cells = [header, xls::showing(2, 0, 3), xls::number(2, 1, 1, DAY), xls::record(6, &formula)];
    xls::stream(&strings, 1, &cells.concat())
}

pub fn ods_cell(text: &str) -> String {
    format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
}

/// Padded as LibreOffice pads it, after a hidden sheet that looks more like a list.
pub fn ods() -> Workbook {
    let padding = r#"<table:table-cell table:number-columns-repeated="16381"/>"#;
    let (header, longer) = (HEADER.map(ods_cell).concat(), ods_cell("Name").repeat(5));
    Workbook::open_document(&format!(
        r#"<table:table table:style-name="hidden"><table:table-row>{longer}</table:table-row></table:table>
        <table:table table:name="List"><table:table-row>{header}{padding}</table:table-row><table:table-row/>
        <table:table-row>
          <table:table-cell office:value-type="string"><office:annotation><text:p>Ask her</text:p></office:annotation>
            <text:p>Zo&#235;<text:s/><text:span>Müller</text:span></text:p></table:table-cell>
          <table:table-cell office:value-type="date" office:date-value="2027-02-06"><text:p>2/6/27</text:p></table:table-cell>
          <table:table-cell office:value-type="float" office:value="2"><text:p>2,00</text:p></table:table-cell>{padding}
        </table:table-row><table:table-row table:number-rows-repeated="1048573">{padding}</table:table-row></table:table>"#
    ))
}

fn each_kind() -> [Vec<u8>; 4] {
    [xlsx().zipped(), xlsb().zipped(), xls::file("Workbook", &xls_stream()), ods().zipped()]
}

fn rows(file: &[u8]) -> Vec<String> {
    let sheet = Sheet::read(file, &|key| key == "name").unwrap();
    sheet.rows.iter().map(|row| format!("{}: {}", row.number, Vec::from_iter(row.cells()).join("|"))).collect()
}

#[tokio::test]
async fn each_kind_of_workbook_gives_the_same_rows() {
    let world = World::new().await;
    for (index, file) in each_kind().into_iter().enumerate() {
        assert_eq!(rows(&file), ["3: Zoë Müller|2027-02-06|2"], "kind {index}");
        let arguments = json!({ "file": save(&world, "results", file).await, "tournament": "Cup", "event": "Foil" });
        let recorded = world.change("results_record", arguments).await;
        assert_eq!(recorded["result"][if index == 0 { "added" } else { "unchanged" }], 1);
    }
}

#[test]
fn an_ods_cell_or_row_stands_as_often_as_it_is_repeated() {
    let header = ["Name", "A", "B", "C", "D"].map(ods_cell).concat();
    let file = Workbook::open_document(&format!(
        r#"<table:table><table:table-row>{header}</table:table-row><table:table-row table:number-rows-repeated="2">
        <table:covered-table-cell table:number-columns-repeated="2"/>
        <table:table-cell table:number-columns-repeated="2" office:value-type="currency" office:currency="EUR" office:value="2.5"/>
        <table:table-cell office:value-type="time" office:time-value="PT09H05M00S"/>
        </table:table-row></table:table>"#
    ));
    assert_eq!(rows(&file.zipped()), [2, 3].map(|row| format!("{row}: ||2.5 EUR|2.5 EUR|09:05:00")));
}

#[test]
fn a_sum_keeps_the_currency_that_only_its_format_shows() {
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.00\ [$€-407]"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let file = Workbook::new(&[r#"<row><c t="s"><v>0</v></c></row><row><c s="1"><v>25</v></c></row>"#], &["Name"]);
    assert_eq!(rows(&file.with("xl/styles.xml", [once(styles)]).zipped()), ["2: €25"]);
}

#[test]
fn a_workbook_with_a_password_says_so() {
    let manifest = once("<manifest:manifest><manifest:encryption-data/></manifest:manifest>");
    for file in [
        xls::file("EncryptedPackage", b"x"),
        xls::workbook(&xls::record(47, &[0, 0]), 1, &[]),
        ods().with("META-INF/manifest.xml", [manifest]).zipped(),
    ] {
        assert!(Sheet::read(&file, &|_| false).unwrap_err().for_people().contains("has a password"));
    }
}

#[test]
fn what_is_not_read_costs_nothing_and_harms_nothing() {
    let picture = xlsx().with("xl/media/logo.bmp", [(vec![0; 100_000], 30)]);
    let wide = r#"<row><c r="A1"><v>1</v></c><c r="ZZ1"><v>1</v></c></row>"#;
    let list = r#"<row><c t="s"><v>0</v></c></row><row><c><v>7</v></c></row>"#;
    assert_eq!(rows(&picture.zipped()).len(), 1);
    assert_eq!(rows(&Workbook::new(&[wide, list], &["Name"]).zipped()), ["2: 7"]);
}
