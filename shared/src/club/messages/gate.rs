//! The one way for a change to send anything.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::delivery::Deliver;
use super::letter::{Letter, names};
use super::opt_outs::{OptOut, OptOuts};
use super::record::{Batch, KEPT_FOR, MOST_DAYS_QUEUED, Mailing, MessageCopy, Reason, add_line};
use super::routing::{Route, Router};
use super::{Channel, Field, MailStanding, Message, Status, daily_cap};
use crate::Result;
use crate::base::id::{MemberId, MessageId};
use crate::base::text;
use crate::club::roster::{Member, Roster};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;

/// A batch is stored again for each copy that leaves, so it stays small.
const BATCH_COPIES: usize = 50;
const BATCH_BYTES: usize = 60_000;
/// No family is this large; an address that stands in for a whole school gets several copies.
const ROUTES_IN_COPY: usize = 60;

pub struct Gate<'a> {
    club: &'a Reader,
    roster: &'a Roster,
    opt_outs: OptOuts,
    standing: MailStanding,
    sends_mailings: bool,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Told {
    /// For messages_list.
    pub message_id: Option<MessageId>,
    pub queued: usize,
    pub held_back: usize,
    /// The first copy that will leave, as it will read.
    #[serde(skip)]
    pub sample: Option<String>,
}

impl<'a> Gate<'a> {
    /// One wait, which needs no recipients, and so can be joined with a change's own reads.
    pub async fn open(club: &'a Reader) -> Result<Self> {
        let (roster, opt_outs, (_, standing)) =
            tokio::try_join!(club.whole_roster(), club.list::<OptOut>(Range::all()), MailStanding::read(club))?;
        Ok(Self { club, roster, opt_outs: OptOuts::new(&opt_outs), standing, sends_mailings: false })
    }

    /// For messages that are no news of a change. Unless they are small, they leave after such notices.
    pub fn for_mailings(self) -> Self {
        Self { sends_mailings: true, ..self }
    }

    /// Everyone, also those whom the caller may not see.
    pub fn roster(&self) -> &'a Roster {
        self.roster
    }

    /// Adds a message about these members to the plan, and says in the preview who gets it and who does not.
    pub fn send<'m>(
        &self,
        plan: &mut Plan,
        message: &Message,
        members: impl IntoIterator<Item = &'m Member>,
    ) -> Result<Told> {
        self.add(plan, message, &Vec::from_iter(members), &BTreeMap::new())
    }

    /// Like [`Self::send`], with each member's own text for `{{lines}}`.
    pub fn send_each<'m>(
        &self,
        plan: &mut Plan,
        message: &Message,
        members: impl IntoIterator<Item = (&'m Member, String)>,
    ) -> Result<Told> {
        let mut about = Vec::new();
        let mut lines = BTreeMap::new();
        for (member, line) in members {
            about.push(member);
            add_line(&mut lines, &member.id, line);
        }
        self.add(plan, message, &about, &lines)
    }

    fn add(
        &self,
        plan: &mut Plan,
        message: &Message,
        members: &[&Member],
        lines: &BTreeMap<MemberId, String>,
    ) -> Result<Told> {
        let mut told = Told::default();
        if members.is_empty() {
            return Ok(told);
        }
        let club = self.club;
        let roster = self.roster;
        let router = Router::new(club, roster, message);
        let groups =
            by_address(members.iter().flat_map(|member| router.routes(member, &self.opt_outs, &self.standing)));
        let mut copies = Vec::new();
        for routes in groups.iter().flat_map(|routes| routes.chunks(ROUTES_IN_COPY)) {
            let letter = Letter { club, roster, message, routes, lines };
            let mut copy = letter.copy();
            if let Some(reason) = &routes[0].held {
                copy.end(Status::HeldBack, Some(reason.clone()));
                let readers = if letter.is_seen() { names(&letter.readers()) } else { "someone else".to_owned() };
                plan.skip(&readers, format!("held back: {}", reason.explain(message.channel)));
                told.held_back += 1;
            } else {
                copy.about.iter().for_each(|id| plan.touch(id));
                if letter.is_seen() {
                    plan.detail(describe(&letter));
                    told.sample.get_or_insert_with(|| sample(&letter));
                }
                told.queued += 1;
            }
            plan.must_not_change(serde_json::to_string(&copy)?);
            copies.push(copy);
        }
        plan.must_not_change(serde_json::to_string(message)?);
        self.add_totals(plan, message, &told, router.halt(&self.standing));
        told.message_id = Some(self.store(plan, message, copies)?);
        Ok(told)
    }

    fn add_totals(&self, plan: &mut Plan, message: &Message, told: &Told, halt: Option<Reason>) {
        let Message { channel, purpose, .. } = *message;
        let noun = channel.noun();
        if let Some(reason) = halt {
            plan.note(format!("No {noun} will be sent: {}.", reason.explain(channel)));
            return;
        }
        let held = if told.held_back > 0 { format!(", and holds back {}", told.held_back) } else { String::new() };
        let cap = daily_cap(self.club.config(), channel, purpose);
        plan.note(format!("Sends {}{held}. The club's daily cap is {cap}.", text::count(told.queued, noun)));
        if told.queued > self.standing.room(self.club, channel, purpose) {
            plan.note(format!(
                "That is more than is left of today's cap. The rest leave on the following mornings, \
                 or are held back after {MOST_DAYS_QUEUED} days."
            ));
        }
        if told.queued > 0 {
            plan.sends();
        }
    }

    fn store(&self, plan: &mut Plan, message: &Message, mut copies: Vec<MessageCopy>) -> Result<MessageId> {
        let at = self.club.now();
        let order = self.club.tenant().state.revision % 0x1_0000;
        let id = MessageId::from(format!("{}{order:04x}{}", Mailing::id_prefix(at), &plan.new_name()[..5]));
        let is_notice = !self.sends_mailings || copies.len() <= BATCH_COPIES;
        copies.sort_by_key(|copy| copy.status);
        let mut mailing = Mailing { id: id.clone(), at, message: message.clone(), batches: Vec::new() };
        for (index, copies) in in_batches(copies)?.into_iter().enumerate() {
            if index < Deliver::lanes(message.channel) && copies[0].status == Status::Queued {
                plan.enqueue(&Deliver { message: id.clone(), batch: index, is_notice })?;
            }
            mailing.batches.push(copies.len());
            let batch =
                Batch { message: id.clone(), index, expires: at + KEPT_FOR, copies, counted: 0, finished: false };
            plan.write_without_undo(self.club.save(None, &batch)?);
        }
        plan.write_without_undo(self.club.save(None, &mailing)?);
        Ok(id)
    }
}

/// Routes that share an address and a fate, in the order in which each address first comes up.
fn by_address<'r>(routes: impl Iterator<Item = Route<'r>>) -> Vec<Vec<Route<'r>>> {
    let mut groups = Vec::<Vec<Route<'r>>>::new();
    let mut places = HashMap::new();
    for route in routes {
        let key = (route.address.clone().ok_or(&route.person.id), route.held.clone());
        let place = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(route),
            None => groups.push(vec![route]),
        }
    }
    groups
}

fn in_batches(copies: Vec<MessageCopy>) -> Result<Vec<Vec<MessageCopy>>> {
    let mut batches = Vec::<Vec<MessageCopy>>::new();
    let mut bytes = 0;
    for copy in copies {
        let size = serde_json::to_vec(&copy)?.len();
        bytes += size;
        match batches.last_mut() {
            Some(batch) if batch.len() < BATCH_COPIES && bytes <= BATCH_BYTES => batch.push(copy),
            _ => {
                batches.push(vec![copy]);
                bytes = size;
            }
        }
    }
    Ok(batches)
}

fn describe(letter: &Letter<'_>) -> String {
    let readers = names(&letter.readers());
    let mut line = match (letter.message.channel, &letter.routes[0].person.email) {
        (Channel::Email, Some(address)) => format!("Email to {readers} ({address})"),
        _ => format!("Text to {readers}"),
    };
    if letter.is_about_others() {
        line.push_str(&format!(", about {}", names(&letter.about())));
    }
    if letter.message.has(Field::Balance) {
        line.push_str(&format!(", with a balance of {}", letter.balance()));
    }
    line
}

fn sample(letter: &Letter<'_>) -> String {
    let links = letter.placeholders();
    match letter.message.channel {
        Channel::Email => format!("Subject: {}\n\n{}", letter.subject(&links), letter.body(&links)),
        Channel::Sms => letter.body(&links),
    }
}
