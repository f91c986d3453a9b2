//! Keys, the pipeline, REST and the local server.

mod admission;
mod catalogue;
mod confirming;
mod costs;
mod faults;
mod keys;
mod large_changes;
mod layers;
mod local_server;
mod lockers;
mod migrations;
mod placeholders;
mod queue;
mod reference;
mod rest;
mod rights;
mod roster_cache;
mod rules;
mod stuck;
mod subjects;
mod undo;
mod undo_rules;
mod waiting;
mod wording;
