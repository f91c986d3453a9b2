//! Who acts on which tenant, and how an action reads, plans and commits. It names no subject.

pub mod action;
pub mod app;
pub mod pipeline;
pub mod principal;
pub mod queue;
pub mod rights;
pub mod tenant;
