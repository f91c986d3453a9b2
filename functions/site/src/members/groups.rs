//! Groups, kept by hand or by birth year.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::text;
use shared::club::groups;
use shared::club::groups::MAX_NAME_LENGTH;
use shared::club::groups::group_add_members::GroupAddMembers;
use shared::club::groups::group_define::GroupDefine;
use shared::club::groups::group_delete::GroupDelete;
use shared::club::groups::group_remove_members::GroupRemoveMembers;
use shared::club::members::Who;
use shared::club::roster::Group;

use super::{GROUPS, PAGE_SIZE, member_link, named, page_at, status_badge};
use crate::shell::{ClubAdmin, Form, NoFields, Page, Result, Step, ui};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definition {
    name: String,
    born_from: Option<i16>,
    born_until: Option<i16>,
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    member: String,
}

pub(super) async fn list(admin: ClubAdmin) -> Result<Page> {
    list_page(&admin, &Definition::default()).await
}

pub(super) async fn create(admin: ClubAdmin, form: Form<Definition>) -> Result<Response> {
    match define(&admin, None, &form).await {
        Ok(response) => Ok(response),
        Err(error) => Ok(list_page(&admin, &form).await?.error(&error).into_response()),
    }
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    group_page(&admin, &id, None).await
}

pub(super) async fn save(admin: ClubAdmin, Path(id): Path<String>, form: Form<Definition>) -> Result<Response> {
    match define(&admin, Some(id.clone()), &form).await {
        Ok(response) => Ok(response),
        Err(error) => Ok(group_page(&admin, &id, Some(&form)).await?.error(&error).into_response()),
    }
}

pub(super) async fn add_member(admin: ClubAdmin, Path(id): Path<String>, form: Form<Chosen>) -> Result<Response> {
    let added = async {
        let member = named(admin.reader.roster().await?, &form.member)?;
        admin.apply(&GroupAddMembers { group: id.clone(), who: Who::ids([member.id.clone()]) }).await.map(|_| member)
    };
    Ok(match added.await {
        Ok(member) => admin.redirect(&path(&id), &format!("{} is in the group.", member.name)),
        Err(error) => group_page(&admin, &id, None).await?.error(&error).into_response(),
    })
}

pub(super) async fn remove_member(admin: ClubAdmin, Path(id): Path<String>, form: Form<Chosen>) -> Result<Response> {
    admin.apply(&GroupRemoveMembers { group: id.clone(), who: Who::ids([form.value.member]) }).await?;
    Ok(admin.redirect(&path(&id), "They are out of the group."))
}

pub(super) async fn delete(admin: ClubAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    Ok(admin.confirm_then(&form, &GroupDelete { group: id }, GROUPS, "The group is deleted.").await?)
}

/// Birth years move people, so they are previewed first.
async fn define(admin: &ClubAdmin, group: Option<String>, form: &Form<Definition>) -> shared::Result<Response> {
    if form.born_from.is_some() != form.born_until.is_some() {
        return Err(Error::invalid("Give both birth years, or neither."));
    }
    let change = GroupDefine { group, name: form.name.clone(), birth_years: form.born_from.zip(form.born_until) };
    let step = match change.birth_years {
        Some(_) => admin.confirm(form, &change, admin.visit.uri.path()).await?,
        None => Step::Done(admin.apply(&change).await?),
    };
    Ok(match step {
        Step::Ask(preview) => preview.into_response(),
        Step::Done(saved) => admin.redirect(&path(saved.result.as_str().unwrap_or_default()), "The group is saved."),
    })
}

fn path(id: &str) -> String {
    format!("{GROUPS}/{id}")
}

fn how_kept(group: &Group) -> String {
    group.birth_years.map_or_else(|| "By hand".to_owned(), |(first, last)| format!("Born {first} to {last}"))
}

fn definition_fields(typed: &Definition, button: &str) -> Markup {
    html! {
        div.row {
            (ui::field("Name", "name").value(&typed.name).max_length(MAX_NAME_LENGTH).required())
            (ui::field("First birth year", "born_from").kind("number").maybe(typed.born_from))
            (ui::field("Last birth year", "born_until").kind("number").maybe(typed.born_until))
        }
        p.muted { "With birth years, the group keeps itself. Apps then know an age category without seeing a birthday." }
        (ui::button(button))
    }
}

async fn list_page(admin: &ClubAdmin, typed: &Definition) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let rows = groups::with_sizes(roster).into_iter().map(|(group, size)| {
        [admin.link(&path(&group.id), &group.name), html! { (how_kept(group)) }, html! { (size) }]
    });
    let body = html! {
        (ui::table(&["Group", "Kept", "Members"], rows).numeric(&[2]).empty("There are no groups yet."))
        (ui::card("New group", admin.form(GROUPS, definition_fields(typed, "Create group"))))
    };
    Ok(admin.page("Groups", body))
}

async fn group_page(admin: &ClubAdmin, id: &str, typed: Option<&Definition>) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let group = roster.group(id).ok_or_else(|| Error::not_found("This club has no such group."))?;
    let form = |action: &str, fields| admin.form(&format!("{}{action}", path(id)), fields);
    let by_hand = group.birth_years.is_none();
    let offset = admin.visit.parameter("offset").and_then(|offset| offset.parse().ok());
    let (paged, members) = page_at(offset).of(roster.members().filter(|member| member.groups.contains(id)));
    let rows = members.into_iter().map(|member| {
        let remove = html! { @if by_hand { (form("/remove", html! { (ui::hidden("member", &member.id)) (ui::button("Remove").small()) })) } };
        [member_link(admin, member), status_badge(member.membership.status), remove]
    });
    let (born_from, born_until) = group.birth_years.unzip();
    let stored = Definition { name: group.name.clone(), born_from, born_until };
    let add = html! { (ui::field("Member", "member").hint("Their whole name, or their id.").required()) (ui::button("Add").quiet()) };
    let body = html! {
        (ui::table(&["Member", "Status", ""], rows).empty("Nobody is in this group."))
        (ui::pager(&admin.url(&path(id)), paged, PAGE_SIZE))
        div.grid {
            @if by_hand { (ui::card("Add a member", form("/add", add))) }
            (ui::card("Settings", form("", definition_fields(typed.unwrap_or(&stored), "Save"))))
        }
    };
    let page =
        admin.page(&group.name, body).lead(format!("{} · {}", text::count(paged.total, "member"), how_kept(group)));
    Ok(page
        .back("Groups", &admin.url(GROUPS))
        .actions(form("/delete", html! { (ui::button("Delete group").quiet().danger()) })))
}
