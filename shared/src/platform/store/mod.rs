//! The one storage path: JSON records in five DynamoDB tables, always read consistently.
//! `docs/storage.md` lists every record. The SDK's futures are boxed, since each is many kilobytes and would
//! otherwise be part of every caller's.

mod backoff;
mod commit;
mod counter;
mod item;
mod partition;
mod read;
mod table;

use std::ops::Deref;
use std::sync::Arc;

pub use backoff::Backoff;
pub use commit::{Commit, MAX_TRANSACTION_WRITES};
pub use item::{Expect, Item, Key, MAX_DOCUMENT_BYTES, Operation, ROSTER_PREFIX, Write};
use jiff::Timestamp;
pub use partition::{Partition, Range};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use table::{CHANGES_INDEX, Table, attribute};

use crate::base::clock::Clock;

/// Every item says which format it was written in.
pub const FORMAT_VERSION: u32 = 1;

/// A kind of thing that is stored. Its sort key is `KIND#id`.
pub trait Record: Serialize + DeserializeOwned + Send + Sync {
    const KIND: &'static str;
    const TABLE: Table = Table::Data;

    /// Unique within the kind and partition. Lists come back in its order.
    fn id(&self) -> String;

    /// From this time on the record reads as absent; DynamoDB deletes it later.
    fn expires(&self) -> Option<Timestamp> {
        None
    }
}

/// A record as it was read, with the version that a later write must still find.
#[derive(Clone, Debug)]
pub struct Stored<T> {
    pub value: T,
    pub version: u64,
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Clone)]
pub struct Store {
    client: aws_sdk_dynamodb::Client,
    table_prefix: Arc<str>,
    clock: Clock,
}

impl Store {
    pub fn new(aws: &aws_config::SdkConfig, table_prefix: &str, clock: Clock) -> Self {
        // By default all clients in a process share one allowance of retries.
        let retries = aws_sdk_dynamodb::config::retry::RetryPartition::custom("store").build();
        let config = aws_sdk_dynamodb::config::Builder::from(aws).retry_partition(retries);
        let client = aws_sdk_dynamodb::Client::from_conf(config.build());
        Self { client, table_prefix: table_prefix.into(), clock }
    }

    /// The records under one partition key. A tenant's partition key is its id.
    pub fn partition(&self, partition: &str) -> Partition {
        Partition::new(self.clone(), Some(partition.into()))
    }

    /// Records that are found by id alone, each in a partition of its own.
    pub fn global(&self) -> Partition {
        Partition::new(self.clone(), None)
    }

    pub fn table_name(&self, table: Table) -> String {
        format!("{}-{}", self.table_prefix, table.name())
    }
}
