//! Creating and revoking a club's API keys.

use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::engine::principal::Access;
use shared::identity::keys;
use shared::identity::keys::MAX_KEYS;

use super::settings::Picked;
use super::{CREATE_KEY, PAGE, apps};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Page, Result};

#[derive(Deserialize)]
pub(super) struct NewKey {
    name: String,
    access: Access,
}

pub(super) fn form(admin: &ClubAdmin, existing: usize) -> Markup {
    if existing >= MAX_KEYS {
        return ui::notice(Tone::Info, format!("The club has all of its {MAX_KEYS} keys. Revoke one to make room."));
    }
    let kinds = [
        (Access::Read, "read", "Looks things up. It cannot change anything or contact anyone."),
        (Access::Write, "write", "Also makes changes, as you. Each one is previewed and then confirmed."),
        (Access::Test, "test", "Reads real data and runs every check, but saves, charges and sends nothing."),
    ];
    let name = ui::field("Name", "name").hint("Where the key will be used, such as “Results sync”.");
    let fields = html! {
        h3 { "New key" }
        (name.max_length(60).required())
        (ui::fieldset("What may it do?", html! { @for (access, value, hint) in kinds {
            (ui::radio(label(&access), "access", value, access == Access::Read).hint(hint))
        } }))
        (ui::button("Create key"))
    };
    admin.form(CREATE_KEY, fields)
}

pub(super) fn label(access: &Access) -> &'static str {
    match access {
        Access::Write => "Allow changes",
        Access::Test => "Test key",
        Access::Read | Access::Scopes(_) => "Read-only",
    }
}

/// The reply is the only place where the key ever appears, so it is no redirect.
pub(super) async fn create(admin: ClubAdmin, form: Form<NewKey>) -> Result<Page> {
    let me = admin.principal.actor().admin.as_ref().ok_or_else(|| Error::internal("a session has no admin"))?;
    let (key, secret) = keys::create(admin.app(), &admin.principal, me, &form.name, form.access.clone()).await?;
    let url = apps::server_url(&admin.app().config);
    let secret = secret.reveal();
    let command = format!("{} --header \"Authorization: Bearer {secret}\"", apps::claude_code_command(&url));
    let body = html! {
        (ui::notice(Tone::Warning, "Copy the key now. Only its hash is stored, so it cannot be shown again."))
        (ui::card(&format!("{} ({})", key.name, label(&key.access)), ui::code_block(secret)))
        (ui::card("For Claude Code", ui::code_block(&command)))
        (ui::card("For Cursor and most other apps", apps::configuration(&url, Some(secret))))
        (ui::link_button("Done", &admin.url(PAGE)))
    };
    Ok(admin.page("Your new key", body))
}

pub(super) async fn revoke(admin: ClubAdmin, form: Form<Picked>) -> Result<Response> {
    let key = keys::revoke(admin.app(), &admin.principal, &form.id).await?;
    Ok(admin.redirect(PAGE, &format!("The key “{}” is revoked.", key.name)))
}
