//! The one storage path: JSON records in five DynamoDB tables, always read consistently.
//! `docs/storage.md` lists every record. The SDK's futures are boxed, since each is many kilobytes and would
//! otherwise be part of every caller's.

mod commit;
mod counter;
mod item;
mod partition;
mod read;
mod record;
mod signal;
mod table;

use std::sync::Arc;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
pub use commit::{Commit, MAX_TRANSACTION_WRITES};
use futures_util::FutureExt;
pub use item::{Expect, Item, Key, MAX_DOCUMENT_BYTES, Operation, ROSTER_PREFIX, Write};
pub use partition::{Partition, Range, Sight};
pub use record::{FIRST_FORMAT, FORMAT_VERSION, Migration, Record, Stored, upgraded};
pub use signal::Signal;
pub use table::{CHANGES_INDEX, Table, attribute};

use super::retry::retry;
use crate::Result;
use crate::base::clock::Clock;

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

/// Sends a request again while it is throttled or contended, and gives the SDK's own answer to any other.
async fn patiently<T, E: ProvideErrorMetadata, F: Future<Output = Result<T, SdkError<E>>> + Send>(
    send: impl Fn() -> F + Sync,
) -> Result<Result<T, SdkError<E>>> {
    retry(|| async { Ok(Some(send().boxed().await).filter(|sent| !sent.as_ref().is_err_and(is_contention))) }).await
}

/// A partition takes 1,000 write units a second, which a bulk change outruns for longer than the SDK retries.
fn is_contention(error: &impl ProvideErrorMetadata) -> bool {
    let throttles = ["ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded"];
    error.code().is_some_and(|code| code == "TransactionConflictException" || throttles.contains(&code))
}
