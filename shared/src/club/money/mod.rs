//! Plans, invoices, payments and refunds.

mod billing;
mod export;
pub mod invoice_adjust;
pub mod invoices_create;
pub mod invoices_list;
pub mod ledger;
pub mod membership_cancel;
pub mod membership_set;
pub mod payment_record;
pub mod payment_refund;
pub mod payments_list;
pub mod plan_save;
pub mod plans;
mod renewal;
pub mod revenue;
pub mod stripe;
pub mod subscription;
pub mod subscriptions_list;
pub mod transfer;

pub use billing::Billing;

use crate::Result;
use crate::base::{currency, text};
use crate::engine::action::{Action, Reader};
use crate::engine::queue::Handler;

/// The largest amount of one line, price or payment, in minor units. No club's sums of these overflow.
pub const MAX_CENTS: i64 = 10_000_000_000;
pub const MAX_TEXT_LENGTH: usize = 200;

pub(super) fn actions() -> Vec<Action> {
    vec![
        Action::lookup::<invoices_list::InvoicesList>(),
        Action::lookup::<payments_list::PaymentsList>(),
        Action::lookup::<subscriptions_list::SubscriptionsList>(),
        Action::change::<membership_cancel::MembershipCancel>(),
        Action::change::<membership_set::MembershipSet>(),
        Action::change::<invoices_create::InvoicesCreate>(),
        Action::change::<invoice_adjust::InvoiceAdjust>(),
        Action::change::<payment_record::PaymentRecord>(),
        Action::change::<payment_refund::PaymentRefund>(),
    ]
}

pub(super) fn tasks() -> Vec<Handler> {
    vec![Handler::daily::<renewal::DailyBilling>(), Handler::of::<stripe::SendRefund>()]
}

/// An amount in the club's currency, as people read it.
pub fn amount(club: &Reader, cents: i64) -> String {
    currency::format(cents, &club.tenant().currency)
}

/// A reason or reference as one tidy line, unless it is blank.
fn remark(what: &str, typed: Option<&str>) -> Result<Option<String>> {
    text::optional_line(what, typed.unwrap_or_default(), MAX_TEXT_LENGTH)
}
