//! Mail and texts to members. Every change sends through the [`Gate`], and the worker delivers.

pub mod admin;
mod delivery;
mod feedback;
mod filter;
mod gate;
mod letter;
pub mod message_send;
pub mod messages_list;
mod opt_outs;
mod pace;
mod parcel;
mod record;
mod routing;
mod sent;
mod standing;
mod template;
pub mod transfer;

pub use feedback::SesEvent;
pub use gate::{Gate, Told};
pub use opt_outs::{Address, Stop, UnsubscribeLink};
pub use record::{Channel, Message, Purpose, Status};
pub use sent::Sent;
pub use standing::{MailStanding, daily_cap};
pub use template::{Field, Template};

use crate::engine::action::{Action, Filter};
use crate::engine::queue::Handler;
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<record::Mailing>().texts(&["message.subject.*.text", "message.body.*.text"]),
            Shape::of::<record::Batch>()
                .people(&["copies.*.address", "copies.*.to.*", "copies.*.about.*", "copies.*.lines.mem_*"])
                .called("message")
                .texts(&["copies.*.lines.*"]),
            Shape::of::<opt_outs::OptOut>(),
            Shape::of::<MailStanding>(),
            Shape::of::<parcel::Texted>(),
        ]
    },
    actions: || vec![Action::lookup::<messages_list::MessagesList>(), Action::change::<message_send::MessageSend>()],
    filter: Some(Filter::of::<filter::Messaged>()),
    tasks: || vec![Handler::of::<delivery::Deliver>()],
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: None,
};
