//! The activity log's records: one entry for each committed change. They hold ids, never people's names.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::{Plan, mention};
use crate::base::id;
use crate::engine::action::{Reader, Risk};
use crate::engine::principal::Actor;
use crate::engine::tenant::Tenant;
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::{Partition, Range, Record, Stored, Write};
use crate::{App, Result};

/// A larger audience is stored beside its entry, so that listing entries stays cheap.
const PEOPLE_IN_ENTRY: usize = 100;
const PEOPLE_IN_PART: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    /// Sorts in the order of commits.
    pub id: String,
    pub at: Timestamp,
    pub action: String,
    pub actor: Actor,
    /// With [`mention`]s.
    pub summary: String,
    pub people_count: usize,
    /// Empty if there are many; see [`Self::people`].
    people: BTreeSet<String>,
    pub subjects: BTreeSet<String>,
    pub risks: BTreeSet<Risk>,
    pub amount_cents: i64,
    pub no_undo: Option<String>,
    pub private: bool,
    /// Writes of a large change that found their record altered, and left it.
    pub skipped: usize,
}

impl Record for Activity {
    const KIND: &'static str = "activity";

    fn id(&self) -> String {
        self.id.clone()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Audience {
    activity: String,
    part: usize,
    people: Vec<String>,
}

impl Record for Audience {
    const KIND: &'static str = "audience";

    fn id(&self) -> String {
        format!("{}#{}", self.activity, self.part)
    }
}

impl Activity {
    pub const ID_PREFIX: &str = "act_";

    pub(super) fn of(plan: &Plan, actor: &Actor, private: bool) -> Self {
        let few = plan.people.len() <= PEOPLE_IN_ENTRY;
        Self {
            id: format!("{}{:011x}{}", id_prefix(plan.now), plan.head.state.revision, &id::random("")[..4]),
            at: plan.now,
            action: plan.about.name.to_owned(),
            actor: actor.clone(),
            summary: mention::without_names(&plan.summary),
            people_count: plan.people.len(),
            people: if few { plan.people.clone() } else { BTreeSet::new() },
            subjects: plan.subjects.clone(),
            risks: plan.risks.clone(),
            amount_cents: plan.amount_cents,
            no_undo: plan.no_undo.clone(),
            private,
            skipped: 0,
        }
    }

    /// The write that logs what is done outside a plan, such as revoking a key, which must not wait its turn. It goes
    /// in the transaction that does it, and sorts after the tenant's last commit.
    pub(crate) fn aside(app: &App, tenant: &Tenant, actor: &Actor, action: &str, summary: String) -> Result<Write> {
        let at = app.clock.now();
        let entry = Self {
            id: format!("{}{:011x}z{}", id_prefix(at), tenant.state.revision.saturating_sub(1), &id::random("")[..8]),
            at,
            action: action.to_owned(),
            actor: actor.clone(),
            summary,
            people_count: 0,
            people: BTreeSet::new(),
            subjects: BTreeSet::new(),
            risks: BTreeSet::new(),
            amount_cents: 0,
            no_undo: Some("Approvals, and changes to keys and apps, have no undo.".to_owned()),
            private: false,
            skipped: 0,
        };
        app.store.partition(&tenant.id).save(None, &entry)
    }

    pub(super) fn audience_writes(&self, records: &Partition, people: &BTreeSet<String>) -> Result<Vec<Write>> {
        let beside: Vec<String> = people.difference(&self.people).cloned().collect();
        let part =
            |(part, people): (usize, &[String])| Audience { activity: self.id.clone(), part, people: people.to_vec() };
        beside.chunks(PEOPLE_IN_PART).enumerate().map(|people| records.overwrite(&part(people))).collect()
    }

    /// Everyone whom the change touched.
    pub async fn people(&self, records: &Partition) -> Result<BTreeSet<String>> {
        if self.people.len() == self.people_count {
            return Ok(self.people.clone());
        }
        let parts = records.list::<Audience>(Range::prefix(format!("{}#", self.id))).await?;
        Ok(parts.into_iter().flat_map(|part| part.value.people).collect())
    }

    /// The entries after this one, newest first, each with all its people. One wait.
    pub async fn later_ones(&self, records: &Partition) -> Result<Vec<(Self, BTreeSet<String>)>> {
        let since = || Range::between(&self.id, id_prefix(Timestamp::MAX));
        let (entries, parts) =
            tokio::try_join!(records.list::<Self>(since().descending()), records.list::<Audience>(since()))?;
        let mut audiences = HashMap::<String, BTreeSet<String>>::new();
        for part in parts.into_iter().map(|part| part.value) {
            audiences.entry(part.activity).or_default().extend(part.people);
        }
        let with_people = |Stored { value: entry, .. }: Stored<Self>| {
            let people = audiences.remove(&entry.id).unwrap_or_else(|| entry.people.clone());
            (entry, people)
        };
        Ok(entries.into_iter().filter(|entry| entry.id != self.id).map(with_people).collect())
    }

    pub fn journal(&self) -> Journal {
        Journal { activity: self.id.clone(), private: self.private }
    }

    /// The whole log, for an export.
    pub async fn table(tenant: &Reader, name_of: impl Fn(&str) -> String) -> Result<ExportTable> {
        let entries = tenant.list::<Self>(Range::all()).await?;
        let rows = entries.iter().map(|entry| {
            let admin = entry.actor.admin.as_ref().map(|admin| admin.member.as_deref().unwrap_or(&admin.account));
            let summary = mention::replace(&entry.summary, |id, _| name_of(id));
            let admin = optional(admin.map(&name_of));
            [
                entry.id.to_string(),
                tenant.local(entry.at),
                entry.action.clone(),
                entry.actor.name.clone(),
                admin,
                summary,
            ]
        });
        Ok(ExportTable::new("activity", ["Activity ID", "Time", "Action", "Through", "Admin", "Summary"], rows))
    }

    /// The entries of these seconds and those between.
    pub fn range(first: Timestamp, last: Timestamp) -> Range {
        Range::between(id_prefix(first), id_prefix(last))
    }
}

fn id_prefix(time: Timestamp) -> String {
    format!("{}{:010x}", Activity::ID_PREFIX, time.as_second().max(0))
}
