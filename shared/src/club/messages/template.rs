//! Text with merge fields. It is parsed once, so nothing that fills a field is ever read as one.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Name,
    FirstName,
    Members,
    Club,
    Balance,
    PayLink,
    Lines,
    WaiverLink,
}

impl Field {
    /// The fields that an admin may write.
    pub const TYPED: [Self; 6] = [Self::Name, Self::FirstName, Self::Members, Self::Club, Self::Balance, Self::PayLink];

    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::FirstName => "first_name",
            Self::Members => "members",
            Self::Club => "club",
            Self::Balance => "balance",
            Self::PayLink => "pay_link",
            Self::Lines => "lines",
            Self::WaiverLink => "waiver_link",
        }
    }

    fn among(fields: impl IntoIterator<Item = Self>, typed: &str) -> Option<Self> {
        let typed = text::name_key(typed);
        fields.into_iter().find(|field| text::name_key(field.name()) == typed)
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{{{}}}}}", self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Text(String),
    Field(Field),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(Vec<Part>);

impl Template {
    /// Reads what an admin wrote.
    pub fn parse(typed: &str) -> Result<Self> {
        let template = Self::read(typed, |name| Field::among(Field::TYPED, name).map(Part::Field))?;
        for part in &template.0 {
            let Part::Text(words) = part else { continue };
            let mut braced = words.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            if let Some(field) = braced.find_map(|name| Field::among(Field::TYPED, name)) {
                return Err(Error::invalid(format!("A merge field needs two braces on each side. Write {field}.")));
            }
        }
        Ok(template)
    }

    /// The product's own wording. Each of `values` fills the `{{name}}` given with it, as plain text.
    pub fn with(wording: &'static str, values: &[(&str, &str)]) -> Result<Self> {
        let fields = || Field::TYPED.into_iter().chain([Field::Lines, Field::WaiverLink]);
        Self::read(wording, |name| match values.iter().find(|(key, _)| *key == name) {
            Some((_, value)) => Some(Part::Text((*value).to_owned())),
            None => Field::among(fields(), name).map(Part::Field),
        })
    }

    fn read(mut rest: &str, part_named: impl Fn(&str) -> Option<Part>) -> Result<Self> {
        let mut parts = Vec::new();
        while let Some((before, opened)) = rest.split_once("{{") {
            let (name, after) = opened.split_once("}}").ok_or_else(|| refusal("A {{ is never closed with }}."))?;
            let part = part_named(name).filter(|_| !name.contains(['{', '}'])).ok_or_else(|| {
                refusal(&format!("There is no merge field {{{{{}}}}}.", name.chars().take(40).collect::<String>()))
            })?;
            parts.extend([Part::Text(before.to_owned()), part]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        parts.retain(|part| !matches!(part, Part::Text(words) if words.is_empty()));
        Ok(Self(parts))
    }

    pub fn has(&self, field: Field) -> bool {
        self.0.contains(&Part::Field(field))
    }

    pub fn fill(&self, value: impl Fn(Field) -> String) -> String {
        let filled = self.0.iter().map(|part| match part {
            Part::Text(words) => words.clone(),
            Part::Field(field) => value(*field),
        });
        filled.collect()
    }
}

impl Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fill(|field| field.to_string()))
    }
}

fn refusal(problem: &str) -> Error {
    let fields = Field::TYPED.map(|field| field.to_string()).join(", ");
    Error::invalid(format!("{problem} The merge fields are {fields}."))
}
