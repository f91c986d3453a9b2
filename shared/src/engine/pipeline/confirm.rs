//! The two calls of a change: a preview with a token, then the same call with that token.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::commit::{Committed, Receipt, commit};
use super::token::{Pending, Spent};
use super::waiting::{draft_if_free, until_its_turn};
use super::{Planner, Preview, draft, rules, token};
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
    /// Present if an admin must approve the change there before the token works.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_url: Option<String>,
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
    let (action, preview, tenant) = (plan.about.name, plan.preview(), &principal.tenant().id);
    let pending = Pending {
        token: secret.digest(),
        actor: principal.actor().clone(),
        action: action.to_owned(),
        arguments,
        effect: plan.effect()?,
        expires: plan.now + token::LIFETIME,
        preview: rules::needs_approval(principal, &plan).then(|| preview.clone()),
        approved: false,
        spent: None,
    };
    app.store.write_each(&[app.store.partition(tenant).overwrite(&pending)?]).await?;
    Ok(Previewed {
        changed: false,
        action,
        preview,
        confirm_token: secret.reveal().to_owned(),
        expires_at: pending.expires,
        approval_url: pending.preview.is_some().then(|| pending.approval_url(app, tenant)),
    })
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
        differs => {
            // What differs may be this very token's change, committed since the token was read.
            check_token().await?;
            return Err(stale(differs.err()));
        }
    };
    let principal = &presumed.proved().await?;
    if rules::needs_approval(principal, &plan) && !pending.approved {
        return Err(unapproved(app, principal, &pending));
    }
    if !principal.is_test() {
        return Ok(commit(app, principal, plan, result, Some(Receipt::Token(&pending)))
            .await?
            .map(Confirmed::Committed));
    }
    let spend = Pending::spend(&pending, &app.store.partition(&principal.tenant().id), Spent::OnTest)?;
    let simulated = Simulated { test: true, changed: false, action, preview: plan.preview(), message: TEST_MESSAGE };
    Ok(app.store.commit(&[spend]).await?.is_done().then_some(Confirmed::Simulated(simulated)))
}

fn stale(cause: Option<Error>) -> Error {
    let now = cause
        .map_or_else(|| "Call again without confirm_token for a new preview.".to_owned(), |cause| cause.for_models());
    Error::new(
        Kind::TokenStale,
        format!("The preview is stale: the club's data has changed since, so nothing was changed. {now}"),
    )
}

fn unapproved(app: &App, principal: &Principal, pending: &Pending) -> Error {
    if pending.preview.is_none() {
        return stale(None);
    }
    let url = pending.approval_url(app, &principal.tenant().id);
    Error::new(
        Kind::ApprovalRequired,
        format!("This club requires an admin to approve the change first, at {url}. Then confirm again."),
    )
}
