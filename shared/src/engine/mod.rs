//! Who acts on which tenant, and how an action reads, plans and commits. It names no subject.

pub mod action;
mod alarm;
pub mod app;
pub mod pipeline;
pub mod principal;
pub mod queue;
pub mod receipt;
pub mod recent;
pub mod rights;
pub mod roster;
pub mod shape;
pub mod subject;
pub mod tenant;
