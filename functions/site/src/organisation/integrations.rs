//! The Integrations screen: scripts with credentials of their own, and apps that an admin authorized.

use std::collections::BTreeSet;

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::secret::Secret;
use shared::identity::oauth::grants::Grant;
use shared::identity::oauth::integrations::Integration;
use shared::identity::oauth::{TOKEN_PATH, grants, integrations, scope};
use shared::identity::{LastUse, accounts};
use shared::platform::store::Stored;

use crate::shell::ui::{self, Tone};
use crate::shell::{Form, OrganisationAdmin, Page, Result};

const PATH: &str = "/admin/integrations";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct New {
    name: String,
    scope: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Pressed {
    button: Button,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Button {
    RevokeTokens,
    RotateSecret,
    Delete,
    RevokeApp,
}

pub async fn create(admin: OrganisationAdmin, form: Form<New>) -> Result<Page> {
    let (integration, secret) =
        integrations::create(admin.app(), &admin.principal, &form.name, form.scope.clone()).await?;
    Ok(credentials(&admin, &integration, &secret))
}

pub async fn manage(admin: OrganisationAdmin, Path(id): Path<String>, form: Form<Pressed>) -> Result<Response> {
    let app = admin.app();
    let by = &admin.principal;
    let notice = match form.button {
        Button::RotateSecret => {
            let (integration, secret) = integrations::rotate_secret(app, by, &id).await?;
            return Ok(credentials(&admin, &integration, &secret).into_response());
        }
        Button::RevokeTokens => {
            let name = integrations::revoke_tokens(app, by, &id).await?.name;
            format!("Revoked the tokens of {name}. Its client id and secret can still get new ones.")
        }
        Button::Delete => format!("Deleted {}.", integrations::delete(app, by, &id).await?.name),
        Button::RevokeApp => format!("Revoked {}.", grants::disconnect(app, by, &id).await?.app_name),
    };
    Ok(admin.redirect(PATH, &notice))
}

fn credentials(admin: &OrganisationAdmin, integration: &Integration, secret: &Secret) -> Page {
    let facts = ui::facts([
        ("Client id", ui::code_block(&integration.id)),
        ("Client secret", ui::code_block(secret.reveal())),
        ("Token endpoint", ui::code_block(&admin.reader.page_url(TOKEN_PATH))),
        ("MCP server", ui::code_block(&admin.reader.page_url("/mcp"))),
    ]);
    let warning = ui::notice(Tone::Warning, "Copy the secret now. It is not stored, so it cannot be shown again.");
    admin.page(&integration.name, html! { (warning) (ui::card("", facts)) }).back("Integrations", PATH)
}

pub async fn show(admin: OrganisationAdmin) -> Result<Page> {
    let admin = &admin;
    let app = admin.app();
    let by = &admin.principal;
    let (integrations, grants) = tokio::try_join!(integrations::list(app, by), grants::list(app, by))?;
    let ids = integrations
        .iter()
        .map(|integration| integration.id.as_str())
        .chain(grants.iter().map(|grant| grant.id.as_str()));
    let ids: Vec<&str> = ids.collect();
    let uses = admin.reader.get_many::<LastUse>(&ids).await?;
    let body = html! {
        (ui::card("Connected apps", apps(admin, &grants, &uses).await?))
        @for integration in &integrations { (card(admin, integration, &uses)) }
        (ui::card("New integration", new_form(admin)))
    };
    Ok(admin
        .page("Integrations", body)
        .lead("Agents and scripts can read, but never change anything or see who a donor is."))
}

async fn apps(admin: &OrganisationAdmin, grants: &[Grant], uses: &[Stored<LastUse>]) -> Result<Markup> {
    let admins: Vec<_> = grants.iter().map(|grant| &grant.admin.account).collect();
    let emails = accounts::emails(admin.app(), &admins).await?;
    let rows = grants.iter().map(|grant| {
        let revoke = ui::button("Revoke").sends("button", "revoke_app").small().danger();
        [
            html! { (grant.app_name) " " span.muted { (grant.redirect_host) } },
            html! { (scope::names(&grant.access).join(", ")) },
            html! { (emails.get(&grant.admin.account).map_or("", String::as_str)) },
            last_use(admin, uses, &grant.id),
            admin.form(&format!("{PATH}/{}", grant.id), html! { (revoke) }),
        ]
    });
    Ok(html! {
        p { "To connect an assistant, give it this address. It then asks an admin to sign in and authorize it." }
        (ui::code_block(&admin.reader.page_url("/mcp")))
        (ui::table(&["App", "Scopes", "Authorized by", "Last used", ""], rows).empty("No app is connected."))
    })
}

fn card(admin: &OrganisationAdmin, integration: &Integration, uses: &[Stored<LastUse>]) -> Markup {
    let facts = ui::facts([
        ("Client id", ui::code_block(&integration.id)),
        ("Scopes", html! { (Vec::from_iter(integration.scopes.iter().map(String::as_str)).join(", ")) }),
        ("Created", ui::time(integration.created_at, admin.reader.zone())),
        ("Last used", last_use(admin, uses, &integration.id)),
    ]);
    let lasting = html! {
        p { "Either one stops the present secret and its tokens at once, and cannot be undone." }
        div.actions {
            (ui::button("Rotate secret").sends("button", "rotate_secret").quiet())
            (ui::button("Delete").sends("button", "delete").danger())
        }
    };
    let buttons = html! {
        div.actions { (ui::button("Revoke tokens").sends("button", "revoke_tokens").quiet()) }
        (ui::disclosure("Rotate the secret, or delete", lasting))
    };
    ui::card(&integration.name, html! { (facts) (admin.form(&format!("{PATH}/{}", integration.id), buttons)) })
}

fn new_form(admin: &OrganisationAdmin) -> Markup {
    let scopes = html! {
        @for scope in &scope::SUPPORTER {
            (ui::checkbox(scope.name, "scope", scope.name, false).hint(scope.allows))
        }
    };
    let fields = html! {
        p { "A script uses an integration's client id and secret to get tokens, with no consent screen." }
        (ui::field("Name", "name").required())
        (ui::fieldset("Scopes", scopes))
        div.actions { (ui::button("Create integration")) }
    };
    admin.form(PATH, fields)
}

fn last_use(admin: &OrganisationAdmin, uses: &[Stored<LastUse>], id: &str) -> Markup {
    let last = uses.iter().find(|last| last.actor == id);
    last.map_or_else(|| html! { span.muted { "Never" } }, |last| ui::time(last.at, admin.reader.zone()))
}
