//! What a row changes in a person. A blank cell wipes nothing, and a later edit is never reversed unasked.

use std::collections::HashMap;

use super::entry::MemberRow;
use super::memory::mark;
use super::people::{Person, unpadded};
use super::values::FieldValue;
use crate::base::text;
use crate::formats::sheet::quoted;
use crate::transfer::import::Question;
use crate::transfer::import::mapping::OWN_EXPORT;
use crate::transfer::import::report::Tally;

/// How a file stands to the member's record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Only what earlier imports gave can tell.
    Unknown,
    /// Our export, of the member as they still are.
    Current,
    /// Our export, of a member who has changed since.
    Outdated,
}

/// Where the question about an update goes.
pub(super) struct Asking<'a, 't> {
    pub tally: &'a mut Tally<'t>,
    pub row: usize,
    pub matter: &'a str,
}

/// What is known of a value that differs from the file's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// There is none, or an import gave it.
    Replaceable,
    /// It was there before any import, so either may be newer.
    Undated,
    /// A person has corrected this very value of the file's.
    Corrected,
    /// A person has changed it, and so has the file.
    Disputed,
}

impl Person {
    /// Takes the values that it may. `more` names what else is at stake. Returns whether the file prevails.
    pub fn update(&mut self, values: Vec<FieldValue>, standing: Standing, more: Option<&str>, asking: Asking) -> bool {
        let own = FieldValue::all_of(&self.member, &self.details);
        let is_first = self.memory.is_empty();
        if is_first {
            own.iter().for_each(|value| self.memory.give(value));
        }
        let own: HashMap<String, String> = own.iter().map(|value| (value.key(), value.text())).collect();
        let mut differences = Vec::new();
        for value in values {
            let now = own.get(&value.key());
            let now_mark = now.map(|now| mark(now));
            let file_mark = mark(&value.text());
            let given = self.memory.given(&value);
            let origin = match standing {
                _ if now_mark.as_ref() == Some(&file_mark) => None,
                Standing::Current => Some(Origin::Replaceable),
                Standing::Outdated => Some(Origin::Disputed),
                _ if is_first && now.is_some() && !self.is_new => Some(Origin::Undated),
                _ if given == now_mark.as_ref() => Some(Origin::Replaceable),
                _ if given == Some(&file_mark) => Some(Origin::Corrected),
                _ => Some(Origin::Disputed),
            };
            // What is typed into our export is an edit like any other.
            if standing == Standing::Unknown {
                self.memory.give(&value);
            }
            differences.extend(origin.map(|origin| (origin, value, now)));
        }
        let described = |wanted: Origin| {
            let wanted = differences.iter().filter(|(origin, ..)| *origin == wanted);
            let line = |(_, value, now): &(_, FieldValue, Option<&String>)| {
                let now = now.map_or("blank".to_owned(), |now| quoted(now));
                format!("{} is {now} here and {} in the file", value.label(), quoted(&value.text()))
            };
            wanted.map(line).collect::<Vec<_>>()
        };
        let disputed = [described(Origin::Disputed), Vec::from_iter(more.map(str::to_owned))].concat();
        let prevails =
            self.ask_which(&disputed, !described(Origin::Undated).is_empty(), asking.row, asking.matter, asking.tally);
        for line in described(Origin::Corrected) {
            asking.tally.doubt(asking.row, format!("{line}. It was edited after the import, so it stays."));
        }
        for (origin, value, _) in differences {
            if origin == Origin::Replaceable || prevails && origin != Origin::Corrected {
                value.set(&mut self.member, &mut self.details);
            }
        }
        prevails
    }

    fn ask_which(&self, disputed: &[String], has_undated: bool, row: usize, matter: &str, tally: &mut Tally) -> bool {
        let name = &self.member.name;
        let question = if !disputed.is_empty() {
            let text = format!("{name} was edited here: {}. Which is right?", text::sample(disputed.iter(), 4));
            Question::row(row, matter, text)
        } else if has_undated {
            Question::row(row, matter, format!("The file replaces details of {name} that no import gave."))
                .assuming("file")
        } else {
            return true;
        };
        let question = question.choice("file", "Take the file's").choice("keep", "Keep what is here");
        tally.ask(question).is_some_and(|answer| answer == "file")
    }

    pub fn take_ids(&mut self, entry: &MemberRow) {
        let is_foreign = |source: &str, id: &str| source != OWN_EXPORT.id || self.member.id != id;
        for (&source, id) in entry.ids.iter().filter(|(source, id)| is_foreign(source, id)) {
            let own = self.details.source_ids.entry(source.to_owned()).or_default();
            if own.len() < id.len() || unpadded(own) != unpadded(id) {
                own.clone_from(id);
            }
        }
    }
}
