//! A club's files.

mod list;
mod one;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use shared::club::files::File;
use shared::club::roster::Roster;

use crate::Site;
use crate::members::member_path;
use crate::shell::ClubAdmin;
use crate::shell::ui::{self, Tone};

pub(crate) const PATH: &str = "/dashboard/files";

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(PATH, get(list::show).post(list::upload))
        .route("/dashboard/files/{id}", get(one::show))
        .route("/dashboard/files/{id}/download", get(one::download))
        .route("/dashboard/files/{id}/share", post(one::share))
        .route("/dashboard/files/{id}/delete", post(one::delete))
}

fn page_of(id: &str) -> String {
    format!("{PATH}/{id}")
}

fn access(file: &File) -> Markup {
    if file.shared { ui::badge(Tone::Info, "Shared") } else { ui::badge(Tone::Neutral, "Admins only") }
}

fn about(admin: &ClubAdmin, roster: &Roster, file: &File) -> Markup {
    match &file.member {
        Some(id) => admin.link(&member_path(id), roster.name_of(id)),
        None => html! { span.muted { "The club" } },
    }
}
