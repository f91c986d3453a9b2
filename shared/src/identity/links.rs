//! The links that mail carries. Each grants one thing to whoever holds it.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::base::id::{MemberId, TenantId};
use crate::engine::principal::Principal;
use crate::engine::rights::Rights;
use crate::platform::signer::{Link, Signer};
use crate::{App, Result};

pub const WAIVER_LINK_DAYS: i64 = 30;

/// What a link's holder may do. The subject that serves the link says so.
pub trait Grants: Link {
    fn tenant(&self) -> &str;
    fn rights(&self) -> Rights;
}

/// What the token says, and a principal for that one thing.
pub async fn open<L: Grants>(app: &App, signer: &Signer, token: &str) -> Result<(L, Principal)> {
    let link: L = signer.verify(token).await?;
    let principal = Principal::of_link(app, link.tenant(), link.rights()).await?;
    Ok((link, principal))
}

/// Opens a payer's invoices, and the way to pay them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PayLink {
    pub tenant: TenantId,
    pub payer: MemberId,
}

impl Link for PayLink {
    const PATH: &'static str = "pay";
    const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 90);
}

/// Lets `signer` sign once for `member`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaiverLink {
    pub tenant: TenantId,
    pub member: MemberId,
    pub signer: MemberId,
    /// Those for whom the same mail had a link, and to whom this one leads on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<MemberId>,
    /// Unix seconds. Any later signature spends the link.
    pub made: i64,
}

impl Link for WaiverLink {
    const PATH: &'static str = "waiver";
    const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * WAIVER_LINK_DAYS);
}
