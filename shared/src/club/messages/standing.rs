//! All clubs share one sender, so each has a daily cap, and is paused if its mail harms the sender's name.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Channel, Purpose};
use crate::Result;
use crate::base::config::Config;
use crate::engine::action::Reader;
use crate::platform::store::{Partition, Record, Stored};

/// A pause needs this many, and more than this share in a thousand. SES reviews an account at 5% bounces, and
/// mailbox providers turn bulk senders away at 0.3% complaints.
const BOUNCE_LIMIT: (usize, usize) = (10, 50);
const COMPLAINT_LIMIT: (usize, usize) = (3, 3);
/// Past this many emails the counts are halved, so that the rates follow recent mail.
const RECENT_EMAILS: usize = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MailStanding {
    day: Date,
    emails_that_day: usize,
    texts_that_day: usize,
    pub recent_emails: usize,
    pub bounces: usize,
    pub complaints: usize,
    pub paused_at: Option<Timestamp>,
}

impl Record for MailStanding {
    const KIND: &'static str = "mail-standing";

    fn id(&self) -> String {
        String::new()
    }
}

/// Marketing leaves a fifth of the day's cap, so that a newsletter never holds up a cancellation.
pub fn daily_cap(config: &Config, channel: Channel, purpose: Purpose) -> usize {
    let cap = match channel {
        Channel::Email => config.daily_mail_cap,
        Channel::Sms => config.daily_text_cap,
    };
    if purpose == Purpose::Marketing { cap - cap / 5 } else { cap }
}

impl MailStanding {
    /// The stored record, if there is one yet, and the club's standing either way.
    pub async fn read(records: &Partition) -> Result<(Option<Stored<Self>>, Self)> {
        let stored = records.get::<Self>("").await?;
        let standing = stored.as_ref().map(|stored| stored.value.clone()).unwrap_or_default();
        Ok((stored, standing))
    }

    pub fn used(&self, today: Date, channel: Channel) -> usize {
        match channel {
            _ if self.day != today => 0,
            Channel::Email => self.emails_that_day,
            Channel::Sms => self.texts_that_day,
        }
    }

    pub(super) fn room(&self, club: &Reader, channel: Channel, purpose: Purpose) -> usize {
        daily_cap(club.config(), channel, purpose).saturating_sub(self.used(club.today(), channel))
    }

    pub(super) fn count(&mut self, today: Date, channel: Channel, copies: usize) {
        let (emails, texts) = if channel == Channel::Email { (copies, 0) } else { (0, copies) };
        self.emails_that_day = self.used(today, Channel::Email) + emails;
        self.texts_that_day = self.used(today, Channel::Sms) + texts;
        self.day = today;
        self.recent_emails += emails;
        if self.recent_emails > RECENT_EMAILS {
            [&mut self.recent_emails, &mut self.bounces, &mut self.complaints].into_iter().for_each(|n| *n /= 2);
        }
    }

    pub(super) fn pause_if_harmful(&mut self, now: Timestamp) {
        let over = |count: usize, (least, share)| count >= least && count * 1000 > self.recent_emails * share;
        if over(self.bounces, BOUNCE_LIMIT) || over(self.complaints, COMPLAINT_LIMIT) {
            self.paused_at.get_or_insert(now);
        }
    }
}
