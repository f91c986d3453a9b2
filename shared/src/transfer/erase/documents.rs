//! A person in a stored file. Prose loses their name, and a table their row; any other file is left to the admin.

use super::traces::{Match, Traces};
use crate::club::files::File;
use crate::formats::sheet;

const BYTE_ORDER_MARK: &str = "\u{feff}";
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const LINES_SAMPLED: usize = 20;

pub(super) struct Document {
    pub file: File,
    pub text: String,
    /// What can be taken out without harm to the rest.
    pub matches: Vec<Match>,
    /// It names them in some other place too.
    pub needs_a_look: bool,
    /// Without the mark, a spreadsheet would go on reading it in its old encoding.
    needs_mark: bool,
}

pub(super) fn is_text(file: &File) -> bool {
    file.media_type.starts_with("text/") || file.media_type.ends_with("xml") || file.media_type.ends_with("json")
}

impl Document {
    /// `None` if it is not text after all.
    pub fn read(file: File, bytes: &[u8], traces: &Traces) -> Option<Self> {
        let text = sheet::decode(bytes).ok()?.into_owned();
        let found = traces.find(&text);
        let is_table = ["text/csv", "text/tab-separated-values"].contains(&&*file.media_type);
        let (matches, needs_a_look) = match &*file.media_type {
            "text/plain" | "text/markdown" | "text/x-markdown" if !looks_like_table(&text) => (found, false),
            _ if is_table || file.media_type == "text/plain" => their_rows(&text, &found),
            _ => (Vec::new(), !found.is_empty()),
        };
        Some(Self { file, needs_mark: text.as_bytes() != bytes, text, matches, needs_a_look })
    }

    pub fn bytes_of(&self, cleaned: &str) -> Vec<u8> {
        [if self.needs_mark { BYTE_ORDER_MARK } else { "" }, cleaned].concat().into_bytes()
    }
}

fn looks_like_table(text: &str) -> bool {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()).take(LINES_SAMPLED));
    let separates = |separator: &char| {
        let cells = Vec::from_iter(lines.iter().map(|line| line.matches(*separator).count()));
        let most_alike =
            cells.iter().filter(|&&count| count > 0).map(|count| cells.iter().filter(|other| *other == count).count());
        most_alike.max().is_some_and(|alike| alike >= 2 && alike * 3 >= lines.len() * 2)
    };
    SEPARATORS.iter().any(separates)
}

/// A row is theirs if they come before any other word in it. A row that names them later, as a parent perhaps, may
/// be someone else's, and one that spans lines cannot be told from a stray quotation mark.
fn their_rows(text: &str, found: &[Match]) -> (Vec<Match>, bool) {
    let mut rows = Vec::new();
    let mut needs_a_look = false;
    let mut start = 0;
    let mut is_quoted = false;
    let mut rest = found;
    for line in text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }) {
        let span = start..start + line.len();
        let opens_or_closes = line.matches('"').count() % 2 == 1;
        let (here, later) = rest.split_at(rest.partition_point(|found| found.span.start < span.end));
        if let Some(first) = here.first() {
            let leads = !text[start..first.span.start].contains(char::is_alphabetic);
            if leads && !is_quoted && !opens_or_closes && first.span.end <= span.end {
                rows.push(Match {
                    span: span.clone(),
                    is_sure: here.iter().any(|found| found.is_sure),
                    replacement: "",
                });
            } else {
                needs_a_look = true;
            }
        }
        (start, is_quoted, rest) = (span.end, is_quoted != opens_or_closes, later);
    }
    (rows, needs_a_look)
}
