//! All that turns a credential into a principal: keys, OAuth, accounts, sessions and links.

pub mod accounts;
mod admission;
mod bearer;
pub mod keys;
mod last_use;
pub mod links;
pub mod oauth;
mod seen;

pub use admission::{REQUESTS_PER_MINUTE, admit};
pub use bearer::{Bearer, LIVE_PREFIX, TEST_PREFIX};
pub use last_use::LastUse;
pub(crate) use seen::Seen;

pub use crate::supporter::authenticate as admit_supporter;
