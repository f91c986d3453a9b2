//! What lies outside the process: AWS, the store, HTTP, files, mail, texts and secrets.

pub mod aws;
pub mod files;
pub mod http;
pub mod mail;
pub mod origin;
pub mod pdf;
pub mod rate;
pub mod retry;
pub mod secrets;
pub mod services;
pub mod signer;
pub mod spelling;
pub mod store;
pub mod texts;
pub mod web;
