//! What a change would do: its preview, its effects and its writes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::deeds::Deed;
use super::journal::Edit;
use super::mention;
use crate::base::secret::Digest;
use crate::base::{id, text};
use crate::engine::action::{About, Risk};
use crate::engine::principal::Caller;
use crate::engine::queue;
use crate::engine::queue::Task;
use crate::engine::tenant::Tenant;
use crate::platform::files::Area;
use crate::platform::store::{Expect, FIRST_FORMAT, Key, Operation, Partition, Record, Store, Stored, Write, upgraded};
use crate::{App, Result};

const DETAILS_SHOWN: usize = 30;
const SKIPPED_SHOWN: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub summary: String,
    pub details: Vec<String>,
}

pub struct Plan {
    store: Store,
    records: Partition,
    seed: String,
    ids_made: u64,
    notes: Vec<String>,
    details: Vec<String>,
    skipped: BTreeMap<String, Vec<String>>,
    unshown_facts: BTreeSet<String>,
    pub(super) about: About,
    pub(super) now: Timestamp,
    pub(super) summary: String,
    pub(super) people: BTreeSet<String>,
    pub(super) subjects: BTreeSet<String>,
    pub(super) risks: BTreeSet<Risk>,
    pub(super) deeds: BTreeSet<Deed>,
    pub(super) amount_cents: i64,
    pub(super) no_undo: Option<String>,
    pub(super) head: Tenant,
    pub(super) edits: BTreeMap<Key, Edit>,
    pub(super) files: Vec<(String, Vec<u8>)>,
    pub(super) kinds_read: BTreeSet<String>,
    /// The newest format of any document in its edits, and so that of its journal.
    pub(super) format: u32,
}

/// Describing the change. A confirm is refused unless all of this comes out as it did for the preview, so
/// say all that matters, and nothing that moves by itself, such as the time of day.
impl Plan {
    pub(super) fn new(app: &App, caller: &Caller, about: About, seed: &str) -> Self {
        Self {
            store: app.store.clone(),
            records: app.store.partition(&caller.tenant().id),
            seed: seed.to_owned(),
            ids_made: 0,
            notes: Vec::new(),
            details: Vec::new(),
            skipped: BTreeMap::new(),
            unshown_facts: BTreeSet::new(),
            about,
            now: app.clock.now(),
            summary: about.title.to_owned(),
            people: BTreeSet::new(),
            subjects: BTreeSet::new(),
            risks: BTreeSet::from([about.risk]),
            deeds: BTreeSet::new(),
            amount_cents: 0,
            no_undo: None,
            head: caller.tenant().value.clone(),
            edits: BTreeMap::new(),
            files: Vec::new(),
            kinds_read: BTreeSet::new(),
            format: FIRST_FORMAT,
        }
    }

    /// One sentence, which the activity log keeps. Name people in it only by [`mention::mention`].
    pub fn summary(&mut self, sentence: impl Into<String>) {
        self.summary = sentence.into();
    }

    /// A total or a warning. Notes come first, and are never cut.
    pub fn note(&mut self, line: impl Into<String>) {
        self.notes.push(line.into());
    }

    /// A line about one person or record. The preview shows the first few.
    pub fn detail(&mut self, line: impl Into<String>) {
        self.details.push(line.into());
    }

    pub fn skip(&mut self, who: &str, reason: impl Into<String>) {
        self.skipped.entry(reason.into()).or_default().push(who.to_owned());
    }

    /// Counts a person in the audience, and files the activity entry under them.
    pub fn touch(&mut self, person: &str) {
        self.people.insert(person.to_owned());
    }

    /// Names another record that the change is about or relies on, such as a group.
    pub fn relies_on(&mut self, id: &str) {
        self.subjects.insert(id.to_owned());
    }

    /// A fact that must not change before the confirm, though the preview does not show it.
    pub fn must_not_change(&mut self, fact: impl Into<String>) {
        self.unshown_facts.insert(fact.into());
    }

    /// Brings the change under another risk class's rules, as an undo comes under those of what it reverses.
    pub fn risk(&mut self, risk: Risk) {
        self.risks.insert(risk);
    }

    /// Says what cannot be read from the writes of a [`super::deeds::Judged`] record.
    pub fn does(&mut self, deed: Deed) {
        self.deeds.insert(deed);
    }

    pub fn sends(&mut self) {
        self.risk(Risk::Messages);
        self.does(Deed::Sends);
    }

    pub fn moves_money(&mut self, cents: i64) {
        self.amount_cents = self.amount_cents.saturating_add(cents.saturating_abs());
        self.risk(Risk::MoneyOrMinors);
        self.does(Deed::Bills);
    }

    /// `reason` is a sentence for whoever tries.
    pub fn no_undo(&mut self, reason: &str) {
        self.no_undo = Some(reason.to_owned());
    }

    pub fn preview(&self) -> Preview {
        let skipped = self.skipped.iter().map(|(reason, names)| {
            format!("Skipped {} ({reason}): {}", names.len(), text::sample(names.iter(), SKIPPED_SHOWN))
        });
        let left_out = self.details.len().saturating_sub(DETAILS_SHOWN);
        let lines = (self.notes.iter().chain(self.details.iter().take(DETAILS_SHOWN)).cloned())
            .chain((left_out > 0).then(|| format!("… and {left_out} more")))
            .chain(skipped);
        Preview {
            summary: mention::with_names(&self.summary),
            details: lines.map(|line| mention::with_names(&line)).collect(),
        }
    }

    pub(super) fn effect(&self) -> Result<Digest> {
        let words = (&self.summary, &self.notes, &self.details, &self.skipped);
        let facts = (&self.unshown_facts, &self.people, &self.subjects, &self.risks, self.amount_cents);
        Ok(Digest::of(serde_json::to_vec(&(words, facts))?))
    }
}

/// The writes. A plan commits only if no other change to the tenant came after its reads.
impl Plan {
    /// A fresh id, which comes out the same when the change is planned again.
    pub fn new_id<I: id::Id>(&mut self) -> I {
        format!("{}{}", I::PREFIX, self.new_name()).into()
    }

    /// As [`Self::new_id`], for what is not a record's id.
    pub fn new_name(&mut self) -> String {
        self.ids_made += 1;
        id::from_bytes("", &Sha256::digest(format!("{}#{}", self.seed, self.ids_made)))
    }

    /// Stores a record in place of `before`, which is `None` if there was none. Keep records under 100 KB.
    pub fn save<T: Record>(&mut self, before: Option<&Stored<T>>, record: &T) -> Result<()> {
        let write = self.records.save(before, record)?;
        self.format = self.format.max(before.map_or(FIRST_FORMAT, Stored::stored_format));
        self.replace(write, before.map(|before| serde_json::to_string(&before.value)).transpose()?);
        Ok(())
    }

    /// Alters a record, on top of what this plan has already done to it.
    pub fn edit<T: Record + Clone, R>(&mut self, stored: &Stored<T>, alter: impl FnOnce(&mut T) -> R) -> Result<R> {
        let mut record = self.planned(&stored.id())?.unwrap_or_else(|| stored.value.clone());
        let answer = alter(&mut record);
        self.save(Some(stored), &record)?;
        Ok(answer)
    }

    pub fn remove<T: Record>(&mut self, stored: &Stored<T>) -> Result<()> {
        self.format = self.format.max(Stored::stored_format(stored));
        self.replace(self.records.remove(stored), Some(serde_json::to_string(&stored.value)?));
        Ok(())
    }

    /// The record as this plan would store it, if it stores it.
    pub fn planned<T: Record>(&self, id: &str) -> Result<Option<T>> {
        let document = self.edits.get(&self.records.key::<T>(id)).and_then(|edit| edit.write.document());
        Ok(document.map(serde_json::from_str).transpose()?)
    }

    /// The ids of the records of a kind that this plan stores or removes, each with what it stores.
    pub fn edited<T: Record>(&self) -> Result<BTreeMap<String, Option<T>>> {
        let ids = self.edits.keys().filter_map(Key::id_as::<T>);
        ids.map(|id| Ok((id.to_owned(), self.planned(id)?))).collect()
    }

    /// The records of a kind that this plan alters or removes, as they are now.
    pub fn replaced<T: Record>(&self) -> Result<Vec<T>> {
        let edits = self.edits().filter(|edit| edit.write.key.id_as::<T>().is_some());
        let documents = edits.filter_map(|edit| edit.before.as_deref());
        documents.map(|document| Ok(serde_json::from_str(&upgraded::<T>(&document.into(), FIRST_FORMAT)?)?)).collect()
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> + Clone {
        self.edits.values()
    }

    /// A write of any kind of record, with the document that undo would put back.
    pub fn replace(&mut self, mut write: Write, mut before: Option<String>) {
        if let Some(earlier) = self.edits.remove(&write.key) {
            (write.expect, before) = (earlier.write.expect, earlier.before);
        }
        self.format = self.format.max(write.format());
        let never_existed = write.operation == Operation::Delete && write.expect == Expect::Absent;
        if write.document() != before.as_deref() && !never_existed {
            self.edits.insert(write.key.clone(), Edit { write, before, is_final: false });
        }
    }

    /// A write that undo leaves alone, such as a sent message or a credential.
    pub fn write_without_undo(&mut self, write: Write) {
        self.edits.insert(write.key.clone(), Edit { write, before: None, is_final: true });
    }

    /// Has the worker run a task once the change is saved.
    pub fn enqueue<T: Task>(&mut self, task: &T) -> Result<()> {
        self.write_without_undo(queue::enqueue(&self.store, &self.head.id, task, self.now)?);
        Ok(())
    }

    /// Stores a file just before the commit. Name it after a [`Self::new_name`].
    pub fn store_file(&mut self, area: Area, name: &str, bytes: Vec<u8>) {
        self.files.push((area.path(&self.head.id, name), bytes));
    }

    /// The tenant's own settings and admins.
    pub fn tenant_mut(&mut self) -> &mut Tenant {
        self.no_undo("Changes to settings and admins have no undo.");
        &mut self.head
    }

    pub fn changes_nothing(&self) -> bool {
        self.edits.is_empty()
    }
}
