//! Rosters kept between requests. One is served only when the head that the same request read proves it
//! current; otherwise it first takes in what has changed since.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use lru::LruCache;
use serde::{Deserialize, Serialize};

use super::alarm::alarm;
use super::pipeline::advance;
use super::queue::{self, Next, Task, TaskRun};
use super::rights::People;
use super::tenant::Tenant;
use crate::platform::store::{Item, Partition, ROSTER_PREFIX, Range, Store, Table, Write};
use crate::{App, Error, Result};

const BUDGET_BYTES: u64 = 96 << 20;
/// A generous estimate of one item in memory.
const ITEM_BYTES: u64 = 1500;
/// A cold read is split so that each part is about one page.
const ITEMS_PER_PART: u64 = 1000;
const PARTS_AT_ONCE: usize = 8;
/// A transaction reaches its items one by one, and may not have reached them all when its head is read.
const SETTLING_PAUSES_MS: [u64; 3] = [0, 50, 250];

/// A tenant's roster items, arranged for use.
pub(crate) trait InMemory: Clone + Default + Send + Sync + 'static {
    /// About this many even ranges of sort keys, which together hold every item.
    fn ranges(parts: usize) -> Vec<Range>;

    /// Takes in an item that was written or deleted, and returns the version that it replaces.
    fn apply(&mut self, item: &Item) -> Result<Option<u64>>;

    /// What someone sees who may see only these people, and reads through `records`.
    fn part_of(whole: &Arc<Self>, people: &People, records: &Partition) -> Result<Self>;
}

/// Any roster, so that a commit can be followed without knowing its type.
trait Held: Any + Send + Sync {
    fn take_in(&mut self, item: &Item) -> Result<Option<u64>>;
}

impl<R: InMemory> Held for Arc<R> {
    fn take_in(&mut self, item: &Item) -> Result<Option<u64>> {
        Arc::make_mut(self).apply(item)
    }
}

struct Cached {
    roster: Box<dyn Held>,
    /// To compare with the head's `roster_sum`.
    sum: u64,
    /// The roster holds every change up to this revision. `None` until it is loaded.
    complete_to: Option<u64>,
}

/// Held across a refresh, so that requests for one tenant share it.
type Slot = Arc<tokio::sync::Mutex<Option<Cached>>>;

pub(super) struct RosterCache(Mutex<Slots>);

struct Slots {
    by_tenant: LruCache<String, (Slot, u64)>,
    bytes: u64,
}

impl Default for RosterCache {
    fn default() -> Self {
        Self(Mutex::new(Slots { by_tenant: LruCache::unbounded(), bytes: 0 }))
    }
}

impl RosterCache {
    pub(super) async fn current<R: InMemory>(&self, app: &App, head: &Tenant) -> Result<Arc<R>> {
        let slot = self.slot(head);
        let mut held = slot.lock().await;
        let cached = held.get_or_insert_with(Cached::empty::<R>);
        if cached.sum != head.state.roster_sum && !cached.catch_up(&app.store, head).await? {
            *cached = Cached::load::<R>(&app.store, head).await?;
            if !cached.settle(&app.store, head).await? {
                *held = None;
                app.store.write_each(&[queue::enqueue(&app.store, &head.id, &Recount, app.clock.now())?]).await?;
                return Err(alarm(&head.id, "a roster does not match the sum in its head"));
            }
        }
        if cached.sum == head.state.roster_sum {
            cached.complete_to = Some(head.state.revision);
        }
        let roster: &dyn Any = &*cached.roster;
        roster.downcast_ref().cloned().ok_or_else(|| Error::internal("a tenant has two kinds of roster"))
    }

    /// Takes in this instance's own commit, which saves reading it back.
    pub(super) async fn follow(&self, before: &Tenant, after: &Tenant, writes: &[Write]) {
        let slot = self.slot(after);
        let mut held = slot.lock().await;
        if let Some(cached) = held.as_mut().filter(|cached| cached.sum == before.state.roster_sum) {
            cached.complete_to = Some(after.state.revision);
            let mut to_roster = writes.iter().filter(|write| write.key.in_roster());
            if to_roster.try_for_each(|write| cached.apply(&write.outcome())).is_err() {
                *held = None;
            }
        }
    }

    fn slot(&self, head: &Tenant) -> Slot {
        let slots = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (slot, bytes) = slots.by_tenant.get_or_insert_mut_ref(&*head.id, Default::default);
        let slot = slot.clone();
        let size = (head.state.roster_items + 1) * ITEM_BYTES;
        slots.bytes = slots.bytes + size - std::mem::replace(bytes, size);
        while slots.bytes > BUDGET_BYTES && slots.by_tenant.len() > 1 {
            slots.bytes -= slots.by_tenant.pop_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
        slot
    }
}

impl Cached {
    fn empty<R: InMemory>() -> Self {
        Self { roster: Box::new(Arc::<R>::default()), sum: 0, complete_to: None }
    }

    async fn load<R: InMemory>(store: &Store, head: &Tenant) -> Result<Self> {
        let ranges = R::ranges(usize::try_from(head.state.roster_items / ITEMS_PER_PART + 1).unwrap_or(usize::MAX));
        let reads: Vec<_> = ranges.iter().map(|range| store.range(Table::Data, &head.id, range)).collect();
        let mut reads = stream::iter(reads).buffer_unordered(PARTS_AT_ONCE);
        let mut loaded = Self { complete_to: Some(head.state.revision - 1), ..Self::empty::<R>() };
        while let Some(items) = reads.next().await {
            items?.iter().try_for_each(|item| loaded.apply(item))?;
        }
        Ok(loaded)
    }

    /// Whether what was just loaded is, or can be brought to be, at least as new as the head.
    async fn settle(&mut self, store: &Store, head: &Tenant) -> Result<bool> {
        if self.sum == head.state.roster_sum {
            return Ok(true);
        }
        for pause in SETTLING_PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            if self.catch_up(store, head).await? {
                return Ok(true);
            }
        }
        // A recount, or a restore, moves the head without writing an item.
        let now = store.partition(&head.id).get::<Tenant>("").await?;
        Ok(now.is_some_and(|now| now.state.roster_sum == self.sum))
    }

    /// Whether the roster is now at least as new as the head.
    async fn catch_up(&mut self, store: &Store, head: &Tenant) -> Result<bool> {
        let Some(complete_to) = self.complete_to else { return Ok(false) };
        if complete_to > head.state.revision {
            return Ok(true);
        }
        let changes = store.roster_changes(&head.id, complete_to).await?;
        changes.iter().try_for_each(|item| self.apply(item))?;
        Ok(self.sum == head.state.roster_sum || changes.iter().any(|item| item.revision > Some(head.state.revision)))
    }

    fn apply(&mut self, item: &Item) -> Result<()> {
        self.sum ^= self.roster.take_in(item)?.unwrap_or(0) ^ item.document.as_ref().map_or(0, |_| item.version);
        Ok(())
    }
}

/// Makes the head agree with the items that are stored, after something wrote one behind the engine's back.
#[derive(Serialize, Deserialize)]
pub(super) struct Recount;

impl Task for Recount {
    const KIND: &'static str = "recount-roster";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let head = run.principal.tenant();
        let items = run.app.store.range(Table::Data, &head.id, &Range::prefix(ROSTER_PREFIX)).await?;
        let mut next = head.value.clone();
        next.state.roster_sum = items.iter().fold(0, |sum, item| sum ^ item.version);
        next.state.roster_items = items.len() as u64;
        let is_done = next == head.value || advance(run.app, head, next, Vec::new(), None).await?.is_ok();
        Ok(if is_done { Next::Done } else { Next::At(run.app.clock.now()) })
    }
}
