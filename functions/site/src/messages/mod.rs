//! Deliveries, opt-outs and waivers.

mod deliveries;
mod opt_outs;
mod signing;
mod unsubscribe;
mod waiver;

use axum::Router;
use axum::routing::{get, post};

use crate::Site;

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(deliveries::PATH, get(deliveries::list))
        .route(deliveries::RESUME, post(deliveries::resume))
        .route(opt_outs::PATH, get(opt_outs::list).post(opt_outs::save))
        .route(waiver::PATH, get(waiver::show).post(waiver::publish))
        .route("/unsubscribe/{token}", get(unsubscribe::ask).post(unsubscribe::confirm))
        .route("/waiver/{token}", get(signing::show).post(signing::sign))
}
