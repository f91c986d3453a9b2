//! Keys, the pipeline, REST and the local server.

mod catalogue;
mod confirming;
mod faults;
mod keys;
mod large_changes;
mod local_server;
mod reference;
mod rest;
mod roster_cache;
mod rules;
mod undo;
