//! An undo keeps the rules that a direct change to a session keeps.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::class_update::check_may_leave_its_day;
use super::{BookingSheet, CheckinRegister, Class, Seats, Session};
use crate::base::dates;
use crate::base::id::MemberId;
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

/// A session as it is, and as the undo would leave it.
type Altered<'a> = (Session<'a>, Session<'a>);

pub(super) async fn check(club: &Reader, plan: &mut Plan) -> Result<()> {
    let present = plan.replaced::<Class>()?;
    let planned = Vec::from_iter(plan.edited::<Class>()?.into_values().flatten());
    let mut altered = Vec::new();
    for new in &planned {
        let Some(old) = present.iter().find(|old| old.id == new.id) else { continue };
        let slots = BTreeSet::from_iter(old.exceptions.keys().chain(new.exceptions.keys()).copied());
        altered.extend(slots.into_iter().map(|slot| (old.session(slot), new.session(slot))));
    }
    let plan = &*plan;
    tokio::try_join!(
        check_moves(club, &altered),
        check_returning_coaches(club, plan, &altered),
        check_returning_bookings(club, plan, &planned)
    )?;
    Ok(())
}

async fn check_moves(club: &Reader, altered: &[Altered<'_>]) -> Result<()> {
    let moved = Vec::from_iter(altered.iter().filter(|(old, new)| old.date() != new.date()));
    if moved.is_empty() {
        return Ok(());
    }
    let todays = CheckinRegister::on(club, club.today()).await?;
    for (old, new) in moved {
        check_may_leave_its_day(club, old, &todays)?;
        if new.date() < club.today() {
            let day = dates::day(new.date());
            return Err(Error::blocked(format!("{} would go back to {day}, which has passed.", old.label())));
        }
    }
    Ok(())
}

async fn check_returning_coaches(club: &Reader, plan: &Plan, altered: &[Altered<'_>]) -> Result<()> {
    let mut sessions = HashMap::new();
    for (old, new) in altered {
        if new.setting.coach.is_some() && new.setting.coach != old.setting.coach {
            sessions.insert(new.id(), new);
        }
    }
    if sessions.is_empty() {
        return Ok(());
    }
    let ids = Vec::from_iter(sessions.keys().cloned());
    for stored in club.get_many::<BookingSheet>(&ids).await? {
        let sheet = plan.planned::<BookingSheet>(&stored.session)?.unwrap_or(stored.value);
        refuse_seated_coach(sessions[&sheet.session], &sheet.seats)?;
    }
    Ok(())
}

async fn check_returning_bookings(club: &Reader, plan: &Plan, planned: &[Class]) -> Result<()> {
    let mut regained = HashMap::new();
    for old in plan.replaced::<BookingSheet>()? {
        let Some(new) = plan.planned::<BookingSheet>(&old.session)? else { continue };
        let placed: HashSet<&MemberId> = old.seats.expected().collect();
        if new.seats.expected().any(|member| !placed.contains(member)) {
            regained.insert(new.session, new.seats);
        }
    }
    if regained.is_empty() {
        return Ok(());
    }
    let concerned: HashSet<_> = regained.keys().map(Class::id_of_session).collect();
    let running = Class::running_from(club, club.today()).await?;
    for stored in running.iter().filter(|class| concerned.contains(&class.id)) {
        let class = planned.iter().find(|class| class.id == stored.id).unwrap_or(&stored.value);
        for session in class.sessions(Window { from: club.today(), to: class.ends }) {
            regained.get(&session.id()).map_or(Ok(()), |seats| refuse_seated_coach(&session, seats))?;
        }
    }
    Ok(())
}

fn refuse_seated_coach(session: &Session, seats: &Seats) -> Result<()> {
    if seats.expected().any(|member| session.setting.coach.as_ref() == Some(member)) {
        return Err(Error::blocked(format!(
            "The coach of {} would also be booked for it, and coaches take no seat. Make the change by hand.",
            session.label()
        )));
    }
    Ok(())
}
