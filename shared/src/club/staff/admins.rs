//! Who runs a tenant.

use std::collections::BTreeMap;

use super::invitations;
use super::invitations::Invitation;
use crate::base::id::AccountId;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::principal::Principal;
use crate::engine::tenant::{Admin, MAX_ADMINS, Tenant};
use crate::identity::{accounts, oauth};
use crate::{App, Error, Result};

/// Makes an existing account an admin.
pub async fn appoint(app: &App, by: &Principal, admin: Admin) -> Result<()> {
    accounts::link(app, &admin.account, &by.tenant().id).await?;
    let email = accounts::emails(app, &[&admin.account]).await?.into_values().next();
    pipeline::apply(app, by, &Appoint { admin, email }).await.map(drop)
}

pub(super) struct Appoint {
    pub admin: Admin,
    pub email: Option<String>,
}

impl Change for Appoint {
    const ABOUT: About = About::new("admin_add", "Add an admin", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let Self { admin, email } = self;
        let name = name_of(admin, email.as_ref(), club, plan).await?;
        plan.summary(format!("Make {name} an admin"));
        add(plan, admin)
    }
}

/// Takes the place of an entry for the same account or member, such as one that a restore brought back.
pub(super) fn add(plan: &mut Plan, admin: &Admin) -> Result<()> {
    let admins = &mut plan.tenant_mut().admins;
    admins.retain(|other| other.account != admin.account && (other.member.is_none() || other.member != admin.member));
    if admins.len() >= MAX_ADMINS {
        return Err(too_many());
    }
    admins.push(admin.clone());
    Ok(())
}

pub(super) fn too_many() -> Error {
    Error::blocked(format!("There can be {MAX_ADMINS} admins, invited ones included. Remove one first."))
}

/// For a summary. Keys read a club's log, so it holds no address. An organisation's admins have no other name.
async fn name_of(admin: &Admin, email: Option<&String>, club: &Reader, plan: &mut Plan) -> Result<String> {
    let Some(id) = &admin.member else { return Ok(email.map_or("someone", String::as_str).to_owned()) };
    plan.touch(id);
    Ok(pipeline::mention::mention(id, club.roster().await?.name_of(id)))
}

/// The address of each of the tenant's admins, by account. One whose account is gone has none.
pub async fn addresses(app: &App, of: &Tenant) -> Result<BTreeMap<AccountId, String>> {
    accounts::emails(app, &of.admins.iter().map(|admin| admin.account.as_str()).collect::<Vec<_>>()).await
}

/// Call [`Self::finish`] once it is committed.
pub struct Dismiss {
    account: AccountId,
    addresses: BTreeMap<AccountId, String>,
}

impl Dismiss {
    pub async fn of(app: &App, by: &Principal, account: &str) -> Result<Self> {
        Ok(Self { account: account.into(), addresses: addresses(app, by.tenant()).await? })
    }

    /// Ends the grants that they gave.
    pub async fn finish(&self, app: &App, tenant: &str) -> Result<()> {
        oauth::grants::end_given_by(app, tenant, &self.account).await?;
        accounts::unlink(app, &self.account, tenant).await
    }
}

impl Change for Dismiss {
    const ABOUT: About = About::new("admin_remove", "Remove an admin", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let admin = club.tenant().admin(&self.account).ok_or_else(|| Error::not_found("They are not an admin."))?;
        let admins = &mut plan.tenant_mut().admins;
        admins.retain(|other| other != admin);
        if !admins.iter().any(|other| self.addresses.contains_key(&other.account)) {
            return Err(Error::blocked("The last admin cannot be removed. Invite another first."));
        }
        let name = name_of(admin, self.addresses.get(&self.account), club, plan).await?;
        plan.summary(format!("Remove {name} from the admins"));
        if let Some(address) = self.addresses.get(&self.account) {
            plan.note(format!("{address} loses access at once"));
        }
        plan.note("The apps that they connected are disconnected, and their open invitations are withdrawn");
        if admin.member.is_some() {
            plan.note("Keys that they made can still read. Revoke those in Settings → Connections");
        }
        // The operator's invitation makes someone an admin before they use its link.
        let address = self.addresses.get(&self.account);
        let is_theirs =
            |invitation: &Invitation| invitation.by.as_ref() == Some(admin) || Some(&invitation.email) == address;
        invitations::withdraw_where(club, plan, is_theirs).await.map(drop)
    }
}
