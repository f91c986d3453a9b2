//! The scopes that an organisation's tools need.

pub(super) const DOCUMENTATION: &str = "read:documentation";
pub(super) const ORGANISATION: &str = "read:organisation";
pub(super) const CLUBS: &str = "read:clubs";
pub(super) const MEMBERSHIPS: &str = "read:memberships";
pub(super) const DONATIONS: &str = "read:donations";
