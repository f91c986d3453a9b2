//! Finding and naming the later changes that stand in an undo's way.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use serde_json::Value;

use super::activity_undo::ActivityUndo;
use super::reversal::record_id;
use crate::base::text;
use crate::base::words::{Part, Words};
use crate::club::roster::Roster;
use crate::engine::action::{Change, Reader, Risk};
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::journal::Edit;
use crate::engine::pipeline::mention;
use crate::{Error, Result};

const SHOWN: usize = 5;
const JOURNALS_READ: usize = 20;

/// A later entry, with all its people.
type Later = (Activity, BTreeSet<String>);

#[derive(Default)]
pub(super) struct Obstacles<'a> {
    /// Edits whose record has been altered since, with the field if it is known.
    pub overtaken: Vec<(&'a Edit, Option<String>)>,
    /// People whom the undo would name again, and who have left the roster.
    pub gone: BTreeSet<String>,
    /// Records that the undo would remove.
    pub removed: BTreeSet<String>,
}

impl Obstacles<'_> {
    pub fn is_certain(&self) -> bool {
        !self.overtaken.is_empty() || !self.gone.is_empty()
    }

    /// A later change is in the way if it altered what this one did, builds on a record that the undo would
    /// remove, or deleted something that this one was about.
    pub async fn refuse_if_any(
        &self,
        club: &Reader,
        entry: &Activity,
        people: &BTreeSet<String>,
        log: &[Later],
    ) -> Result<()> {
        let standing = without_undone(log);
        let deletes = |later: &Activity| later.risks.contains(&Risk::Deletes);
        let is_obstacle = |later: &&&Later| {
            involves(later, &self.removed)
                || (deletes(&later.0)
                    && (involves(later, &self.gone) || !later.0.subjects.is_disjoint(&entry.subjects)))
        };
        let mut obstacles: Vec<&Activity> = standing.iter().filter(is_obstacle).map(|later| &later.0).collect();
        if obstacles.is_empty() && !self.is_certain() {
            return Ok(());
        }
        let altered: BTreeSet<String> = self.overtaken.iter().filter_map(|(edit, _)| record_id(edit)).collect();
        let related = [people, &entry.subjects, &altered];
        let suspects = standing.iter().filter(|later| related.iter().any(|ids| involves(later, ids)));
        obstacles.extend(self.overtakers(club, suspects.map(|later| &later.0).collect()).await?);
        obstacles.sort_by(|a, b| b.id.cmp(&a.id));
        obstacles.dedup_by_key(|later| &later.id);
        Err(Error::blocked(self.describe(club.roster().await?, &altered, &obstacles)))
    }

    /// Those whose journals show that they wrote an overtaken field. If none does, it is among those that left no
    /// journal to read.
    async fn overtakers<'l>(&self, club: &Reader, suspects: Vec<&'l Activity>) -> Result<Vec<&'l Activity>> {
        if self.overtaken.is_empty() {
            return Ok(Vec::new());
        }
        let has_journal =
            |later: &Activity| later.no_undo.is_none() && (!later.private || club.sees_everything_private());
        let (mut readable, mut unread): (Vec<&Activity>, Vec<_>) =
            suspects.into_iter().partition(|later| has_journal(later));
        unread.extend(readable.split_off(readable.len().min(JOURNALS_READ)));
        let journals: Vec<_> = readable.iter().map(|later| later.journal()).collect();
        let mut edits =
            try_join_all(journals.iter().map(|journal| journal.edits(club)).collect::<Vec<_>>()).await?.into_iter();
        readable.retain(|_| edits.next().is_some_and(|edits| edits.iter().any(|edit| self.is_overtaken_by(edit))));
        Ok(if readable.is_empty() { unread } else { readable })
    }

    fn is_overtaken_by(&self, later: &Edit) -> bool {
        let Ok(position) = self.overtaken.binary_search_by_key(&&later.write.key, |(edit, _)| &edit.write.key) else {
            return false;
        };
        let Some(field) = &self.overtaken[position].1 else { return true };
        let value = |document: Option<&str>| Some(serde_json::from_str::<Value>(document?).ok()?[field].take());
        value(later.before.as_deref()) != value(later.write.document())
    }

    fn describe(&self, roster: &Roster, altered: &BTreeSet<String>, obstacles: &[&Activity]) -> Words {
        let mut words = Words::from("Later changes are in the way");
        let members: Vec<_> = altered.iter().filter_map(|id| Some(&roster.member(id)?.name)).collect();
        if !members.is_empty() {
            words = words.then(format!(" for {}", text::sample(members.into_iter(), SHOWN)));
        }
        if obstacles.is_empty() {
            let cause = match self.overtaken.first() {
                Some((edit, field)) => {
                    let what = field.as_deref().unwrap_or(edit.write.key.kind()).replace(['_', '-', '#'], " ");
                    format!("the {what} has been changed since")
                }
                None => "someone whom it names is no longer on the roster".to_owned(),
            };
            return words.then(format!(": {cause}. Make the change by hand."));
        }
        for (index, later) in obstacles.iter().take(SHOWN).enumerate() {
            let summary = mention::replace(&later.summary, |id, _| roster.name_of(id).to_owned());
            words = words
                .then(if index == 0 { ": " } else { ", " })
                .then(Part::record(&format!("\"{summary}\""), &later.id));
        }
        if obstacles.len() > SHOWN {
            words = words.then(format!(" and {} more", obstacles.len() - SHOWN));
        }
        let lasting = obstacles.iter().filter(|later| later.no_undo.is_some()).count();
        words.then(match (lasting, obstacles.len()) {
            (0, _) => ". Undo those first, newest first, or make the change by hand.",
            (_, 1) => ". That has no undo, so make the change by hand.",
            _ => ". Not all of those can be undone, so make the change by hand.",
        })
    }
}

/// A change and its undo cancel out.
fn without_undone(log: &[Later]) -> Vec<&Later> {
    let mut cancelled = BTreeSet::<&str>::new();
    let mut standing = Vec::new();
    for later in log {
        if cancelled.contains(&*later.0.id) {
            continue;
        }
        if later.0.action == ActivityUndo::ABOUT.name {
            cancelled.extend(later.0.subjects.iter().map(String::as_str));
        } else {
            standing.push(later);
        }
    }
    standing
}

fn involves((later, people): &Later, ids: &BTreeSet<String>) -> bool {
    !ids.is_disjoint(people) || !ids.is_disjoint(&later.subjects)
}
