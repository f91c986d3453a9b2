//! Errors, ids, time, text, amounts and settings. Nothing here does I/O.

pub mod clock;
pub mod config;
pub mod currency;
pub mod dates;
pub mod error;
pub mod id;
pub mod secret;
pub mod text;
pub mod words;
