//! Making an invitation.

use jiff::SignedDuration;

use super::{Invitation, NO_UNDO, withdraw_where};
use crate::base::id::AccountId;
use crate::base::text;
use crate::club::members::member_save::MemberSave;
use crate::club::roster::{Member, Status};
use crate::club::staff::admins;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::{Plan, mention};
use crate::engine::principal::Principal;
use crate::engine::tenant::{Admin, MAX_ADMINS, Tenant, TenantKind};
use crate::identity::accounts;
use crate::identity::accounts::Account;
use crate::identity::accounts::ticket::{Purpose, Ticket};
use crate::platform::rate::Limit;
use crate::platform::services::Services;
use crate::platform::store::{Record, Stored, Write};
use crate::{App, Error, Result};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 7);
const MAILS_FROM_ONE_TENANT: Limit = Limit::per_hour(30);

pub struct Invite {
    email: String,
    name: String,
    link: String,
    ticket: Ticket,
    writes: Vec<Write>,
    /// The admins who can sign in, with their addresses.
    admins: Vec<(Admin, String)>,
    /// An account without a password, which the operator makes an admin at once.
    waiting_account: Option<AccountId>,
}

impl Invite {
    /// In a club, `name` is a member's whole name or id, or the name for a new member record.
    pub async fn new(app: &App, by: &Principal, email: &str, name: &str) -> Result<Self> {
        let tenant = by.tenant();
        let (ticket, token) =
            Ticket::new(Purpose::Invitation { tenant: tenant.id.clone(), shown: false }, app.clock.now() + LIFETIME);
        let mut addresses = admins::addresses(app, tenant).await?;
        let with_address = |admin: &Admin| Some((admin.clone(), addresses.remove(&admin.account)?));
        Ok(Self {
            email: text::email(email).map_err(|error| error.at("email"))?,
            name: name.trim().to_owned(),
            link: format!("{}/invitations/{}", tenant.url(&app.config), token.reveal()),
            writes: vec![app.store.global().overwrite(&ticket)?],
            ticket,
            admins: tenant.admins.iter().filter_map(with_address).collect(),
            waiting_account: None,
        })
    }

    /// Once it is committed. Returns the link if no mail left, so that the admin can pass it on.
    pub async fn send(self, app: &App, services: &Services, tenant: &Tenant) -> Result<Option<String>> {
        let Self { link, email, ticket, .. } = self;
        let body = format!(
            "You are invited to be an admin of {} on Club Office. Accept here:\n\n{link}\n\n\
             The link works once, for 7 days. If you did not expect this, do nothing.\n",
            tenant.name
        );
        let allowed =
            app.limiter.charge(&format!("invitations#{}", tenant.id), MAILS_FROM_ONE_TENANT, 1).await?.allowed;
        if allowed && accounts::send(services, &email, format!("Join {} as an admin", tenant.name), body).await {
            return Ok(None);
        }
        let ticket = Ticket { purpose: Purpose::Invitation { tenant: tenant.id.clone(), shown: true }, ..ticket };
        app.store.write_each(&[app.store.global().overwrite(&ticket)?]).await?;
        Ok(Some(link))
    }

    /// The member of that name, or a new one.
    async fn member(&self, club: &Reader, plan: &mut Plan) -> Result<(String, String)> {
        let roster = club.roster().await?;
        let key = text::fold(&self.name);
        let mut namesakes: Vec<&Stored<Member>> = roster
            .members()
            .filter(|member| member.folded_name == key || member.id == self.name)
            .map(|member| &**member)
            .collect();
        if namesakes.len() > 1 {
            namesakes.retain(|member| member.email.as_ref() == Some(&self.email));
            if namesakes.len() != 1 {
                namesakes = vec![roster.find_member(&self.name)?];
            }
        }
        if let Some(member) = namesakes.first() {
            plan.note(format!("They will act as the member {}", member.name));
            plan.touch(&member.id);
            return Ok((member.id.to_string(), member.name.clone()));
        }
        plan.note("No member has that name, so one is added");
        let name = Some(self.name.clone());
        let email = Some(self.email.clone());
        let save = MemberSave { name, email, status: Some(Status::Contact), ..MemberSave::default() };
        let added = save.plan(club, plan).await?.member;
        Ok((added.id.into(), added.name))
    }
}

impl Change for Invite {
    const ABOUT: About = About::new("admin_invite", "Invite an admin", Risk::Messages, Permission::Administer);
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        plan.note(format!("{} will be able to see and change everything, private details included", self.email));
        let (member, name) = if tenant.tenant().kind == TenantKind::Club {
            let (id, name) = self.member(tenant, plan).await?;
            (Some(id.clone()), mention::mention(&id, &name))
        } else {
            (None, self.email.clone())
        };
        let is_them =
            |email: &str, theirs: &Option<String>| email == self.email || theirs.is_some() && *theirs == member;
        let mut others = self.admins.iter().filter(|(admin, _)| Some(&admin.account) != self.waiting_account.as_ref());
        if others.any(|(admin, email)| is_them(email, &admin.member)) {
            return Err(Error::blocked("That person is an admin already."));
        }
        let (_, invited) = withdraw_where(tenant, plan, |earlier| is_them(&earlier.email, &earlier.member)).await?;
        if tenant.tenant().admins.len() + invited >= MAX_ADMINS {
            return Err(admins::too_many());
        }
        if let Some(account) = &self.waiting_account {
            admins::add(plan, &Admin { account: account.clone(), member: member.clone() })?;
        }
        let by = tenant.caller().actor().admin.clone();
        let expires = self.ticket.expires;
        plan.save(None, &Invitation { id: self.ticket.id(), email: self.email.clone(), member, by, expires })?;
        self.writes.iter().for_each(|write| plan.write_without_undo(write.clone()));
        plan.summary(format!("Invite {name} to be an admin"));
        plan.no_undo(NO_UNDO);
        Ok(())
    }
}

/// Returns an invitation's link, and sends no mail. Unless someone can already sign in with the address, its account
/// is an admin from now on, so that the operator can make a key before the link is used.
pub async fn by_operator(app: &App, tenant: &str, email: &str, name: &str) -> Result<String> {
    let operator = Principal::operator(app, tenant).await?;
    let mut invite = Invite::new(app, &operator, email, name).await?;
    let before = Account::by_email(app, email).await?;
    let mut account = before.as_deref().cloned().map_or_else(|| Account::blank(email), Ok)?;
    if account.password.is_none() {
        account.tenants.insert(tenant.into());
        invite.writes.extend(account.writes(app, before.as_ref())?);
        invite.waiting_account = Some(account.id);
    }
    pipeline::apply(app, &operator, &invite).await?;
    Ok(invite.link)
}
