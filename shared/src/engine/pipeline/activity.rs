//! The activity log's records: one entry for each committed change. They hold ids, never people's names.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::{Plan, mention};
use crate::base::id;
use crate::base::id::ActivityId;
use crate::engine::action::{Reader, Risk};
use crate::engine::principal::Actor;
use crate::engine::tenant::{Admin, Tenant};
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::{FIRST_FORMAT, Migration, Partition, Range, Record, Stored, Write};
use crate::{App, Result};

/// A larger audience is stored beside its entry, so that listing entries stays cheap.
const PEOPLE_IN_ENTRY: usize = 100;
const PEOPLE_IN_PART: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activity {
    /// Sorts in the order of commits.
    pub id: ActivityId,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Agreement>,
}

/// The yes that a change waited for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agreement {
    /// In an app, this is the admin who connected it.
    pub by: Admin,
    pub way: Way,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Card,
    Question,
    Page,
}

impl Agreement {
    /// "Approved by Alex Rivera on the app's card".
    pub fn in_words(&self, name_of: impl Fn(&str) -> String) -> String {
        let who = self.by.member.as_deref().map_or_else(|| "an admin".to_owned(), name_of);
        let how = match self.way {
            Way::Card => "on the app's card",
            Way::Question => "in answer to the app's question",
            Way::Page => "on the approval page",
        };
        format!("Approved by {who} {how}")
    }
}

impl Record for Activity {
    const KIND: &'static str = "activity";
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn format(&self) -> u32 {
        if self.agreement.is_some() { 2 } else { FIRST_FORMAT }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Audience {
    activity: ActivityId,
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
    pub(super) fn of(plan: &Plan, actor: &Actor, private: bool) -> Self {
        let few = plan.people.len() <= PEOPLE_IN_ENTRY;
        // A `z` here marks what came after the commit.
        let tail = id::random("")[..4].replace('z', "y");
        Self {
            id: format!("{}{:011x}{tail}", id_prefix(plan.now), plan.head.state.revision).into(),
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
            agreement: None,
        }
    }

    /// The write that logs what is done outside a plan, such as revoking a key, which must not wait its turn. It goes
    /// in the transaction that does it, and sorts after the tenant's last commit, and by the microsecond among its like.
    pub(crate) fn aside(app: &App, tenant: &Tenant, actor: &Actor, action: &str, summary: String) -> Result<Write> {
        let (at, microsecond) = app.clock.now_and_microsecond();
        let revision = tenant.state.revision.saturating_sub(1);
        let entry = Self {
            id: format!("{}{revision:011x}z{microsecond:05x}{}", id_prefix(at), &id::random("")[..6]).into(),
            at,
            action: action.to_owned(),
            actor: actor.clone(),
            summary,
            people_count: 0,
            people: BTreeSet::new(),
            subjects: BTreeSet::new(),
            risks: BTreeSet::new(),
            amount_cents: 0,
            no_undo: Some("Approvals, restores, and changes to keys and apps, have no undo.".to_owned()),
            private: false,
            skipped: 0,
            agreement: None,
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
        let mut audiences = HashMap::<ActivityId, BTreeSet<String>>::new();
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
                optional(entry.agreement.as_ref().map(|agreement| agreement.in_words(&name_of))),
            ]
        });
        Ok(ExportTable::new(
            "activity",
            ["Activity ID", "Time", "Action", "Through", "Admin", "Summary", "Approval"],
            rows,
        ))
    }

    /// The entries of these seconds and those between.
    pub fn range(first: Timestamp, last: Timestamp) -> Range {
        Range::between(id_prefix(first), id_prefix(last))
    }
}

fn id_prefix(time: Timestamp) -> String {
    format!("{}{:010x}", ActivityId::PREFIX, time.as_second().max(0))
}
