//! The links that mail carries. Each grants one thing to whoever holds it.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::base::id::MemberId;
use crate::platform::signer::Link;

/// Opens a payer's invoices, and the way to pay them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PayLink {
    pub tenant: String,
    pub payer: MemberId,
}

impl Link for PayLink {
    const PATH: &'static str = "pay";
    const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 90);
}
