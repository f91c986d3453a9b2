//! Someone with no birthday and no guardian counts as an adult, so a row that hints at a child is asked about.

use std::collections::HashMap;

use super::entry::MemberRow;
use super::values::FieldValue;
use super::{Run, words};
use crate::club::members::birthday::{AGE_OF_MAJORITY, Birthday};
use crate::formats::sheet::quoted;
use crate::transfer::import::Question;
use crate::transfer::import::mapping::{OWN_EXPORT, is_nothing};

const ADULT: &str = "adult";
/// Where more rows than this lack a birthday, its absence says nothing about any one of them.
const MOST_UNDATED_DOUBTED: usize = 500;

/// What a family key tells of someone's age.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Child,
    /// Nobody else has their key.
    Alone,
    /// They are an adult, or have been asked about.
    Settled,
}

#[derive(Clone, Copy)]
struct List {
    has_children: bool,
    has_few_undated: bool,
}

impl Run<'_> {
    pub(super) fn check_ages(&mut self, rows: &[(usize, MemberRow)], places: &HashMap<usize, Place>) {
        let has_children = rows.iter().any(|(at, _)| self.people.all[*at].is_minor(self.club.today()));
        let undated = rows.iter().filter(|(_, entry)| entry.birthday.is_none()).count();
        let list = List { has_children, has_few_undated: undated <= MOST_UNDATED_DOUBTED };
        for (at, entry) in rows {
            self.check_age(*at, entry, places.get(at).copied(), list);
        }
    }

    fn check_age(&mut self, at: usize, entry: &MemberRow, place: Option<Place>, list: List) {
        let is_a_parent = !self.children_of(at).is_empty();
        let person = &mut self.people.all[at];
        let today = self.club.today();
        let is_known = person.details.birthday.is_some() || person.is_minor(today) || is_a_parent;
        if is_known || place == Some(Place::Settled) || !person.is_new && place != Some(Place::Child) {
            return;
        }
        let this_year = today.year();
        let adult = Some(ADULT.to_owned());
        let (hint, assumed) = match (entry.age, sign_of_childhood(entry)) {
            (Some(age @ ..=AGE_OF_MAJORITY), _) => (format!("is {age}"), Some((this_year - age).to_string())),
            _ if place == Some(Place::Child) => ("is a child with no guardian".to_owned(), None),
            (Some(_), _) => return,
            _ if entry.has_unnamed_parent => ("has a parent with no name or email".to_owned(), None),
            _ if list.has_children && place == Some(Place::Alone) => {
                ("is the only one of their family".to_owned(), None)
            }
            // Our own export is of people whom a club already counts as adults.
            (None, Some(sign)) => (sign, adult.filter(|_| entry.ids.contains_key(OWN_EXPORT.id))),
            (None, None) if list.has_children && list.has_few_undated => {
                ("is in a list with children".to_owned(), adult)
            }
            (None, None) => return,
        };
        let text = format!("{} {hint}, and has no birthday. When were they born?", entry.contact.name);
        let question =
            Question { assumed, ..Question::row(entry.row, "born", text) }.choice(ADULT, "Count them as an adult");
        let years = (this_year - AGE_OF_MAJORITY..=this_year).map(|year| year.to_string());
        let question = years.fold(question, |question, year| question.choice(&year, format!("In {year}")));
        if let Some(year) = self.tally.ask(question).and_then(|answer| answer.parse().ok()) {
            let born = FieldValue::Birthday(Birthday::Year(year));
            person.memory.give(&born);
            born.set(&mut person.member, &mut person.details);
        }
    }
}

fn sign_of_childhood(entry: &MemberRow) -> Option<String> {
    let values = entry.custom.iter().map(|(_, value)| value);
    let mut labels = entry.groups.iter().chain(&entry.plan).chain(&entry.section).chain(values);
    let label = labels.find(|label| words::is_for_children(label));
    label.map(|label| format!("is listed as {}", quoted(label))).or_else(|| {
        let (name, year) = entry.custom.iter().find(|(name, year)| words::is_school_year(name) && !is_nothing(year))?;
        Some(format!("has {} under {}", quoted(year), quoted(name)))
    })
}
