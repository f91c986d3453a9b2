//! The one way in which forms are drawn and received.
//!
//! A page draws its form from what is stored, and its handler makes a change or fails. All else happens here:
//! each form carries a [`ticket`] that names its page and sums up what it showed, so the [`layer`] can have that
//! page drawn again, to see whether it has changed or to give it back with what was typed.

mod answer;
mod confirm;
mod controls;
mod drawing;
mod extract;
mod fields;
mod layer;
mod markup;
mod redraw;
mod submission;
mod ticket;

pub use confirm::Step;
pub use extract::{Form, NoFields, Offset, PublicForm, Query, Upload};
pub use fields::UploadedFile;
pub(super) use fields::{Fields, MAX_UPLOAD_BYTES, RETURN_FIELD};
pub(super) use layer::{Outcome, serve};
pub(super) use redraw::{RETURNED_FORM, Redraw};
pub(super) use submission::Submission;
