//! Taking back a check-in, for a wrong tap at the door. Keys have `activity_undo` instead.

use jiff::{Timestamp, ToSpan};

use super::register::CheckinCount;
use super::times::ALL_DATES;
use super::{CheckinRegister, Choice};
use crate::Result;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::engine::action::{About, Change, Permission, Reader, Risk, Window};
use crate::engine::pipeline::Plan;
use crate::platform::store::{Record, Stored};

pub struct CheckinRemove {
    pub session: String,
    pub member: String,
}

impl Change for CheckinRemove {
    const ABOUT: About =
        About::new("checkin_remove", "Take back a check-in", Risk::Deletes, Permission::Door).going_ahead();
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (choice, roster) = tokio::try_join!(Choice::one(club, &self.session), club.roster())?;
        let session = choice.session();
        let member = roster.find_member(&self.member).at("member")?;
        plan.summary(format!("Take back the check-in of {} to {}", member.mention(), session.label()));
        let registers = CheckinRegister::on(club, session.date()).await?;
        let id = Some(session.id());
        let Some(register) = registers.iter().find(|it| it.session == id && it.arrivals.contains_key(&member.id))
        else {
            return Ok(());
        };
        let checkins = Some(CheckinCount::of(member)).filter(|&count| count > 1).map(|count| CheckinCount(count - 1));
        let last = if checkins.is_some() { last_but(club, &member.id, register).await? } else { None };
        plan.touch(&member.id);
        plan.edit(register, |register| register.arrivals.remove(&member.id))?;
        plan.edit(member, |member| {
            member.last_checkin = last;
            member.facts.set(checkins);
        })
    }
}

/// The member's latest check-in in any other register. Most people came in the last few weeks.
async fn last_but(club: &Reader, member: &MemberId, removed: &CheckinRegister) -> Result<Option<Timestamp>> {
    let mut latest = None;
    for from in [club.today().saturating_sub(4.weeks()), ALL_DATES.from] {
        let mut look = |register: Stored<CheckinRegister>| {
            latest = latest.max(register.arrivals.get(member).copied().filter(|_| register.id() != removed.id()));
            Ok(())
        };
        CheckinRegister::walk(club, Window { from, to: club.today() }, &mut look).await?;
        if latest.is_some() {
            break;
        }
    }
    Ok(latest.map(Timestamp::from_second).transpose()?)
}
