//! Reads of raw items. Expired items are left out here, since TTL deletion can lag by days.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow::{Break, Continue};

use aws_sdk_dynamodb::operation::query::builders::QueryFluentBuilder;
use aws_sdk_dynamodb::types::{AttributeValue, KeysAndAttributes};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::item::{Attributes, number};
use super::{CHANGES_INDEX, Item, Key, Range, Store, Table, patiently};
use crate::platform::aws;
use crate::platform::retry::{gave_up, retry_from};
use crate::{Error, Result};

const BATCH_KEYS: usize = 100;
const BATCHES_AT_ONCE: usize = 32;

impl Store {
    pub async fn item(&self, key: &Key) -> Result<Option<Item>> {
        if !key.is_storable() {
            return Ok(None);
        }
        let request = self.client.get_item().table_name(self.table_name(key.table)).consistent_read(true);
        let reply = patiently(|| request.clone().set_key(Some(key.attributes())).send())
            .await?
            .map_err(|e| aws::failure("GetItem", &e))?;
        Ok(self.live(key.table, reply.item)?.pop())
    }

    /// Those of the keys that exist, in no order.
    pub async fn items(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Item>> {
        let keys = Vec::from_iter(keys.into_iter().filter(Key::is_storable).collect::<BTreeSet<_>>());
        let reads: Vec<_> = keys.chunks(BATCH_KEYS).map(|batch| self.batch(batch)).collect();
        stream::iter(reads).buffer_unordered(BATCHES_AT_ONCE).try_concat().await
    }

    /// The keys are in order, so those of one table are together.
    async fn batch(&self, keys: &[Key]) -> Result<Vec<Item>> {
        let by_table = || keys.chunk_by(|a, b| a.table == b.table);
        let mut wanted = HashMap::new();
        for keys in by_table() {
            let request = KeysAndAttributes::builder().set_keys(Some(keys.iter().map(Key::attributes).collect()));
            wanted.insert(self.table_name(keys[0].table), request.build().map_err(Error::internal)?);
        }
        let attempt = |(mut wanted, mut found): (HashMap<String, KeysAndAttributes>, Vec<Item>)| async move {
            wanted.values_mut().for_each(|request| request.consistent_read = Some(true));
            let send = || self.client.batch_get_item().set_request_items(Some(wanted.clone())).send();
            let reply = patiently(send).await?.map_err(|e| aws::failure("BatchGetItem", &e))?;
            let mut responses = reply.responses.unwrap_or_default();
            for table in by_table().map(|keys| keys[0].table) {
                found.extend(self.live(table, responses.remove(&self.table_name(table)).unwrap_or_default())?);
            }
            let mut left = reply.unprocessed_keys.unwrap_or_default();
            left.retain(|_, request| !request.keys.is_empty());
            Ok(if left.is_empty() { Break(found) } else { Continue((left, found)) })
        };
        retry_from((wanted, Vec::new()), attempt, gave_up).await
    }

    /// The items of a partition whose sort keys lie in the range.
    pub async fn range(&self, table: Table, partition: &str, range: &Range) -> Result<Vec<Item>> {
        let (first, last) = range.bounds();
        if first > last {
            return Ok(Vec::new());
        }
        let mut query = self.query(table, partition).scan_index_forward(!range.descending);
        query = query.expression_attribute_values(":last", AttributeValue::S(last));
        query = if first.is_empty() {
            query.key_condition_expression("pk = :pk AND sk <= :last")
        } else {
            query
                .key_condition_expression("pk = :pk AND sk BETWEEN :first AND :last")
                .expression_attribute_values(":first", AttributeValue::S(first))
        };
        let now = if range.with_expired { i64::MIN } else { self.clock.now().as_second() };
        self.pages(table, query, range.limit, &|item| item.is_live(now)).await
    }

    /// The key of everything in a partition, even of what has expired or marks a deletion.
    pub async fn keys(&self, table: Table, partition: &str) -> Result<Vec<Key>> {
        let query =
            self.query(table, partition).key_condition_expression("pk = :pk").projection_expression("pk, sk, fmt");
        Ok(self.pages(table, query, None, &|_| true).await?.into_iter().map(|item| item.key).collect())
    }

    /// The roster items written or deleted after a revision.
    pub(crate) async fn roster_changes(&self, partition: &str, after_revision: u64) -> Result<Vec<Item>> {
        let query = (self.query(Table::Data, partition).index_name(CHANGES_INDEX))
            .key_condition_expression("pk = :pk AND rev > :revision")
            .expression_attribute_values(":revision", number(after_revision));
        self.pages(Table::Data, query, None, &|_| true).await
    }

    fn query(&self, table: Table, partition: &str) -> QueryFluentBuilder {
        let query = self.client.query().table_name(self.table_name(table)).consistent_read(true);
        query.expression_attribute_values(":pk", AttributeValue::S(partition.to_owned()))
    }

    async fn pages(
        &self,
        table: Table,
        mut query: QueryFluentBuilder,
        limit: Option<usize>,
        keep: &(dyn Fn(&Item) -> bool + Sync),
    ) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while limit != Some(items.len()) {
            let wanted = limit.and_then(|limit| i32::try_from(limit - items.len()).ok());
            let page =
                patiently(|| query.clone().set_limit(wanted).send()).await?.map_err(|e| aws::failure("Query", &e))?;
            for attributes in page.items.unwrap_or_default() {
                items.extend(Some(Item::decode(table, attributes)?).filter(keep));
            }
            if page.last_evaluated_key.is_none() {
                break;
            }
            query = query.set_exclusive_start_key(page.last_evaluated_key);
        }
        Ok(items)
    }

    fn live(&self, table: Table, found: impl IntoIterator<Item = Attributes>) -> Result<Vec<Item>> {
        let now = self.clock.now().as_second();
        let mut items = found.into_iter().map(|found| Item::decode(table, found)).collect::<Result<Vec<_>>>()?;
        items.retain(|item| item.is_live(now));
        Ok(items)
    }
}
