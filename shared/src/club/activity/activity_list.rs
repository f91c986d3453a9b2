use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes;
use crate::Result;
use crate::base::error::At;
use crate::base::text;
use crate::club::roster::Roster;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::mention;
use crate::engine::principal::Via;

const DEFAULT_DAYS: i32 = 30;
const NAMES_SHOWN: usize = 5;
/// A larger audience is stored apart from its entry, and is not worth a read.
const MOST_NAMED: usize = 100;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ActivityList {
    /// Only changes that touched this member (id or whole name).
    pub member: Option<String>,
    /// Part of the name of the admin, key or app that made the change.
    pub actor: Option<String>,
    /// An action's name, such as group_add_members.
    pub action: Option<String>,
    #[serde(flatten)]
    pub dates: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Log {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub page: Paged,
    pub entries: Vec<EntryView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntryView {
    pub id: String,
    pub at: String,
    pub action: String,
    pub summary: String,
    /// The admin for whom the change was made.
    pub actor: Option<String>,
    pub via: Via,
    /// The key or app that made it.
    pub app: String,
    /// Who agreed to it, and how.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<String>,
    pub member_count: usize,
    /// A few of their names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    /// From what to what.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// False while a large change is still being saved.
    pub finished: bool,
    /// Records of a large change that had been altered meanwhile, and were left as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<usize>,
}

impl Lookup for ActivityList {
    const ABOUT: About = About::new("activity_list", "List activity", Risk::Lookup, Permission::Reports)
        .description(
            "Lists the changes made to the club, newest first: who, through which app, and what. \
             Covers the last 30 days unless from is given.",
        )
        .example(r#"{"action": "group_add_members"}"#)
        .brief("entries", &["id", "at", "summary"]);
    type Output = Log;

    async fn run(self, club: &Reader) -> Result<Log> {
        let window = self.dates.past(club, DEFAULT_DAYS)?;
        let (first, last) = window.instants(club)?;
        let (roster, mut entries) =
            tokio::try_join!(club.roster(), club.list::<Activity>(Activity::range(first, last).descending()))?;
        if let Some(action) = &self.action {
            entries.retain(|entry| entry.action.eq_ignore_ascii_case(action.trim()));
        }
        if let Some(given) = &self.actor {
            let wanted = text::fold(given);
            entries.retain(|entry| {
                let mut names =
                    admin_of(entry).map(|id| roster.name_of(id)).into_iter().chain([entry.actor.name.as_str()]);
                admin_of(entry) == Some(given) || names.any(|name| text::fold(name).contains(&wanted))
            });
        }
        if let Some(given) = &self.member {
            let member = roster.find_member(given).at("member")?;
            let audiences: Vec<_> = entries.iter().map(|entry| entry.people(club)).collect();
            let mut audiences = try_join_all(audiences).await?.into_iter();
            entries
                .retain(|_| audiences.next().is_some_and(|people| member.ids().any(|id| people.contains(id.as_str()))));
        }
        let (page, entries) = self.page.of(entries.iter().map(|entry| &entry.value));
        let mut changes = changes::of_club(club, roster, &entries).await?;
        let mut views = Vec::new();
        for entry in entries {
            views.push(EntryView::of(entry, changes.remove(&*entry.id).unwrap_or_default(), club, roster).await?);
        }
        Ok(Log { window, page, entries: views })
    }
}

impl EntryView {
    async fn of(entry: &Activity, changes: Vec<String>, club: &Reader, roster: &Roster) -> Result<Self> {
        let people = if entry.people_count <= MOST_NAMED { entry.people(club).await? } else { BTreeSet::new() };
        let members: BTreeSet<_> =
            people.iter().filter_map(|id| roster.member(id).or_else(|| roster.successor_of(id))).collect();
        Ok(Self {
            id: entry.id.to_string(),
            at: club.local(entry.at),
            action: entry.action.clone(),
            summary: mention::replace(&entry.summary, |id, _| roster.name_of(id).to_owned()),
            actor: admin_of(entry).map(|id| roster.name_of(id).to_owned()),
            via: entry.actor.via,
            app: entry.actor.name.clone(),
            approval: entry.agreement.as_ref().map(|agreement| agreement.in_words(|id| roster.name_of(id).to_owned())),
            member_count: entry.people_count,
            members: members.iter().take(NAMES_SHOWN).map(|member| member.name.clone()).collect(),
            changes,
            finished: club.tenant().state.job.as_ref().is_none_or(|job| job.journal.activity != entry.id),
            skipped: Some(entry.skipped).filter(|&skipped| skipped > 0),
        })
    }
}

fn admin_of(entry: &Activity) -> Option<&str> {
    entry.actor.admin.as_ref()?.member.as_deref()
}
