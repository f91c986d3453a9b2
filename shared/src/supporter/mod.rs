//! Supporter organisations and their read-only tools.
