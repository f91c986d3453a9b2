//! What tests share. Start from [`World`].

mod front_door;
mod mailbox;
mod process;
mod wire;
mod world;

pub use front_door::{Call, Reply};
pub use mailbox::Mailbox;
pub use process::{Server, binary};
pub use wire::{AwsCall, Fault, Wire};
pub use world::{ORGANISATION_URL, OTHER_ORGANISATION_URL, URL, World};
