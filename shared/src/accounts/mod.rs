//! Admins' accounts and sessions.
