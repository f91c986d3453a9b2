//! Headings between the rows of a list, such as `Juniors`. A member may have only a name too, so a person says.

use super::words;
use crate::base::text;
use crate::formats::sheet::{Row, quoted};
use crate::transfer::import::mapping::Field;
use crate::transfer::import::report::Tally;
use crate::transfer::import::vocabulary::has_any_word;
use crate::transfer::import::{Mapping, Question};

const OF_SECTIONS: &str = "seniors adults veterans beginners coaches members squad group team section class under \
    erwachsene senioren junioren mitglieder gruppe adultes membres groupe adultos socios grupo";

/// The row's only cell, if that reads like a heading of the rows from `next` on.
pub(super) fn heading<'a>(row: &'a Row, next: Option<&Row>, mapping: &Mapping) -> Option<&'a str> {
    let mut filled = row.cells().filter(|cell| !cell.is_empty());
    let (Some(cell), None) = (filled.next(), filled.next()) else { return None };
    let stands_for_a_name = row.get(0) == cell || !mapping.name(row, Field::Person).is_empty();
    if !stands_for_a_name || cell.contains('@') || !cell.contains(char::is_alphabetic) {
        return None;
    }
    let has_fuller_row_below = next?.cells().filter(|cell| !cell.is_empty()).count() > 1;
    let is_odd_name = !cell.contains(' ') && !mapping.has_one_word_names && has_fuller_row_below;
    let is_label = cell.ends_with(':') || words::is_for_children(cell) || has_any_word(&text::fold(cell), OF_SECTIONS);
    (is_odd_name || is_label).then_some(cell)
}

/// `None` while the question is open.
pub(super) fn ask_is_heading(row: usize, cell: &str, tally: &mut Tally) -> Option<bool> {
    let question = Question::row(row, "heading", format!("{} stands alone in its row. What is it?", quoted(cell)))
        .choice("heading", "A heading of the rows below: leave it out")
        .choice("member", "A member");
    tally.ask(question).map(|answer| answer == "heading")
}
