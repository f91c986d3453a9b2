//! What subjects derive about a member and keep beside them, so that a filter need not read the subject's records.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;

/// It is stored as a field of the member, so keys' functions can read it, and undo treats it as one value.
pub trait Fact: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// Names with their JSON, in the order of the names. One that no subject knows is kept as it is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<Box<str>, Value>")]
pub struct Facts(Vec<(Box<str>, Box<str>)>);

impl Facts {
    pub fn get<F: Fact>(&self) -> Option<F> {
        let (_, json) = self.0.iter().find(|(name, _)| **name == *F::NAME)?;
        serde_json::from_str(json).map_err(Error::from).ok()
    }

    /// `None` removes it.
    pub fn set<F: Fact>(&mut self, fact: Option<F>) {
        self.0.retain(|(name, _)| **name != *F::NAME);
        self.0.extend(fact.map(|fact| (F::NAME.into(), serde_json::json!(fact).to_string().into())));
        self.0.sort();
    }
}

impl From<BTreeMap<Box<str>, Value>> for Facts {
    fn from(facts: BTreeMap<Box<str>, Value>) -> Self {
        Self(facts.into_iter().map(|(name, value)| (name, value.to_string().into())).collect())
    }
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw = self.0.iter().map(|(name, json)| Ok((name, serde_json::from_str::<&RawValue>(json)?)));
        serializer.collect_map(raw.collect::<serde_json::Result<Vec<_>>>().map_err(S::Error::custom)?)
    }
}
