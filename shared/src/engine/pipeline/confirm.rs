//! The two calls of a change: a preview with a token, then the same call with that token.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::activity::Agreement;
use super::approval::{self, Approval};
use super::commit::{Committed, Receipt, commit};
use super::rules::WaitsFor;
use super::token::{Pending, Spent};
use super::waiting::{draft_if_free, until_its_turn};
use super::{Plan, Planner, Preview, draft, rules, stale, token};
use crate::base::error::Kind;
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::{Presumed, Principal};
use crate::{App, Error, Result};

const TEST_MESSAGE: &str = "Test key: this passed every check, but nothing was changed, charged or sent. A live key would have made this change.";

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Previewed {
    pub changed: bool,
    pub action: &'static str,
    pub preview: Preview,
    #[serde(rename = "confirm_token")]
    pub confirm_token: String,
    pub expires_at: Timestamp,
    /// Present if the token alone does not confirm the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<WaitsFor>,
    /// Where an admin can approve it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_url: Option<String>,
}

impl Previewed {
    pub(super) fn new(action: &'static str, preview: Preview, token: &str, expires_at: Timestamp) -> Self {
        let confirm_token = token.to_owned();
        Self { changed: false, action, preview, confirm_token, expires_at, waits_for: None, approval_url: None }
    }

    pub(super) fn awaiting(self, app: &App, principal: &Principal, approval: &Approval) -> Self {
        Self { waits_for: Some(approval.waits_for), approval_url: Some(approval_url(app, principal, approval)), ..self }
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Confirmed {
    Committed(Committed),
    Simulated(Simulated),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Simulated {
    pub test: bool,
    pub changed: bool,
    pub action: &'static str,
    pub preview: Preview,
    pub message: &'static str,
}

/// `arguments` is the digest of whatever the change was made from.
pub async fn preview(
    app: &App,
    caller: impl Into<Presumed>,
    change: &dyn Planner,
    arguments: Digest,
) -> Result<Previewed> {
    let secret = Secret::generate(token::PREFIX);
    let presumed = caller.into();
    let (plan, _) = draft(app, presumed.caller(), change, secret.reveal()).await?;
    let principal = &presumed.proved().await?;
    let waits_for = rules::waits_for(app, principal, &plan).await?;
    let expires = plan.now + if waits_for.is_some() { approval::LIFETIME } else { token::LIFETIME };
    let mut previewed = Previewed::new(plan.about.name, plan.preview(), secret.reveal(), expires);
    let pending = Pending {
        token: secret.digest(),
        actor: principal.actor().clone(),
        action: plan.about.name.to_owned(),
        arguments,
        effect: plan.effect()?,
        expires,
        preview: principal.is_under_rules().then(|| previewed.preview.clone()),
        approved: false,
        spent: None,
    };
    let records = app.store.partition(&principal.tenant().id);
    let mut writes = vec![records.overwrite(&pending)?];
    if let Some(waits_for) = waits_for {
        let approval = Approval::of(principal, &plan, secret.digest(), waits_for);
        writes.push(records.overwrite(&approval)?);
        previewed = previewed.awaiting(app, principal, &approval);
    }
    app.store.write_each(&writes).await?;
    Ok(previewed)
}

/// Plans the change again, and commits it only if its effect is the one that was previewed.
pub async fn confirm(
    app: &App,
    caller: impl Into<Presumed>,
    change: &dyn Planner,
    arguments: &Digest,
    token: &str,
) -> Result<Confirmed> {
    until_its_turn(app, caller.into(), |caller| try_to_confirm(app, caller, change, arguments, token)).await
}

async fn try_to_confirm(
    app: &App,
    presumed: Presumed,
    change: &dyn Planner,
    arguments: &Digest,
    token: &str,
) -> Result<Option<Confirmed>> {
    let action = change.about().name;
    let digest = Digest::of(token);
    let check_token = || Pending::check(app, presumed.caller(), &digest, action, arguments);
    let (pending, drafted) = tokio::join!(check_token(), draft_if_free(app, presumed.caller(), change, token));
    let pending = pending?;
    let (plan, result) = match drafted {
        Ok(None) => return Ok(None),
        Ok(Some((plan, result))) if plan.effect()? == pending.effect => (plan, result),
        Err(error) if matches!(error.kind, Kind::Internal | Kind::Forbidden) => return Err(error),
        // What differs may be this very token's change, committed since the token was read.
        Ok(Some((plan, _))) => {
            return check_token().await.and(Err(stale::changed(pending.preview.as_ref(), &plan.preview())));
        }
        Err(error) => return check_token().await.and(Err(stale::refused(&error))),
    };
    let principal = &presumed.proved().await?;
    let agreement = if pending.approved {
        approval_of(app, principal, &digest).await?.and_then(|approval| approval.agreement())
    } else {
        refuse_if_waiting(app, principal, &plan, &digest).await?
    };
    if !principal.is_test() {
        return Ok(commit(app, principal, plan, result, Some(Receipt::Token(&pending, agreement)))
            .await?
            .map(Confirmed::Committed));
    }
    let spend = Pending::spend(&pending, &app.store.partition(&principal.tenant().id), Spent::OnTest)?;
    let simulated = Simulated { test: true, changed: false, action, preview: plan.preview(), message: TEST_MESSAGE };
    Ok(app.store.commit(&[spend]).await?.is_done().then_some(Confirmed::Simulated(simulated)))
}

/// The rules as they are now decide, not those of the preview. Returns the press that they called for, if any.
async fn refuse_if_waiting(app: &App, principal: &Principal, plan: &Plan, token: &Digest) -> Result<Option<Agreement>> {
    let Some(waits_for) = rules::waits_for(app, principal, plan).await? else { return Ok(None) };
    let approval = approval_of(app, principal, token).await?;
    let Some(approval) = approval.filter(|approval| approval.waits_for == waits_for) else {
        return Err(stale::because("What the change must wait for is no longer the same."));
    };
    let url = approval_url(app, principal, &approval);
    let message = match waits_for {
        WaitsFor::Press if approval.pressed.is_some() => return Ok(approval.agreement()),
        WaitsFor::Press => format!(
            "A person must agree to this change, so nothing was changed. They can press Confirm on its card, if one \
             is shown. Otherwise ask them to approve it at {url}, and then confirm again."
        ),
        WaitsFor::Approval => {
            format!("This club requires an admin to approve the change first, at {url}. Then confirm again.")
        }
    };
    Err(Error::new(Kind::ApprovalRequired, message))
}

async fn approval_of(app: &App, principal: &Principal, token: &Digest) -> Result<Option<Approval>> {
    let stored = app.store.partition(&principal.tenant().id).get::<Approval>(token.as_str()).await?;
    Ok(stored.map(|stored| stored.value))
}

fn approval_url(app: &App, principal: &Principal, approval: &Approval) -> String {
    format!("{}{}", app.config.url, approval.path(&principal.tenant().id))
}
