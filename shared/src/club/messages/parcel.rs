//! One copy, ready to be handed over. Only here is a phone number read.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::letter::Letter;
use super::record::{MOST_DAYS_QUEUED, Mailing, Reason};
use super::{Channel, Status};
use crate::Result;
use crate::base::secret::Digest;
use crate::club::members::details::Details;
use crate::engine::queue::TaskRun;
use crate::platform::mail::{Mail, Mailer};
use crate::platform::services::Handover;
use crate::platform::store::{Record, Table, Write};
use crate::platform::texts::Texter;

pub(super) struct Parcel<'a> {
    sender: Sender<'a>,
    mail: Mail,
    /// To store if the sender accepts it.
    pub receipts: Vec<Write>,
}

enum Sender<'a> {
    Mail(&'a dyn Mailer),
    Text(&'a dyn Texter),
}

/// How a copy ends that needs no handing over.
type Ending = (Status, Option<Reason>);

/// Notes that a number has had a message about a member. A child's record often holds a parent's number, which
/// the gate cannot see.
#[derive(Serialize, Deserialize)]
pub(super) struct Texted {
    digest: Digest,
    expires: Timestamp,
}

impl Record for Texted {
    const KIND: &'static str = "texted";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.digest.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl<'a> Parcel<'a> {
    pub async fn pack(
        run: &TaskRun<'a>,
        mailing: &Mailing,
        letter: &Letter<'_>,
        tags: impl Iterator<Item = (&'static str, String)>,
    ) -> Result<Result<Self, Ending>> {
        let club = letter.club;
        let person = letter.routes[0].person;
        let services = run.services;
        let (sender, to) = match mailing.message.channel {
            Channel::Email => (services.mailer.as_deref().map(Sender::Mail), person.email.clone()),
            Channel::Sms => {
                let details = club.get::<Details>(&person.id).await?;
                let number = details.and_then(|details| details.textable_number(&club.tenant().zone));
                (services.texter.as_deref().map(Sender::Text), number)
            }
        };
        let Some(sender) = sender else { return Ok(Err((Status::HeldBack, Some(Reason::NoSender)))) };
        let Some(to) = to else { return Ok(Err((Status::HeldBack, Some(Reason::NoAddress)))) };
        let mut receipts = Vec::new();
        if let Sender::Text(_) = sender {
            let expires = mailing.at + SignedDuration::from_hours(24 * (MOST_DAYS_QUEUED + 1));
            let texted = |id: &str| Texted { digest: Digest::of(format!("{} {to} {id}", mailing.id)), expires };
            let texted = Vec::from_iter(letter.about().into_iter().map(|member| texted(&member.id)));
            if club.get_many::<Texted>(&Vec::from_iter(texted.iter().map(Record::id))).await?.len() == texted.len() {
                return Ok(Err((Status::Sent, None)));
            }
            receipts = texted.iter().map(|texted| club.overwrite(texted)).collect::<Result<_>>()?;
        }
        let links = letter.links(&services.signer).await?;
        let mail = Mail {
            sender_name: club.tenant().name.clone(),
            to,
            subject: letter.subject(&links),
            body: letter.body(&links),
            unsubscribe_url: links.unsubscribe,
            tags: tags.map(|(name, value)| (name.to_owned(), value)).collect(),
        };
        Ok(Ok(Self { sender, mail, receipts }))
    }

    /// How many the sender takes in a second, if it has a limit.
    pub async fn per_second(&self) -> Option<u32> {
        match self.sender {
            Sender::Mail(mailer) => mailer.per_second().await,
            Sender::Text(texter) => texter.per_second(),
        }
    }

    pub async fn hand_over(&self) -> Handover {
        match self.sender {
            Sender::Mail(mailer) => mailer.send(&self.mail).await,
            Sender::Text(texter) => texter.send(&self.mail.to, &self.mail.body).await,
        }
    }
}
