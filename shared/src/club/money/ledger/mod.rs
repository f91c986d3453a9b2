//! The club's books.
//!
//! Each movement of money appends an [`LedgerEntry`], and a payer's balance is the sum of theirs. An [`Invoice`] or
//! [`Payment`] never changes what it first said, but keeps a running account of what has settled it since.
//! A payer's [`PayerAccount`] holds copies of those that the next change is likely to need, so that a change
//! reads once, however long the history. [`Books`] is the only writer of all four, and keeps them in step.

mod account;
mod books;
mod entry;
pub mod finding;
mod ids;
mod invoice;
mod payment;
mod posting;
mod takings;

pub use account::PayerAccount;
pub use books::{Books, InvoiceRegister};
pub use entry::{EntryKind, LedgerEntry};
pub(super) use invoice::Numbered;
pub use invoice::{CreditNote, DAYS_TO_PAY, Invoice, InvoiceStatus, Line, Number};
pub use payment::{Method, Payment, Refund, RefundStatus, Share};
pub use posting::{NewInvoice, NewPayment, NewRefund};
pub use takings::{Billed, Cash, Takings};
