//! Plans, invoices, payments and refunds.

mod balance;
mod billing;
mod deeds;
mod export;
pub mod invoice_adjust;
pub mod invoices_create;
pub mod invoices_list;
pub mod ledger;
pub mod membership_cancel;
pub mod membership_set;
mod pay_link;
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

pub use balance::Balance;
pub use billing::Billing;

use crate::Result;
use crate::base::{currency, text};
use crate::engine::action::{Action, Filter, Reader};
use crate::engine::queue::Handler;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<plans::MembershipPlan>().names(&["name"]),
            Shape::judged::<subscription::Subscription>().owned_by(&["member"]),
            Shape::of::<ledger::Invoice>()
                .owned_by(&["payer"])
                .people(&["lines.*.member"])
                .texts(&["!plan.description", "credit_notes.*.reason"]),
            Shape::of::<ledger::Numbered>(),
            Shape::of::<ledger::InvoiceRegister>().people(&["erased_debtors.*"]),
            Shape::of::<ledger::Payment>().owned_by(&["payer"]).texts(&["reference", "refunds.*.reason"]),
            Shape::of::<ledger::LedgerEntry>().owned_by(&["payer"]),
            Shape::of::<ledger::PayerAccount>()
                .called("account")
                .owned_by(&["payer"])
                .people(&["invoices.*.payer", "invoices.*.lines.*.member", "payments.*.payer"])
                .texts(&[
                    "invoices.*.!plan.description",
                    "invoices.*.credit_notes.*.reason",
                    "payments.*.reference",
                    "payments.*.refunds.*.reason",
                ]),
            Shape::of::<ledger::Takings>(),
            Shape::of::<stripe::Connection>(),
            Shape::of::<stripe::CardPayment>(),
        ]
    },
    actions: || {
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
    },
    filter: Some(Filter::of::<balance::Debts>()),
    tasks: || vec![Handler::daily::<renewal::DailyBilling>(), Handler::of::<stripe::SendRefund>()],
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: None,
};

/// The largest amount of one line, price or payment, in minor units. No club's sums of these overflow.
pub const MAX_CENTS: i64 = 10_000_000_000;
pub const MAX_TEXT_LENGTH: usize = 200;

/// An amount in the club's currency, as people read it.
pub fn amount(club: &Reader, cents: i64) -> String {
    currency::format(cents, &club.tenant().currency)
}

/// A reason or reference as one tidy line, unless it is blank.
fn remark(what: &str, typed: Option<&str>) -> Result<Option<String>> {
    text::optional_line(what, typed.unwrap_or_default(), MAX_TEXT_LENGTH)
}
