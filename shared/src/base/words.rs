//! A sentence as data, so that a model and a person each read it in their own terms.

use super::{currency, id};

/// Joins text and [`Part`]s into [`Words`].
#[macro_export]
macro_rules! words {
    ($($part:expr),+ $(,)?) => { $crate::base::words::Words::default()$(.then($part))+ };
}

#[derive(Clone, Debug, Default)]
pub struct Words(Vec<Part>);

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Either {
        models: String,
        people: String,
    },
    /// A model reads minor units, which is what it must send; a person reads `$142.86`.
    Amount {
        minor_units: i64,
        currency: String,
    },
    /// A model needs the id too.
    Record {
        name: String,
        id: String,
    },
}

impl Part {
    /// As for an argument's name and its field's label, or for advice that names a tool.
    pub fn either(models: impl Into<String>, people: impl Into<String>) -> Self {
        Self::Either { models: models.into(), people: people.into() }
    }

    /// What a person has no use for, such as an id.
    pub fn for_models(text: impl Into<String>) -> Self {
        Self::either(text, "")
    }

    /// What the caller gave to name a record, in quotes. Where that is an id, a person picked it and never saw it.
    pub fn given(text: &str) -> Self {
        let quoted = format!("\"{text}\"");
        Self::either(&quoted, if id::has_prefix(text.trim()) { "that" } else { &quoted })
    }

    pub fn amount(minor_units: i64, currency: &str) -> Self {
        Self::Amount { minor_units, currency: currency.to_owned() }
    }

    pub fn record(name: &str, id: &str) -> Self {
        Self::Record { name: name.to_owned(), id: id.to_owned() }
    }
}

impl Words {
    /// The first few items, then how many more there are.
    pub fn sample(items: impl ExactSizeIterator<Item = impl Into<Self>>, most: usize) -> Self {
        let left_out = items.len().saturating_sub(most);
        let shown =
            items.take(most).map(Into::into).reduce(|all: Self, next| all.then(", ").then(next)).unwrap_or_default();
        if left_out == 0 { shown } else { shown.then(format!(" and {left_out} more")) }
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub fn for_models(&self) -> String {
        self.joined(|part| match part {
            Part::Text(text) | Part::Either { models: text, .. } => text.clone(),
            Part::Amount { minor_units, .. } => minor_units.to_string(),
            Part::Record { name, id } => format!("{name} ({id})"),
        })
    }

    pub fn for_people(&self) -> String {
        self.joined(|part| match part {
            Part::Text(text) | Part::Either { people: text, .. } | Part::Record { name: text, .. } => text.clone(),
            Part::Amount { minor_units, currency } => currency::format(*minor_units, currency),
        })
    }

    fn joined(&self, word: impl Fn(&Part) -> String) -> String {
        self.0.iter().map(word).collect::<String>().trim().to_owned()
    }
}

impl From<Part> for Words {
    fn from(part: Part) -> Self {
        Self(vec![part])
    }
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Part::Text(text).into()
    }
}

impl From<&str> for Words {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
