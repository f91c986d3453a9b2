//! The part of an erasure that treats every record alike: free text, undo images, previews, uploads and exports.

use std::collections::{BTreeMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::traces::Traces;
use crate::action::Reader;
use crate::pipeline::activity::Activity;
use crate::pipeline::journal::{Chunk, Journal};
use crate::pipeline::{FinishJob, Plan};
use crate::store::{Expect, Item, Key, Operation, Range, Record, Table, Write};
use crate::tenant::Tenant;
use crate::transfer::export::Export;
use crate::transfer::import::upload::Upload;
use crate::transfer::scratch;
use crate::work::{Next, Shift, Task};
use crate::{App, Result};

const NO_UNDO: &str = "That change involved someone who has since been erased, so it cannot be undone.";

/// All that a tenant has stored, with what has expired but is not yet deleted.
pub(super) struct Holdings {
    items: Vec<Item>,
    chunks: Vec<Item>,
}

impl Holdings {
    pub async fn read(app: &App, tenant: &str) -> Result<Self> {
        let all = Range::all().with_expired();
        let table = |table| app.store.range(table, tenant, &all);
        let (data, private, transient) =
            tokio::try_join!(table(Table::Data), table(Table::Private), table(Table::Transient))?;
        let items = data.into_iter().chain(private).chain(transient).filter(|item| item.document.is_some());
        let (chunks, items) = items.partition(|item| item.key.id_as::<Chunk<true>>().is_some());
        Ok(Self { items, chunks })
    }

    /// Every record of a kind.
    pub fn all<T: Record>(&self) -> Result<Vec<T>> {
        let items = self.items.iter().filter(|item| item.key.id_as::<T>().is_some());
        items.map(|item| Ok(item.parse()?.value)).collect()
    }

    /// Every version of these records that an undo image still holds.
    pub fn earlier<T: Record>(&self, ids: &[String]) -> Result<Vec<T>> {
        let mut versions = Vec::new();
        for chunk in self.chunks.iter().filter(|chunk| names_any(chunk, ids)) {
            for edit in chunk.parse::<Chunk<true>>()?.value.edits {
                if edit.write.key.id_as::<T>().is_some_and(|id| ids.iter().any(|own| own == id)) {
                    for document in edit.before.as_deref().into_iter().chain(edit.write.document()) {
                        versions.push(serde_json::from_str(document)?);
                    }
                }
            }
        }
        Ok(versions)
    }

    /// Takes the traces out of all that is stored or planned. `ids` are the person's, and their duplicates'.
    pub async fn sweep(&self, tenant: &Reader, plan: &mut Plan, ids: &[String], traces: &Traces) -> Result<Purge> {
        let journals = self.journals(ids, traces)?;
        let activities: Vec<&str> = journals.iter().map(|journal| &*journal.activity).collect();
        for entry in tenant.get_many::<Activity>(&activities).await? {
            plan.edit(&entry, |entry| entry.no_undo = entry.no_undo.take().or_else(|| Some(NO_UNDO.to_owned())))?;
        }
        let mut planned: HashSet<Key> = HashSet::new();
        for write in plan.writes_mut() {
            planned.insert(write.key.clone());
            if let Operation::Put { document, .. } = &mut write.operation
                && let Some(cleaned) = traces.out_of_document(document)
            {
                *document = cleaned;
            }
        }
        let now = tenant.now().as_second();
        for item in
            self.items.iter().filter(|item| !planned.contains(&item.key) && item.key.id_as::<Tenant>().is_none())
        {
            let delete = || Write::new(item.key.clone(), Expect::Anything, Operation::Delete);
            if item.key.id_as::<Upload>().or(item.key.id_as::<Export>()).is_some() {
                plan.lasting(delete());
            } else if let Some(document) =
                item.document.as_deref().and_then(|document| traces.out_of_document(document))
            {
                let is_spent = item.key.table == Table::Transient || item.expires.is_some_and(|expires| expires <= now);
                let put = Operation::Put { document, expires: item.expires };
                plan.lasting(if is_spent {
                    delete()
                } else {
                    Write::new(item.key.clone(), Expect::Version(item.version), put)
                });
            }
        }
        let purge = Purge { journals, erased_at: tenant.now() };
        plan.enqueue(&purge)?;
        Ok(purge)
    }

    /// The changes whose undo images hold the person.
    fn journals(&self, ids: &[String], traces: &Traces) -> Result<Vec<Journal>> {
        let mut journals = BTreeMap::new();
        for item in &self.chunks {
            let activity = item.key.id_as::<Chunk<true>>().and_then(|id| id.split('#').next()).unwrap_or_default();
            if journals.contains_key(activity) {
                continue;
            }
            let has_traces = || -> Result<bool> {
                let edits = item.parse::<Chunk<true>>()?.value.edits;
                let mut documents =
                    edits.iter().flat_map(|edit| edit.before.as_deref().into_iter().chain(edit.write.document()));
                Ok(documents.any(|document| traces.out_of_document(document).is_some()))
            };
            if names_any(item, ids) || has_traces()? {
                journals.insert(
                    activity,
                    Journal { activity: activity.to_owned(), private: item.key.table == Table::Private },
                );
            }
        }
        Ok(journals.into_values().collect())
    }
}

fn names_any(item: &Item, ids: &[String]) -> bool {
    item.document.as_ref().is_some_and(|document| ids.iter().any(|id| document.contains(id)))
}

/// Deletes what is too large for the erasure's own transactions: undo images, and the files of uploads and exports.
#[derive(Serialize, Deserialize)]
pub struct Purge {
    journals: Vec<Journal>,
    erased_at: Timestamp,
}

impl Purge {
    /// The worker does this in any case; calling it spares the wait. The erasure must be wholly saved.
    pub async fn now(&self, app: &App, tenant: &str) -> Result<()> {
        // A large erasure was itself staged in a journal, where a key may hold the name.
        let entries = app
            .store
            .partition(tenant)
            .list::<Activity>(Activity::range(self.erased_at - SignedDuration::from_secs(5), self.erased_at))
            .await?;
        let own = entries.iter().filter(|entry| entry.action.ends_with("_erase")).map(|entry| entry.journal());
        for journal in own.chain(self.journals.iter().cloned()).collect::<Vec<_>>() {
            let table = if journal.private { Table::Private } else { Table::Data };
            let range = Range::prefix(format!("{}#{}#", Chunk::<true>::KIND, journal.activity)).with_expired();
            let chunks = app.store.range(table, tenant, &range).await?;
            let deletes = chunks.into_iter().map(|chunk| Write::new(chunk.key, Expect::Anything, Operation::Delete));
            app.store.write_each(&deletes.collect::<Vec<_>>()).await?;
        }
        scratch::tidy(app, tenant).await
    }
}

impl Task for Purge {
    const KIND: &'static str = "purge-erased";

    async fn run(self, shift: &Shift<'_>) -> Result<Next> {
        if shift.principal.tenant().state.job.is_some() {
            FinishJob.run(shift).await?;
            return Ok(Next::At(shift.app.clock.now()));
        }
        self.now(shift.app, &shift.principal.tenant().id).await.map(|()| Next::Done)
    }
}
