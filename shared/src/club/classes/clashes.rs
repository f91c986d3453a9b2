//! Warnings that a coach or a room is wanted in two places at once. They never stop a change.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use super::{Class, Session};
use crate::Result;
use crate::base::{dates, text};
use crate::club::roster::Roster;
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;

const CLASHES_SHOWN: usize = 10;

/// `classes` are as they will be after the change.
pub(super) fn warn(
    club: &Reader,
    roster: &Roster,
    plan: &mut Plan,
    sessions: &[Session],
    classes: &[&Class],
) -> Result<()> {
    let room = |session: &Session| session.setting.room.as_deref().map(text::name_key);
    let mut clashes: BTreeMap<String, BTreeSet<Date>> = BTreeMap::new();
    for session in sessions.iter().filter(|session| session.setting.coach.is_some() || session.setting.room.is_some()) {
        // No session lasts more than a day.
        let near = Window { from: session.date().yesterday()?, to: session.date().tomorrow()? };
        let (start, end) = session.instants(club)?;
        for other in classes.iter().flat_map(|class| class.sessions(near)) {
            let (other_start, other_end) = other.instants(club)?;
            if other.setting.cancelled || other_start >= end || other_end <= start || other.id() == session.id() {
                continue;
            }
            let coach = session.setting.coach.as_ref().filter(|_| session.setting.coach == other.setting.coach);
            let coach = coach.map(|coach| format!("Coach clash: {} also coaches", roster.name_of(coach)));
            let room = other.setting.room.as_ref().filter(|_| room(session) == room(&other));
            let room = room.map(|room| format!("Room clash: {room} is also used by"));
            for clash in coach.into_iter().chain(room) {
                let clash = format!("{clash} {} at {}", other.class.name, other.setting.start.strftime("%H:%M"));
                clashes.entry(clash).or_default().insert(other.date());
            }
        }
    }
    let left_out = clashes.len().saturating_sub(CLASHES_SHOWN);
    for (clash, dates) in clashes.into_iter().take(CLASHES_SHOWN) {
        plan.note(format!("{clash} on {}.", dates::days(&Vec::from_iter(dates))));
    }
    if left_out > 0 {
        plan.note(format!("Further clashes, not shown: {left_out}."));
    }
    Ok(())
}
