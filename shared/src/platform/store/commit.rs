//! Writes. Conditional ones always go as a transaction: only there does a request token make the SDK's
//! retry of a write that committed and then answered 500 harmless.

use std::ops::ControlFlow::{Break, Continue};

use aws_sdk_dynamodb::error::{BuildError, SdkError};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{ConditionCheck, Delete, Put, TransactWriteItem};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};

use super::item::{Attributes, number};
use super::{Expect, Operation, Store, Write, is_contention, patiently};
use crate::platform::aws;
use crate::platform::retry::{gave_up, retry_from};
use crate::{Error, Result};

pub const MAX_TRANSACTION_WRITES: usize = 100;

#[must_use]
#[derive(Debug, PartialEq, Eq)]
pub enum Commit {
    Done,
    /// Nothing was written, because the writes at these positions did not find what they expected.
    Outdated(Vec<usize>),
}

impl Commit {
    pub fn is_done(&self) -> bool {
        *self == Self::Done
    }
}

impl Store {
    /// Makes all of the writes or none. Contention is retried here, so `Outdated` always means that a record
    /// really changed. After an `Err` the outcome is unknown.
    pub async fn commit(&self, writes: &[Write]) -> Result<Commit> {
        match writes {
            [] => Ok(Commit::Done),
            [write] if write.expect == Expect::Anything => self.write_plainly(write).await.map(|()| Commit::Done),
            _ => self.transact(writes).await,
        }
    }

    /// Makes writes that expect nothing and do not depend on each other, in any number.
    pub async fn write_each(&self, writes: &[Write]) -> Result<()> {
        let sends: Vec<_> = writes.iter().map(|write| self.write_plainly(write)).collect();
        stream::iter(sends).buffer_unordered(16).try_collect().await
    }

    async fn write_plainly(&self, write: &Write) -> Result<()> {
        if write.expect != Expect::Anything {
            return Err(Error::internal("a conditional write was sent outside a transaction"));
        }
        let table = &self.table_name(write.key.table);
        if write.document().is_some() || write.revision.is_some() {
            let put = || self.client.put_item().table_name(table).set_item(write.item()).send();
            patiently(put).await?.map(drop).map_err(|e| aws::failure("PutItem", &e))
        } else {
            let delete = || self.client.delete_item().table_name(table).set_key(Some(write.key.attributes())).send();
            patiently(delete).await?.map(drop).map_err(|e| aws::failure("DeleteItem", &e))
        }
    }

    async fn transact(&self, writes: &[Write]) -> Result<Commit> {
        let now = self.clock.now().as_second();
        let items: Result<Vec<_>, _> = writes.iter().map(|write| self.transaction_item(write, now)).collect();
        let request = &self.client.transact_write_items().set_transact_items(Some(items.map_err(Error::internal)?));
        let fresh_token = || hex::encode(rand::random::<[u8; 16]>());
        let attempt = |token: String| async move {
            let Err(error) = request.clone().client_request_token(&token).send().boxed().await else {
                return Ok(Break(Commit::Done));
            };
            let is_cancelled = error.as_service_error().is_some_and(|e| e.is_transaction_canceled_exception());
            match failed_conditions(&error) {
                // Until a transaction is cancelled, it may yet commit, and only its token keeps it from doing so twice.
                Some(failed) if failed.is_empty() => Ok(Continue(if is_cancelled { fresh_token() } else { token })),
                Some(failed) => Ok(Break(Commit::Outdated(failed))),
                None => Err(aws::failure("TransactWriteItems", &error)),
            }
        };
        retry_from(fresh_token(), attempt, gave_up).await
    }

    fn transaction_item(&self, write: &Write, now: i64) -> Result<TransactWriteItem, BuildError> {
        let table = self.table_name(write.key.table);
        let mut values = Attributes::from([(":now".to_owned(), number(now))]);
        let condition = match write.expect {
            Expect::Anything => None,
            Expect::Absent => Some("attribute_not_exists(doc) OR exp <= :now".to_owned()),
            Expect::Version(version) => {
                values.insert(":version".to_owned(), number(version));
                Some("ver = :version AND (attribute_not_exists(exp) OR exp > :now)".to_owned())
            }
        };
        let values = condition.is_some().then_some(values);
        let entry = TransactWriteItem::builder();
        let key = Some(write.key.attributes());
        let entry = if let Some(item) = write.item() {
            let put = Put::builder().table_name(table).set_item(Some(item));
            entry.put(put.set_condition_expression(condition).set_expression_attribute_values(values).build()?)
        } else if write.operation == Operation::Delete {
            let delete = Delete::builder().table_name(table).set_key(key);
            entry.delete(delete.set_condition_expression(condition).set_expression_attribute_values(values).build()?)
        } else {
            let check = ConditionCheck::builder().table_name(table).set_key(key).set_condition_expression(condition);
            entry.condition_check(check.set_expression_attribute_values(values).build()?)
        };
        Ok(entry.build())
    }
}

/// The positions whose condition failed: none of them for mere contention, and `None` for any other failure.
fn failed_conditions(error: &SdkError<TransactWriteItemsError>) -> Option<Vec<usize>> {
    match error.as_service_error()? {
        TransactWriteItemsError::TransactionInProgressException(_) => Some(Vec::new()),
        TransactWriteItemsError::TransactionCanceledException(cancelled) => {
            let mut failed = Vec::new();
            for (position, reason) in cancelled.cancellation_reasons().iter().enumerate() {
                match reason.code().unwrap_or("None") {
                    "ConditionalCheckFailed" => failed.push(position),
                    "None" | "TransactionConflict" | "ThrottlingError" | "ProvisionedThroughputExceeded" => {}
                    _ => return None,
                }
            }
            Some(failed)
        }
        other => is_contention(other).then(Vec::new),
    }
}
