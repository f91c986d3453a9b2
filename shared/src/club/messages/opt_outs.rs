//! Addresses that must get no marketing, or nothing at all.

use std::collections::{BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::record::Reason;
use super::{Channel, Purpose};
use crate::base::id::TenantId;
use crate::base::secret::Digest;
use crate::club::members::details::Textable;
use crate::club::roster::Member;
use crate::engine::rights::{People, Rights};
use crate::identity::links::Grants;
use crate::platform::signer::Link;
use crate::platform::store::{Record, Stored};
use crate::{App, Result};

const DIGEST_CHARACTERS: usize = 22;

/// Stands for an email address, as a digest. For texts it is the member's id, since numbers are private.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address(String);

impl Address {
    pub fn of(tenant: &str, person: &Member, channel: Channel) -> Option<Self> {
        match channel {
            Channel::Email => person.email.as_ref().map(|email| {
                Self(Digest::of(format!("{tenant} {email}")).as_str().chars().take(DIGEST_CHARACTERS).collect())
            }),
            Channel::Sms => person.facts.get::<Textable>().map(|_| Self::phone_of(person)),
        }
    }

    pub(super) fn phone_of(person: &Member) -> Self {
        Self(person.id.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    All,
    Complaint,
    Bounce,
    Marketing,
}

impl Stop {
    pub const EACH: [Self; 4] = [Self::All, Self::Complaint, Self::Bounce, Self::Marketing];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Complaint => "complaint",
            Self::Bounce => "bounce",
            Self::Marketing => "marketing",
        }
    }

    pub fn explain(self, channel: Channel) -> String {
        self.reason().explain(channel)
    }

    fn reason(self) -> Reason {
        match self {
            Self::All => Reason::OptedOut,
            Self::Complaint => Reason::Complained,
            Self::Bounce => Reason::Bounced,
            Self::Marketing => Reason::Unsubscribed,
        }
    }
}

/// One for each cause, so that lifting one leaves the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OptOut {
    pub address: Address,
    pub stop: Stop,
    pub at: Timestamp,
}

impl OptOut {
    pub fn id_of(address: &Address, stop: Stop) -> String {
        format!("{}#{}", address.0, stop.name())
    }

    pub fn ids_of(address: &Address) -> [String; 4] {
        Stop::EACH.map(|stop| Self::id_of(address, stop))
    }
}

impl Record for OptOut {
    const KIND: &'static str = "opt-out";

    fn id(&self) -> String {
        Self::id_of(&self.address, self.stop)
    }
}

pub(super) struct OptOuts(HashSet<String>);

impl OptOuts {
    pub fn new(records: &[Stored<OptOut>]) -> Self {
        Self(records.iter().map(|record| record.id()).collect())
    }

    pub fn against(&self, address: &Address, purpose: Purpose) -> Option<Reason> {
        let mut stops = Stop::EACH.into_iter().filter(|&stop| stop != Stop::Marketing || purpose == Purpose::Marketing);
        stops.find(|&stop| self.0.contains(&OptOut::id_of(address, stop))).map(Stop::reason)
    }
}

/// Ends a club's marketing to one address.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnsubscribeLink {
    pub tenant: TenantId,
    pub address: Address,
}

impl Link for UnsubscribeLink {
    const PATH: &'static str = "unsubscribe";
    const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 365 * 5);
}

impl UnsubscribeLink {
    /// Goes past the pipeline, so that it holds at once even while a large change is being saved.
    pub async fn follow(&self, app: &App) -> Result<()> {
        let opt_out = OptOut { address: self.address.clone(), stop: Stop::Marketing, at: app.clock.now() };
        app.store.write_each(&[app.store.partition(&self.tenant).overwrite(&opt_out)?]).await
    }
}

impl Grants for UnsubscribeLink {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    /// It names an address, and nobody.
    fn rights(&self) -> Rights {
        Rights::of_link(People::Only(BTreeSet::new()), [])
    }
}
