//! What a plan does that a person may have to agree to.
//!
//! It is read from the plan's own writes, so it holds whichever action made them, an undo too.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::Plan;
use crate::engine::action::Risk;
use crate::platform::store::{FIRST_FORMAT, Record, upgraded};
use crate::{App, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    ChangesData,
    /// Deletes, cancels or voids something.
    Ends,
    Sends,
    /// Moves money, or has someone billed who would not have been.
    Bills,
    /// Changes where a member's mail or invoices go, or who answers for them.
    Redirects,
}

/// A kind of record in which a change can be more than a change of data. Its `Shape` must say so.
pub trait Judged: Record {
    fn deeds(before: Option<&Self>, after: Option<&Self>, today: Date) -> Vec<Deed>;
}

/// [`Judged::deeds`], on documents.
pub type Judge = fn(Option<&str>, Option<&str>, Date) -> Result<Vec<Deed>>;

pub(in crate::engine) fn judge<T: Judged>(before: Option<&str>, after: Option<&str>, today: Date) -> Result<Vec<Deed>> {
    let read =
        |document: &str| Ok::<T, crate::Error>(serde_json::from_str(&upgraded::<T>(&document.into(), FIRST_FORMAT)?)?);
    Ok(T::deeds(before.map(read).transpose()?.as_ref(), after.map(read).transpose()?.as_ref(), today))
}

impl Deed {
    /// Whether it reaches outside the club's records, where undo cannot follow.
    pub(super) fn needs_a_press(self) -> bool {
        matches!(self, Self::Sends | Self::Bills | Self::Redirects)
    }

    /// The kinds of approval that it comes under.
    pub(super) fn kinds(self) -> &'static [Risk] {
        match self {
            Self::ChangesData => &[Risk::ChangesData],
            Self::Ends => &[Risk::Deletes],
            Self::Sends => &[Risk::Messages],
            Self::Bills | Self::Redirects => &[Risk::ChangesData, Risk::MoneyOrMinors],
        }
    }
}

pub(super) fn of(app: &App, plan: &Plan) -> Result<BTreeSet<Deed>> {
    let today = plan.head.time_zone()?.to_datetime(plan.now).date();
    let mut deeds = plan.deeds.clone();
    for edit in plan.edits.values().filter(|edit| !edit.is_final) {
        let after = edit.write.document();
        deeds.insert(Deed::ChangesData);
        deeds.extend(after.is_none().then_some(Deed::Ends));
        if let Some(judge) = app.subjects.shape(&edit.write.key)?.judge {
            deeds.extend(judge(edit.before.as_deref(), after, today)?);
        }
    }
    Ok(deeds)
}
