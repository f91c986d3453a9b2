//! Plans, invoices and card payments.

mod invoice;
mod invoices;
mod membership_changes;
mod memberships;
mod parts;
mod pay;
mod pay_links;
mod payments;
mod plans;
mod refunds;
mod stripe;

use axum::Router;
use axum::routing::{get, post};
use maud::Markup;
pub(crate) use parts::status_badge;

use crate::Site;
use crate::shell::ClubAdmin;

const INVOICES: &str = "/dashboard/invoices";
const PAYMENTS: &str = "/dashboard/invoices/payments";
const MEMBERSHIPS: &str = "/dashboard/memberships";
const PAY_LINKS: &str = "/dashboard/invoices/pay-links";
const PLANS: &str = "/dashboard/settings/plans";
const STRIPE: &str = "/dashboard/settings/payments";

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(INVOICES, get(invoices::list))
        .route("/dashboard/invoices/new", get(invoices::new).post(invoices::create))
        .route("/dashboard/invoices/{id}", get(invoice::show))
        .route("/dashboard/invoices/{id}/adjust", post(invoice::adjust))
        .route(PAYMENTS, get(payments::list))
        .route("/dashboard/invoices/payments/new", get(payments::new).post(payments::record))
        .route("/dashboard/invoices/payments/{id}", get(payments::show).post(refunds::refund))
        .route("/dashboard/invoices/payments/{id}/bounced", post(refunds::bounce))
        .route(PAY_LINKS, get(pay_links::show))
        .route(MEMBERSHIPS, get(memberships::list))
        .route("/dashboard/memberships/{step}", get(membership_changes::show).post(membership_changes::make))
        .route(PLANS, get(plans::list).post(plans::add))
        .route("/dashboard/settings/plans/{id}", get(plans::show).post(plans::edit))
        .route("/dashboard/settings/plans/{id}/members", post(plans::subscribe))
        .route(STRIPE, get(stripe::settings).post(stripe::connect))
        .route("/dashboard/settings/payments/disconnect", post(stripe::disconnect))
        .route("/webhooks/stripe/{tenant}", post(stripe::webhook))
        .route("/pay/{token}", get(pay::statement).post(pay::checkout))
        .route("/pay/{token}/{invoice}", get(pay::invoice))
}

fn tabs(admin: &ClubAdmin) -> Markup {
    let tabs = [
        ("Invoices", INVOICES),
        ("Payments", PAYMENTS),
        ("Pay links", PAY_LINKS),
        ("Memberships", MEMBERSHIPS),
        ("Plans", PLANS),
    ];
    admin.tabs("Money", &tabs)
}
