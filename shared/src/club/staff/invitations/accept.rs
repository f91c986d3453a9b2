//! Accepting an invitation. One transaction spends the link, stores the account and adds the admin.

use super::Invitation;
use crate::base::secret::Secret;
use crate::club::staff::admins::Appoint;
use crate::engine::action::{About, Change, Reader};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::principal::Principal;
use crate::engine::rights::{People, Permission, Private, Rights};
use crate::engine::tenant::{Admin, Tenant};
use crate::identity::accounts::Account;
use crate::identity::accounts::password::PasswordHash;
use crate::identity::accounts::session::{BrowserSession, Stage};
use crate::identity::accounts::ticket::{Purpose, Ticket};
use crate::platform::services::Services;
use crate::platform::store::{Record, Stored, Write};
use crate::{App, Error, Result};

/// A link that still works. Opening it spends nothing, since mail scanners open links too.
pub struct Opened {
    pub invitation: Invitation,
    holder: Principal,
    account: Option<Stored<Account>>,
    shown: bool,
}

impl Opened {
    pub async fn of(app: &App, token: &str) -> Result<Self> {
        let ticket = Ticket::find(app, token).await?.ok_or_else(gone)?;
        let Purpose::Invitation { tenant, shown } = &ticket.purpose else { return Err(gone()) };
        let rights = Rights {
            private: Private::Kinds(&[Invitation::KIND]),
            ..Rights::of_link(People::Everyone, [Permission::Join])
        };
        let holder = Principal::of_link(app, tenant, rights).await?;
        let invitation = standing(&Reader::new(app, &holder)?, &ticket.id()).await?.value;
        Ok(Self { account: Account::by_email(app, &invitation.email).await?, invitation, holder, shown: *shown })
    }

    pub fn tenant(&self) -> &Tenant {
        self.holder.tenant()
    }

    /// An admin may get to see the link, so theirs can only make a new account. The operator's can also open one
    /// that has no password yet.
    pub fn sets_password(&self) -> bool {
        self.account.as_ref().is_none_or(|account| account.password.is_none() && self.invitation.by.is_none())
    }

    /// Returns a new session's cookie.
    pub async fn accept_with_password(&self, app: &App, host: &str, password: &str) -> Result<Secret> {
        if !self.sets_password() {
            return Err(Error::forbidden("That address has an account. Sign in to accept the invitation."));
        }
        let mut account =
            self.account.as_deref().cloned().map_or_else(|| Account::blank(&self.invitation.email), Ok)?;
        account.set_password(Some(PasswordHash::of_chosen(password).await?));
        account.unproven = self.shown;
        self.accept(app, account.clone()).await?;
        BrowserSession::start(app, &account, host, Stage::SignedIn).await
    }

    pub async fn accept_as(&self, app: &App, services: &Services, session: &BrowserSession) -> Result<()> {
        let invited = self.account.as_deref().filter(|account| account.id == session.account.id);
        let other =
            || Error::forbidden("This invitation is for another address. Sign out, then sign in with that one.");
        let account = invited.ok_or_else(other)?;
        account.require_proven_address(services)?;
        self.accept(app, account.clone()).await
    }

    async fn accept(&self, app: &App, mut account: Account) -> Result<()> {
        account.tenants.insert(self.tenant().id.clone());
        let mut writes = account.writes(app, self.account.as_ref())?;
        writes.push(app.store.global().discard::<Ticket>(&self.invitation.id));
        let admin = Admin { account: account.id, member: self.invitation.member.clone() };
        let appoint = Appoint { admin, email: Some(account.email) };
        pipeline::apply(app, &self.holder, &Accept { invitation: self.invitation.id.clone(), appoint, writes })
            .await
            .map(drop)
    }
}

struct Accept {
    invitation: String,
    appoint: Appoint,
    writes: Vec<Write>,
}

impl Change for Accept {
    const ABOUT: About = About { needs: Permission::Join, ..Appoint::ABOUT };
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        plan.remove(&standing(tenant, &self.invitation).await?)?;
        self.writes.iter().for_each(|write| plan.write_without_undo(write.clone()));
        self.appoint.plan(tenant, plan).await
    }
}

/// The invitation, if its tenant is open and its member is still there.
async fn standing(tenant: &Reader, id: &str) -> Result<Stored<Invitation>> {
    let invitation = tenant.get::<Invitation>(id).await?.ok_or_else(gone)?;
    tenant.tenant().check_open_to_links()?;
    if let Some(member) = &invitation.member {
        tenant.roster().await?.member(member).ok_or_else(gone)?;
    }
    Ok(invitation)
}

fn gone() -> Error {
    Error::not_found("This invitation has been used or withdrawn, or has expired. Ask for a new one.")
}
