//! The schedule and the check-in screen.

mod bookings;
mod door;
mod editing;
mod session;
mod week;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use shared::club::classes::{SessionStatus, SessionView};
pub(crate) use week::session_lines;

use crate::Site;
use crate::shell::ui::{self, Tone};

const SCHEDULE: &str = "/dashboard/schedule";

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(SCHEDULE, get(week::show))
        .route("/dashboard/schedule/new", get(editing::new).post(editing::create))
        .route("/dashboard/schedule/{id}", get(session::show))
        .route("/dashboard/schedule/{id}/book", post(bookings::book))
        .route("/dashboard/schedule/{id}/release", post(bookings::release))
        .route("/dashboard/schedule/{id}/cancel", post(editing::cancel))
        .route("/dashboard/schedule/{id}/restore", post(editing::restore))
        .route("/dashboard/schedule/{id}/edit", get(editing::edit).post(editing::update))
        .route("/dashboard/schedule/{id}/door", get(door::show).post(door::tap))
        .route("/dashboard/schedule/{id}/door/walk-in", post(door::walk_in))
}

/// The page of a session. `id` comes from the address, so it is encoded again.
pub(crate) fn path_of(id: &str) -> String {
    format!("{SCHEDULE}/{}", url::form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>())
}

fn seats(session: &SessionView) -> Markup {
    html! {
        @if session.status == SessionStatus::Cancelled {
            (ui::badge(Tone::Bad, "Cancelled"))
        } @else {
            (session.booked) @if let Some(capacity) = session.capacity { " of " (capacity) } " booked"
            @if session.waiting > 0 { " " (ui::badge(Tone::Warning, &format!("{} waiting", session.waiting))) }
        }
    }
}
