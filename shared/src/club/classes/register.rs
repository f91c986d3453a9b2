//! Check-ins, stored by the day and the session.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::id::{MemberId, SessionId};
use crate::club::roster::{Fact, Member};
use crate::engine::action::{Reader, Window};
use crate::platform::store::{Range, Record, Stored};

/// Keeps a register under 100 KB. More people go into further parts.
pub(super) const PART_SIZE: usize = 2000;
/// Covers every default window, so that each is one wait.
const WEEKS_AT_ONCE: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckinRegister {
    pub date: Date,
    /// `None` for those who came to no session in particular.
    pub session: Option<SessionId>,
    pub part: usize,
    /// Unix seconds by member id. Each is a field of its own, so that check-ins can be undone separately.
    #[serde(flatten)]
    pub arrivals: BTreeMap<MemberId, i64>,
}

impl Record for CheckinRegister {
    const KIND: &'static str = "checkins";

    fn id(&self) -> String {
        format!("{}#{}#{}", self.date, self.session.as_deref().unwrap_or_default(), self.part)
    }
}

impl CheckinRegister {
    pub async fn on(club: &Reader, date: Date) -> Result<Vec<Stored<Self>>> {
        club.list(Range::prefix(date)).await
    }

    /// Visits the window's registers, latest first, without holding them all. Weeks are read side by side,
    /// because the pages of one query come one after another.
    pub async fn walk(
        club: &Reader,
        window: Window,
        visit: &mut (dyn FnMut(Stored<Self>) -> Result<()> + Send),
    ) -> Result<()> {
        let (mut from, to) = (window.from, window.to.min(club.today()));
        if to.series(-1.week()).nth(WEEKS_AT_ONCE).is_some_and(|date| date >= from) {
            let Some(first) = club.list::<Self>(Range::between(from, to).limit(1)).await?.pop() else { return Ok(()) };
            from = first.date;
        }
        let week_ends = to.series(-1.week()).take_while(|last| *last >= from);
        let weeks = week_ends.map(|last| Range::between(last.saturating_sub(6.days()).max(from), last).descending());
        let reads: Vec<_> = weeks.map(|week| club.list::<Self>(week)).collect();
        let mut reads = stream::iter(reads).buffered(WEEKS_AT_ONCE);
        while let Some(registers) = reads.next().await {
            registers?.into_iter().try_for_each(&mut *visit)?;
        }
        Ok(())
    }

    /// Counts a check-in on the member's own record. One that is entered late leaves a later one as the last.
    pub fn credit(member: &mut Member, at: Timestamp) {
        member.last_checkin = member.last_checkin.max(Some(at));
        member.facts.set(Some(CheckinCount(CheckinCount::of(member).saturating_add(1))));
    }
}

/// Every check-in changes it, so undo sees a later one even if that left the member's last check-in as it was.
#[derive(Serialize, Deserialize)]
pub(super) struct CheckinCount(pub u32);

impl Fact for CheckinCount {
    const NAME: &'static str = "checkins";
}

impl CheckinCount {
    pub fn of(member: &Member) -> u32 {
        member.facts.get().map_or(0, |Self(count)| count)
    }
}
