//! What a change uses, coarsely enough to keep in the head: it tells whether a small change and a large one can
//! both go on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Plan;
use crate::Result;
use crate::engine::tenant::State;
use crate::platform::store::Table;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Footprint {
    /// Of records outside the roster.
    pub kinds: BTreeSet<String>,
    /// Of the roster's records.
    fields: BTreeSet<String>,
    /// It takes something off the roster, which any other change may rely on.
    removes: bool,
}

/// The changes since a revision, if all of them were of the sort that goes ahead of a large one. Any other change
/// drops this, and so does a release that does not know it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WentAhead {
    after: u64,
    used: Footprint,
}

impl Footprint {
    pub fn written_by(plan: &Plan) -> Result<Self> {
        let mut footprint = Self::default();
        for (key, edit) in plan.edits.iter().filter(|(key, _)| key.table != Table::Work) {
            match (&edit.before, edit.write.document()) {
                _ if !key.in_roster() => footprint.kinds.extend([key.kind().to_owned()]),
                (_, None) => footprint.removes = true,
                (None, Some(_)) => {}
                (Some(before), Some(after)) => footprint.add_differing_fields(before, after)?,
            }
        }
        Ok(footprint)
    }

    pub fn used_by(plan: &Plan) -> Result<Self> {
        let mut footprint = Self::written_by(plan)?;
        footprint.kinds.extend(plan.kinds_read.iter().cloned());
        Ok(footprint)
    }

    fn add_differing_fields(&mut self, before: &str, after: &str) -> Result<()> {
        let before: BTreeMap<&str, &RawValue> = serde_json::from_str(before)?;
        let after: BTreeMap<&str, &RawValue> = serde_json::from_str(after)?;
        let differs = |name: &&&str| before.get(*name).map(|it| it.get()) != after.get(*name).map(|it| it.get());
        self.fields.extend(before.keys().chain(after.keys()).filter(differs).map(|name| (*name).to_owned()));
        Ok(())
    }

    pub fn meets(&self, other: &Self) -> bool {
        let is_empty = |footprint: &Self| *footprint == Self::default();
        (self.removes && !is_empty(other))
            || (other.removes && !is_empty(self))
            || !self.kinds.is_disjoint(&other.kinds)
            || !self.fields.is_disjoint(&other.fields)
    }
}

impl WentAhead {
    /// The note for the head, once one more change has gone ahead.
    pub(super) fn extended(state: &State, used: Footprint) -> Self {
        let mut note = state.went_ahead.clone().unwrap_or(Self { after: state.revision, used: Footprint::default() });
        note.used.kinds.extend(used.kinds);
        note.used.fields.extend(used.fields);
        note.used.removes |= used.removes;
        note
    }

    /// Whether a large change that was planned at `revision` can count as having come before all that came since.
    pub(super) fn leaves_standing(state: &State, revision: u64, written: &Footprint) -> bool {
        state.revision == revision
            || state.went_ahead.as_ref().is_some_and(|note| note.after <= revision && !note.used.meets(written))
    }
}
