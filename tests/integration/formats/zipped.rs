//! XLSX, XLSB and ODS files, made from their parts.

use flate2::{Compress, Compression, Crc, FlushCompress};

const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Bytes, and how many times they stand in a row. They are packed once, so a huge part is quick to make.
pub type Run = (Vec<u8>, usize);

/// The name and contents of each part of the archive.
pub struct Workbook(pub Vec<(String, Vec<Run>)>);

pub fn once(bytes: impl AsRef<[u8]>) -> Run {
    (bytes.as_ref().to_vec(), 1)
}

pub fn thousands(piece: impl AsRef<[u8]>, count: usize) -> Run {
    // A longer run packs better.
    let together = if count.is_multiple_of(100) && piece.as_ref().len() < 20 { 100 } else { 1 };
    (piece.as_ref().repeat(1000 * together), count / together)
}

pub fn link(id: &str, kind: &str, target: &str) -> String {
    format!(r#"<Relationship Id="{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
}

/// A record of an XLSB part.
pub fn record(kind: usize, data: &[u8]) -> Vec<u8> {
    let seven_bits = |number: usize| {
        let last = (number | 1).ilog2() / 7;
        (0..=last).map(move |at| (number >> (7 * at)) as u8 & 0x7f | if at < last { 0x80 } else { 0 })
    };
    seven_bits(kind).chain(seven_bits(data.len())).chain(data.iter().copied()).collect()
}

pub fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn wide(text: &str) -> Vec<u8> {
    let units: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [numbers(&[units.len() as u32 / 2]), units].concat()
}

impl Workbook {
    pub fn of(parts: &[(&str, impl AsRef<[u8]>)]) -> Self {
        Self(parts.iter().map(|(name, bytes)| ((*name).to_owned(), vec![once(bytes)])).collect())
    }

    /// An XLSX file. Each sheet is its `<row>` elements. A cell `<c t="s"><v>0</v></c>` shows the first of `strings`,
    /// and one with `s="1"` is a date.
    pub fn new(sheets: &[&str], strings: &[&str]) -> Self {
        let (mut workbook, mut listed, mut links) = (Self(Vec::new()), String::new(), String::new());
        for (id, rows) in (1..).zip(sheets) {
            let path = format!("worksheets/{id}.xml");
            listed += &format!(r#"<sheet name="Sheet {id}" sheetId="{id}" r:id="s{id}"/>"#);
            links += &link(&format!("s{id}"), "worksheet", &path);
            let sheet = once(format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
            workbook = workbook.with(&format!("xl/{path}"), [sheet]);
        }
        let strings: String = strings.iter().map(|text| format!("<si><t>{text}</t></si>")).collect();
        let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
        let root = link("w", "officeDocument", "xl/workbook.xml");
        let others = Self::of(&[
            ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
            ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
            ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>"#)),
            ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
            ("xl/styles.xml", styles.to_owned()),
        ]);
        workbook.0.extend(others.0);
        workbook
    }

    /// An XLSB file with one sheet of these records. A cell of style 1 is a date.
    pub fn binary(cells: Run, strings: &[&str]) -> Self {
        let count = strings.len() as u32;
        let strings = strings.iter().flat_map(|text| record(19, &[vec![0], wide(text)].concat()));
        let style = |format: u32| record(47, &numbers(&[format << 16, 0, 0, 0]));
        let sheet = record(156, &[numbers(&[0, 1]), wide("s"), wide("List")].concat());
        let links = format!("<Relationships>{}</Relationships>", link("s", "worksheet", "worksheets/1.bin"));
        let start = once([record(148, &[0; 16]), record(145, &[])].concat());
        Self::of(&[
            ("xl/workbook.bin", [record(153, &[0; 12]), sheet, record(144, &[]), record(132, &[])].concat()),
            ("xl/_rels/workbook.bin.rels", links.into()),
            ("xl/styles.bin", [record(617, &numbers(&[2])), style(0), style(14), record(618, &[])].concat()),
            ("xl/sharedStrings.bin", record(159, &numbers(&[count, count])).into_iter().chain(strings).collect()),
        ])
        .with("xl/worksheets/1.bin", [start, cells, once(record(146, &[]))])
    }

    /// An ODS file with these `<table:table>` elements. One of the style `hidden` is so.
    pub fn open_document(tables: &str) -> Self {
        let styles =
            r#"<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>"#;
        let content = format!(
            "<office:document-content><office:automatic-styles>{styles}</office:automatic-styles>\
             <office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
        );
        Self::of(&[("content.xml", content.as_str()), ("mimetype", "application/vnd.oasis.opendocument.spreadsheet")])
    }

    /// Adds or replaces a part.
    pub fn with(mut self, name: &str, runs: impl Into<Vec<Run>>) -> Self {
        self.0.retain(|(other, _)| other != name);
        self.0.push((name.to_owned(), runs.into()));
        self
    }

    pub fn zipped(&self) -> Vec<u8> {
        let (mut file, mut directory) = (Vec::new(), Vec::new());
        for (name, runs) in &self.0 {
            let (packed, checksum) = packed(runs);
            let sizes = numbers(&[checksum.sum(), packed.len() as u32, checksum.amount(), name.len() as u32]);
            // The version needed, no flags, deflated, and a date.
            let about = [&b"\x14\0\0\0\x08\0\0\0\x21\0"[..], &sizes].concat();
            let offset = numbers(&[file.len() as u32]);
            directory.extend([&b"PK\x01\x02\x14\0"[..], &about, &[0; 10], &offset, name.as_bytes()].concat());
            file.extend([&b"PK\x03\x04"[..], &about, name.as_bytes(), &packed].concat());
        }
        let end = numbers(&[0, self.0.len() as u32 * 0x1_0001, directory.len() as u32, file.len() as u32]);
        [&file[..], &directory, b"PK\x05\x06", &end, &[0, 0]].concat()
    }
}

fn packed(runs: &[Run]) -> (Vec<u8>, Crc) {
    let (mut packed, mut checksum) = (Vec::new(), Crc::new());
    for (bytes, times) in runs {
        let (mut block, mut sum) = (Vec::with_capacity(2 * bytes.len() + 100), Crc::new());
        Compress::new(Compression::default(), false).compress_vec(bytes, &mut block, FlushCompress::Full).unwrap();
        sum.update(bytes);
        packed.extend(block.repeat(*times));
        (0..*times).for_each(|_| checksum.combine(&sum));
    }
    // An empty last block.
    packed.extend([3, 0]);
    (packed, checksum)
}
