//! Reading all that a tenant has stored, a page at a time, for the traces of someone who was erased.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::traces::Traces;
use crate::engine::action::Reader;
use crate::engine::pipeline::journal::{Chunk, Journal};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Item, Key, Range, Record, Table};
use crate::transfer::export::Export;
use crate::transfer::identity::{Identity, versions};
use crate::transfer::import::upload::Upload;
use crate::{App, Result};

const PAGE_ITEMS: usize = 400;
/// Bounds the change that cleans what one search found.
const ENOUGH_FINDINGS: usize = 200;
/// The undo images come first, for the spellings that the person's record had earlier.
const PASSES: [Pass; 5] = [
    Pass::Recall(Table::Data),
    Pass::Recall(Table::Private),
    Pass::Find(Table::Data),
    Pass::Find(Table::Private),
    Pass::Find(Table::Transient),
];

enum Pass {
    Recall(Table),
    Find(Table),
}

/// Whom to search for, and how far the search has come. It is deleted at the end.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Search {
    /// The person's, and their duplicates'.
    pub ids: Vec<String>,
    pub(super) person: Identity,
    pass: usize,
    /// The last sort key that this pass read.
    after: Option<String>,
}

impl Record for Search {
    const KIND: &'static str = "erasure";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.ids.first().cloned().unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub to_clean: Vec<Key>,
    /// Uploads, exports, previews, and what has expired but is not yet deleted.
    pub to_delete: Vec<Key>,
    /// The undo images that hold the person, by activity entry.
    pub journals: BTreeMap<String, Journal>,
}

impl Search {
    pub(super) fn new(ids: Vec<String>, person: Identity) -> Self {
        Self { ids, person, pass: 0, after: None }
    }

    pub fn is_finished(&self) -> bool {
        self.pass >= PASSES.len()
    }

    /// Reads at least one page, and on until the deadline, the end, or enough findings. It also gives the traces,
    /// which are costly to make, since everyone else's names are folded for them.
    pub(super) async fn go_on(
        &mut self,
        app: &App,
        tenant: &Reader,
        others: &Identity,
        until: Instant,
    ) -> Result<(Findings, Traces)> {
        let (mut findings, mut traces) = (Findings::default(), None);
        while let Some(pass) = PASSES.get(self.pass) {
            match *pass {
                Pass::Recall(table) => {
                    let page = self.next_page(app, tenant, table, &format!("{}#", Chunk::<true>::KIND)).await?;
                    page.iter().try_for_each(|chunk| self.recall(chunk))?;
                }
                Pass::Find(table) => {
                    let page = self.next_page(app, tenant, table, "").await?;
                    let traces = traces.get_or_insert_with(|| Traces::new(&self.person, others));
                    for item in page {
                        self.examine(item, traces, tenant.now().as_second(), &mut findings)?;
                    }
                }
            }
            let found = findings.to_clean.len() + findings.to_delete.len() + findings.journals.len();
            if found >= ENOUGH_FINDINGS || Instant::now() >= until {
                break;
            }
        }
        Ok((findings, traces.unwrap_or_else(|| Traces::new(&self.person, others))))
    }

    /// Moves on to the next pass with the last page.
    async fn next_page(&mut self, app: &App, tenant: &Reader, table: Table, prefix: &str) -> Result<Vec<Item>> {
        let after = self.after.take();
        let range = Range::between(after.as_deref().unwrap_or(prefix), prefix).limit(PAGE_ITEMS).with_expired();
        let mut page = app.store.range(table, &tenant.tenant().id, &range).await?;
        match page.get(PAGE_ITEMS - 1) {
            Some(last) => self.after = Some(last.key.sort.clone()),
            None => self.pass += 1,
        }
        page.retain(|item| Some(&item.key.sort) != after.as_ref());
        Ok(page)
    }

    fn recall(&mut self, chunk: &Item) -> Result<()> {
        if !self.is_named_in(chunk) {
            return Ok(());
        }
        chunk.parse::<Chunk<true>>()?.edits.iter().try_for_each(|edit| self.person.add_edit(edit, &self.ids))
    }

    fn examine(&self, item: Item, traces: &Traces, now: i64, findings: &mut Findings) -> Result<()> {
        let (key, has_traces) = (&item.key, |document: &str| traces.out_of_document(document).is_some());
        if key.id_as::<Chunk<true>>().is_some() {
            let Chunk::<true> { activity, edits, .. } = item.parse()?.value;
            if !findings.journals.contains_key(&activity)
                && (self.is_named_in(&item) || edits.iter().flat_map(versions).any(has_traces))
            {
                findings.journals.insert(activity.clone(), Journal { activity, private: key.table == Table::Private });
            }
        } else if key.id_as::<Upload>().or(key.id_as::<Export>()).is_some() {
            findings.to_delete.push(item.key);
        } else if key.id_as::<Tenant>().or(key.id_as::<Self>()).is_none()
            && item.document.as_deref().is_some_and(has_traces)
        {
            let is_spent = key.table == Table::Transient || item.expires.is_some_and(|expires| expires <= now);
            if is_spent { &mut findings.to_delete } else { &mut findings.to_clean }.push(item.key);
        }
        Ok(())
    }

    fn is_named_in(&self, item: &Item) -> bool {
        item.document.as_ref().is_some_and(|document| self.ids.iter().any(|id| document.contains(id)))
    }
}
