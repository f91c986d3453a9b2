//! The activity log of a club or an organisation, with Undo.

use std::collections::{BTreeMap, HashMap, HashSet};

use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::id::AccountId;
use shared::club::activity::activity_list::{ActivityList, EntryView};
use shared::club::activity::activity_undo::ActivityUndo;
use shared::engine::action::{Change, Lookup, WindowInput};
use shared::engine::pipeline::activity::Activity;
use shared::engine::pipeline::journal;
use shared::engine::principal::Via;
use shared::engine::tenant::TenantKind;
use shared::identity::accounts;

use super::{PAGE_SIZE, organisation_log, page_at};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, Page, Person, Query, Result, TenantAdmin};

#[derive(Deserialize)]
pub(super) struct Filter {
    actor: Option<String>,
    member: Option<String>,
    from: Option<Date>,
    to: Option<Date>,
    offset: Option<usize>,
}

pub(super) async fn show(admin: TenantAdmin, Query(filter): Query<Filter>) -> Result<Page> {
    let dates = WindowInput { from: filter.from, to: filter.to };
    let page = page_at(filter.offset);
    let roster = admin.reader.roster().await?;
    let about = filter.member.as_deref().map(|given| roster.find_member(given)).transpose()?;
    let member = about.map(|member| member.id.to_string());
    let list = ActivityList { member, actor: filter.actor.clone(), action: None, dates, page };
    let mut log = list.run(&admin.reader).await?;
    let ids: Vec<_> = log.entries.iter().map(|entry| entry.id.as_str()).collect();
    let stored = admin.reader.get_many::<Activity>(&ids).await?;
    let stored: HashMap<&str, &Activity> = stored.iter().map(|entry| (entry.id.as_str(), &entry.value)).collect();
    if admin.tenant().kind == TenantKind::Organisation {
        organisation_log::explain(&admin.reader, &mut log.entries, &Vec::from_iter(stored.values().copied())).await?;
    }
    let entries: Vec<_> = log.entries.iter().filter_map(|view| Some((view, *stored.get(view.id.as_str())?))).collect();
    let nameless =
        entries.iter().filter_map(|(_, entry)| entry.actor.admin.as_ref()).filter(|admin| admin.member.is_none());
    let accounts: Vec<_> = nameless.map(|admin| admin.account.as_str()).collect();
    let addresses = accounts::emails(admin.app(), &accounts).await?;

    // Newest first, so an undo is met before what it reversed.
    let mut undone: HashSet<&str> = HashSet::new();
    let rows = entries.iter().map(|&(view, entry)| {
        let is_undone = undone.contains(entry.id.as_str());
        if entry.action == ActivityUndo::ABOUT.name && !is_undone {
            undone.extend(entry.subjects.iter().map(String::as_str));
        }
        let undo = if is_undone { ui::badge(Tone::Neutral, "Undone") } else { undo_button(&admin, entry) };
        [what(view, true), by_whom(view, entry, &addresses), ui::time(entry.at, admin.reader.zone()), undo]
    });
    let table = ui::table(&["Change", "By", "When", ""], rows).empty("Nothing was changed on these dates.");
    let fields = html! {
        @if admin.tenant().kind == TenantKind::Club {
            (ui::field("Admin, app or key", "actor").maybe(filter.actor.as_ref()))
            (admin.member_filter(about.map(|member| Person::member(member, roster))))
        }
        (ui::field("From", "from").kind("date").value(log.window.from))
        (ui::field("To", "to").kind("date").value(log.window.to))
        (ui::button("Filter").quiet())
    };
    let body =
        html! { (admin.search_form(&path(&admin), fields)) (table) (ui::pager(&admin.here(), log.page, PAGE_SIZE)) };
    Ok(admin
        .page("Activity", body)
        .lead("Every change, who made it and through which app. Most can be undone for 90 days."))
}

pub(super) async fn undo(admin: TenantAdmin, form: Form<ActivityUndo>) -> Result<Response> {
    admin.confirm_then(&form, &form.value, &path(&admin), "The change is undone.").await
}

fn path(admin: &TenantAdmin) -> String {
    format!("{}/activity", admin.visit.home())
}

/// Its summary, with from what to what. `names_members` adds those whom the summary only counts.
pub(super) fn what(entry: &EntryView, names_members: bool) -> Markup {
    let unnamed = entry.member_count.saturating_sub(entry.members.len());
    let lacks_a_name = entry.members.iter().any(|name| !entry.summary.contains(name));
    html! {
        (entry.summary)
        @if !entry.finished { " " (ui::badge(Tone::Info, "Still saving")) }
        @if let Some(skipped) = entry.skipped { " " (ui::badge(Tone::Warning, &format!("{skipped} skipped"))) }
        @if names_members && lacks_a_name {
            " " span.hint { (entry.members.join(", ")) @if unnamed > 0 { " and " (unnamed) " more" } }
        }
        @for change in &entry.changes { " " span.hint { (change) } }
    }
}

fn by_whom(view: &EntryView, entry: &Activity, addresses: &BTreeMap<AccountId, String>) -> Markup {
    let address = || {
        entry.actor.admin.as_ref().map(|admin| addresses.get(&admin.account).map_or("A former admin", String::as_str))
    };
    let person = view.actor.as_deref().or_else(address);
    html! {
        @match (view.via, person) {
            (Via::Key | Via::App, _) => {
                (view.app) " " (ui::badge(Tone::Info, if view.via == Via::Key { "Key" } else { "App" }))
                @if let Some(person) = person { span.hint { "for " (person) } }
                @if let Some(approval) = &view.approval { " " span.hint { (approval) } }
            },
            (_, Some(person)) => { (person) span.hint { "on this site" } },
            (_, None) => { (view.app) },
        }
    }
}

fn undo_button(admin: &TenantAdmin, entry: &Activity) -> Markup {
    html! {
        @if entry.no_undo.is_none() && admin.reader.now() < entry.at + journal::LIFETIME {
            (admin.form(&format!("{}/undo", path(admin)), html! { (ui::hidden("activity_id", &entry.id)) (ui::button("Undo").small()) }))
        }
    }
}
