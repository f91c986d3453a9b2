//! A subject's own fields of `match`, the argument by which actions choose people.

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Reader, arguments, schema};
use crate::Result;

/// Whether the person with this id fits.
pub type Test<'a> = Box<dyn Fn(&str) -> bool + Send + 'a>;

pub trait Criteria: DeserializeOwned + JsonSchema + Send + 'static {
    /// One for each of its fields that was given.
    fn tests(self, club: &Reader) -> impl Future<Output = Result<Vec<Test<'_>>>> + Send;
}

#[derive(Clone, Copy)]
pub struct Filter {
    schema: schema::Source,
    /// Takes all of the subjects' fields that were given, and picks its own.
    pub tests: for<'a> fn(Value, &'a Reader) -> BoxFuture<'a, Result<Vec<Test<'a>>>>,
}

impl Filter {
    pub const fn of<C: Criteria>() -> Self {
        Self {
            schema: schema::source::<C>,
            tests: |given, club| Box::pin(async move { arguments::typed::<C>(given)?.tests(club).await }),
        }
    }

    pub(super) fn properties(&self) -> serde_json::Map<String, Value> {
        schema::input(self.schema)["properties"].as_object().cloned().unwrap_or_default()
    }
}
