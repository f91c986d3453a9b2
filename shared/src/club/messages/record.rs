//! A message and its copies, as they are stored. They hold member ids and digests: no name, address or link.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::opt_outs::Address;
use super::{Field, Template};
use crate::base::id::{MemberId, MessageId};
use crate::platform::store::{FIRST_FORMAT, Migration, Range, Record};

pub(super) const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24 * 180);
/// A copy that has not left by then is out of date.
pub(super) const MOST_DAYS_QUEUED: i64 = 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    Email,
    Sms,
}

impl Channel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Email => "email",
            Self::Sms => "sms",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Email => "email",
            Self::Sms => "text",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    #[default]
    Service,
    Marketing,
}

impl Purpose {
    pub fn name(self) -> &'static str {
        match self {
            Self::Service => "service",
            Self::Marketing => "marketing",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub channel: Channel,
    pub purpose: Purpose,
    pub subject: Template,
    pub body: Template,
}

impl Message {
    /// An email about the running of the club.
    pub fn notice(subject: Template, body: Template) -> Self {
        Self { channel: Channel::Email, purpose: Purpose::Service, subject, body }
    }

    /// What names it in a list. A text may have no subject.
    pub(super) fn title(&self) -> &Template {
        if self.subject == Template::default() { &self.body } else { &self.subject }
    }

    pub(super) fn has(&self, field: Field) -> bool {
        self.subject.has(field) || self.body.has(field)
    }

    pub(super) fn shows_money(&self) -> bool {
        self.has(Field::Balance) || self.has(Field::PayLink)
    }
}

/// A message that was confirmed. Its copies are in [`Batch`]es.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mailing {
    /// Sorts in the order of commits.
    pub id: MessageId,
    pub at: Timestamp,
    pub message: Message,
    /// How many copies each batch holds, so that a page of them is found without reading the rest.
    pub batches: Vec<usize>,
}

impl Record for Mailing {
    const KIND: &'static str = "message";

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + KEPT_FOR)
    }
}

impl Mailing {
    pub fn id_prefix(time: Timestamp) -> String {
        format!("{}{:09x}", MessageId::PREFIX, time.as_second().max(0))
    }

    /// The messages of these seconds and those between.
    pub fn range(first: Timestamp, last: Timestamp) -> Range {
        Range::between(Self::id_prefix(first), Self::id_prefix(last))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    pub message: MessageId,
    pub index: usize,
    pub expires: Timestamp,
    /// A copy keeps its position for good: bounces refer to it.
    pub copies: Vec<MessageCopy>,
    /// The copies before this position have been counted against the daily cap.
    pub counted: usize,
    /// Every copy has an outcome, and the next batch is queued.
    pub finished: bool,
}

impl Batch {
    pub fn id_of(message: &str, index: usize) -> String {
        format!("{message}#{index:05}")
    }
}

impl Record for Batch {
    const KIND: &'static str = "copies";
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        Self::id_of(&self.message, self.index)
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }

    fn format(&self) -> u32 {
        let is_newer = |copy: &MessageCopy| copy.reason == Some(Reason::Restored) || copy.balance_cents.is_some();
        if self.copies.iter().any(is_newer) { 2 } else { FIRST_FORMAT }
    }
}

/// What one address gets of a message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct MessageCopy {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<Address>,
    /// The members at that address who are to read it.
    pub to: Vec<MemberId>,
    pub about: Vec<MemberId>,
    /// What fills `{{lines}}`, by the member that it is about.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<MemberId, String>,
    /// What filled `{{balance}}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance_cents: Option<i64>,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// It is being handed to the sender, or the worker stopped while it was.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leaving: bool,
}

impl MessageCopy {
    pub fn end(&mut self, status: Status, reason: Option<Reason>) {
        (self.status, self.reason, self.leaving) = (status, reason, false);
    }

    pub fn people(&self) -> impl Iterator<Item = &MemberId> {
        self.to.iter().chain(&self.about)
    }
}

/// Adds to what fills `{{lines}}` for a member.
pub(super) fn add_line(lines: &mut BTreeMap<MemberId, String>, member: &MemberId, line: String) {
    lines.entry(member.to_owned()).and_modify(|earlier| earlier.extend(["\n", &line])).or_insert(line);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Queued,
    Sent,
    Bounced,
    Unknown,
    Failed,
    HeldBack,
}

impl Status {
    pub const ALL: [Self; 6] = [Self::Queued, Self::Sent, Self::Bounced, Self::Unknown, Self::Failed, Self::HeldBack];

    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Sent => "sent",
            Self::Bounced => "bounced",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
            Self::HeldBack => "held_back",
        }
    }

    pub fn label(self) -> &'static str {
        if self == Self::HeldBack { "held back" } else { self.name() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    NoAddress,
    NoGuardian,
    GuardianUnreachable,
    Unsubscribed,
    OptedOut,
    Bounced,
    BouncedForNow,
    Complained,
    NoSender,
    Paused,
    Changed,
    TooLate,
    NoAnswer,
    Restored,
    /// With the provider's error code.
    Refused(String),
}

impl Reason {
    pub fn explain(&self, channel: Channel) -> String {
        let words = match self {
            Self::NoAddress if channel == Channel::Email => "no email address on record",
            Self::NoAddress => "no number on record that can be texted",
            Self::NoGuardian => "a minor with no guardian on record",
            Self::GuardianUnreachable => "a minor whose guardians cannot be reached",
            Self::Unsubscribed => "opted out of marketing",
            Self::OptedOut => "opted out of all messages",
            Self::Bounced => "the address bounced",
            Self::BouncedForNow => "the mailbox did not take it this time",
            Self::Complained => "they reported the club's mail as spam",
            Self::NoSender => "no sender is configured",
            Self::Paused => "the club's email is paused after bounces or complaints",
            Self::Changed => "the member, their address or their family changed before it left",
            Self::TooLate => return format!("it had not left after {MOST_DAYS_QUEUED} days"),
            Self::NoAnswer => "it may have left, so it was not sent again",
            Self::Restored => "it had not left when the backup was made, and a restore sends nothing",
            Self::Refused(code) => return format!("the sender refused it ({code})"),
        };
        words.to_owned()
    }
}
