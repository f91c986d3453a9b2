//! Typed access to one partition. A partition reads records and describes writes, but cannot commit them.

use std::sync::Arc;

use super::{Expect, Item, Key, MAX_DOCUMENT_BYTES, Operation, Record, Store, Stored, Table, Write};
use crate::{Error, Result};

/// Sorts after every character of an id.
const END: char = char::MAX;

/// Which ids of a kind to list.
#[derive(Clone, Debug, Default)]
pub struct Range {
    first: String,
    last: String,
    pub(super) descending: bool,
    pub(super) limit: Option<usize>,
    pub(super) with_expired: bool,
}

impl Range {
    pub fn all() -> Self {
        Self::default()
    }

    pub fn prefix(prefix: impl ToString) -> Self {
        Self::between(prefix.to_string(), prefix)
    }

    /// From `first` up to and including every id that starts with `last`.
    pub fn between(first: impl ToString, last: impl ToString) -> Self {
        Self { first: first.to_string(), last: last.to_string(), ..Self::default() }
    }

    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    pub fn limit(self, limit: usize) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Also what has expired but is not yet deleted, for code that must leave no trace of something.
    pub fn with_expired(self) -> Self {
        Self { with_expired: true, ..self }
    }

    pub(super) fn bounds(&self) -> (String, String) {
        (self.first.clone(), format!("{}{END}", self.last))
    }
}

#[derive(Clone)]
pub struct Partition {
    store: Store,
    partition: Option<Arc<str>>,
    reads_private: bool,
}

impl Partition {
    pub(super) fn new(store: Store, partition: Option<Arc<str>>) -> Self {
        Self { store, partition, reads_private: true }
    }

    /// On AWS the role forbids these reads too; this makes it hold everywhere.
    pub(crate) fn without_private(self) -> Self {
        Self { reads_private: false, ..self }
    }

    pub fn key<T: Record>(&self, id: &str) -> Key {
        let sort = format!("{}#{id}", T::KIND);
        Key { table: T::TABLE, partition: self.partition.as_deref().unwrap_or(&sort).to_owned(), sort }
    }

    pub async fn get<T: Record>(&self, id: &str) -> Result<Option<Stored<T>>> {
        let item = self.store_for(T::TABLE)?.item(&self.key::<T>(id)).await?;
        item.as_ref().map(Item::parse).transpose()
    }

    /// Those of the ids that exist, in no order.
    pub async fn get_many<T: Record>(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Stored<T>>> {
        let keys: Vec<Key> = ids.iter().map(|id| self.key::<T>(id.as_ref())).collect();
        self.store_for(T::TABLE)?.items(keys).await?.iter().map(Item::parse).collect()
    }

    pub async fn list<T: Record>(&self, range: Range) -> Result<Vec<Stored<T>>> {
        let (first, last) = (self.key::<T>(&range.first), self.key::<T>(&range.last));
        if !first.is_storable() || !self.key::<T>(&range.bounds().1).is_storable() {
            return Ok(Vec::new());
        }
        let range = Range { first: first.sort, last: last.sort, ..range };
        self.store_for(T::TABLE)?.range(T::TABLE, &first.partition, &range).await?.iter().map(Item::parse).collect()
    }

    /// Raw items of this partition, for code that treats every kind of record alike.
    pub async fn items(&self, mut keys: Vec<Key>) -> Result<Vec<Item>> {
        keys.retain(|key| Some(key.partition.as_str()) == self.partition.as_deref());
        keys.iter().try_for_each(|key| self.store_for(key.table).map(drop))?;
        self.store.items(keys).await
    }

    /// Stores a record, provided that its key still holds `before`.
    pub fn save<T: Record>(&self, before: Option<&Stored<T>>, record: &T) -> Result<Write> {
        self.write(before.map_or(Expect::Absent, |before| Expect::Version(before.version)), record)
    }

    /// Stores a record over whatever its key holds.
    pub fn overwrite<T: Record>(&self, record: &T) -> Result<Write> {
        self.write(Expect::Anything, record)
    }

    /// Deletes a record, provided that it has not changed.
    pub fn remove<T: Record>(&self, before: &Stored<T>) -> Write {
        Write::new(self.key::<T>(&before.id()), Expect::Version(before.version), Operation::Delete)
    }

    /// Deletes whatever the id holds.
    pub fn discard<T: Record>(&self, id: &str) -> Write {
        Write::discard(self.key::<T>(id))
    }

    /// Fails the transaction if the record has changed.
    pub fn unchanged<T: Record>(&self, before: &Stored<T>) -> Write {
        Write::new(self.key::<T>(&before.id()), Expect::Version(before.version), Operation::Check)
    }

    fn write<T: Record>(&self, expect: Expect, record: &T) -> Result<Write> {
        let (key, document) = (self.key::<T>(&record.id()), serde_json::to_string(record)?);
        if document.len() > MAX_DOCUMENT_BYTES || !key.is_storable() {
            let message = format!("That would make one record ({}) too large to store. Do it in parts.", T::KIND);
            return Err(Error::too_large(message));
        }
        let expires = record.expires().map(|time| time.as_second());
        Ok(Write::new(key, expect, Operation::Put { document, expires }))
    }

    fn store_for(&self, table: Table) -> Result<&Store> {
        if table == Table::Private && !self.reads_private {
            return Err(Error::internal("an action tried to read the private table for a key"));
        }
        Ok(&self.store)
    }
}
