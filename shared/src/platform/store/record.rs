//! Typed records, and their passage from one format to the next.

use std::ops::Deref;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Item, Key, Table, Write};
use crate::{Error, Result};

pub const FIRST_FORMAT: u32 = 1;
/// The newest format of any kind of record, and so that of a backup.
pub const FORMAT_VERSION: u32 = 2;

/// A kind of thing that is stored. Its sort key is `KIND#id`.
pub trait Record: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &'static str;
    const TABLE: Table = Table::Data;
    /// One for each format in which this kind changed, oldest first.
    const MIGRATIONS: &'static [Migration] = &[];

    /// Unique within the kind and partition. Lists come back in its order.
    fn id(&self) -> String;

    /// From this time on the record reads as absent; DynamoDB deletes it later.
    fn expires(&self) -> Option<Timestamp> {
        None
    }

    /// The format that it is stored in, which every release before that format refuses to read. A record that uses
    /// nothing new may give an older one, and so keep working during a deploy or after a rollback.
    fn format(&self) -> u32 {
        newest_format::<Self>()
    }
}

pub struct Migration {
    pub to: u32,
    /// Runs on reading. It must leave alone a document that is upgraded already.
    pub upgrade: Option<fn(&mut Value)>,
}

impl Migration {
    /// For new fields that have defaults: older documents read as they are.
    pub const fn adding_fields(to: u32) -> Self {
        Self { to, upgrade: None }
    }
}

fn newest_format<T: Record>() -> u32 {
    T::MIGRATIONS.last().map_or(FIRST_FORMAT, |migration| migration.to)
}

/// A document that was stored in `format`, in the shape that `T` has now.
pub fn upgraded<T: Record>(document: &Arc<str>, format: u32) -> Result<Arc<str>> {
    if format > newest_format::<T>() {
        return Err(Error::internal(format_args!("a {} has format {format}, from a newer release", T::KIND)));
    }
    let later = T::MIGRATIONS.iter().filter(|migration| migration.to > format);
    let upgrades: Vec<_> = later.filter_map(|migration| migration.upgrade).collect();
    if upgrades.is_empty() {
        return Ok(document.clone());
    }
    let mut value: Value = serde_json::from_str(document)?;
    upgrades.iter().for_each(|upgrade| upgrade(&mut value));
    Ok(value.to_string().into())
}

/// A record as it was read. Like other smart pointers it has no methods of its own, which would hide the record's.
#[derive(Clone, Debug)]
pub struct Stored<T> {
    pub value: T,
    origin: Origin,
}

#[derive(Clone, Debug)]
struct Origin {
    version: u64,
    format: u32,
    document: Arc<str>,
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Record> Stored<T> {
    pub(super) fn parse(item: &Item) -> Result<Self> {
        let document = upgraded::<T>(&item.document.clone().unwrap_or_default(), item.format)?;
        let value = serde_json::from_str(&document)?;
        Ok(Self { value, origin: Origin { version: item.version, format: item.format, document } })
    }

    /// What reading it would give, once the write that saves it is committed.
    pub fn after(write: &Write, value: T) -> Self {
        let document = write.document().unwrap_or_default().into();
        Self { origin: Origin { version: write.version, format: write.format(), document }, value }
    }

    /// What a later write must still find.
    pub fn version(stored: &Self) -> u64 {
        stored.origin.version
    }

    pub fn stored_format(stored: &Self) -> u32 {
        stored.origin.format
    }

    pub fn item(stored: &Self, key: Key) -> Item {
        let Origin { version, format, document } = stored.origin.clone();
        let expires = stored.value.expires().map(|time| time.as_second());
        Item { key, version, format, document: Some(document), expires, revision: None }
    }

    /// Fails if it holds a field that this release does not know, which saving it would drop.
    pub(super) fn check_understood(stored: &Self) -> Result<()> {
        let rewritten = serde_json::to_string(&stored.value)?;
        let original = &*stored.origin.document;
        if rewritten == original || keeps(&serde_json::from_str(original)?, &serde_json::from_str(&rewritten)?) {
            return Ok(());
        }
        Err(Error::internal(format_args!("a {} has fields from a newer release, and is left as it is", T::KIND)))
    }
}

/// Whether every field of `original` that says something is in `rewritten`, at any depth.
fn keeps(original: &Value, rewritten: &Value) -> bool {
    match original {
        Value::Object(fields) => fields.iter().all(|(name, value)| keeps(value, &rewritten[name])),
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| keeps(item, &rewritten[index])),
        Value::Null | Value::Bool(false) => true,
        _ => !rewritten.is_null(),
    }
}
