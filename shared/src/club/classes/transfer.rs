//! Classes' part when a member leaves, in erasing a person, merging two, and exporting the club.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::notices::Promotions;
use super::times::ALL_DATES;
use super::{CheckinRegister, Class, Session, Timetable};
use crate::Result;
use crate::base::id::{ClassId, MemberId};
use crate::base::text;
use crate::club::messages::Gate;
use crate::engine::action::{Reader, Window};
use crate::engine::pipeline::Plan;
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::Stored;

pub(super) async fn leave(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let coming = Window { from: club.today(), ..ALL_DATES };
    let timetable = Timetable::of(club, coming).await?;
    let is_expected = |session: &&Session| timetable.seats(session).expected().any(|id| *id == *member);
    let bookings =
        timetable.sessions(coming).iter().filter(|session| !session.setting.cancelled).filter(is_expected).count();
    if bookings > 0 {
        plan.note(format!("They keep {}, from today on.", text::count(bookings, "booking")));
    }
    Ok(())
}

pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    let bookings = reassign_bookings(club, plan, &member.id, None).await?;
    let mut checkins = 0;
    let mut remove = |register: Stored<CheckinRegister>| {
        if register.arrivals.contains_key(&member.id) {
            checkins += 1;
            plan.edit(&register, |register| register.arrivals.remove(&member.id))?;
        }
        Ok(())
    };
    CheckinRegister::walk(club, ALL_DATES, &mut remove).await?;
    note(plan, "Removes", bookings, checkins);
    Ok(())
}

pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    let bookings = reassign_bookings(club, plan, &from.id, Some(&into.id)).await?;
    let mut to_move = Vec::new();
    let mut attended = HashSet::new();
    let mut sort = |register: Stored<CheckinRegister>| {
        if register.arrivals.contains_key(&into.id) {
            attended.insert((register.date, register.session.clone()));
        }
        if let Some(&at) = register.arrivals.get(&from.id) {
            to_move.push((register, at));
        }
        Ok(())
    };
    CheckinRegister::walk(club, ALL_DATES, &mut sort).await?;
    let survivor = club.roster().await?.find_member(&into.id)?;
    for (register, at) in &to_move {
        plan.edit(register, |register| register.arrivals.remove(&from.id))?;
        if !attended.contains(&(register.date, register.session.clone())) {
            let time = Timestamp::from_second(*at)?;
            plan.edit(register, |register| register.arrivals.insert(into.id.clone(), *at))?;
            plan.edit(survivor, |member| CheckinRegister::credit(member, time))?;
        }
    }
    note(plan, "Moves", bookings, to_move.len());
    Ok(())
}

fn note(plan: &mut Plan, verb: &str, bookings: usize, checkins: usize) {
    if bookings + checkins > 0 {
        plan.note(format!("{verb} {} and {}.", text::count(bookings, "booking"), text::count(checkins, "check-in")));
    }
}

/// Hands a member's coaching and bookings to another, or to no one, and fills the seats that this frees.
/// Returns how many bookings the member had.
async fn reassign_bookings(club: &Reader, plan: &mut Plan, from: &MemberId, into: Option<&MemberId>) -> Result<usize> {
    let (timetable, gate) = tokio::try_join!(Timetable::of(club, ALL_DATES), Gate::open(club))?;
    let mut bookings = 0;
    let mut promotions = Promotions::default();
    for stored in &timetable.classes {
        let mut class = stored.value.clone();
        let settings = class.exceptions.values_mut().chain([&mut class.usual]);
        for setting in settings.filter(|setting| setting.coach.as_ref() == Some(from)) {
            setting.coach = into.cloned();
        }
        class.save_over(stored, plan)?;
        for session in class.sessions(ALL_DATES) {
            let mut seats = timetable.seats(&session).into_owned();
            bookings += seats.bookings().filter(|(member, ..)| *member == from).count();
            seats.reassign(from, into);
            seats.cancel(&session.setting.coach.as_ref().into_iter().collect());
            promotions.fill(club, &session, &mut seats)?;
            timetable.save_seats(plan, &session, seats)?;
        }
    }
    promotions.tell(club, &gate, plan)?;
    Ok(bookings)
}

pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (timetable, roster) = tokio::try_join!(Timetable::of(club, ALL_DATES), club.roster())?;
    let mut sessions = Vec::new();
    let mut bookings = Vec::new();
    let mut checkins = Vec::new();
    for session in timetable.sessions(ALL_DATES) {
        let setting = &session.setting;
        let name = &session.class.name;
        let start = club.local(session.instants(club)?.0);
        for (member, status, position) in timetable.bookings(&session) {
            let (member, member_name) = (member.to_string(), roster.name_of(member).to_owned());
            let status = status.name().to_owned();
            bookings.push([
                session.id().into(),
                name.clone(),
                start.clone(),
                member,
                member_name,
                status,
                optional(position),
            ]);
        }
        sessions.push([
            session.id().into(),
            session.class.id.to_string(),
            name.clone(),
            start,
            setting.minutes.to_string(),
            if setting.cancelled { "cancelled" } else { "scheduled" }.to_owned(),
            optional(timetable.seats(&session).capacity),
            optional(setting.coach.as_ref()),
            optional(setting.coach.as_ref().map(|coach| roster.name_of(coach))),
            optional(setting.room.as_ref()),
        ]);
    }
    let names: HashMap<&ClassId, &String> = timetable.classes.iter().map(|class| (&class.id, &class.name)).collect();
    let mut list = |register: Stored<CheckinRegister>| {
        let CheckinRegister { session, arrivals, .. } = register.value;
        let class = optional(session.as_ref().and_then(|session| names.get(&Class::id_of_session(session))));
        for (member, at) in arrivals {
            let at = club.local(Timestamp::from_second(at)?);
            let name = roster.name_of(&member).to_owned();
            checkins.push([at, member.into(), name, optional(session.as_ref()), class.clone()]);
        }
        Ok(())
    };
    CheckinRegister::walk(club, ALL_DATES, &mut list).await?;
    let session_header =
        ["Session ID", "Class ID", "Class", "Start", "Minutes", "Status", "Capacity", "Coach ID", "Coach", "Room"];
    let booking_header = ["Session ID", "Class", "Start", "Member ID", "Member", "Status", "Waitlist position"];
    Ok(vec![
        ExportTable::new("sessions", session_header, sessions),
        ExportTable::new("bookings", booking_header, bookings),
        ExportTable::new("checkins", ["Time", "Member ID", "Member", "Session ID", "Class"], checkins),
    ])
}
