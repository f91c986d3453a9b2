//! Who is acting, for which tenant, and the proof of it.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::action::{About, Risk};
pub use super::rights::Access;
use super::rights::{Oversight, People, Permission, Rights};
use super::tenant::{Admin, Tenant};
use crate::base::error::Kind;
use crate::platform::store::{Key, Stored};
use crate::{App, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Key,
    App,
    Site,
    Operator,
    System,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actor {
    pub via: Via,
    /// The key, grant or account. Confirm tokens and the rate budget are bound to it.
    pub id: String,
    /// The key's or app's name, never a person's.
    pub name: String,
    /// The admin for whom it acts.
    pub admin: Option<Admin>,
}

impl Actor {
    pub(crate) fn on_site(admin: Admin) -> Self {
        Self { via: Via::Site, id: admin.account.to_string(), name: "Admin site".to_owned(), admin: Some(admin) }
    }

    pub(crate) fn nameless(via: Via) -> Self {
        let name = if via == Via::Operator { "Operator" } else { "Club Office" };
        Self { via, id: name.to_owned(), name: name.to_owned(), admin: None }
    }
}

/// All that reading and planning need. Nothing can be written for it.
#[derive(Clone, Debug)]
pub struct Caller {
    tenant: Arc<Stored<Tenant>>,
    actor: Actor,
    rights: Arc<Rights>,
}

/// A caller who has been proved. Only for one of these does the engine write.
#[derive(Clone, Debug)]
pub struct Principal {
    caller: Caller,
    /// The record whose deletion ends the proof: a token's or a session's.
    credential: Option<Key>,
}

/// A caller who is taken to be as they last were, so that their reads can share the proof's wait. It turns into a
/// [`Principal`] only when the proof comes.
#[derive(Clone, Debug)]
pub struct Presumed {
    caller: Caller,
    proof: watch::Receiver<Option<Principal>>,
}

impl Caller {
    pub(crate) fn new(tenant: Stored<Tenant>, actor: Actor, rights: Rights) -> Self {
        Self { tenant: Arc::new(tenant), actor, rights: Arc::new(rights) }
    }

    pub fn tenant(&self) -> &Stored<Tenant> {
        &self.tenant
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    pub fn rights(&self) -> &Rights {
        &self.rights
    }

    /// Whether its changes need a confirm, and come under the club's rules for keys and apps.
    pub fn is_under_rules(&self) -> bool {
        matches!(self.rights.oversight, Oversight::Rules | Oversight::Rehearsal)
    }

    pub fn is_test(&self) -> bool {
        self.rights.oversight == Oversight::Rehearsal
    }

    pub fn may_change(&self) -> bool {
        self.rights.allow_changes() && !self.lost_its_admin()
    }

    /// For what is managed outside any action, such as keys. `what` names it.
    pub(crate) fn require_admin(&self, what: &str) -> Result<()> {
        if !self.rights.allow(Permission::Administer) || self.lost_its_admin() {
            return Err(Error::forbidden(format!("Only an admin can manage {what}, on the site.")));
        }
        Ok(())
    }

    pub(crate) fn refuse_if_suspended(&self) -> Result<()> {
        if self.tenant.suspended && self.rights.oversight != Oversight::None {
            return Err(Error::forbidden("This club is suspended. Ask the operator of this service."));
        }
        Ok(())
    }

    fn lost_its_admin(&self) -> bool {
        self.actor.admin.as_ref().is_some_and(|admin| !self.tenant.admins.contains(admin))
    }

    /// The one decision behind both what is listed and what may be called.
    pub fn may_use(&self, action: &About) -> Result<()> {
        self.refuse_if_suspended()?;
        if self.is_under_rules() && self.tenant.rules.tools_off.contains(action.name) {
            let message =
                format!("This club turned {} off. An admin can turn it on in Settings → Assistant.", action.name);
            return Err(Error::forbidden(message));
        }
        let is_change = action.risk != Risk::Lookup;
        if self.rights.allow(action.needs) && !(is_change && self.lost_its_admin()) {
            return Ok(());
        }
        Err(match action.needs {
            Permission::Scope(scope) => {
                let message = format!("The caller's token is missing the {scope} scope required by this tool.");
                Error::forbidden(message).with_id("required_scopes", scope)
            }
            _ if is_change && self.lost_its_admin() => Error::forbidden(
                "This connection is read-only, because whoever made it is no longer an admin. Ask an admin for a new one.",
            ),
            _ if is_change && !self.may_change() => Error::forbidden(
                "This connection is read-only. To make changes, connect again and allow them. If that is not offered, \
                 the app did not ask for the write scope: set that in the app, or use a key that allows changes.",
            ),
            _ => Error::forbidden("You may not do that. Ask an admin of the club."),
        })
    }
}

impl Principal {
    /// For whoever has checked a credential.
    pub(crate) fn new(caller: Caller, credential: Option<Key>) -> Self {
        Self { caller, credential }
    }

    /// Whoever holds the deployment's AWS credentials or its data folder.
    pub async fn operator(app: &App, tenant: &str) -> Result<Self> {
        Self::nameless(app, tenant, Via::Operator, Rights::of_operator()).await
    }

    /// The product itself: the worker, or a verified webhook.
    pub(crate) async fn system(app: &App, tenant: &str) -> Result<Self> {
        Self::nameless(app, tenant, Via::System, Rights::of_operator()).await
    }

    /// Whoever holds a link that was verified. The log shows what they do as the product's.
    pub(crate) async fn of_link(app: &App, tenant: &str, rights: Rights) -> Result<Self> {
        Self::nameless(app, tenant, Via::System, rights).await
    }

    async fn nameless(app: &App, tenant: &str, via: Via, rights: Rights) -> Result<Self> {
        let actor = Actor::nameless(via);
        let tenant = Tenant::load(app, tenant).await?.ok_or_else(tenant_is_gone)?;
        Ok(Self::new(Caller::new(tenant, actor, rights), None))
    }

    /// The same principal, seeing no one but these of the people whom it sees.
    pub fn only_about(mut self, people: impl IntoIterator<Item = String>) -> Self {
        let rights = Arc::make_mut(&mut self.caller.rights);
        let people: BTreeSet<String> = people.into_iter().filter(|person| rights.people.include(person)).collect();
        rights.people = People::Only(people);
        self
    }

    /// The same caller, judged by the tenant and the credential as they are now.
    pub async fn refreshed(&self, app: &App) -> Result<Self> {
        let (tenant, is_valid) = tokio::try_join!(Tenant::load(app, &self.tenant.id), async {
            match &self.credential {
                Some(key) => Ok(app.store.item(key).await?.is_some()),
                None => Ok(true),
            }
        })?;
        if !is_valid {
            return Err(Error::new(Kind::Unauthenticated, "This access ended just now, so nothing more was changed."));
        }
        let tenant = Arc::new(tenant.ok_or_else(tenant_is_gone)?);
        Ok(Self { caller: Caller { tenant, ..self.caller.clone() }, credential: self.credential.clone() })
    }
}

fn tenant_is_gone() -> Error {
    Error::not_found("That club or organisation no longer exists.")
}

impl Deref for Principal {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Borrow<Caller> for Principal {
    fn borrow(&self) -> &Caller {
        &self.caller
    }
}

impl Presumed {
    /// Dropping the sender without a proof refuses the caller.
    pub(crate) fn until_proved(caller: Caller) -> (Self, watch::Sender<Option<Principal>>) {
        let (sender, proof) = watch::channel(None);
        (Self { caller, proof }, sender)
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub async fn proved(&self) -> Result<Principal> {
        let proof = self.proof.clone().wait_for(Option::is_some).await.ok().and_then(|proof| proof.clone());
        proof.ok_or_else(|| Error::new(Kind::Unauthenticated, "The caller is not who was presumed."))
    }
}

impl From<&Principal> for Presumed {
    fn from(principal: &Principal) -> Self {
        Self { caller: principal.caller.clone(), proof: watch::channel(Some(principal.clone())).1 }
    }
}

impl From<&Self> for Presumed {
    fn from(presumed: &Self) -> Self {
        presumed.clone()
    }
}
