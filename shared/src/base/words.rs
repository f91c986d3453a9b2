//! A sentence as data, so that a model and a person each read it in their own terms.

use super::currency;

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

    pub fn amount(minor_units: i64, currency: &str) -> Self {
        Self::Amount { minor_units, currency: currency.to_owned() }
    }

    pub fn record(name: &str, id: &str) -> Self {
        Self::Record { name: name.to_owned(), id: id.to_owned() }
    }
}

impl Words {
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
