//! Proof of who is acting, for which tenant, and what they may do.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::base::error::Kind;
use crate::engine::action::{About, Risk};
use crate::engine::tenant::{Admin, Tenant};
use crate::platform::store::Stored;
use crate::{App, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
    /// Like `Write`, but a confirmed change is dropped.
    Test,
    /// The supporter API's scopes.
    Scopes(BTreeSet<String>),
}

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
    /// Keys and apps see no private field, and are subject to the club's rules.
    pub fn is_program(&self) -> bool {
        matches!(self.via, Via::Key | Via::App)
    }
}

#[derive(Clone, Debug)]
pub struct Principal {
    tenant: Arc<Stored<Tenant>>,
    actor: Actor,
    granted: Access,
    /// Only for a presumed principal: it turns true with the proof, and closes without one.
    proof: Option<watch::Receiver<bool>>,
}

impl Principal {
    /// For authentication alone.
    pub(crate) fn new(tenant: Stored<Tenant>, actor: Actor, granted: Access) -> Self {
        Self { tenant: Arc::new(tenant), actor, granted, proof: None }
    }

    pub(crate) fn presumed_until(self, proof: watch::Receiver<bool>) -> Self {
        Self { proof: Some(proof), ..self }
    }

    /// Waits, if the caller was only presumed, until the request's own reads have proved them.
    pub(crate) async fn proven(&self) -> Result<()> {
        let Some(mut proof) = self.proof.clone() else { return Ok(()) };
        let proven = proof.wait_for(|&proven| proven).await;
        proven.map(drop).map_err(|_| Error::new(Kind::Unauthenticated, "The caller is not who was presumed."))
    }

    /// Whoever holds the deployment's AWS credentials or its data folder.
    pub async fn operator(app: &App, tenant: &str) -> Result<Self> {
        Self::trusted(app, tenant, Via::Operator, "Operator").await
    }

    /// The product itself: the worker, a verified webhook, or a page behind a signed link.
    pub async fn system(app: &App, tenant: &str) -> Result<Self> {
        Self::trusted(app, tenant, Via::System, "Club Office").await
    }

    async fn trusted(app: &App, tenant: &str, via: Via, name: &str) -> Result<Self> {
        let actor = Actor { via, id: name.to_owned(), name: name.to_owned(), admin: None };
        Ok(Self::new(existing(app, tenant).await?, actor, Access::Write))
    }

    /// The same caller, judged by the tenant as it is now.
    pub async fn refreshed(&self, app: &App) -> Result<Self> {
        Ok(Self { tenant: Arc::new(existing(app, &self.tenant.id).await?), ..self.clone() })
    }

    pub fn tenant(&self) -> &Stored<Tenant> {
        &self.tenant
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    pub fn is_test(&self) -> bool {
        self.granted == Access::Test
    }

    pub fn may_change(&self) -> bool {
        matches!(self.granted, Access::Write | Access::Test) && !self.lost_its_admin()
    }

    /// No program may manage credentials. `what` names them.
    pub(crate) fn require_person(&self, what: &str) -> Result<()> {
        if self.actor.is_program() || !self.may_change() {
            return Err(Error::forbidden(format!("Only an admin can manage {what}, on the site.")));
        }
        Ok(())
    }

    fn lost_its_admin(&self) -> bool {
        self.actor.admin.as_ref().is_some_and(|admin| !self.tenant.admins.contains(admin))
    }

    /// The one decision behind both what is listed and what may be called.
    pub fn may_use(&self, action: &About) -> Result<()> {
        if let Access::Scopes(scopes) = &self.granted {
            let scope = if let super::rights::Permission::Scope(scope) = action.needs { scope } else { "" };
            if scopes.contains(scope) {
                return Ok(());
            }
            let message = format!("The caller's token is missing the {scope} scope required by this tool.");
            return Err(Error::forbidden(message).with_id("required_scopes", scope));
        }
        if self.actor.is_program() && self.tenant.rules.tools_off.contains(action.name) {
            let message =
                format!("This club turned {} off. An admin can turn it on in Settings → Assistant.", action.name);
            return Err(Error::forbidden(message));
        }
        if action.risk == Risk::Lookup || self.may_change() {
            return Ok(());
        }
        Err(Error::forbidden(if self.lost_its_admin() {
            "This connection is read-only, because whoever made it is no longer an admin. Ask an admin for a new one."
        } else {
            "This connection is read-only. To make changes, connect again and allow them, or use a key that does."
        }))
    }
}

async fn existing(app: &App, tenant: &str) -> Result<Stored<Tenant>> {
    Tenant::load(app, tenant).await?.ok_or_else(|| Error::not_found("That club or organisation no longer exists."))
}
