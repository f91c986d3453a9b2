//! The rows of a member list that are this club's, read.

use std::borrow::Cow;

use super::entry::{MemberRow, MemberRows};
use super::{cells, ditto, sections};
use crate::base::text;
use crate::engine::action::Reader;
use crate::formats::sheet::Row;
use crate::transfer::import::mapping::{Field, OWN_EXPORT, Part};
use crate::transfer::import::report::Tally;
use crate::transfer::import::{Import, Mapping, Question, Topic};
use crate::{Error, Result};

/// The others are rejected, or wait for an answer.
pub(super) fn entries(import: &Import, mapping: &Mapping, club: &Reader, tally: &mut Tally) -> Result<Vec<MemberRow>> {
    let reader = MemberRows::new(import, mapping, club.today());
    let mut entries = Vec::new();
    let Some(only_club) = club_filter(import, mapping, club) else {
        let text = "The list names other clubs, but not this one. Which club is yours, as the list spells it?";
        tally.ask(Question::new(Topic::Club, text));
        return Ok(entries);
    };
    let mut above: Option<Cow<Row>> = None;
    let mut section: Option<&str> = None;
    for (at, row) in import.sheet.rows.iter().enumerate() {
        let previous = above.replace(Cow::Borrowed(row));
        let heading = sections::heading(row, import.sheet.rows.get(at + 1), mapping);
        if import.options.skipped.contains(&row.number) {
            section = heading.or(section);
            continue;
        }
        if let Some(cell) = heading.filter(|_| *mapping.source != OWN_EXPORT) {
            let Some(is_heading) = sections::ask_is_heading(row.number, cell, tally) else { continue };
            if is_heading {
                section = heading;
                tally.reject(row.number, Error::invalid("This is a heading, and no member."))?;
                continue;
            }
        }
        if only_club.as_ref().is_some_and(|only| !clubs_of(mapping, row).any(|club| club == *only)) {
            tally.reject(row.number, Error::invalid("The row is of another club."))?;
            continue;
        }
        let Some(filled) = ditto::fill((&import.sheet, mapping, row), previous.as_deref(), tally) else { continue };
        match reader.read(&filled, tally) {
            Ok(entry) => {
                let born = entry.birthday.map(|born| born.to_string()).unwrap_or_default();
                tally.show(row.number, vec![entry.contact.name.clone(), born]);
                if cells::names_several(&entry.contact.name) {
                    tally.doubt(row.number, "This looks like two people, who would be one member. Give each a row.");
                }
                if !entry.contact.name.contains(' ') && !mapping.has(Field::Person(Part::Name)) {
                    tally.doubt(row.number, "Only one part of the name is given.");
                }
                entries.push(MemberRow { section: section.map(str::to_owned), ..entry });
            }
            Err(error) => tally.reject(row.number, error)?,
        }
        above = Some(filled.row);
    }
    Ok(entries)
}

fn clubs_of<'a>(mapping: &'a Mapping, row: &'a Row) -> impl Iterator<Item = String> {
    mapping.columns(Field::Club).map(|column| text::name_key(row.get(column))).filter(|club| !club.is_empty())
}

/// The federation's list is national, so only one club's rows are taken from a list of several. Gives that club's
/// key, if the list needs one, and `None` if it cannot tell.
fn club_filter(import: &Import, mapping: &Mapping, club: &Reader) -> Option<Option<String>> {
    let rows = &import.sheet.rows;
    let is_in = |row: &Row, wanted: &str| clubs_of(mapping, row).any(|club| club == wanted);
    let mut with_clubs = rows.iter().filter(|row| clubs_of(mapping, row).next().is_some());
    let Some(first) = with_clubs.next() else { return Some(None) };
    let wanted = text::name_key(import.options.only_club.as_deref().unwrap_or(&club.tenant().name));
    if rows.iter().any(|row| is_in(row, &wanted)) {
        return Some(Some(wanted));
    }
    let common = clubs_of(mapping, first).any(|club| with_clubs.clone().all(|row| is_in(row, &club)));
    (common && import.options.only_club.is_none()).then_some(None)
}
