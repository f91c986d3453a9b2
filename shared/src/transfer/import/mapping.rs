//! What each column of a file means: guessed from its heading, unless a person has said.

use std::collections::BTreeMap;

use super::{Options, Subject};
use crate::base::text;
use crate::formats::sheet;
use crate::formats::sheet::{Question, Row, Sheet};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Ignore,
    OwnId,
    SourceId,
    Person(Part),
    /// The first or second parent.
    Parent(u8, Part),
    Birthday,
    /// A part of the address, in the order in which they are written.
    Address(u8),
    Status,
    Archived,
    Plan,
    Joined,
    FencingId,
    Waiver,
    Groups,
    Family,
    Relatives,
    Subscribed,
    Club,
    Custom,
    ChargeId,
    DonorId,
    Date,
    Time,
    Zone,
    Amount,
    Refunded,
    Currency,
    Kind,
    Direction,
    RefersTo,
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Name,
    FirstName,
    LastName,
    Email,
    Phone,
}

/// A field, its label, and the keys of the headings that mean it, best first.
pub(super) struct Meaning(pub Field, pub &'static str, pub &'static str);

/// A system that people export from, and the keys of the headings by which its files are known.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) id: &'static str,
    pub label: &'static str,
    signatures: &'static [&'static str],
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

    fn meaning(&self, key: &str) -> Option<(Field, usize)> {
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

    fn label(&self, field: Field) -> &'static str {
        self.meanings.iter().find(|meaning| meaning.0 == field).map_or("", |meaning| meaning.1)
    }
}

pub struct Mapping {
    pub source: &'static Source,
    vocabulary: &'static Vocabulary,
    fields: Vec<Field>,
}

impl Field {
    fn takes_many_columns(self) -> bool {
        matches!(self, Self::Ignore | Self::SourceId | Self::Groups | Self::Club | Self::Custom)
    }
}

impl Mapping {
    pub fn new(subject: Subject, sheet: &Sheet, options: &Options) -> Result<Self> {
        let vocabulary = subject.vocabulary();
        let keys: Vec<String> = sheet.header.iter().map(|heading| sheet::key(heading)).collect();
        let fits = |signature: &&str| signature.split_whitespace().all(|key| keys.iter().any(|own| own == key));
        let source = vocabulary.sources.iter().find(|source| source.signatures.iter().any(fits));
        let source = source.unwrap_or(&SPREADSHEET);

        let mut fields: Vec<Field> = keys.iter().map(|key| (vocabulary.leftover)(key)).collect();
        let mut taken = BTreeMap::new();
        for (&column, label) in options.columns.range(..keys.len()) {
            let field = named(vocabulary, label)?;
            if let Some(other) = taken.insert(field, column).filter(|_| !field.takes_many_columns()) {
                let [first, second] = [other, column].map(|column| sheet::quoted(&sheet.header[column]));
                let label = vocabulary.label(field);
                return Err(Error::invalid(format!("{first} and {second} are both {label}. Choose one of them.")));
            }
            fields[column] = field;
        }
        let open = keys.iter().enumerate().filter(|(column, _)| !options.columns.contains_key(column));
        let guess = |key: &String| source.meaning(key).or_else(|| vocabulary.guess(key));
        let mut guesses: Vec<_> = open.filter_map(|(column, key)| Some((guess(key)?, column))).collect();
        guesses.sort_unstable();
        for ((field, _), column) in guesses {
            if taken.insert(field, column).is_none() || field.takes_many_columns() {
                fields[column] = field;
            }
        }
        Ok(Self { source, vocabulary, fields })
    }

    /// What each column is read as.
    pub fn labels(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| self.vocabulary.label(*field))
    }

    pub(super) fn columns(&self, field: Field) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(move |&column| self.fields[column] == field)
    }

    pub(super) fn column(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|own| *own == field)
    }

    pub(super) fn required(&self, sheet: &Sheet, field: Field) -> Result<usize> {
        self.column(field).ok_or_else(|| {
            let headings = text::sample(sheet.header.iter().map(|heading| sheet::quoted(heading)), 12);
            let label = self.vocabulary.label(field);
            Question::Column.ask(format!("No column is read as {label}: the headings are {headings}. Say which it is."))
        })
    }

    /// Empty also where people write that there is no value.
    pub(super) fn cell<'a>(&self, row: &'a Row, field: Field) -> &'a str {
        const NOTHING: [&str; 8] = ["-", "--", "?", "n/a", "#n/a", "none", "null", "unknown"];
        let cell = row.get(self.column(field));
        let is_word = matches!(field, Field::Person(Part::Name | Part::FirstName | Part::LastName));
        if !is_word && NOTHING.iter().any(|nothing| cell.eq_ignore_ascii_case(nothing)) { "" } else { cell }
    }

    /// The whole name from two columns, or else from one.
    pub(super) fn name(&self, row: &Row, whose: impl Fn(Part) -> Field) -> String {
        let [whole, first, last] =
            [Part::Name, Part::FirstName, Part::LastName].map(|part| self.cell(row, whose(part)));
        match (whole, first, last) {
            (_, "", "") => whole.to_owned(),
            // "Name" beside "Surname" is the given name.
            (_, "", _) if !whole.contains(last) => format!("{whole} {last}").trim().to_owned(),
            (_, "", _) | (_, _, "") if !whole.is_empty() => whole.to_owned(),
            _ => format!("{first} {last}").trim().to_owned(),
        }
    }
}

fn named(vocabulary: &Vocabulary, label: &str) -> Result<Field> {
    let meaning = vocabulary.meanings.iter().find(|meaning| sheet::key(meaning.1) == sheet::key(label));
    meaning.map(|meaning| meaning.0).ok_or_else(|| {
        let labels: Vec<&str> = vocabulary.meanings.iter().map(|meaning| meaning.1).collect();
        Error::invalid(format!("There is no field {}. Use one of: {}.", sheet::quoted(label), labels.join(", ")))
    })
}

/// `Yes`, `false`, `1` and the like. `None` for an empty cell.
pub(super) fn yes_or_no(cell: &str) -> Result<Option<bool>> {
    match sheet::key(cell.trim_end_matches(".0")).as_str() {
        "" => Ok(None),
        "yes" | "y" | "true" | "1" | "x" | "subscribed" => Ok(Some(true)),
        "no" | "n" | "false" | "0" | "unsubscribed" => Ok(Some(false)),
        _ => Err(Error::invalid(format!("{} is neither yes nor no.", sheet::quoted(cell)))),
    }
}

/// Reads one cell that is not empty, and names its column in an error.
pub(super) fn read_cell<T>(
    (sheet, mapping, row): (&Sheet, &Mapping, &Row),
    field: Field,
    read: impl FnOnce(&str) -> Result<T>,
) -> Result<Option<T>> {
    let cell = Some(mapping.cell(row, field)).filter(|cell| !cell.is_empty());
    cell.map(read).transpose().map_err(|error| {
        let heading = mapping.column(field).map_or("", |column| &sheet.header[column]);
        error.within(format!("Column {}: ", sheet::quoted(heading)))
    })
}
