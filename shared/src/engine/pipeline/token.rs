//! The record behind a confirm token.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Preview;
use super::activity::Activity;
use crate::base::error::Kind;
use crate::base::id::ActivityId;
use crate::base::secret::Digest;
use crate::base::words::Part;
use crate::engine::principal::{Actor, Caller, Via};
use crate::engine::tenant::Tenant;
use crate::platform::store::{Partition, Record, Stored, Table, Write};
use crate::{App, Error, Result};

const AGAIN: &str = "Call again without confirm_token for a new preview.";
pub(super) const PREFIX: &str = "foct_";
pub(super) const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// So that a late repeat is told what its token did.
const KEPT_AFTER_USE: SignedDuration = SignedDuration::from_hours(24);

/// A previewed change. Its id is the token's digest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pending {
    pub(super) token: Digest,
    pub actor: Actor,
    pub action: String,
    pub(super) arguments: Digest,
    pub(super) effect: Digest,
    pub expires: Timestamp,
    /// So that a stale confirm can say what changed. A person's may show private fields, and is not kept.
    pub preview: Option<Preview>,
    /// On the site.
    pub approved: bool,
    pub(super) spent: Option<Spent>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Spent {
    OnActivity(ActivityId),
    OnTest,
    Declined,
}

impl Record for Pending {
    const KIND: &'static str = "confirm";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.token.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Pending {
    /// The record, if this caller may confirm this call with it.
    pub(super) async fn check(
        app: &App,
        caller: &Caller,
        token: &Digest,
        action: &str,
        arguments: &Digest,
    ) -> Result<Stored<Self>> {
        let pending = Self::unspent(app, caller, token).await?;
        if pending.action != action || pending.arguments != *arguments {
            let message = "This confirm_token belongs to another action or other arguments. Repeat the previewed call exactly, or preview this one.";
            return Err(Error::new(Kind::TokenMismatch, message));
        }
        Ok(pending)
    }

    pub(super) async fn unspent(app: &App, caller: &Caller, token: &Digest) -> Result<Stored<Self>> {
        let tenant = &caller.tenant().id;
        let found = app.store.partition(tenant).get::<Self>(token.as_str()).await?;
        let pending = found.filter(|pending| pending.belongs_to(caller.actor())).ok_or_else(Self::unknown)?;
        match &pending.spent {
            Some(spent) => Err(spent.refusal(app, tenant).await?),
            None => Ok(pending),
        }
    }

    pub(super) fn unknown() -> Error {
        let message =
            format!("This confirm_token is unknown, another key's, or expired (they last 10 minutes). {AGAIN}");
        Error::new(Kind::TokenUnknown, message)
    }

    /// An app that signs in again has a new grant, and keeps what an admin has approved.
    fn belongs_to(&self, actor: &Actor) -> bool {
        let is_same_admins_app = [self.actor.via, actor.via] == [Via::App; 2] && self.actor.admin == actor.admin;
        self.actor.id == actor.id || (self.approved && is_same_admins_app)
    }

    pub(super) async fn refuse_if_stored(app: &App, tenant: &str, once: &Digest) -> Result<()> {
        match app.store.partition(tenant).get::<Self>(once.as_str()).await?.and_then(|stored| stored.value.spent) {
            Some(spent) => Err(spent.refusal(app, tenant).await?),
            None => Ok(()),
        }
    }

    /// For a change that had no preview.
    pub(super) fn spent_on(activity: &Activity, once: &Digest) -> Self {
        Self {
            token: once.clone(),
            actor: activity.actor.clone(),
            action: activity.action.clone(),
            arguments: once.clone(),
            effect: once.clone(),
            expires: activity.at + KEPT_AFTER_USE,
            preview: None,
            approved: false,
            spent: Some(Spent::OnActivity(activity.id.clone())),
        }
    }

    pub(super) fn spend(pending: &Stored<Self>, records: &Partition, on: Spent) -> Result<Write> {
        let expires = pending.expires + KEPT_AFTER_USE;
        records.save(Some(pending), &Self { spent: Some(on), preview: None, expires, ..pending.value.clone() })
    }
}

impl Spent {
    async fn refusal(&self, app: &App, tenant: &str) -> Result<Error> {
        let used = |models: String, people: &str| Error::new(Kind::TokenUsed, Part::either(models, people));
        let id = match self {
            Self::OnActivity(id) => id,
            Self::OnTest => {
                return Ok(used(format!("This confirm_token was already used. {AGAIN}"), "That is already done."));
            }
            Self::Declined => {
                return Ok(Error::new(Kind::TokenUsed, "An admin declined this change. Nothing was changed."));
            }
        };
        let error = used(
            format!("This confirm_token was already used: it made activity entry {id}. Nothing more was changed."),
            "That is already done. Nothing more was changed.",
        );
        let job = Tenant::load(app, tenant).await?.and_then(|head| head.value.state.job);
        let Some(job) = job.filter(|job| job.journal.activity == *id) else { return Ok(error) };
        let progress = format!("The change is still being saved: {}, and the rest follows by itself.", job.progress());
        Ok(error.advise(&progress, &progress))
    }
}
