//! What only an admin does, on the site: keeping opt-outs, and lifting a pause.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::opt_outs::OptOut;
use super::{Address, Channel, MailStanding, Stop};
use crate::base::error::At;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record};
use crate::{Error, Result};

/// An opt-out, with everyone who has its address.
pub struct Stopped<'a> {
    pub members: Vec<&'a Member>,
    pub channel: Channel,
    pub stop: Stop,
    pub at: Timestamp,
}

/// Those whose address is still some member's, newest first.
pub async fn opt_outs(club: &Reader) -> Result<Vec<Stopped<'_>>> {
    let (roster, mut records) = tokio::try_join!(club.roster(), club.list::<OptOut>(Range::all()))?;
    let mut holders = HashMap::<Address, (Channel, Vec<&Member>)>::new();
    for member in roster.members() {
        for channel in [Channel::Email, Channel::Sms] {
            if let Some(address) = Address::of(&club.tenant().id, member, channel) {
                holders.entry(address).or_insert((channel, Vec::new())).1.push(member);
            }
        }
    }
    records.sort_by_key(|record| std::cmp::Reverse(record.at));
    let stopped = records.iter().filter_map(|record| {
        let (channel, members) = holders.get(&record.address)?.clone();
        Some(Stopped { members, channel, stop: record.stop, at: record.at })
    });
    Ok(stopped.collect())
}

#[derive(Deserialize)]
pub struct SetOptOut {
    /// An id or a whole name.
    pub member: String,
    pub channel: Channel,
    pub stop: Stop,
    #[serde(default)]
    pub lift: bool,
}

impl Change for SetOptOut {
    const ABOUT: About =
        About::new("opt_out_set", "Record or lift an opt-out", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let member = club.roster().await?.find_member(&self.member).at("member")?;
        let noun = self.channel.noun();
        let address = Address::of(&club.tenant().id, member, self.channel).ok_or_else(|| {
            Error::invalid(format!("{} has nowhere on record to send {noun}s to. Check their page.", member.name))
                .at("channel")
        })?;
        let opt_out = OptOut { address, stop: self.stop, at: club.now() };
        plan.write_without_undo(if self.lift {
            club.discard::<OptOut>(&opt_out.id())
        } else {
            club.overwrite(&opt_out)?
        });
        let verb = if self.lift { "Lift the" } else { "Record a" };
        let why = self.stop.explain(self.channel);
        plan.summary(format!("{verb} stop on {noun}s to {} ({why})", member.mention()));
        plan.touch(&member.id);
        plan.no_undo("An admin records and lifts opt-outs on the Messages page.");
        Ok(())
    }
}

pub struct LiftPause;

impl Change for LiftPause {
    const ABOUT: About =
        About::new("mail_resume", "Resume the club's email", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (stored, mut standing) = MailStanding::read(club).await?;
        if standing.paused_at.take().is_none() {
            return Err(Error::blocked("The club's email is not paused."));
        }
        (standing.recent_emails, standing.bounces, standing.complaints) = (0, 0, 0);
        plan.write_without_undo(club.save(stored.as_ref(), &standing)?);
        plan.no_undo("Only bounces and complaints pause a club's email.");
        Ok(())
    }
}
