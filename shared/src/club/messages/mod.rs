//! Mail and texts to members. Every change sends through the [`Gate`], and the worker delivers.

pub mod admin;
mod delivery;
mod feedback;
mod gate;
mod letter;
pub mod message_send;
pub mod messages_list;
mod opt_outs;
mod parcel;
mod record;
mod routing;
mod standing;
mod template;
pub mod transfer;

pub use feedback::SesEvent;
pub use gate::{Gate, Told};
pub use opt_outs::{Address, Stop, UnsubscribeLink};
pub use record::{Channel, Message, Purpose, Status};
pub use standing::{MailStanding, daily_cap};
pub use template::{Field, Template};

use crate::engine::action::Action;
use crate::engine::queue::Handler;

pub(super) fn actions() -> Vec<Action> {
    vec![Action::lookup::<messages_list::MessagesList>(), Action::change::<message_send::MessageSend>()]
}

pub(super) fn tasks() -> Vec<Handler> {
    vec![Handler::of::<delivery::Deliver>()]
}
