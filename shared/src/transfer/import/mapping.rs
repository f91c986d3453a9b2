//! What each column of a file means: judged by its heading and its cells, unless a person has said.

use std::collections::BTreeMap;

use super::Subject;
use super::column::{self, Column, Verdict};
use super::question::{Options, Question, Topic};
pub(crate) use super::vocabulary::OWN_EXPORT;
pub use super::vocabulary::Source;
use super::vocabulary::named;
pub(super) use super::vocabulary::{Meaning, SPREADSHEET, Vocabulary};
use crate::base::text;
use crate::formats::sheet;
use crate::formats::sheet::{Row, Sheet};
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
    Age,
    /// A part of the address, in the order in which they are written.
    Address(u8),
    Status,
    Archived,
    Plan,
    Joined,
    Left,
    FencingId,
    Waiver,
    Groups,
    Family,
    Relatives,
    YearGroups,
    Version,
    Subscribed,
    Unsubscribed,
    Club,
    Custom,
    ChargeId,
    DonorId,
    Date,
    Time,
    Zone,
    Amount,
    Refunded,
    RefundDate,
    Mode,
    Captured,
    Dispute,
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
    /// As in Spain.
    SecondSurname,
    Email,
    Phone,
}

pub struct Mapping {
    pub source: &'static Source,
    vocabulary: &'static Vocabulary,
    fields: Vec<Field>,
    /// Each field's columns, best first.
    columns: BTreeMap<Field, Vec<usize>>,
    /// Whether the headings are in a language that the importer knows: they gave it all that it needs.
    pub(super) is_familiar: bool,
    /// Whether the column of names mostly holds one word.
    pub(super) has_one_word_names: bool,
    pub(super) questions: Vec<Question>,
}

impl Field {
    /// Either all of them count, or they are equivalent and each row gives the best that it fills.
    fn takes_many_columns(self) -> bool {
        use Field::*;
        matches!(self, Ignore | SourceId | Groups | Club | Custom | Birthday | Subscribed | Unsubscribed)
            || matches!(self, Person(Part::Email | Part::Phone) | Parent(_, Part::Email | Part::Phone))
    }
}

impl Mapping {
    pub fn new(subject: Subject, sheet: &Sheet, options: &Options) -> Result<Self> {
        let vocabulary = subject.vocabulary();
        let keys: Vec<String> = sheet.header.iter().map(|heading| sheet::key(heading)).collect();
        let fits = |signature: &&str| signature.split_whitespace().all(|key| keys.iter().any(|own| own == key));
        let source = vocabulary.sources.iter().find(|source| source.signatures.iter().any(fits));
        let source = source.unwrap_or(&SPREADSHEET);
        let guesses: Vec<_> = keys.iter().map(|key| source.meaning(key).or_else(|| vocabulary.guess(key))).collect();
        let is_guessed = |field: &Field| guesses.iter().flatten().any(|(guess, _)| guess == field);
        let is_familiar = vocabulary.needs.iter().all(|any| any.iter().any(is_guessed));
        let (fields, columns, has_one_word_names, questions) = Default::default();
        let mut mapping = Self { source, vocabulary, fields, columns, is_familiar, has_one_word_names, questions };

        let mut chosen = BTreeMap::new();
        for (&column, label) in options.columns.range(..keys.len()) {
            chosen.insert(column, named(vocabulary, label)?);
        }
        mapping.check_choices(sheet, &chosen)?;
        let unchosen = (0..keys.len()).filter(|column| !chosen.contains_key(column));
        let mut unchosen: Vec<(usize, Column)> = unchosen
            .map(|at| {
                let heading = &sheet.header[at];
                let key = &keys[at];
                let cells = column::sample(sheet, at);
                (at, Column { heading, key, field: Field::Ignore, is_known: guesses[at].is_some(), cells, sheet, at })
            })
            .filter(|(_, column)| !column.cells.is_empty())
            .collect();
        // What the cells settle comes first, since it decides what is still missing.
        let mut claims = guesses;
        mapping.assign(&keys, &chosen, &claims);
        for (at, column) in &mut unchosen {
            column.field = mapping.fields[*at];
            if let Verdict::Is(field) = (vocabulary.judge)(column, &mapping) {
                claims[*at] = Some((field, usize::MAX));
            }
        }
        mapping.assign(&keys, &chosen, &claims);
        let names = mapping.column(Field::Person(Part::Name)).map(|at| column::sample(sheet, at)).unwrap_or_default();
        let is_one_word = |name: &&&str| !name.contains([' ', ',']);
        mapping.has_one_word_names = names.iter().filter(is_one_word).count() * 2 > names.len();
        for (at, column) in &mut unchosen {
            column.field = mapping.fields[*at];
            match (vocabulary.judge)(column, &mapping) {
                Verdict::MayBe(field, what) => mapping.ask_about(column, field, what, column.cells[0]),
                Verdict::MayHold(field, what, cell) => mapping.ask_about(column, field, what, &cell),
                Verdict::Stands | Verdict::Is(_) => {}
            }
        }
        for field in
            vocabulary.needs.iter().filter(|any| !any.iter().any(|field| mapping.has(*field))).collect::<Vec<_>>()
        {
            let topic = Topic::Missing(vocabulary.label(field[0]).to_owned());
            mapping.questions.push(Question::new(topic, mapping.lacks(sheet, field[0])));
        }
        Ok(mapping)
    }

    fn check_choices(&self, sheet: &Sheet, chosen: &BTreeMap<usize, Field>) -> Result<()> {
        let mut taken = BTreeMap::new();
        for (&column, &field) in chosen.iter().filter(|(_, field)| !field.takes_many_columns()) {
            if let Some(other) = taken.insert(field, column) {
                let [first, second] = [other, column].map(|column| sheet::quoted(&sheet.header[column]));
                let label = self.vocabulary.label(field);
                return Err(Error::invalid(format!("{first} and {second} are both {label}. Choose one of them.")));
            }
        }
        Ok(())
    }

    /// A person's choice outranks every claim.
    fn assign(&mut self, keys: &[String], chosen: &BTreeMap<usize, Field>, claims: &[Option<(Field, usize)>]) {
        let ranked = claims.iter().enumerate().map(|(column, claim)| match (chosen.get(&column), claim) {
            (Some(field), _) => (0, 0, column, *field),
            (None, Some((field, rank))) => (1, *rank, column, *field),
            (None, None) => (2, 0, column, (self.vocabulary.leftover)(&keys[column])),
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        (self.fields, self.columns) = (vec![Field::Ignore; keys.len()], BTreeMap::new());
        for (_, _, column, field) in ranked {
            let is_free = field.takes_many_columns() || !self.has(field);
            self.fields[column] = if is_free { field } else { (self.vocabulary.leftover)(&keys[column]) };
            self.columns.entry(self.fields[column]).or_default().push(column);
        }
    }

    fn ask_about(&mut self, column: &Column, field: Field, what: &str, example: &str) {
        const NAMES: [Field; 4] = [
            Field::Person(Part::Name),
            Field::Person(Part::FirstName),
            Field::Person(Part::LastName),
            Field::Parent(0, Part::Name),
        ];
        let at = column.at;
        let heading = if column.heading.is_empty() { (at + 1).to_string() } else { sheet::quoted(column.heading) };
        let text = format!("The column {heading} holds {what}, such as {}. What is it?", sheet::quoted(example));
        let mut fields = vec![field];
        // Cells cannot tell one kind of name from another.
        if NAMES.contains(&field) || field == Field::Parent(1, Part::Name) {
            fields.extend(NAMES.into_iter().filter(|name| *name != field));
        }
        if !fields.contains(&column.field) {
            fields.push(column.field);
        }
        let labels = fields.into_iter().map(|field| self.vocabulary.label(field)).filter(|label| !label.is_empty());
        let question =
            labels.fold(Question::new(Topic::Column(at), text), |question, label| question.choice(label, label));
        self.questions.push(question);
    }

    /// Whether it has all that the importer needs.
    pub(super) fn is_complete(&self) -> bool {
        !self.questions.iter().any(|question| matches!(question.topic, Topic::Missing(_)))
    }

    /// What each column is read as.
    pub fn labels(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| self.vocabulary.label(*field))
    }

    pub(super) fn field(&self, column: usize) -> Field {
        self.fields[column]
    }

    /// Best first.
    pub(super) fn columns(&self, field: Field) -> impl Iterator<Item = usize> {
        self.columns.get(&field).into_iter().flatten().copied()
    }

    pub(super) fn column(&self, field: Field) -> Option<usize> {
        self.columns(field).next()
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.columns.contains_key(&field)
    }

    pub(super) fn required(&self, sheet: &Sheet, field: Field) -> Result<usize> {
        self.column(field).ok_or_else(|| Error::invalid(self.lacks(sheet, field)))
    }

    fn lacks(&self, sheet: &Sheet, field: Field) -> String {
        let headings = text::sample(sheet.header.iter().map(|heading| sheet::quoted(heading)), 12);
        format!("No column is read as {}: the headings are {headings}. Say which it is.", self.vocabulary.label(field))
    }

    /// The field's columns that the row fills, best first, with their cells.
    pub(super) fn filled<'a>(&self, row: &'a Row, field: Field) -> impl Iterator<Item = (usize, &'a str)> {
        // Null is a surname.
        let is_word = matches!(field, Field::Person(Part::Name | Part::FirstName | Part::LastName));
        let is_filled =
            move |cell: &str| if is_word { cell.contains(char::is_alphanumeric) } else { !is_nothing(cell) };
        self.columns(field).map(|column| (column, row.get(column))).filter(move |(_, cell)| is_filled(cell))
    }

    /// Empty also where people write that there is no value.
    pub(super) fn cell<'a>(&self, row: &'a Row, field: Field) -> &'a str {
        self.filled(row, field).next().map_or("", |(_, cell)| cell)
    }

    /// The whole name, given name first, from whichever columns hold its parts.
    pub(super) fn name(&self, row: &Row, whose: impl Fn(Part) -> Field) -> String {
        let [whole, first, last, second] =
            [Part::Name, Part::FirstName, Part::LastName, Part::SecondSurname].map(|part| self.cell(row, whose(part)));
        let holds = |part: &str| {
            let (whole, part) = (text::fold(whole), text::fold(part));
            whole != part && format!(" {whole} ").contains(&format!(" {part} "))
        };
        let parts = match (first, last) {
            ("", "") => [whole, "", second],
            // "Name" is the given name beside "Surname", and the surname beside "Vorname".
            ("", _) if !holds(last) => [whole, last, second],
            (_, "") if !holds(first) => [first, whole, second],
            ("", _) | (_, "") => [whole, "", ""],
            _ => [first, last, second],
        };
        text::one_line(&parts.join(" "))
    }
}

/// Whether a cell is empty, or is a way of writing that there is no value.
pub(super) fn is_nothing(cell: &str) -> bool {
    const WORDS: &str = "n/a #n/a n.a. none null unknown unspecified tbc tbd k.a. unbekannt keine inconnu inconnue \
        aucun néant desconocido desconocida ninguno";
    cell.chars().all(|character| "-–—?.".contains(character))
        || cell.len() < 12 && WORDS.split_whitespace().any(|word| cell.eq_ignore_ascii_case(word))
        || sheet::is_no_date(cell)
}

/// `Yes`, `nein`, `1` and the like. `None` for any other word.
pub(super) fn yes_or_no(cell: &str) -> Option<bool> {
    const YES: &str = "yes y true 1 x ja j wahr oui vrai si verdadero sim tak ✓ ✔";
    const NO: &str = "no n false 0 nein falsch non faux falso nao nee nej nie ✗ ✘";
    let key = sheet::key(cell.trim_end_matches(".0"));
    let is_in = |words: &str| words.split(' ').any(|word| word == key || word == cell);
    is_in(YES).then_some(true).or_else(|| is_in(NO).then_some(false))
}

/// Reads one cell that is not empty, and names its column in an error.
pub(super) fn read_cell<T>(
    (sheet, mapping, row): (&Sheet, &Mapping, &Row),
    field: Field,
    read: impl FnOnce(&str) -> Result<T>,
) -> Result<Option<T>> {
    let Some((column, cell)) = mapping.filled(row, field).next() else { return Ok(None) };
    read(cell).map(Some).map_err(|error| in_column(sheet, column, error))
}

pub(super) fn in_column(sheet: &Sheet, column: usize, error: Error) -> Error {
    error.within(format!("Column {}: ", sheet::quoted(&sheet.header[column])))
}
