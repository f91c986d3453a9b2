//! Settings → Admins, for clubs and organisations.

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::club::staff::admins::Dismiss;
use shared::club::staff::invitations::{Invite, Withdraw};
use shared::club::staff::{admins, invitations};
use shared::engine::tenant::TenantKind;

use crate::members::member_path;
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, Page, Result, Step, TenantAdmin};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Invitee {
    email: String,
    name: String,
    member: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    id: String,
}

pub(super) async fn invite(admin: TenantAdmin, form: Form<Invitee>) -> Result<Response> {
    if admin.tenant().kind == TenantKind::Club && form.member.is_some() != form.name.trim().is_empty() {
        return Err(Error::invalid("Choose a member or give a new name, one of the two.").at("name").into());
    }
    let who = form.member.as_ref().unwrap_or(&form.name);
    let invite = Invite::new(admin.app(), &admin.principal, &form.email, who).await?;
    if let Step::Ask(preview) = admin.confirm(&form, &invite).await? {
        return Ok(*preview);
    }
    let Some(link) = invite.send(admin.app(), &admin.visit.site.services, admin.tenant()).await? else {
        return Ok(admin.redirect(&path(&admin), "The invitation is on its way."));
    };
    let body = html! {
        (ui::notice(Tone::Warning, "No mail could be sent. Give them this link yourself: it is shown only now."))
        (ui::code_block(&link))
        p.muted { "It works once, for 7 days, and makes whoever opens it an admin." }
    };
    Ok(admin.page("Pass on the invitation", body).back("Admins", &admin.url(&path(&admin))).into_response())
}

pub(super) async fn remove(admin: TenantAdmin, form: Form<Chosen>) -> Result<Response> {
    let dismiss = Dismiss::of(admin.app(), &admin.principal, &form.id).await?;
    if let Step::Ask(preview) = admin.confirm(&form, &dismiss).await? {
        return Ok(*preview);
    }
    dismiss.finish(admin.app(), &admin.tenant().id).await?;
    Ok(if form.id == admin.session.account.id {
        admin.visit.redirect(admin.visit.home(), "You are no longer an admin there.")
    } else {
        admin.redirect(&path(&admin), "They are no longer an admin.")
    })
}

pub(super) async fn withdraw(admin: TenantAdmin, form: Form<Chosen>) -> Result<Response> {
    admin.apply(&Withdraw { invitation: form.value.id }).await?;
    Ok(admin.redirect(&path(&admin), "The invitation is withdrawn."))
}

fn path(admin: &TenantAdmin) -> String {
    format!("{}/settings/admins", admin.visit.home())
}

pub(super) async fn show(admin: TenantAdmin) -> Result<Page> {
    let reader = &admin.reader;
    let is_club = admin.tenant().kind == TenantKind::Club;
    let (addresses, invited, roster) =
        tokio::try_join!(admins::addresses(admin.app(), admin.tenant()), invitations::list(reader), reader.roster())?;
    let who = |member: &Option<String>, address: &str| -> Markup {
        html! {
            @if let Some(id) = member { (admin.link(&member_path(id), roster.name_of(id))) span.hint { (address) } }
            @else { (address) }
        }
    };
    let button = |text, action, id| {
        admin.form(
            &format!("{}/{action}", path(&admin)),
            html! { (ui::hidden("id", id)) (ui::button(text).small().danger()) },
        )
    };
    let current = admin.tenant().admins.iter().map(|other| {
        let address = addresses.get(&other.account);
        let status = match address {
            None => ui::badge(Tone::Warning, "Account deleted"),
            Some(_) if other.account == admin.session.account.id => ui::badge(Tone::Info, "You"),
            Some(_) => ui::badge(Tone::Good, "Admin"),
        };
        let remove = (admin.tenant().admins.len() > 1).then(|| button("Remove", "remove", &other.account));
        [who(&other.member, address.map_or(other.account.as_str(), String::as_str)), status, remove.unwrap_or_default()]
    });
    let invited = invited.iter().map(|invitation| {
        let status = html! { "Invited, until " (ui::time(invitation.expires, reader.zone())) };
        [who(&invitation.member, &invitation.email), status, button("Withdraw", "withdraw", &invitation.id)]
    });
    let fields = html! {
        div.row {
            @if is_club {
                (admin.picker("A member", "member").or_nobody("Someone new"))
                (ui::field("Name", "name").hint("Of someone new, who is added to the members."))
            }
            (ui::field("Email", "email").kind("email").hint("They will sign in with it.").required())
        }
        (ui::button("Invite"))
    };
    let body = html! {
        (ui::table(&["Admin", "Status", ""], current.chain(invited)))
        (ui::card("Invite an admin", admin.form(&path(&admin), fields)))
    };
    Ok(admin.page("Admins", body).lead("Admins see everything, private details included, and can connect apps."))
}
