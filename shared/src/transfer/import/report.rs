//! The account of every row of an import.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::mapping::Field;
use super::question::{Choice, Options, Question, Topic};
use super::{Import, Mapping};
use crate::base::error::Kind;
use crate::formats::sheet::Ambiguity;
use crate::{Error, Result};

/// Further words wait until these are answered.
const MOST_FILE_QUESTIONS: usize = 300;
/// Fewer questions of a kind are quicker to answer one by one.
const FEWEST_ANSWERED_ALIKE: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// In the file's order.
    pub rejected: Vec<Rejected>,
    /// How many questions are open, about the file and about any row.
    pub open: usize,
    /// Those about the whole file, open ones first.
    pub questions: Vec<Question>,
    /// Doubtful ones first. Only a preview has any, and only those that it was asked for.
    pub rows: Vec<Reading>,
    /// Stands for what happens to each row.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
    /// As a spreadsheet numbers it.
    pub row: usize,
    pub reason: String,
}

/// One row, as it was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub row: usize,
    pub outcome: Outcome,
    /// Under [`super::Subject::shown`].
    pub cells: Vec<String>,
    /// What changes from what, or why the row is rejected.
    pub changes: Vec<String>,
    pub doubts: Vec<String>,
    pub questions: Vec<Question>,
}

/// In the order in which they need a person's eye.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    Rejected,
    /// It cannot be read until a question is answered.
    #[default]
    Waiting,
    Updated,
    Created,
    Unchanged,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Rejected => "Rejected",
            Self::Waiting => "Waiting",
            Self::Updated => "Updated",
            Self::Created => "Created",
            Self::Unchanged => "Unchanged",
        }
    }
}

impl Reading {
    pub fn is_open(&self) -> bool {
        self.questions.iter().any(Question::is_open)
    }

    fn is_doubtful(&self) -> bool {
        !self.questions.is_empty() || !self.doubts.is_empty()
    }
}

impl Report {
    pub fn changes_nothing(&self) -> bool {
        self.created + self.updated == 0
    }

    pub fn counts(&self) -> String {
        let Self { created, updated, unchanged, rejected, .. } = self;
        format!("{created} created, {updated} updated, {unchanged} unchanged, {} rejected", rejected.len())
    }

    pub fn open_questions(&self) -> impl Iterator<Item = &Question> {
        let about_rows = self.rows.iter().flat_map(|reading| &reading.questions);
        self.questions.iter().chain(about_rows).filter(|question| question.is_open())
    }

    /// Keeps only these places of the rows, and gives a name to those that could not be read.
    pub(super) fn narrow(&mut self, places: &Range<usize>, import: &Import, mapping: &Mapping) {
        self.rows.truncate(places.end);
        self.rows.drain(..places.start.min(self.rows.len()));
        for reading in self.rows.iter_mut().filter(|reading| reading.cells.is_empty()) {
            if let Ok(at) = import.sheet.rows.binary_search_by_key(&reading.row, |row| row.number) {
                reading.cells.push(mapping.name(&import.sheet.rows[at], Field::Person).chars().take(60).collect());
            }
        }
    }
}

pub(super) struct Tally<'a> {
    options: &'a Options,
    report: Report,
    questions: BTreeMap<Topic, Question>,
    rows: BTreeMap<usize, Reading>,
    outcomes: Sha256,
}

impl<'a> Tally<'a> {
    pub fn new(import: &'a Import, mapping: &Mapping) -> Self {
        let questions = mapping.questions.iter().map(|question| (question.topic.clone(), question.clone())).collect();
        let rows = import.sheet.rows.iter().map(|row| (row.number, Reading { row: row.number, ..Reading::default() }));
        let (report, outcomes) = Default::default();
        let mut tally = Self { options: &import.options, report, questions, rows: rows.collect(), outcomes };
        for row in import.sheet.rows.iter().filter(|row| import.options.skipped.contains(&row.number)) {
            tally.refuse(row.number, "You left this row out.".to_owned());
        }
        tally
    }

    /// The answer, or else what is assumed. `None` while the question is open.
    pub fn ask(&mut self, question: Question) -> Option<String> {
        let question = question.answered_from(self.options);
        let answer = question.answer.clone().or_else(|| question.assumed.clone());
        match question.topic {
            Topic::Row { row, .. } => self.reading(row).questions.push(question),
            _ => drop(self.questions.entry(question.topic.clone()).or_insert(question)),
        }
        answer
    }

    /// How the row was read, with the person's name first.
    pub fn show(&mut self, row: usize, cells: Vec<String>) {
        self.reading(row).cells = cells;
    }

    /// Lines such as `Email: a@example.org → b@example.org`.
    pub fn changes(&mut self, row: usize, lines: Vec<String>) {
        self.reading(row).changes.extend(lines);
    }

    /// Something to check, which brings the row to the top of the preview.
    pub fn doubt(&mut self, row: usize, text: impl Into<String>) {
        self.reading(row).doubts.push(text.into());
    }

    pub fn created(&mut self, row: usize) {
        self.report.created += 1;
        self.reading(row).outcome = Outcome::Created;
        self.outcomes.update(format!("{row} created\n"));
    }

    /// `what` names the record and all that would be overwritten in it.
    pub fn updated(&mut self, row: usize, what: &str) {
        self.report.updated += 1;
        self.reading(row).outcome = Outcome::Updated;
        self.outcomes.update(format!("{row} updated {what}\n"));
    }

    /// Something about a row that must be at the confirm as it was in the preview.
    pub fn must_not_change(&mut self, row: usize, fact: &str) {
        self.outcomes.update(format!("{row} relies on {fact}\n"));
    }

    pub fn unchanged(&mut self, row: usize) {
        self.report.unchanged += 1;
        self.reading(row).outcome = Outcome::Unchanged;
    }

    /// An ambiguity becomes a question, for which the row waits. Fails if the error is not the row's own fault.
    pub fn reject(&mut self, row: usize, error: Error) -> Result<()> {
        if error.kind == Kind::Internal {
            return Err(error);
        }
        match Ambiguity::of(&error) {
            Some(open) => drop(self.ask(Question::of_ambiguity(open, format!("Row {row}. {}", error.for_people())))),
            None => self.refuse(row, error.for_people()),
        }
        Ok(())
    }

    fn refuse(&mut self, row: usize, reason: String) {
        let reading = self.reading(row);
        (reading.outcome, reading.changes) = (Outcome::Rejected, vec![reason.clone()]);
        reading.questions.retain(|question| !question.is_open());
        self.report.rejected.push(Rejected { row, reason });
    }

    fn reading(&mut self, row: usize) -> &mut Reading {
        self.rows.entry(row).or_default()
    }

    pub fn finish(self) -> Report {
        let Self { options, mut report, questions, rows, outcomes } = self;
        report.rejected.sort_by_key(|rejected| rejected.row);
        report.rows = rows.into_values().collect();
        report.rows.sort_by_key(|reading| (!reading.is_open(), !reading.is_doubtful(), reading.outcome));
        report.questions = questions.into_values().collect();
        report.open = report.open_questions().count();
        let alike = for_whole_kinds(&report, options);
        report.questions.sort_by_key(|question| !question.is_open());
        report.questions.truncate(MOST_FILE_QUESTIONS);
        report.questions.extend(alike);
        Report { fingerprint: hex::encode(outcomes.finalize()), ..report }
    }
}

/// A way to answer many questions of one kind at once, with the choices that they have in common.
fn for_whole_kinds(report: &Report, options: &Options) -> Vec<Question> {
    let mut kinds = BTreeMap::<&str, Vec<&Question>>::new();
    for question in report.questions.iter().chain(report.rows.iter().flat_map(|reading| &reading.questions)) {
        if let Some(matter) = question.topic.matter() {
            kinds.entry(matter).or_default().push(question);
        }
    }
    let of_kind = |(matter, questions): (&str, Vec<&Question>)| {
        let first = questions.iter().find(|question| question.is_open()).unwrap_or(&questions[0]);
        let is_common =
            |choice: &&Choice| questions.iter().filter(|other| other.choices.contains(choice)).nth(1).is_some();
        let choices: Vec<Choice> = first.choices.iter().filter(is_common).cloned().collect();
        let answer = options.answers.get(matter).cloned();
        let is_wanted = answer.is_some() || questions.len() >= FEWEST_ANSWERED_ALIKE && !choices.is_empty();
        let text = format!("You can answer all {} questions like this one at once: {}", questions.len(), first.text);
        let topic = Topic::Every { matter: matter.to_owned() };
        is_wanted.then(|| Question { choices, answer, ..Question::new(topic, text).assuming("") })
    };
    kinds.into_iter().filter_map(of_kind).collect()
}
