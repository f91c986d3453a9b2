//! Counters and stamps that all instances share. They never take part in a transaction, so they never conflict with one.

use aws_sdk_dynamodb::operation::update_item::UpdateItemError;
use aws_sdk_dynamodb::types::{AttributeValue, ReturnValue, ReturnValuesOnConditionCheckFailure};
use jiff::{SignedDuration, Timestamp};

use super::item::{number, read_number};
use super::{FIRST_FORMAT, Key, Operation, Store, Table, Write, patiently};
use crate::base::id;
use crate::platform::aws;
use crate::{Error, Result};

impl Store {
    /// Adds to a counter and returns its total.
    pub async fn add_to_counter(&self, name: &str, amount: u32, expires: Timestamp) -> Result<u64> {
        let key = Key { table: Table::Transient, partition: format!("counter#{name}"), sort: "counter".to_owned() };
        // The attempt id keeps the SDK's retry of an addition that did commit from counting twice.
        let request = (self.client.update_item().table_name(self.table_name(key.table)))
            .set_key(Some(key.attributes()))
            .update_expression("ADD tally :amount SET attempt = :attempt, exp = :expires, fmt = :format")
            .condition_expression("attribute_not_exists(attempt) OR attempt <> :attempt")
            .expression_attribute_values(":amount", number(amount))
            .expression_attribute_values(":attempt", AttributeValue::S(id::random("")))
            .expression_attribute_values(":expires", number(expires.as_second()))
            .expression_attribute_values(":format", number(FIRST_FORMAT))
            .return_values(ReturnValue::UpdatedNew)
            .return_values_on_condition_check_failure(ReturnValuesOnConditionCheckFailure::AllOld);
        let sent = patiently(|| request.clone().send()).await?;
        let counter = match sent {
            Ok(reply) => reply.attributes,
            Err(error) => match error.as_service_error() {
                Some(UpdateItemError::ConditionalCheckFailedException(repeated)) => repeated.item.clone(),
                _ => return Err(aws::failure("UpdateItem", &error)),
            },
        };
        counter
            .and_then(|counter| read_number(&counter, "tally"))
            .ok_or_else(|| Error::internal("counter has no tally"))
    }

    /// Stores an expiring record, unless the one that is there was stored less than `interval` ago.
    /// Both must have the same lifetime, since their expiry times are what is compared.
    pub(crate) async fn write_at_most_every(&self, interval: SignedDuration, write: &Write) -> Result<()> {
        let Operation::Put { expires: Some(expires), .. } = write.operation else {
            return Err(Error::internal("only an expiring record can be written at intervals"));
        };
        let request = (self.client.put_item().table_name(self.table_name(write.key.table)).set_item(write.item()))
            .condition_expression("attribute_not_exists(exp) OR exp <= :due")
            .expression_attribute_values(":due", number(expires - interval.as_secs()));
        let sent = patiently(|| request.clone().send()).await?;
        match sent {
            Err(e) if e.as_service_error().is_some_and(|e| e.is_conditional_check_failed_exception()) => Ok(()),
            sent => sent.map(drop).map_err(|e| aws::failure("PutItem", &e)),
        }
    }
}
