//! The demo club's plans, invoices and payments.

use shared::auth::Principal;
use shared::{App, Result};

pub(super) async fn seed(_app: &App, _operator: &Principal) -> Result<()> {
    Ok(())
}
