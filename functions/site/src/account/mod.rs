//! Signing in, and the settings that are about admins and their accounts.

mod admins;
mod approval;
mod assistant;
mod invitation;
mod reset;
mod settings;
mod sign_in;

use axum::Router;
use axum::routing::{get, post};
use shared::identity::accounts::password::{MAX_LENGTH, MIN_LENGTH};

use crate::Site;
use crate::shell::ui::{self, Field};

pub(crate) fn routes() -> Router<Site> {
    let settings = Router::new()
        .route("/account", get(settings::show))
        .route("/account/password", post(settings::change_password))
        .route("/account/two-step", get(settings::show_enrolment).post(settings::enrol))
        .route("/account/two-step-off", post(settings::turn_off))
        .route("/account/sign-out", post(settings::sign_out_everywhere))
        .route("/admins", get(admins::show).post(admins::invite))
        .route("/admins/remove", post(admins::remove))
        .route("/admins/withdraw", post(admins::withdraw));
    Router::new()
        .route("/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/sign-in/code", get(sign_in::ask_for_code).post(sign_in::submit_code))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/reset", get(reset::ask).post(reset::request))
        .route("/reset/{token}", get(reset::show).post(reset::submit))
        .route("/invitations/{token}", get(invitation::show).post(invitation::with_password))
        .route("/invitations/{token}/accept", post(invitation::with_account))
        .route(approval::LIST, get(approval::list))
        .route("/approvals/{tenant}/{id}", get(approval::show).post(approval::decide))
        .route("/dashboard/settings/assistant", get(assistant::show).post(assistant::save))
        .nest("/dashboard/settings", settings.clone())
        .nest("/admin/settings", settings)
}

fn email_field() -> Field {
    ui::field("Email", "email").kind("email").autocomplete("username").required()
}

fn password_field(label: &str) -> Field {
    ui::field(label, "password").kind("password").autocomplete("current-password").required()
}

fn new_password_field(label: &str, name: &str) -> Field {
    let field = ui::field(label, name).kind("password").autocomplete("new-password").max_length(MAX_LENGTH);
    field.hint(format!("At least {MIN_LENGTH} characters.")).required()
}

fn code_field() -> Field {
    ui::field("Code from your authenticator app", "code").kind("numeric").autocomplete("one-time-code").required()
}
