//! Handing a batch's copies to the sender, one at a time.
//!
//! Neither SES nor SNS can tell a repeat from a new message. So a copy is marked as leaving just before it is
//! handed over, and one that is later found still marked is recorded as unknown rather than sent again.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::letter::Letter;
use super::opt_outs::{OptOut, OptOuts};
use super::parcel::Parcel;
use super::record::{Batch, MOST_DAYS_QUEUED, Mailing, MessageCopy, Reason};
use super::routing::{Route, Router};
use super::{Channel, MailStanding, Status, pace};
use crate::base::id::MessageId;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::queue;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::retry::{gave_up, retry_from};
use crate::platform::services::Handover;
use crate::platform::store::{Commit, Record, Stored, Write};
use crate::{Error, Result};

const AFTER_THROTTLING: SignedDuration = SignedDuration::from_secs(30);
/// When copies that waited for a new day's cap start to leave, by the club's clocks.
const MORNING_HOUR: i8 = 8;

/// Delivers one batch, and then queues the next in its lane.
#[derive(Serialize, Deserialize)]
pub(super) struct Deliver {
    pub message: MessageId,
    pub batch: usize,
    #[serde(default)]
    pub is_notice: bool,
}

impl Deliver {
    /// How many of a message's batches leave at once. Texts go in order, so that a shared number is noticed.
    pub fn lanes(channel: Channel) -> usize {
        if channel == Channel::Email { 4 } else { 1 }
    }
}

impl Task for Deliver {
    const KIND: &'static str = "deliver";

    fn is_bulk(&self) -> bool {
        !self.is_notice
    }

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let club = &Reader::new(run.app, &run.principal)?;
        let batch = Batch::id_of(&self.message, self.batch);
        let (roster, mailing, batch) =
            tokio::try_join!(club.roster(), club.get::<Mailing>(&self.message), club.get::<Batch>(&batch))?;
        let (Some(mailing), Some(batch)) = (mailing, batch) else { return Ok(Next::Done) };
        if !self.is_notice
            && let Some(later) = pace::give_way(run.app, mailing.message.channel).await?
        {
            return Ok(Next::At(later));
        }
        let mut courier = Courier { run, club, roster, mailing: &mailing, batch, is_notice: self.is_notice };
        while !courier.batch.finished {
            if Instant::now() >= run.deadline {
                return Ok(Next::At(run.app.clock.now()));
            }
            if let Some(later) = courier.step().await? {
                return Ok(Next::At(later));
            }
        }
        Ok(Next::Done)
    }
}

struct Courier<'a> {
    run: &'a TaskRun<'a>,
    club: &'a Reader,
    roster: &'a Roster,
    mailing: &'a Mailing,
    batch: Stored<Batch>,
    is_notice: bool,
}

impl<'a> Courier<'a> {
    /// Takes the first queued copy one step on, or returns the time until which it must wait.
    async fn step(&mut self) -> Result<Option<Timestamp>> {
        let Some(position) = self.batch.copies.iter().position(|copy| copy.status == Status::Queued) else {
            return self.finish().await.map(|_| None);
        };
        let club = self.club;
        let message = &self.mailing.message;
        let copy = self.batch.copies[position].clone();
        if copy.leaving {
            return self.end(position, Status::Unknown, Some(Reason::NoAnswer)).await;
        }
        if club.now() > self.mailing.at + SignedDuration::from_hours(24 * MOST_DAYS_QUEUED) {
            return self.end(position, Status::HeldBack, Some(Reason::TooLate)).await;
        }
        let (routes, (stored, standing)) = self.route_again(&copy).await?;
        let (routes, held): (Vec<_>, Vec<_>) = routes.into_iter().partition(|route| route.held.is_none());
        if routes.is_empty() {
            let reason = held.into_iter().find_map(|route| route.held).or(Some(Reason::Changed));
            return self.end(position, Status::HeldBack, reason).await;
        }
        if position >= self.batch.counted {
            return self.count_against_cap(position, stored, standing).await;
        }
        let letter = Letter { club, roster: self.roster, message, routes: &routes, lines: &copy.lines };
        let tags = [("tenant", &*club.tenant().id), ("message", &*self.mailing.id)];
        let tags = (tags.map(|(name, value)| (name, value.to_owned())).into_iter())
            .chain([("batch", self.batch.index.to_string()), ("copy", position.to_string())]);
        let parcel = match Parcel::pack(self.run, self.mailing, &letter, tags).await? {
            Ok(parcel) => parcel,
            Err((status, reason)) => return self.end(position, status, reason).await,
        };
        if let Some(later) =
            pace::take_place(self.run.app, message.channel, parcel.per_second().await, self.is_notice).await?
        {
            return Ok(Some(later));
        }
        let leaving = MessageCopy { leaving: true, ..letter.copy() };
        if !self.save(Vec::new(), |batch| batch.copies[position] = leaving).await? {
            return Ok(None);
        }
        let outcome = parcel.hand_over().await;
        self.record(position, &outcome, parcel.receipts).await?;
        Ok((outcome == Handover::Deferred).then(|| self.run.app.clock.now() + AFTER_THROTTLING))
    }

    /// The copy's routes by today's roster and this moment's opt-outs.
    async fn route_again(
        &self,
        copy: &MessageCopy,
    ) -> Result<(Vec<Route<'a>>, (Option<Stored<MailStanding>>, MailStanding))> {
        let club = self.club;
        let roster = self.roster;
        let router = Router::new(club, roster, &self.mailing.message);
        let about = Vec::from_iter(copy.about.iter().filter_map(|id| roster.member(id)));
        let addresses = about.iter().flat_map(|member| router.readers(member)).filter_map(|route| route.address);
        let ids = Vec::from_iter(addresses.flat_map(|address| OptOut::ids_of(&address)));
        let (opt_outs, standing) = tokio::try_join!(club.get_many::<OptOut>(&ids), MailStanding::read(club))?;
        let opt_outs = OptOuts::new(&opt_outs);
        let routes = about.into_iter().flat_map(|member| router.routes(member, &opt_outs, &standing.1));
        Ok((routes.filter(|route| route.address == copy.address).collect(), standing))
    }

    async fn count_against_cap(
        &mut self,
        position: usize,
        stored: Option<Stored<MailStanding>>,
        mut standing: MailStanding,
    ) -> Result<Option<Timestamp>> {
        let club = self.club;
        let message = &self.mailing.message;
        let queued = self.batch.copies[position..].iter().filter(|copy| copy.status == Status::Queued).count();
        let room = standing.room(club, message.channel, message.purpose);
        if room == 0 {
            return Ok(Some(club.zone().to_timestamp(club.today().tomorrow()?.at(MORNING_HOUR, 0, 0, 0))?));
        }
        let copies = queued.min(room);
        standing.count(club.today(), message.channel, copies);
        self.save(vec![club.save(stored.as_ref(), &standing)?], |batch| batch.counted = position + copies).await?;
        Ok(None)
    }

    /// Only this run knows the outcome, so it keeps trying to store it.
    async fn record(&mut self, position: usize, outcome: &Handover, receipts: Vec<Write>) -> Result<()> {
        let (status, reason, receipts) = match outcome {
            Handover::Accepted => (Status::Sent, None, receipts),
            Handover::Deferred => (Status::Queued, None, Vec::new()),
            Handover::Rejected(code) => (Status::Failed, Some(Reason::Refused(code.clone())), Vec::new()),
            Handover::Unknown => (Status::Unknown, Some(Reason::NoAnswer), Vec::new()),
        };
        let reason = &reason;
        let receipts = &receipts;
        let attempt = |courier| async move {
            let courier: &mut Self = courier;
            let _tried_again =
                courier.save(receipts.clone(), |batch| batch.copies[position].end(status, reason.clone())).await;
            // A bounce may get there first.
            Ok(if courier.batch.copies[position].leaving { Continue(courier) } else { Break(()) })
        };
        retry_from(self, attempt, gave_up).await
    }

    async fn end(&mut self, position: usize, status: Status, reason: Option<Reason>) -> Result<Option<Timestamp>> {
        self.save(Vec::new(), |batch| batch.copies[position].end(status, reason)).await.map(|_| None)
    }

    async fn finish(&mut self) -> Result<bool> {
        let app = self.run.app;
        let mailing = self.mailing;
        let next = Deliver {
            message: mailing.id.clone(),
            batch: self.batch.index + Deliver::lanes(mailing.message.channel),
            is_notice: self.is_notice,
        };
        let mut writes = Vec::new();
        if next.batch < mailing.batches.len() {
            writes.push(queue::enqueue(&app.store, &self.club.tenant().id, &next, app.clock.now())?);
        }
        self.save(writes, |batch| batch.finished = true).await
    }

    /// Stores a change to the batch together with `writes`. If something else changed first, it stores
    /// nothing, reads the batch again and returns false.
    async fn save(&mut self, mut writes: Vec<Write>, change: impl FnOnce(&mut Batch)) -> Result<bool> {
        let mut value = self.batch.value.clone();
        change(&mut value);
        let write = self.club.save(Some(&self.batch), &value)?;
        let version = write.version;
        let saved = Stored::after(&write, value);
        writes.push(write);
        let committed = self.run.app.store.commit(&writes).await;
        self.batch = match committed {
            Ok(Commit::Done) => saved,
            _ => self.club.get(&saved.id()).await?.ok_or_else(|| Error::not_found("The message is gone."))?,
        };
        // A commit whose answer was lost shows in the version.
        if Stored::version(&self.batch) == version { Ok(true) } else { committed.map(|_| false) }
    }
}
