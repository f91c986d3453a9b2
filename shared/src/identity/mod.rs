//! All that turns a credential into a principal: keys, OAuth, accounts, sessions and links.

pub mod accounts;
mod admission;
mod bearer;
pub mod keys;
mod last_use;
pub mod links;
pub mod oauth;

pub use admission::{REQUESTS_PER_MINUTE, admit, admit_supporter};
pub use bearer::{Bearer, LIVE_PREFIX, TEST_PREFIX};
pub use last_use::LastUse;
