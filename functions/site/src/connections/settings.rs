//! Settings → Connections: everything that can reach the club, and how to add more.

use std::collections::{BTreeMap, HashMap, HashSet};

use axum::response::Response;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::id::{AccountId, GrantId};
use shared::club::staff::admins;
use shared::engine::principal::Access;
use shared::engine::tenant::Admin;
use shared::identity;
use shared::identity::LastUse;
use shared::identity::keys::ApiKey;
use shared::identity::oauth::grants;
use shared::identity::oauth::grants::Grant;

use super::{DISCONNECT, PAGE, REVOKE_KEY, UNATTENDED, apps, keys};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Page, Result};

/// The key or app whose button was pressed.
#[derive(Deserialize)]
pub(super) struct Picked {
    pub id: String,
}

#[derive(Deserialize)]
pub(super) struct Manner {
    id: String,
    unattended: bool,
}

pub(super) async fn set_unattended(admin: ClubAdmin, form: Form<Manner>) -> Result<Response> {
    let grant = grants::set_unattended(admin.app(), &admin.principal, &form.id, form.unattended).await?;
    let manner = if form.unattended { "runs unattended" } else { "asks before it sends, bills or redirects" };
    Ok(admin.redirect(PAGE, &format!("{} now {manner}.", grant.app_name)))
}

pub(super) async fn disconnect(admin: ClubAdmin, form: Form<Picked>) -> Result<Response> {
    let grant = grants::disconnect(admin.app(), &admin.principal, &form.id).await?;
    Ok(admin.redirect(PAGE, &format!("{} is disconnected.", grant.app_name)))
}

pub(super) async fn show(admin: ClubAdmin) -> Result<Page> {
    let admin = &admin;
    let app = admin.app();
    let by = &admin.principal;
    let club = admin.tenant();
    let (keys, grants, unattended, emails) = tokio::try_join!(
        identity::keys::list(app, by),
        grants::list(app, by),
        grants::unattended(app, by),
        admins::addresses(app, club)
    )?;
    let ids: Vec<&str> =
        keys.iter().map(|key| key.id.as_str()).chain(grants.iter().map(|grant| grant.id.as_str())).collect();
    let uses = app.store.partition(&club.id).get_many::<LastUse>(&ids).await?;
    let last_used = uses.into_iter().map(|used| (used.value.actor, used.value.at)).collect();
    let cells = Cells { admin, emails, last_used, unattended, zone: club.time_zone()? };

    let apps = ui::table(&["App", "May", "Connected by", "Last used", ""], grants.iter().map(|grant| cells.app(grant)));
    let key_list = ui::table(&["Key", "May", "Created by", "Last used", ""], keys.iter().map(|key| cells.key(key)));
    let key_card = html! {
        (key_list.empty("The club has no keys."))
        (keys::form(admin, keys.len()))
    };
    let body = html! {
        (apps::card(&apps::server_url(&app.config)))
        (ui::card("Signed-in apps", apps.empty("No app is signed in.")))
        (ui::card("Keys, for apps that can’t sign in", key_card))
    };
    let lead = "The apps and scripts that can reach this club. Disconnect and Revoke work at once, and have no undo.";
    Ok(admin.page("Connections", body).lead(lead))
}

/// What the rows of both lists are drawn from.
struct Cells<'a> {
    admin: &'a ClubAdmin,
    emails: BTreeMap<AccountId, String>,
    last_used: HashMap<String, Timestamp>,
    unattended: HashSet<GrantId>,
    zone: TimeZone,
}

impl Cells<'_> {
    fn app(&self, grant: &Grant) -> [Markup; 5] {
        [
            html! { strong { bdi { (grant.app_name) } } " " span.hint { (grant.redirect_host) } },
            html! { (self.access(&grant.access, Some(&grant.admin))) @if self.unattended.contains(&grant.id) { " " (ui::badge(Tone::Bad, "Unattended")) } },
            self.origin(Some(&grant.admin), grant.created_at),
            self.last_use(&grant.id),
            html! { div.actions { (self.manner_button(grant)) (self.button("Disconnect", DISCONNECT, &grant.id)) } },
        ]
    }

    fn key(&self, key: &ApiKey) -> [Markup; 5] {
        [
            html! { strong { bdi { (key.name) } } " " span.hint { code { (key.hint) } } },
            self.access(&key.access, key.admin.as_ref()),
            self.origin(key.admin.as_ref(), key.created_at),
            self.last_use(&key.id),
            self.button("Revoke", REVOKE_KEY, &key.id),
        ]
    }

    /// What it may do today: without its admin, it only reads.
    fn access(&self, granted: &Access, admin: Option<&Admin>) -> Markup {
        let stands = admin.is_none_or(|admin| self.admin.tenant().admins.contains(admin));
        let access = if stands { granted } else { &Access::Read };
        ui::badge(if *access == Access::Write { Tone::Warning } else { Tone::Neutral }, keys::label(access))
    }

    fn origin(&self, admin: Option<&Admin>, at: Timestamp) -> Markup {
        let email = |admin: &Admin| self.emails.get(&admin.account).map_or("A former admin", String::as_str);
        let who = admin.map_or("The operator", email);
        html! { (who) " " span.hint { (ui::time(at, &self.zone)) } }
    }

    fn last_use(&self, id: &str) -> Markup {
        self.last_used.get(id).map_or_else(|| html! { span.muted { "Never" } }, |&at| ui::time(at, &self.zone))
    }

    fn manner_button(&self, grant: &Grant) -> Markup {
        let (text, to) = if self.unattended.contains(&grant.id) {
            ("Make it ask", "false")
        } else {
            ("Let it run unattended", "true")
        };
        let fields =
            html! { (ui::hidden("id", &grant.id)) (ui::hidden("unattended", to)) (ui::button(text).small().quiet()) };
        html! { @if grant.access == Access::Write { (self.admin.form(UNATTENDED, fields)) } }
    }

    fn button(&self, text: &str, path: &str, id: &str) -> Markup {
        self.admin.form(path, html! { (ui::hidden("id", id)) (ui::button(text).small().danger()) })
    }
}
