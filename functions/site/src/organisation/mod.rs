//! A supporter organisation's admin pages. A record's page shows it and holds the form that edits it.

mod clubs;
mod contacts;
mod corrections;
mod donation_form;
mod donations;
mod integrations;
mod memberships;
mod merging;
mod overview;
mod parts;
mod settings;

use axum::Router;
use axum::routing::{get, post};
use shared::supporter::changes::ORGANISATION_PATH;

use crate::Site;

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route("/admin", get(overview::show))
        .route(ORGANISATION_PATH, get(settings::show).post(settings::save))
        .route("/admin/clubs", get(clubs::list))
        .route("/admin/clubs/new", get(clubs::show).post(clubs::save))
        .route("/admin/clubs/{id}", get(clubs::show).post(clubs::save))
        .route("/admin/clubs/{id}/memberships/{membership}", get(memberships::show).post(memberships::save))
        .route("/admin/contacts", get(contacts::list))
        .route("/admin/contacts/new", get(contacts::show).post(contacts::save))
        .route("/admin/contacts/{id}", get(contacts::show).post(contacts::save))
        .route("/admin/contacts/{id}/memberships", post(memberships::add))
        .route("/admin/contacts/{id}/merge", get(merging::choose).post(merging::merge))
        .route("/admin/donations", get(donations::list))
        .route("/admin/donations/new", get(donation_form::show).post(donation_form::save))
        .route("/admin/donations/{id}", get(donation_form::show).post(donation_form::save))
        .route("/admin/donations/{id}/refunds", post(corrections::refund))
        .route("/admin/donations/{id}/refunds/remove", post(corrections::remove_refund))
        .route("/admin/donations/{id}/delete", post(corrections::delete))
        .route("/admin/integrations", get(integrations::show).post(integrations::create))
        .route("/admin/integrations/{id}", post(integrations::manage))
}
