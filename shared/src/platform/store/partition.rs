//! Typed access to one partition. A partition reads records and describes writes, but cannot commit them.

use std::sync::Arc;

use super::{Expect, Item, Key, MAX_DOCUMENT_BYTES, Operation, Record, Store, Stored, Write};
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

/// Limits what a partition's reads give.
pub trait Sight: Send + Sync {
    /// Asked before each read.
    fn allow(&self, key: &Key) -> Result<()>;
    /// What may be seen of an item that was read.
    fn show(&self, item: Item) -> Result<Option<Item>>;
    /// What was read at this key, if writes may follow from it.
    fn earlier(&self, key: &Key) -> Option<Item>;
}

#[derive(Clone)]
pub struct Partition {
    store: Store,
    partition: Option<Arc<str>>,
    sight: Option<Arc<dyn Sight>>,
}

impl Partition {
    pub(super) fn new(store: Store, partition: Option<Arc<str>>) -> Self {
        Self { store, partition, sight: None }
    }

    pub(crate) fn seen_through(self, sight: Arc<dyn Sight>) -> Self {
        Self { sight: Some(sight), ..self }
    }

    pub fn key<T: Record>(&self, id: &str) -> Key {
        let sort = format!("{}#{id}", T::KIND);
        Key { table: T::TABLE, partition: self.partition.as_deref().unwrap_or(&sort).to_owned(), sort }
    }

    pub async fn get<T: Record>(&self, id: &str) -> Result<Option<Stored<T>>> {
        let key = self.key::<T>(id);
        let items = Vec::from_iter(self.store_for(&key)?.item(&key).await?);
        Ok(self.parsed(items)?.pop())
    }

    /// Those of the ids that exist, in no order.
    pub async fn get_many<T: Record>(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Stored<T>>> {
        let keys: Vec<Key> = ids.iter().map(|id| self.key::<T>(id.as_ref())).collect();
        self.parsed(self.store_for(&self.key::<T>(""))?.items(keys).await?)
    }

    pub async fn list<T: Record>(&self, range: Range) -> Result<Vec<Stored<T>>> {
        let (first, last) = (self.key::<T>(&range.first), self.key::<T>(&range.last));
        if !first.is_storable() || !self.key::<T>(&range.bounds().1).is_storable() {
            return Ok(Vec::new());
        }
        let store = self.store_for(&first)?;
        let range = Range { first: first.sort, last: last.sort, ..range };
        self.parsed(store.range(T::TABLE, &first.partition, &range).await?)
    }

    /// Raw items of this partition, for code that treats every kind of record alike.
    pub async fn items(&self, mut keys: Vec<Key>) -> Result<Vec<Item>> {
        keys.retain(|key| Some(key.partition.as_str()) == self.partition.as_deref());
        keys.iter().try_for_each(|key| self.store_for(key).map(drop))?;
        self.shown(self.store.items(keys).await?)
    }

    /// Stores a record, provided that its key still holds `before`.
    pub fn save<T: Record>(&self, before: Option<&Stored<T>>, record: &T) -> Result<Write> {
        before.map(Stored::check_understood).transpose()?;
        self.write(before.map_or(Expect::Absent, |before| Expect::Version(Stored::version(before))), record)
    }

    /// Stores a record over whatever its key holds.
    pub fn overwrite<T: Record>(&self, record: &T) -> Result<Write> {
        let earlier = self.sight.as_ref().and_then(|sight| sight.earlier(&self.key::<T>(&record.id())));
        earlier.map(|item| Stored::check_understood(&item.parse::<T>()?)).transpose()?;
        self.write(Expect::Anything, record)
    }

    /// Deletes a record, provided that it has not changed.
    pub fn remove<T: Record>(&self, before: &Stored<T>) -> Write {
        Write::new(self.key::<T>(&before.id()), Expect::Version(Stored::version(before)), Operation::Delete)
    }

    /// Deletes whatever the id holds.
    pub fn discard<T: Record>(&self, id: &str) -> Write {
        Write::discard(self.key::<T>(id))
    }

    /// Fails the transaction if the record has changed.
    pub fn unchanged<T: Record>(&self, before: &Stored<T>) -> Write {
        Write::new(self.key::<T>(&before.id()), Expect::Version(Stored::version(before)), Operation::Check)
    }

    fn write<T: Record>(&self, expect: Expect, record: &T) -> Result<Write> {
        let key = self.key::<T>(&record.id());
        let document = serde_json::to_string(record)?;
        if document.len() > MAX_DOCUMENT_BYTES || !key.is_storable() {
            let message = format!("That would make one record ({}) too large to store. Do it in parts.", T::KIND);
            return Err(Error::too_large(message));
        }
        let expires = record.expires().map(|time| time.as_second());
        Ok(Write::new(key, expect, Operation::Put { document, expires, format: record.format() }))
    }

    fn store_for(&self, key: &Key) -> Result<&Store> {
        self.sight.iter().try_for_each(|sight| sight.allow(key))?;
        Ok(&self.store)
    }

    pub(crate) fn shown(&self, items: Vec<Item>) -> Result<Vec<Item>> {
        let Some(sight) = &self.sight else { return Ok(items) };
        items.into_iter().filter_map(|item| sight.show(item).transpose()).collect()
    }

    fn parsed<T: Record>(&self, items: Vec<Item>) -> Result<Vec<Stored<T>>> {
        self.shown(items)?.into_iter().map(|item| item.parse()).collect()
    }
}
