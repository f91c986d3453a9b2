//! Who is calling: keys, bearer tokens, the principal that they prove, and rate limits.

mod bearer;
pub mod keys;
mod principal;
pub mod rate;

pub(crate) use bearer::SeenKeys;
pub use bearer::{Bearer, LIVE_PREFIX, LastUse, REQUESTS_PER_MINUTE, TEST_PREFIX, authenticate, challenge};
pub use principal::{Access, Actor, Principal, Via};
