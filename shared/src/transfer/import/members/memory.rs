//! What earlier imports gave a member, so that a later one can tell a person's edit from its own work.
//!
//! It is kept as digests, so it is small and holds no name or address.

use std::collections::BTreeMap;

use sha2::{Digest as _, Sha256};

use super::values::FieldValue;
use crate::base::text;

const MARK_BYTES: usize = 6;
const ROW: &str = "row";
const KNOWN_AS: &str = "known as";

pub(super) struct Memory(pub BTreeMap<String, String>);

/// Something that an import does once. If it is no longer so, a person has undone it.
#[derive(Clone, Copy)]
pub(super) enum Deed<'a> {
    /// By the group's name.
    Grouped(&'a str),
    /// By the relative's id.
    Linked(&'a str),
    /// By the address.
    Unsubscribed(&'a str),
}

/// A trip through a spreadsheet may alter spaces, line ends and apostrophes, and a Mac may split accents from
/// their letters. None of that alters the mark.
pub(super) fn mark(text: &str) -> String {
    let mut digest = Sha256::new();
    for character in text::one_line(text).chars() {
        match character {
            '’' => digest.update("'"),
            '\u{300}'..='\u{36f}' => digest.update("\0"),
            '\u{c0}'..='\u{24f}' => {
                digest.update(format!("{}\0", deunicode::deunicode_char(character).unwrap_or_default()))
            }
            _ => digest.update(character.encode_utf8(&mut [0; 4])),
        }
    }
    hex::encode(&digest.finalize()[..MARK_BYTES])
}

pub(super) fn name_mark(name: &str) -> String {
    mark(&text::name_key(name))
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The mark of what an import last gave for the value's field.
    pub fn given(&self, value: &FieldValue) -> Option<&String> {
        self.0.get(&value.key())
    }

    pub fn give(&mut self, value: &FieldValue) {
        self.0.insert(value.key(), mark(&value.text()));
    }

    pub fn has_done(&self, deed: Deed) -> bool {
        self.0.contains_key(&deed.key())
    }

    /// Returns whether this is the first time.
    pub fn note(&mut self, deed: Deed) -> bool {
        self.0.insert(deed.key(), String::new()).is_none()
    }

    /// The marks of the row that was last about them, and of the name in it.
    pub fn last_row(&self) -> (Option<&String>, Option<&String>) {
        (self.0.get(ROW), self.0.get(KNOWN_AS))
    }

    pub fn note_row(&mut self, row_mark: String, name: &str) {
        self.0.extend([(ROW.to_owned(), row_mark), (KNOWN_AS.to_owned(), name_mark(name))]);
    }

    /// The mark of the id of the parent whom a file called so.
    pub fn parent_called(&self, name: &str) -> Option<&String> {
        self.0.get(&format!("parent {}", name_mark(name)))
    }

    pub fn note_parent(&mut self, name: &str, id: &str) {
        self.0.insert(format!("parent {}", name_mark(name)), mark(id));
    }
}

impl Deed<'_> {
    fn key(self) -> String {
        match self {
            Self::Grouped(name) => format!("group {}", name_mark(name)),
            Self::Linked(id) => format!("link {}", mark(id)),
            Self::Unsubscribed(email) => format!("opt-out {}", mark(email)),
        }
    }
}
