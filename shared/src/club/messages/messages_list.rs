use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::opt_outs::Address;
use super::record::{Batch, Mailing, MessageCopy};
use super::{Channel, Purpose, Status};
use crate::base::id::{MemberId, MessageId};
use crate::base::text;
use crate::base::words::Part;
use crate::club::members::Who;
use crate::club::roster::Roster;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};
use crate::platform::store::{Record, Stored};
use crate::{Error, Result};

const DEFAULT_DAYS: i32 = 30;
const NAMES_SHOWN: usize = 6;
const SUBJECT_SHOWN: usize = 80;

#[derive(Default, Deserialize, JsonSchema)]
pub struct MessagesList {
    /// A message's id: only its recipients, with its body.
    pub message: Option<String>,
    #[serde(flatten)]
    pub who: Who,
    pub status: Option<Status>,
    #[serde(flatten)]
    pub dates: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deliveries {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub page: Paged,
    /// Over the whole match, when it is narrowed by message, members or status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_status: Option<BTreeMap<Status, usize>>,
    /// Of the message asked for, with its merge fields unfilled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    pub messages: Vec<Delivery>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The message's id, which all its recipients share.
    pub id: MessageId,
    pub at: String,
    pub channel: Channel,
    pub purpose: Purpose,
    /// With its merge fields filled.
    pub subject: String,
    pub member_id: Option<MemberId>,
    pub to: String,
    /// Absent for a text, and once the member's address has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    pub about: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Lookup for MessagesList {
    const ABOUT: About = About::new("messages_list", "List messages", Risk::Lookup, Permission::Reports)
        .description(
            "Lists emails and texts, newest first, with a row for each recipient: queued, sent, bounced, unknown, \
             failed, or held_back and why. Covers the last 30 days unless from is given.",
        )
        .example(r#"{"status": "held_back"}"#)
        .brief("messages", &["id", "to", "status"]);
    type Output = Deliveries;

    async fn run(self, club: &Reader) -> Result<Deliveries> {
        let (roster, people, (window, mailings)) =
            tokio::try_join!(club.roster(), self.who.id_set(club), self.mailings(club))?;
        // Each copy's place is known from its message alone, so an unfiltered page reads only its own batches.
        let is_narrowed = self.message.is_some() || people.is_some() || self.status.is_some();
        let whole = Page { limit: Some(usize::MAX), offset: None };
        let (mut page, places) = Place::page(&mailings, if is_narrowed { whole } else { self.page });
        let mut ids = Vec::from_iter(places.iter().map(Place::batch_id));
        ids.dedup();
        let batches = club.get_many::<Batch>(&ids).await?;
        let batches: HashMap<_, _> = batches.iter().map(|batch| (batch.id(), batch)).collect();
        let mut rows =
            Vec::from_iter(places.iter().filter_map(|place| {
                Some((place.mailing, batches.get(&place.batch_id())?.copies.get(place.position)?))
            }));
        let mut by_status = None;
        if is_narrowed {
            rows.retain(|(_, copy)| {
                self.status.is_none_or(|status| copy.status == status)
                    && people.as_ref().is_none_or(|people| copy.people().any(|id| people.contains(id)))
            });
            let counts = by_status.insert(BTreeMap::new());
            rows.iter().for_each(|(_, copy)| *counts.entry(copy.status).or_default() += 1);
            (page, rows) = self.page.of(rows);
        }
        Ok(Deliveries {
            window,
            page,
            by_status,
            body: self.message.and(mailings.first()).map(|mailing| mailing.message.body.to_string()),
            messages: rows.into_iter().map(|(mailing, copy)| Delivery::of(mailing, copy, club, roster)).collect(),
        })
    }
}

impl MessagesList {
    pub(super) async fn mailings(&self, club: &Reader) -> Result<(Window, Vec<Stored<Mailing>>)> {
        if let Some(id) = &self.message {
            let unknown = || {
                Error::not_found(Part::either(
                    "No message has that id. Call messages_list without it for ids.",
                    "That message is not on record. Messages are kept for 180 days.",
                ))
                .at("message")
            };
            let mailing = club.get::<Mailing>(id.trim()).await?.ok_or_else(unknown)?;
            let day = club.zone().to_datetime(mailing.at).date();
            return Ok((Window::day(day), vec![mailing]));
        }
        let window = self.dates.past(club, DEFAULT_DAYS)?;
        let (first, last) = window.instants(club)?;
        Ok((window, club.list(Mailing::range(first, last).descending()).await?))
    }
}

/// Where a copy is stored.
struct Place<'a> {
    mailing: &'a Mailing,
    batch: usize,
    position: usize,
}

impl<'a> Place<'a> {
    fn page(mailings: &'a [Stored<Mailing>], page: Page) -> (Paged, Vec<Self>) {
        page.of(mailings.iter().flat_map(|mailing| {
            let batches = mailing.batches.iter().enumerate();
            batches.flat_map(move |(batch, &copies)| (0..copies).map(move |position| Self { mailing, batch, position }))
        }))
    }

    fn batch_id(&self) -> String {
        Batch::id_of(&self.mailing.id, self.batch)
    }
}

impl Delivery {
    pub(super) fn of(mailing: &Mailing, copy: &MessageCopy, club: &Reader, roster: &Roster) -> Self {
        let message = &mailing.message;
        let names = |ids: &[MemberId]| text::sample(ids.iter().map(|id| roster.name_of(id)), NAMES_SHOWN);
        let mut readers = copy.to.iter().filter_map(|id| roster.member(id));
        let at_address = readers.find(|reader| Address::of(&club.tenant().id, reader, Channel::Email) == copy.address);
        Self {
            id: mailing.id.clone(),
            at: club.local(mailing.at),
            channel: message.channel,
            purpose: message.purpose,
            subject: copy.recall(message.title(), club, roster).chars().take(SUBJECT_SHOWN).collect(),
            member_id: copy.to.first().cloned(),
            to: names(&copy.to),
            email: at_address.and_then(|reader| reader.email.clone()),
            about: names(&copy.about),
            status: copy.status,
            reason: copy.reason.as_ref().map(|reason| reason.explain(message.channel)),
        }
    }
}
