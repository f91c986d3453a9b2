//! Writing and reading messages, opt-outs, and waivers.

mod compose;
mod deliveries;
mod one;
mod opt_outs;
mod signing;
mod unsubscribe;
mod waiver;
mod waiver_request;

use axum::Router;
use axum::routing::{get, post};
use maud::Markup;

pub(crate) use self::compose::{PAY_LINKS_DRAFT, write_button};
use crate::Site;
use crate::shell::ClubAdmin;

const MESSAGES: &str = "/dashboard/messages";

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(MESSAGES, get(deliveries::list))
        .route(compose::PATH, get(compose::show).post(compose::send))
        .route("/dashboard/messages/{id}", get(one::show))
        .route(deliveries::RESUME, post(deliveries::resume))
        .route(opt_outs::PATH, get(opt_outs::list).post(opt_outs::save))
        .route(waiver::PATH, get(waiver::show).post(waiver::publish))
        .route(waiver_request::PATH, get(waiver_request::show).post(waiver_request::send))
        .route("/unsubscribe/{token}", get(unsubscribe::ask).post(unsubscribe::confirm))
        .route("/waiver/{token}", get(signing::show).post(signing::sign))
}

fn tabs(admin: &ClubAdmin) -> Markup {
    admin.tabs("Messages", &[("Sent", MESSAGES), ("Waivers", waiver_request::PATH), ("Opt-outs", opt_outs::PATH)])
}
