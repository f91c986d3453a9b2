//! A club's home page.

use axum::response::Redirect;

use crate::shell::ClubAdmin;

pub(super) async fn show(admin: ClubAdmin) -> Redirect {
    Redirect::to(&admin.url(super::MEMBERS))
}
