//! What an importer knows about headings, and about the systems that write them.

use super::column::{Column, Verdict};
use super::mapping::{Field, Mapping};
use crate::formats::sheet;
use crate::{Error, Result};

/// A field, its label, and the keys of the headings that mean it, best first.
pub(super) struct Meaning(pub Field, pub &'static str, pub &'static str);

/// A system that people export from, and the keys of the headings by which its files are known.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) id: &'static str,
    pub label: &'static str,
    pub(super) signatures: &'static [&'static str],
    /// Headings that mean something else in this source than elsewhere.
    idioms: &'static [(&'static str, Field)],
}

impl Source {
    pub(super) const fn new(id: &'static str, label: &'static str, signatures: &'static [&'static str]) -> Self {
        Self { id, label, signatures, idioms: &[] }
    }

    pub(super) const fn with_idioms(self, idioms: &'static [(&'static str, Field)]) -> Self {
        Self { idioms, ..self }
    }

    pub(super) fn meaning(&self, key: &str) -> Option<(Field, usize)> {
        self.idioms.iter().find(|(idiom, _)| *idiom == key).map(|(_, field)| (*field, 0))
    }
}

pub(crate) const OWN_EXPORT: Source = Source::new("club-office", "Club Office", &["clubofficeid"]);
pub(super) const SPREADSHEET: Source = Source::new("spreadsheet", "Spreadsheet", &[""]);

/// All that an importer knows about headings.
pub(super) struct Vocabulary {
    pub meanings: &'static [Meaning],
    /// The first that fits is the file's.
    pub sources: &'static [Source],
    /// The field and rank of a heading that no meaning lists.
    pub by_pattern: fn(&str) -> Option<(Field, usize)>,
    /// The field of a heading that means nothing, or that another column means better.
    pub leftover: fn(&str) -> Field,
    /// Sees each filled column that no person has chosen for.
    pub judge: fn(&Column, &Mapping) -> Verdict,
    /// A file needs one field of each list.
    pub needs: &'static [&'static [Field]],
    /// The headings of the preview's table.
    pub shown: &'static [&'static str],
}

impl Vocabulary {
    pub fn listed(&self, key: &str) -> Option<(Field, usize)> {
        self.meanings
            .iter()
            .find_map(|Meaning(field, _, keys)| Some((*field, keys.split_whitespace().position(|known| known == key)?)))
    }

    pub fn guess(&self, key: &str) -> Option<(Field, usize)> {
        self.listed(key).or_else(|| (self.by_pattern)(key))
    }

    pub fn label(&self, field: Field) -> &'static str {
        self.meanings.iter().find(|meaning| meaning.0 == field).map_or("", |meaning| meaning.1)
    }
}

pub(super) fn named(vocabulary: &Vocabulary, label: &str) -> Result<Field> {
    let meaning = vocabulary.meanings.iter().find(|meaning| sheet::key(meaning.1) == sheet::key(label));
    meaning.map(|meaning| meaning.0).ok_or_else(|| {
        let labels: Vec<&str> = vocabulary.meanings.iter().map(|meaning| meaning.1).collect();
        Error::invalid(format!("There is no field {}. Use one of: {}.", sheet::quoted(label), labels.join(", ")))
    })
}

/// Whether a folded text holds one of these words, which spaces divide.
pub(super) fn has_any_word(folded: &str, words: &str) -> bool {
    folded.split(' ').any(|own| words.split_whitespace().any(|word| word == own))
}
