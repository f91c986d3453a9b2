//! Rosters kept between requests. One is served only when the head that the same request read proves it
//! current; otherwise it first takes in what has changed since.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{StreamExt, stream};
use lru::LruCache;

use super::Roster;
use crate::Result;
use crate::base::id;
use crate::base::id::MemberId;
use crate::club::roster::{Group, Member};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Item, Range, Record, Store, Table, Write};

const BUDGET_BYTES: u64 = 96 << 20;
/// A generous estimate of one member in memory.
const ITEM_BYTES: u64 = 1200;
/// A cold read is split so that each part is about one page.
const ITEMS_PER_PART: u64 = 1000;
const PARTS_AT_ONCE: usize = 8;

#[derive(Default)]
struct Cached {
    roster: Arc<Roster>,
    /// The roster holds every change up to this revision. `None` until it is loaded.
    complete_to: Option<u64>,
}

/// Held across a refresh, so that requests for one club share it.
type Slot = Arc<tokio::sync::Mutex<Cached>>;

pub(crate) struct RosterCache(Mutex<Slots>);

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
    pub(crate) async fn current(&self, store: &Store, head: &Tenant) -> Result<Arc<Roster>> {
        let (slot, state) = (self.slot(head), &head.state);
        let mut cached = slot.lock().await;
        if cached.roster.sum != state.roster_sum && !cached.catch_up(store, head).await? {
            cached.roster = Arc::new(load(store, head).await?);
            // The head's own transaction may not have reached every item yet.
            cached.complete_to = Some(state.revision - 1);
        }
        if cached.roster.sum == state.roster_sum {
            cached.complete_to = Some(state.revision);
        }
        Ok(cached.roster.clone())
    }

    /// Takes in this instance's own commit, which saves reading it back.
    pub(crate) async fn follow(&self, before: &Tenant, after: &Tenant, writes: &[Write]) -> Result<()> {
        let slot = self.slot(after);
        let mut cached = slot.lock().await;
        if cached.roster.sum == before.state.roster_sum {
            for write in writes.iter().filter(|write| write.key.in_roster()) {
                let document = write.document().map(str::to_owned);
                let item =
                    Item { key: write.key.clone(), version: write.version, document, expires: None, revision: None };
                Arc::make_mut(&mut cached.roster).apply(&item)?;
            }
            cached.complete_to = Some(after.state.revision);
        }
        Ok(())
    }

    fn slot(&self, head: &Tenant) -> Slot {
        let slots = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (slot, bytes) = slots.by_tenant.get_or_insert_mut_ref(&head.id, Default::default);
        let (slot, size) = (slot.clone(), (head.state.roster_items + 1) * ITEM_BYTES);
        slots.bytes = slots.bytes + size - std::mem::replace(bytes, size);
        while slots.bytes > BUDGET_BYTES && slots.by_tenant.len() > 1 {
            slots.bytes -= slots.by_tenant.pop_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
        slot
    }
}

impl Cached {
    /// Whether the roster is now at least as new as the head.
    async fn catch_up(&mut self, store: &Store, head: &Tenant) -> Result<bool> {
        let Some(complete_to) = self.complete_to else { return Ok(false) };
        if complete_to > head.state.revision {
            return Ok(true);
        }
        let changes = store.roster_changes(&head.id, complete_to).await?;
        let roster = Arc::make_mut(&mut self.roster);
        changes.iter().try_for_each(|item| roster.apply(item))?;
        Ok(roster.sum == head.state.roster_sum || changes.iter().any(|item| item.revision > Some(head.state.revision)))
    }
}

async fn load(store: &Store, head: &Tenant) -> Result<Roster> {
    let parts = usize::try_from(head.state.roster_items / ITEMS_PER_PART + 1).unwrap_or(usize::MAX);
    let prefix = format!("{}#{}", Member::KIND, MemberId::PREFIX);
    let reads = id::spans(&prefix, parts).enumerate().map(|(part, (first, last))| {
        // Groups sort just before members, so the first part brings them too.
        let range = Range::between(if part == 0 { Group::KIND.to_owned() } else { first }, last);
        async move { store.range(Table::Data, &head.id, &range).await }
    });
    let mut reads = stream::iter(reads.collect::<Vec<_>>()).buffer_unordered(PARTS_AT_ONCE);
    let mut roster = Roster::default();
    while let Some(items) = reads.next().await {
        items?.iter().try_for_each(|item| roster.apply(item))?;
    }
    Ok(roster)
}
