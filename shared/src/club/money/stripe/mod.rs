//! Card payments through the club's own Stripe account. Cards are entered on Stripe's page, never on ours.

pub mod amount;
mod api;
mod chargeback;
mod checkout;
mod connection;
mod refunds;
mod webhook;

pub use api::API_VERSION;
pub(super) use checkout::CardPayment;
pub use checkout::{Checkout, start_checkout};
pub use connection::{Connection, connect, disconnect};
pub(super) use refunds::SendRefund;
pub use webhook::{EVENTS, receive_webhook};
