//! Classes, bookings and check-ins.
//!
//! A [`Class`] is a rule that yields [`Session`]s. Bookings and check-ins are stored by date, beside it, so a
//! lookup reads the dates that it was asked about and no history.

pub mod bookings_add;
pub mod bookings_cancel;
pub mod bookings_list;
pub mod checkin_remove;
pub mod checkins_list;
pub mod checkins_record;
mod choice;
mod clashes;
mod class;
pub mod class_cancel;
pub mod class_create;
pub mod class_restore;
pub mod class_update;
pub mod classes_list;
mod filter;
mod notices;
mod register;
mod seats;
pub mod times;
mod timetable;
pub mod transfer;
mod undo;
mod view;
pub mod walk_in;

pub use choice::{Choice, Scope};
pub use class::{Class, Day, Session, Setting};
pub use register::CheckinRegister;
pub use seats::{BookingSheet, BookingStatus, MAX_BOOKINGS, Seats};
pub use timetable::Timetable;
pub use view::{SessionStatus, SessionView, today};

use crate::engine::action::{Action, Filter};
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<Class>().called("class or room").names(&["name", "*.room"]).people(&["*.coach"]),
            Shape::of::<BookingSheet>().people(&["seats.booked.*", "seats.waiting.*", "seats.cancelled.*"]),
            Shape::of::<CheckinRegister>().people(&["mem_*"]),
        ]
    },
    actions: || {
        vec![
            Action::lookup::<classes_list::ClassesList>(),
            Action::lookup::<bookings_list::BookingsList>(),
            Action::lookup::<checkins_list::CheckinsList>(),
            Action::change::<class_create::ClassCreate>(),
            Action::change::<class_update::ClassUpdate>(),
            Action::change::<class_cancel::ClassCancel>(),
            Action::change::<bookings_add::BookingsAdd>(),
            Action::change::<bookings_cancel::BookingsCancel>(),
            Action::change::<checkins_record::CheckinsRecord>(),
        ]
    },
    filter: Some(Filter::of::<filter::Booked>()),
    tasks: Vec::new,
    tables: Some(|club| Box::pin(transfer::tables(club))),
    leave: Some(|club, plan, member| Box::pin(transfer::leave(club, plan, member))),
    merge: Some(|club, plan, from, into| Box::pin(transfer::merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(transfer::erase(club, plan, member))),
    after_undo: Some(|club, plan| Box::pin(undo::check(club, plan))),
};

pub const MAX_MINUTES: u16 = 24 * 60;
pub const MAX_NAME_LENGTH: usize = 80;
pub const MAX_ROOM_LENGTH: usize = 40;
