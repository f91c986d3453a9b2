//! Import, export, merging and erasure.

mod erase;
mod export;
mod import;
mod import_form;
mod merge;
mod upload;

use axum::Router;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::{Markup, html};

use crate::Site;
use crate::shell::{Page, TenantAdmin};

const SCRIPT_PATH: &str = "/assets/parts.js";

pub(crate) fn routes() -> Router<Site> {
    let script = ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], include_str!("parts.js"));
    let mut routes = Router::new()
        .route(SCRIPT_PATH, get(async move || script))
        .route("/dashboard/members/{id}/merge", get(merge::choose).post(merge::confirm))
        .route("/dashboard/members/{id}/erase", get(erase::ask_of_member).post(erase::member))
        .route("/admin/contacts/{id}/erase", get(erase::ask_of_contact).post(erase::contact));
    for home in ["/dashboard", "/admin"] {
        routes = routes
            .route(&format!("{home}/import"), get(upload::choose).post(upload::receive))
            .route(&format!("{home}/import/{{id}}"), get(import::show).post(import::answer))
            .route(&format!("{home}/import/{{id}}/rejected.csv"), get(import::rejected))
            .route(&format!("{home}/export"), get(export::show).post(export::start))
            .route(&format!("{home}/export/{{name}}"), get(export::download));
    }
    routes
}

/// The path of one of the tenant's own pages.
fn path(admin: &TenantAdmin, page: &str) -> String {
    format!("{}/{page}", admin.visit.home())
}

fn script() -> Markup {
    html! { script type="module" src=(SCRIPT_PATH) {} }
}

/// Lets a page run [`script`], which talks only to the site.
fn scripted(page: Page) -> Response {
    let policy = crate::shell::policy_with("; form-action 'self'; script-src 'self'; connect-src 'self'");
    ([(header::CONTENT_SECURITY_POLICY, policy)], page).into_response()
}

/// `name` is plain ASCII.
fn attachment(name: &str, bytes: Vec<u8>) -> Response {
    // Lambda sends a text type as text, which a part cut inside a character is not.
    let media_type = if name.ends_with(".csv") && str::from_utf8(&bytes).is_ok() {
        "text/csv; charset=utf-8"
    } else {
        "application/octet-stream"
    };
    let headers = [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    (headers, bytes).into_response()
}
