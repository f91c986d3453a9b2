//! The figures of `docs/limits.md`: the last value that passes, and the first that does not. They are written out
//! here, and not taken from the code, so that changing a limit fails a test.

mod apps;
mod arguments;
mod counts;
mod forms;
mod imports;
mod ledger;
mod people;
mod queue;
mod rates;
mod replies;
mod requests;
mod schedule;
mod sending;
mod transfers;

use serde_json::Value;
use shared::club::money::plan_save::PlanSave;
use shared::club::money::plans::Interval;
use shared::platform::store::{Expect, Key, MAX_TRANSACTION_WRITES, Operation, Range, Record, Table, Write};

use crate::accounts::{Browser, Shown};
use crate::support::World;

/// A text at the limit, and one past it. Each character takes two bytes, which a limit in characters must not mind.
fn characters(most: usize) -> [String; 2] {
    [most, most + 1].map(|length| "é".repeat(length))
}

fn bytes(most: usize) -> [String; 2] {
    padded("", 'a', most)
}

/// `start`, filled up to `most` bytes and to one more.
fn padded(start: &str, filler: char, most: usize) -> [String; 2] {
    [most, most + 1].map(|length| start.to_owned() + &filler.to_string().repeat(length - start.len()))
}

/// Fails if the attempt writes anything but counters, tokens and receipts.
async fn storing_nothing<T>(world: &World, attempt: impl Future<Output = T>) -> T {
    let (outcome, writes) = world.writes_of(attempt).await;
    assert!(writes.is_empty(), "{:.300}", Value::from(writes.clone()).to_string());
    outcome
}

async fn assert_refused(world: &World, action: &str, arguments: Value, cause: &str) {
    let reply = storing_nothing(world, world.call(action, arguments)).await;
    let is_refused = matches!(reply.status, 400 | 409 | 413) && reply.text().contains(cause);
    assert!(is_refused, "{action}: wanted {cause:?}, got {} {:.300}", reply.status, reply.text());
}

/// Writes a tenant's records behind the pipeline, as the ids and documents of one kind.
async fn plant(world: &World, tenant: &str, kind: &str, records: impl Iterator<Item = (String, Value)>) {
    let write = |(id, record): (String, Value)| {
        let key = Key { table: Table::Data, partition: tenant.to_owned(), sort: format!("{kind}#{id}") };
        Write::new(key, Expect::Anything, Operation::Put { document: record.to_string(), expires: None, format: 1 })
    };
    for writes in Vec::from_iter(records.map(write)).chunks(MAX_TRANSACTION_WRITES) {
        assert!(world.app.store.commit(writes).await.unwrap().is_done());
    }
}

/// Alters the demo club's only record of a kind, behind the pipeline.
async fn alter<T: Record>(world: &World, edit: impl FnOnce(&mut T)) {
    let records = world.app.store.partition(&world.club.id);
    let mut stored = records.list::<T>(Range::all()).await.unwrap();
    assert_eq!(stored.len(), 1, "{}", T::KIND);
    edit(&mut stored[0].value);
    world.app.store.write_each(&[records.overwrite(&stored[0].value).unwrap()]).await.unwrap();
}

fn monthly_plan(name: &str) -> PlanSave {
    let (name, interval) = (name.to_owned(), Interval::Monthly);
    PlanSave { id: None, name, interval, price_cents: 100, months: None, closed: false }
}

/// The preview of importing a file on the site.
async fn import(browser: &Browser<'_>, home: &str, file: &str) -> Shown {
    let page = browser.get(&format!("{home}/import")).await;
    browser.upload(&page, "Upload", &[], ("file", "list.csv", file.as_bytes())).await
}
