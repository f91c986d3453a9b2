//! Consent, and Settings → Connections.

mod apps;
mod consent;
mod keys;
mod settings;

use axum::Router;
use axum::routing::{get, post};
use shared::identity::oauth::AUTHORIZE_PATH;

use crate::Site;

const PAGE: &str = "/dashboard/settings/connections";
const CREATE_KEY: &str = "/dashboard/settings/connections/keys";
const REVOKE_KEY: &str = "/dashboard/settings/connections/revoke";
const UNATTENDED: &str = "/dashboard/settings/connections/unattended";
const DISCONNECT: &str = "/dashboard/settings/connections/disconnect";

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(AUTHORIZE_PATH, get(consent::ask).post(consent::answer))
        .route(PAGE, get(settings::show))
        .route(CREATE_KEY, post(keys::create))
        .route(REVOKE_KEY, post(keys::revoke))
        .route(UNATTENDED, post(settings::set_unattended))
        .route(DISCONNECT, post(settings::disconnect))
}
