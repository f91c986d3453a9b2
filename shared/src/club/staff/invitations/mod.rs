//! Inviting someone to be an admin. A link works once, and never sets the password of an account that has one.

mod accept;
mod invite;

pub use accept::Opened;
pub use invite::{Invite, by_operator};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::tenant::Admin;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{Error, Result};

const NO_UNDO: &str = "Invitations have no undo. Withdraw or send one in Settings → Admins.";

/// Its link works while both this record and its ticket exist.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    /// The ticket's digest.
    pub id: String,
    pub email: String,
    /// The member whom they will be, in a club.
    pub member: Option<String>,
    /// `None` for the operator.
    pub(super) by: Option<Admin>,
    pub expires: Timestamp,
}

impl Record for Invitation {
    const KIND: &'static str = "invitation";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.id.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

pub async fn list(tenant: &Reader) -> Result<Vec<Stored<Invitation>>> {
    tenant.list(Range::all()).await
}

/// For a change that removes a member.
pub async fn withdraw_for_member(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    withdraw_where(club, plan, |invitation| invitation.member.as_deref() == Some(member)).await.map(drop)
}

/// Returns how many there were, and how many stay.
pub(super) async fn withdraw_where(
    tenant: &Reader,
    plan: &mut Plan,
    fits: impl Fn(&Invitation) -> bool,
) -> Result<(usize, usize)> {
    let (withdrawn, staying): (Vec<_>, Vec<_>) =
        list(tenant).await?.into_iter().partition(|invitation| fits(invitation));
    withdrawn.iter().for_each(|invitation| plan.write_without_undo(tenant.remove(invitation)));
    Ok((withdrawn.len(), staying.len()))
}

pub struct Withdraw {
    pub invitation: String,
}

impl Change for Withdraw {
    const ABOUT: About =
        About::new("invitation_withdraw", "Withdraw an invitation", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo(NO_UNDO);
        match withdraw_where(tenant, plan, |invitation| invitation.id == self.invitation).await? {
            (0, _) => Err(Error::not_found("That invitation has been accepted or withdrawn, or has expired.")),
            _ => Ok(()),
        }
    }
}
