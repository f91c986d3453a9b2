//! A person's yes inside a connected app. A model writes a call's arguments and reads its result, and nothing else, so
//! a yes counts if it comes with a secret that only the card was given, or as the app's own answer to a question.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Previewed;
use super::activity::Way;
use super::approval::{self, Approval, Decision};
use super::rules::WaitsFor;
use super::token::Pending;
use crate::base::id::GrantId;
use crate::base::secret::{Digest, Secret};
use crate::engine::principal::{Principal, Via};
use crate::platform::retry::retry;
use crate::platform::store::{Record, Table};
use crate::{App, Result};

/// As long as an idle grant lasts.
const HANDSHAKE_KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);

/// An admin let this app confirm without a press. It lies where the APIs' roles cannot write.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unattended {
    pub grant: GrantId,
}

impl Record for Unattended {
    const KIND: &'static str = "unattended";
    const TABLE: Table = Table::Credentials;

    fn id(&self) -> String {
        self.grant.to_string()
    }
}

/// What an app declared when it last shook hands. Versions with a handshake say it only then, and there is no session.
#[derive(Serialize, Deserialize)]
pub(crate) struct Handshake {
    grant: String,
    shows_cards: bool,
    expires: Timestamp,
}

impl Record for Handshake {
    const KIND: &'static str = "handshake";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.grant.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

pub async fn note_handshake(app: &App, principal: &Principal, shows_cards: bool) -> Result<()> {
    if principal.actor().via != Via::App || !principal.may_change() {
        return Ok(());
    }
    let expires = app.clock.now() + HANDSHAKE_KEPT_FOR;
    let handshake = Handshake { grant: principal.actor().id.clone(), shows_cards, expires };
    app.store.write_each(&[app.store.partition(&principal.tenant().id).overwrite(&handshake)?]).await
}

pub async fn handshake_declared_cards(app: &App, principal: &Principal) -> Result<bool> {
    let handshake = app.store.partition(&principal.tenant().id).get::<Handshake>(&principal.actor().id).await?;
    Ok(handshake.is_some_and(|handshake| handshake.shows_cards))
}

/// The secret with which this token's card proves a press.
pub async fn card_secret(app: &App, principal: &Principal, token: &str) -> Result<Secret> {
    let secret = Secret::generate("");
    amend(app, principal, token, |approval| approval.card = Some(secret.digest())).await?;
    Ok(secret)
}

/// A wrong secret does nothing, and the confirm that follows says what is lacking.
pub async fn on_card(app: &App, principal: &Principal, token: &str, secret: &str) -> Result<()> {
    let press = |approval: &mut Approval| {
        if approval.card == Some(Digest::of(secret)) {
            approval.pressed = Some(Way::Card);
        }
    };
    amend(app, principal, token, press).await
}

pub async fn by_answer(app: &App, principal: &Principal, token: &str) -> Result<()> {
    amend(app, principal, token, |approval| approval.pressed = Some(Way::Question)).await
}

/// The person's no to the question, which ends the caller's own request as Decline on its page does.
pub async fn decline(app: &App, principal: &Principal, token: &str) -> Result<()> {
    let digest = Digest::of(token);
    Pending::unspent(app, principal, &digest).await?;
    if approval::record(app, principal, digest.as_str(), Decision::Decline).await? {
        return Ok(());
    }
    Pending::unspent(app, principal, &digest).await.and(Err(Pending::unknown()))
}

/// The preview that a question stood in for, once the question has brought neither a yes nor a no.
pub async fn unanswered(app: &App, principal: &Principal, action: &'static str, token: &str) -> Result<Previewed> {
    let digest = Digest::of(token);
    let records = app.store.partition(&principal.tenant().id);
    let (pending, approval) =
        tokio::try_join!(Pending::unspent(app, principal, &digest), records.get::<Approval>(digest.as_str()))?;
    let approval = approval.ok_or_else(Pending::unknown)?;
    Ok(Previewed::new(action, approval.preview.clone(), token, pending.expires).awaiting(app, principal, &approval))
}

/// Alters the caller's own request, if a press is what it waits for.
async fn amend(app: &App, principal: &Principal, token: &str, alter: impl Fn(&mut Approval)) -> Result<()> {
    let records = &app.store.partition(&principal.tenant().id);
    retry(|| async {
        let stored = records.get::<Approval>(Digest::of(token).as_str()).await?;
        let is_open = |it: &Approval| it.actor.id == principal.actor().id && it.waits_for == WaitsFor::Press;
        let Some(stored) = stored.filter(|stored| is_open(stored)) else { return Ok(Some(())) };
        let mut approval = stored.value.clone();
        alter(&mut approval);
        Ok(app.store.commit(&[records.save(Some(&stored), &approval)?]).await?.is_done().then_some(()))
    })
    .await
}
