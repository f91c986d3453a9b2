//! Messages in an import, a restore, an erasure, a merge and an export.

use std::collections::{HashMap, HashSet};

use super::admin::opt_outs;
use super::messages_list::Delivery;
use super::opt_outs::OptOut;
use super::record::{Batch, Mailing, MessageCopy, Reason, add_line};
use super::{Address, Channel, Status, Stop};
use crate::Result;
use crate::base::id::MemberId;
use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::{Partition, Range, Record, Stored, Write};

/// Keeps the marketing opt-outs that an import brings, and returns the ids of the members for whom one is new.
pub async fn unsubscribe(club: &Reader, plan: &mut Plan, members: &[&Member]) -> Result<HashSet<MemberId>> {
    let known: HashSet<_> = club.list::<OptOut>(Range::all()).await?.iter().map(|opt_out| opt_out.id()).collect();
    let mut new = HashSet::new();
    for member in members {
        let Some(address) = Address::of(&club.tenant().id, member, Channel::Email) else { continue };
        let opt_out = OptOut { address, stop: Stop::Marketing, at: club.now() };
        if !known.contains(&opt_out.id()) {
            plan.write_without_undo(club.overwrite(&opt_out)?);
            new.insert(member.id.clone());
        }
    }
    Ok(new)
}

/// The writes that give a restored tenant's queued copies an outcome, since a backup holds no task to send them.
pub async fn hold_back_queued(records: &Partition) -> Result<Vec<Write>> {
    let end = |stored: &Stored<Batch>| {
        let mut batch = Batch { finished: true, ..stored.value.clone() };
        for copy in batch.copies.iter_mut().filter(|copy| copy.status == Status::Queued) {
            if copy.leaving {
                copy.end(Status::Unknown, Some(Reason::NoAnswer));
            } else {
                copy.end(Status::HeldBack, Some(Reason::Restored));
            }
        }
        records.overwrite(&batch)
    };
    records.list::<Batch>(Range::all()).await?.iter().filter(|batch| !batch.finished).map(end).collect()
}

/// Whatever is still queued for them alone is held back as it leaves, since they are then not on the roster.
pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    let email = Address::of(&club.tenant().id, member, Channel::Email);
    let is_shared = club.roster().await?.members().any(|other| other.id != member.id && other.email == member.email);
    let (shared, sole) = if is_shared { (email, None) } else { (None, email) };
    for address in sole.iter().chain([&Address::phone_of(member)]) {
        opt_outs_of(club, address).await?.iter().try_for_each(|opt_out| plan.remove(opt_out))?;
    }
    edit_copies(club, plan, member, |copy| {
        copy.lines.remove(&member.id);
        if copy.to == [member.id.as_str()] && copy.address != shared {
            copy.address = None;
        }
    })
    .await
}

pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    let (old_phone, phone) = (Address::phone_of(from), Address::phone_of(into));
    let email = |member| Address::of(&club.tenant().id, member, Channel::Email);
    for (old, new) in email(from).zip(email(into)).into_iter().chain([(old_phone.clone(), phone.clone())]) {
        // A bounce is the address's, but a wish is the person's.
        for wish in opt_outs_of(club, &old).await?.iter().filter(|opt_out| opt_out.stop != Stop::Bounce) {
            let carried = OptOut { address: new.clone(), ..wish.value.clone() };
            if club.get::<OptOut>(&carried.id()).await?.is_none() {
                plan.save(None, &carried)?;
            }
        }
    }
    edit_copies(club, plan, from, |copy| {
        for ids in [&mut copy.to, &mut copy.about] {
            ids.iter_mut().filter(|id| **id == from.id).for_each(|id| id.clone_from(&into.id));
            let mut seen = HashSet::new();
            ids.retain(|id| seen.insert(id.clone()));
        }
        if let Some(line) = copy.lines.remove(&from.id) {
            add_line(&mut copy.lines, &into.id, line);
        }
        if copy.address.as_ref() == Some(&old_phone) {
            copy.address = Some(phone.clone());
        }
    })
    .await
}

pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (roster, mailings, batches, stopped) = tokio::try_join!(
        club.roster(),
        club.list::<Mailing>(Range::all()),
        club.list::<Batch>(Range::all()),
        opt_outs(club)
    )?;
    let messages = mailings.iter().map(|mailing| {
        let message = &mailing.message;
        let id = mailing.id.clone();
        let at = club.local(mailing.at);
        let channel = message.channel.noun().to_owned();
        let purpose = message.purpose.name().to_owned();
        [id.into(), at, channel, purpose, message.subject.to_string(), message.body.to_string()]
    });
    let by_id: HashMap<_, _> = mailings.iter().map(|mailing| (&mailing.id, &mailing.value)).collect();
    let batches = batches.iter().filter_map(|batch| Some((*by_id.get(&batch.message)?, batch)));
    let recipients = batches.flat_map(|(mailing, batch)| {
        batch.copies.iter().map(move |copy| {
            let Delivery { id, to, email, about, status, reason, .. } = Delivery::of(mailing, copy, club, roster);
            let to_ids = copy.to.join(" ");
            let about_ids = copy.about.join(" ");
            let status = status.label().to_owned();
            [id.into(), to_ids, to, optional(email), about_ids, about, status, optional(reason)]
        })
    });
    let opt_outs = stopped.iter().flat_map(|stopped| {
        stopped.members.iter().map(move |member| {
            let channel = stopped.channel.noun().to_owned();
            let stop = stopped.stop.explain(stopped.channel);
            [member.id.to_string(), member.name.clone(), channel, stop, club.local(stopped.at)]
        })
    });
    let recipient_columns = ["Message ID", "To IDs", "To", "Email", "About IDs", "About", "Status", "Reason"];
    Ok(vec![
        ExportTable::new("messages", ["Message ID", "Time", "Channel", "Purpose", "Subject", "Body"], messages),
        ExportTable::new("message_recipients", recipient_columns, recipients),
        ExportTable::new("opt_outs", ["Member ID", "Member", "Channel", "Reason", "Since"], opt_outs),
    ])
}

async fn opt_outs_of(club: &Reader, address: &Address) -> Result<Vec<Stored<OptOut>>> {
    club.get_many(&OptOut::ids_of(address)).await
}

async fn edit_copies(club: &Reader, plan: &mut Plan, member: &Member, edit: impl Fn(&mut MessageCopy)) -> Result<()> {
    let is_theirs = |copy: &MessageCopy| copy.people().any(|id| *id == member.id);
    for batch in club.list::<Batch>(Range::all()).await?.iter().filter(|batch| batch.copies.iter().any(is_theirs)) {
        plan.edit(batch, |batch| batch.copies.iter_mut().filter(|copy| is_theirs(copy)).for_each(&edit))?;
    }
    Ok(())
}
