//! A previewed change that waits for a person, and an admin's answer to it on the site.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::activity::{Activity, Agreement, Way};
use super::rules::WaitsFor;
use super::token::{self, Pending, Spent};
use super::{Plan, Preview, mention};
use crate::base::secret::Digest;
use crate::engine::principal::{Actor, Principal, Via};
use crate::engine::tenant::Admin;
use crate::platform::retry::retry;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{App, Error, Result};

/// Longer than other previews last: an admin may first have to be fetched, and to sign in.
pub(super) const LIFETIME: SignedDuration = SignedDuration::from_mins(30);
/// So that its page can still say what became of it.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
const MOST_LISTED: usize = 100;

/// Its id is its token's digest, which confirms nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    token: Digest,
    pub actor: Actor,
    pub is_test: bool,
    pub asked_at: Timestamp,
    pub preview: Preview,
    /// As the log keeps it.
    summary: String,
    pub(super) waits_for: WaitsFor,
    /// Of the secret that only the card was given.
    pub(super) card: Option<Digest>,
    /// How the person agreed in the app, if they did.
    pub pressed: Option<Way>,
    /// Who last answered on the site, or said no in the app.
    pub decided_by: Option<Admin>,
}

impl Record for Approval {
    const KIND: &'static str = "approval";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.token.as_str().to_owned()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.asked_at + KEPT_FOR)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Waiting {
        until: Timestamp,
    },
    /// The app has yet to confirm it.
    Approved {
        until: Timestamp,
    },
    Declined,
    Done,
    /// A test key confirmed it.
    Rehearsed,
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Approve,
    Decline,
}

impl Approval {
    pub(super) fn of(principal: &Principal, plan: &Plan, token: Digest, waits_for: WaitsFor) -> Self {
        Self {
            token,
            actor: principal.actor().clone(),
            is_test: principal.is_test(),
            asked_at: plan.now,
            preview: plan.preview(),
            summary: mention::without_names(&plan.summary),
            waits_for,
            card: None,
            pressed: None,
            decided_by: None,
        }
    }

    /// Its page, on the main address.
    pub fn path(&self, tenant: &str) -> String {
        format!("/approvals/{tenant}/{}", self.id())
    }

    pub(super) fn agreement(&self) -> Option<Agreement> {
        let on_page = self.decided_by.clone().map(|by| Agreement { by, way: Way::Page });
        on_page.or_else(|| Some(Agreement { by: self.actor.admin.clone()?, way: self.pressed? }))
    }

    fn fate(&self, pending: Option<&Pending>) -> Fate {
        let Some(pending) = pending else { return Fate::Expired };
        match pending.spent {
            Some(Spent::OnActivity(_)) => Fate::Done,
            Some(Spent::OnTest) => Fate::Rehearsed,
            Some(Spent::Declined) => Fate::Declined,
            None if pending.approved || self.pressed.is_some() => Fate::Approved { until: pending.expires },
            None => Fate::Waiting { until: pending.expires },
        }
    }
}

/// The last day's requests, newest first.
pub async fn list(app: &App, admin: &Principal) -> Result<Vec<(Approval, Fate)>> {
    let records = app.store.partition(tenant_of(admin)?);
    let mut approvals = records.list::<Approval>(Range::all()).await?;
    approvals.sort_by_key(|approval| std::cmp::Reverse(approval.asked_at));
    approvals.truncate(MOST_LISTED);
    let tokens = records.get_many::<Pending>(&Vec::from_iter(approvals.iter().map(|approval| approval.id()))).await?;
    let with_fate = |approval: Stored<Approval>| {
        let fate = approval.fate(tokens.iter().map(|pending| &pending.value).find(|it| it.token == approval.token));
        (approval.value, fate)
    };
    Ok(approvals.into_iter().map(with_fate).collect())
}

pub async fn find(app: &App, admin: &Principal, id: &str) -> Result<(Approval, Fate)> {
    let (approval, pending) = read(app, tenant_of(admin)?, id).await?;
    let fate = approval.fate(pending.as_deref());
    Ok((approval.value, fate))
}

/// Answers a request and logs the answer, unless it is past answering. Its [`Fate`] says which.
pub async fn decide(app: &App, admin: &Principal, id: &str, decision: Decision) -> Result<()> {
    tenant_of(admin)?;
    record(app, admin, id, decision).await.map(drop)
}

/// For a caller who may give this answer. Returns whether the request could still take it.
pub(super) async fn record(app: &App, by: &Principal, id: &str, decision: Decision) -> Result<bool> {
    let records = &app.store.partition(&by.tenant().id);
    retry(|| async {
        let (approval, pending) = read(app, &by.tenant().id, id).await?;
        let Some(pending) = pending.filter(|pending| pending.spent.is_none()) else { return Ok(Some(false)) };
        let (answer, action, verb) = match decision {
            Decision::Approve if pending.approved => return Ok(Some(true)),
            Decision::Approve => {
                let expires = pending.expires.max(app.clock.now() + token::LIFETIME);
                let approved = Pending { approved: true, expires, ..pending.value.clone() };
                (records.save(Some(&pending), &approved)?, "change_approve", "Approve")
            }
            Decision::Decline => (Pending::spend(&pending, records, Spent::Declined)?, "change_decline", "Decline"),
        };
        let decided = Approval { decided_by: by.actor().admin.clone(), ..approval.value.clone() };
        let mut writes = vec![answer, records.save(Some(&approval), &decided)?];
        // Nothing of a test key's goes in the log.
        if !approval.is_test {
            let summary = format!("{verb} the request from {}: {}", approval.actor.name, approval.summary);
            writes.push(Activity::aside(app, by.tenant(), by.actor(), action, summary)?);
        }
        Ok(app.store.commit(&writes).await?.is_done().then_some(true))
    })
    .await
}

async fn read(app: &App, tenant: &str, id: &str) -> Result<(Stored<Approval>, Option<Stored<Pending>>)> {
    let records = app.store.partition(tenant);
    let (approval, pending) = tokio::try_join!(records.get::<Approval>(id), records.get::<Pending>(id))?;
    let gone =
        || Error::not_found("This request is unknown, or over a day old. Activity lists every change that was made.");
    Ok((approval.ok_or_else(gone)?, pending))
}

fn tenant_of(admin: &Principal) -> Result<&str> {
    if admin.actor().via != Via::Site || admin.require_admin("approvals").is_err() {
        return Err(Error::forbidden("Only a signed-in admin can approve a change."));
    }
    Ok(&admin.tenant().id)
}
