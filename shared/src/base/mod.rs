//! Errors, ids, time, text, amounts and settings. Nothing here does I/O.

pub mod clock;
pub mod config;
pub mod contact_details;
pub mod currency;
pub mod dates;
pub mod error;
pub mod id;
pub mod secret;
pub mod text;
pub mod words;
