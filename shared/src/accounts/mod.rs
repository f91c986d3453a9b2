//! Admins' accounts: passwords, sessions, second factors and invitations. One account can run several tenants.

mod account;
pub mod admins;
pub mod password;
pub mod session;
pub mod sign_in;

pub use account::{Account, emails, link, unlink};
