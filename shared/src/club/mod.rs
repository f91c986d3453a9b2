//! The club's subjects. Each folder holds a subject's records and actions, and declares them in its `SUBJECT`.
//!
//! Subjects import each other in one direction only, and a test holds this.

pub mod activity;
pub mod classes;
pub mod files;
pub mod groups;
pub mod members;
pub mod messages;
pub mod money;
pub mod reports;
pub mod results;
pub mod roster;
pub mod staff;
pub mod summary;
pub mod waivers;
