//! Wall-clock times: reading them from arguments.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::AmbiguousOffset;

use super::Session;
use crate::base::dates::{NAMEABLE, day};
use crate::base::words::Part;
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::{Error, Result, words};

/// Every date that an argument can name.
pub const ALL_DATES: Window = Window { from: *NAMEABLE.start(), to: *NAMEABLE.end() };

/// An offset is taken only if it is the club's own, as when a listed `start` is passed back. Any other would
/// leave it open whether the hour or the instant was meant.
pub(super) fn parse_start(given: &str, club: &Reader) -> Result<DateTime> {
    let zone = &club.tenant().zone;
    let refusal = |problem: &str| {
        let problem = format!(" {problem}. Give the time on the clocks in {zone}");
        Error::invalid(words![
            Part::either("start", "The start"),
            problem,
            Part::for_models(", such as 2027-03-09T18:00"),
            "."
        ])
        .at("start")
    };
    let pieces = Pieces::parse(given.trim()).map_err(|_| refusal("is not a date and time"))?;
    let time = pieces.time().ok_or_else(|| refusal("has no time of day"))?;
    if !ALL_DATES.contains(pieces.date()) {
        return Err(refusal("is not in the years 1900 to 2199"));
    }
    let start = pieces.date().at(time.hour(), time.minute(), 0, 0);
    let offset = match club.zone().to_ambiguous_timestamp(start).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => offset,
        AmbiguousOffset::Gap { .. } => return Err(refusal("does not exist, because the clocks go forward then")),
    };
    let other_zone = pieces.time_zone_annotation().is_some() && pieces.offset().is_none();
    if other_zone || pieces.to_numeric_offset().is_some_and(|given| given != offset) {
        return Err(refusal("has a zone or offset that may not be the club's"));
    }
    Ok(start)
}

/// Says what becomes of sessions that start in an hour which the clocks skip or repeat.
pub(super) fn note_clock_changes(club: &Reader, plan: &mut Plan, sessions: &[Session]) -> Result<()> {
    for session in sessions {
        let start = session.setting.start;
        let date = day(session.date());
        match club.zone().to_ambiguous_timestamp(start).offset() {
            AmbiguousOffset::Unambiguous { .. } => {}
            AmbiguousOffset::Gap { .. } => {
                let time = club.zone().to_zoned(start)?.strftime("%H:%M");
                plan.note(format!("The clocks go forward on {date}, so that session starts at {time}."));
            }
            AmbiguousOffset::Fold { .. } => {
                let time = start.strftime("%H:%M");
                plan.note(format!("The clocks go back on {date}; that session starts at the first {time}."));
            }
        }
    }
    Ok(())
}
