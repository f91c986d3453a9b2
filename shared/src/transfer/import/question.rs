//! What a file leaves open, as data, and a person's answers. Nothing is imported while a question is open.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::formats::sheet;
use crate::formats::sheet::{Ambiguity, DateOrder, DecimalMark};
use crate::{Error, Result};

/// Keeps the upload's record within what the store takes.
const MAX_ANSWERS: usize = 2_000;
const MAX_ANSWER_LENGTH: usize = 60;
const MAX_CLUB_LENGTH: usize = 200;
const WORD_LENGTH: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub topic: Topic,
    pub text: String,
    pub choices: Vec<Choice>,
    /// What holds unless a person says otherwise. A question that has this is only a doubt.
    pub assumed: Option<String>,
    pub answer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// A `matter` is one word for a kind of question, such as `status`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Topic {
    /// Which column holds the field with this label.
    Missing(String),
    Column(usize),
    /// Which club to take from a list of many.
    Club,
    DateOrder,
    DecimalMark,
    /// What a word means, wherever it stands.
    Word {
        matter: String,
        word: String,
    },
    /// One answer for each question of a kind that has none of its own.
    Every {
        matter: String,
    },
    Row {
        row: usize,
        matter: String,
    },
}

/// A person's corrections, and their answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The label of the field in a column.
    pub columns: BTreeMap<usize, String>,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// The club to take from a list that covers many.
    pub only_club: Option<String>,
    /// About words and rows, by [`Topic::key`].
    pub answers: BTreeMap<String, String>,
    /// Rows to leave out.
    pub skipped: BTreeSet<usize>,
}

impl Topic {
    /// What an answer is filed under: `status:gold`, `parent1:12`.
    pub fn key(&self) -> String {
        match self {
            Self::Missing(label) => format!("missing:{}", sheet::key(label)),
            Self::Column(column) => format!("column:{column}"),
            Self::Club => "club".to_owned(),
            Self::DateOrder => "date-order".to_owned(),
            Self::DecimalMark => "decimal-mark".to_owned(),
            Self::Word { matter, word } => format!("{matter}:{word}"),
            Self::Every { matter } => matter.clone(),
            Self::Row { row, matter } => format!("{matter}:{row}"),
        }
    }

    pub(super) fn matter(&self) -> Option<&str> {
        match self {
            Self::Word { matter, .. } | Self::Row { matter, .. } | Self::Every { matter } => Some(matter),
            _ => None,
        }
    }
}

impl Question {
    pub(super) fn new(topic: Topic, text: impl Into<String>) -> Self {
        Self { topic, text: text.into(), choices: Vec::new(), assumed: None, answer: None }
    }

    /// Spellings that differ only in case, accents and spacing are one word.
    pub(super) fn word(matter: &str, cell: &str, text: impl Into<String>) -> Self {
        let key = Some(text::name_key(cell)).filter(|key| !key.is_empty()).unwrap_or_else(|| hex::encode(cell));
        Self::new(Topic::Word { matter: matter.to_owned(), word: key.chars().take(WORD_LENGTH).collect() }, text)
    }

    pub(super) fn row(row: usize, matter: &str, text: impl Into<String>) -> Self {
        Self::new(Topic::Row { row, matter: matter.to_owned() }, text)
    }

    pub fn of_ambiguity(ambiguity: Ambiguity, text: impl Into<String>) -> Self {
        match ambiguity {
            Ambiguity::DateOrder => Self::new(Topic::DateOrder, text)
                .choice("day-first", "3 April: day first")
                .choice("month-first", "4 March: month first"),
            Ambiguity::DecimalMark => Self::new(Topic::DecimalMark, text)
                .choice("point", "A point: 1,250.50")
                .choice("comma", "A comma: 1.250,50"),
        }
    }

    pub fn choice(mut self, value: impl Into<String>, label: impl Into<String>) -> Self {
        self.choices.push(Choice { value: value.into(), label: label.into() });
        self
    }

    pub(super) fn assuming(self, value: impl Into<String>) -> Self {
        Self { assumed: Some(value.into()), ..self }
    }

    pub fn is_open(&self) -> bool {
        self.answer.is_none() && self.assumed.is_none()
    }

    /// An answer that is not among the choices opens the question, so that a slip is never taken for consent.
    pub(super) fn answered_from(mut self, options: &Options) -> Self {
        let is_choice = |given: &&String| self.choices.iter().any(|choice| choice.value == **given);
        let own = options.answers.get(&self.topic.key());
        let general = self.topic.matter().and_then(|matter| options.answers.get(matter));
        self.answer = own.or(general).filter(is_choice).cloned();
        self.assumed.take_if(|_| own.is_some() && self.answer.is_none());
        self
    }
}

impl Options {
    /// Takes `KEY=CHOICE`, where the key is a [`Topic::key`]. Without a choice, the answer is withdrawn.
    pub fn answer(&mut self, given: &str) -> Result<()> {
        let unclear = || Error::invalid(format!("{} is not an answer to a question.", sheet::quoted(given)));
        let (key, value) = given.split_once('=').ok_or_else(unclear)?;
        let value = Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        let most = if key == Topic::Club.key() { MAX_CLUB_LENGTH } else { MAX_ANSWER_LENGTH };
        if [key, value.as_deref().unwrap_or_default()].iter().any(|text| text.chars().count() > most) {
            return Err(Error::invalid(format!("That answer is too long. Keep it to {most} characters.")));
        }
        let named = serde_json::Value::from(value.clone());
        if key == Topic::Club.key() {
            self.only_club = value;
        } else if key == Topic::DateOrder.key() {
            self.date_order = serde_json::from_value(named).map_err(|_| unclear())?;
        } else if key == Topic::DecimalMark.key() {
            self.decimal_mark = serde_json::from_value(named).map_err(|_| unclear())?;
        } else if let Some(column) = key.strip_prefix("column:") {
            let column = column.parse().ok().filter(|column| *column < sheet::MAX_COLUMNS).ok_or_else(unclear)?;
            self.columns.remove(&column);
            self.columns.extend(value.map(|label| (column, label)));
        } else {
            self.answers.remove(key);
            self.answers.extend(value.map(|value| (key.to_owned(), value)));
        }
        self.check_size()
    }

    pub fn skip(&mut self, row: usize) -> Result<()> {
        self.skipped.insert(row);
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.answers.len() + self.skipped.len() > MAX_ANSWERS {
            return Err(Error::too_large("A file can have 2,000 answers. Answer a whole kind at once, or split it."));
        }
        Ok(())
    }
}
