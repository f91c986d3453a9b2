//! What tests share. Start from [`World`].

pub mod awkward;
mod every_action;
mod front_door;
pub mod fuzz;
mod mailbox;
mod roles;
pub mod template;
mod wire;
mod world;

pub use front_door::{Call, Reply};
pub use mailbox::Mailbox;
pub use tests::process::{Server, binary};
pub use wire::{AwsCall, Fault, Wire};
pub use world::{ORGANISATION_URL, OTHER_ORGANISATION_URL, URL, World};
