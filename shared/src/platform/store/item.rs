//! Items and writes, without regard to the kind of record that they hold.

use std::collections::HashMap;
use std::sync::Arc;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Deserialize, Serialize};

use super::table::attribute;
use super::{FIRST_FORMAT, FORMAT_VERSION, Record, Stored, Table};
use crate::{Error, Result};

/// Kinds that start with this belong to the roster, which functions keep in memory.
pub const ROSTER_PREFIX: &str = "roster#";
/// Below DynamoDB's 400 KB, with room for the key.
pub const MAX_DOCUMENT_BYTES: usize = 380_000;
const MAX_SORT_KEY_BYTES: usize = 1024;

pub(super) type Attributes = HashMap<String, AttributeValue>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub table: Table,
    pub partition: String,
    pub sort: String,
}

impl Key {
    pub fn in_roster(&self) -> bool {
        self.sort.starts_with(ROSTER_PREFIX)
    }

    /// The [`Record::KIND`] of what it holds.
    pub fn kind(&self) -> &str {
        let start = if self.in_roster() { ROSTER_PREFIX.len() } else { 0 };
        &self.sort[..self.sort[start..].find('#').map_or(self.sort.len(), |length| start + length)]
    }

    /// The record's id, if it is of this kind.
    pub fn id_as<T: Record>(&self) -> Option<&str> {
        self.sort.strip_prefix(T::KIND)?.strip_prefix('#')
    }

    /// DynamoDB refuses longer keys, and an id that a caller made up can be any length.
    pub(super) fn is_storable(&self) -> bool {
        self.sort.len() <= MAX_SORT_KEY_BYTES && self.partition.len() <= MAX_SORT_KEY_BYTES
    }

    pub(super) fn attributes(&self) -> Attributes {
        HashMap::from([
            (attribute::PARTITION.to_owned(), AttributeValue::S(self.partition.clone())),
            (attribute::SORT.to_owned(), AttributeValue::S(self.sort.clone())),
        ])
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub key: Key,
    pub version: u64,
    pub format: u32,
    /// The record as JSON. A deleted roster item stays without one, so that caches learn of the deletion.
    pub document: Option<Arc<str>>,
    /// Unix seconds.
    pub expires: Option<i64>,
    /// For a roster item, the tenant's revision that last wrote it.
    pub revision: Option<u64>,
}

impl Item {
    pub(super) fn decode(table: Table, mut attributes: Attributes) -> Result<Self> {
        let format: Option<u32> = read_number(&attributes, attribute::FORMAT);
        let Some(format @ FIRST_FORMAT..=FORMAT_VERSION) = format else {
            return Err(Error::internal(format_args!("an item has format {format:?}, which this release cannot read")));
        };
        let mut text = |name| match attributes.remove(name) {
            Some(AttributeValue::S(text)) => Some(text),
            _ => None,
        };
        let partition = text(attribute::PARTITION).unwrap_or_default();
        Ok(Self {
            key: Key { table, partition, sort: text(attribute::SORT).unwrap_or_default() },
            document: text(attribute::DOCUMENT).map(Arc::from),
            format,
            version: read_number(&attributes, attribute::VERSION).unwrap_or_default(),
            expires: read_number(&attributes, attribute::EXPIRES),
            revision: read_number(&attributes, attribute::REVISION),
        })
    }

    pub(super) fn is_live(&self, now: i64) -> bool {
        self.document.is_some() && self.expires.is_none_or(|expires| expires > now)
    }

    pub fn parse<T: Record>(&self) -> Result<Stored<T>> {
        Stored::parse(self)
    }
}

/// What a write must find, or else its whole transaction fails. An expired item counts as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    Anything,
    Absent,
    Version(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Put {
        document: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expires: Option<i64>,
        #[serde(default = "first_format", skip_serializing_if = "is_first_format")]
        format: u32,
    },
    Delete,
    /// Changes nothing, but holds the transaction to the expectation.
    Check,
}

fn first_format() -> u32 {
    FIRST_FORMAT
}

fn is_first_format(format: &u32) -> bool {
    *format == FIRST_FORMAT
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub key: Key,
    pub expect: Expect,
    pub operation: Operation,
    /// The version that the item has afterwards. Random, so that no version ever comes back.
    pub version: u64,
    /// Set on roster writes as they are committed.
    #[serde(skip)]
    pub revision: Option<u64>,
}

impl Write {
    pub fn new(key: Key, expect: Expect, operation: Operation) -> Self {
        Self { key, expect, operation, version: rand::random_range(1..1 << 53), revision: None }
    }

    /// Deletes whatever the key holds.
    pub fn discard(key: Key) -> Self {
        Self::new(key, Expect::Anything, Operation::Delete)
    }

    pub fn document(&self) -> Option<&str> {
        match &self.operation {
            Operation::Put { document, .. } => Some(document),
            Operation::Delete | Operation::Check => None,
        }
    }

    pub fn format(&self) -> u32 {
        if let Operation::Put { format, .. } = self.operation { format } else { FIRST_FORMAT }
    }

    /// What a read would find afterwards.
    pub fn outcome(&self) -> Item {
        let expires = if let Operation::Put { expires, .. } = self.operation { expires } else { None };
        let document = self.document().map(Arc::from);
        Item {
            key: self.key.clone(),
            version: self.version,
            format: self.format(),
            document,
            expires,
            revision: self.revision,
        }
    }

    /// The whole item to store, or `None` if this write stores nothing.
    pub(super) fn item(&self) -> Option<Attributes> {
        let mut item = self.key.attributes();
        let mut set = |name: &str, value| item.insert(name.to_owned(), value);
        match &self.operation {
            Operation::Put { document, expires, .. } => {
                set(attribute::DOCUMENT, AttributeValue::S(document.clone()));
                if let Some(expires) = expires {
                    set(attribute::EXPIRES, number(expires));
                }
            }
            Operation::Delete if self.revision.is_some() => {}
            Operation::Delete | Operation::Check => return None,
        }
        set(attribute::FORMAT, number(self.format()));
        set(attribute::VERSION, number(self.version));
        if let Some(revision) = self.revision {
            set(attribute::REVISION, number(revision));
        }
        Some(item)
    }
}

pub(super) fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

pub(super) fn read_number<N: std::str::FromStr>(attributes: &Attributes, name: &str) -> Option<N> {
    attributes.get(name)?.as_n().ok()?.parse().ok()
}
