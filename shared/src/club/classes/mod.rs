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
pub mod class_update;
pub mod classes_list;
mod notices;
mod register;
mod seats;
pub mod times;
mod timetable;
pub mod transfer;
mod view;

pub use choice::{Choice, Scope};
pub use class::{Class, Day, Session, Setting};
pub use register::CheckinRegister;
pub use seats::{BookingSheet, BookingStatus, MAX_BOOKINGS, Seats};
pub use timetable::Timetable;
pub use view::{SessionStatus, SessionView, today};

use crate::engine::action::Action;

pub const MAX_MINUTES: u16 = 24 * 60;
pub const MAX_NAME_LENGTH: usize = 80;
pub const MAX_ROOM_LENGTH: usize = 40;

pub(super) fn actions() -> Vec<Action> {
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
}
