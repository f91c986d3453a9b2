//! Admins' accounts: passwords, sessions and second factors. One account can run several tenants.

mod account;
pub mod password;
pub mod reset;
pub mod second_factor;
pub mod session;
pub mod sign_in;
pub(crate) mod ticket;

pub use account::{Account, emails, link, unlink};

use crate::platform::mail::Mail;
use crate::platform::services::{Handover, Services};

/// Hands over a mail that holds a link. It is stored nowhere, so no admin or key can read it.
pub(crate) async fn send(services: &Services, to: &str, subject: String, body: String) -> bool {
    let Some(mailer) = &services.mailer else { return false };
    let mail = Mail { sender_name: "Club Office".to_owned(), to: to.to_owned(), subject, body, ..Mail::default() };
    mailer.send(&mail).await == Handover::Accepted
}
