//! Cells that say "same as above". The list may have been sorted since, so a person says whether they still do.

use std::borrow::Cow;

use super::words;
use crate::base::text;
use crate::formats::sheet::{Row, Sheet, quoted};
use crate::transfer::import::mapping::Field;
use crate::transfer::import::report::Tally;
use crate::transfer::import::{Mapping, Question};

/// A row with such cells filled in.
pub(super) struct Filled<'a> {
    pub row: Cow<'a, Row>,
    /// The row that they were taken from, and their fields.
    pub copied: Option<(usize, Vec<Field>)>,
}

/// `None` while the question is open.
pub(super) fn fill<'a>(
    (sheet, mapping, row): (&Sheet, &Mapping, &'a Row),
    above: Option<&Row>,
    tally: &mut Tally,
) -> Option<Filled<'a>> {
    let is_read = |column: usize| !matches!(mapping.field(column), Field::Ignore | Field::Custom);
    let columns: Vec<usize> =
        (0..sheet.header.len()).filter(|&at| is_read(at) && words::is_ditto(row.get(at))).collect();
    let as_written = Filled { row: Cow::Borrowed(row), copied: None };
    let Some(&first) = columns.first() else { return Some(as_written) };
    let text = format!("{} stands under {}. What does it mean?", quoted(row.get(first)), quoted(&sheet.header[first]));
    let mut question = Question::row(row.number, "ditto", text);
    if let Some(above) = above {
        let cells = text::sample(columns.iter().map(|&column| quoted(above.get(column))), 3);
        question.text = format!("{} Row {} has {cells}.", question.text, above.number);
        question = question.choice("above", "The same as in the row above");
    }
    let answer =
        tally.ask(question.choice("blank", "Nothing: read it as blank").choice("literal", "Just what it says"))?;
    if answer == "literal" {
        return Some(as_written);
    }
    let source = above.filter(|_| answer == "above");
    let filled =
        row.replacing(|column| columns.contains(&column).then(|| source.map_or("", |above| above.get(column))));
    let fields = columns.iter().map(|&column| mapping.field(column)).collect();
    Some(Filled { row: Cow::Owned(filled), copied: source.map(|above| (above.number, fields)) })
}
