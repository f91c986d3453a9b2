//! Groups, kept by hand or by birth year.

use axum::extract::Path;
use axum::response::Response;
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

use super::{GROUPS, MEMBERS, PAGE_SIZE, member_link, page_at, status_badge};
use crate::messages::write_button;
use crate::shell::{ClubAdmin, Form, Namesakes, NoFields, Page, Result, Step, picked, ui};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definition {
    name: String,
    born_from: Option<i16>,
    born_until: Option<i16>,
}

#[derive(Deserialize)]
pub(super) struct Chosen {
    #[serde(default)]
    member: Vec<String>,
}

pub(super) async fn create(admin: ClubAdmin, form: Form<Definition>) -> Result<Response> {
    define(&admin, None, &form).await
}

pub(super) async fn save(admin: ClubAdmin, Path(id): Path<String>, form: Form<Definition>) -> Result<Response> {
    define(&admin, Some(id), &form).await
}

pub(super) async fn add_members(admin: ClubAdmin, Path(id): Path<String>, form: Form<Chosen>) -> Result<Response> {
    let members = picked(admin.reader.roster().await?, "member", &form.member)?;
    let who = Who::ids(members.iter().map(|member| member.id.clone()));
    admin.apply(&GroupAddMembers { group: id.clone(), who }).await?;
    let notice = match members[..] {
        [only] => format!("{} is in the group.", only.name),
        _ => format!("{} are in the group.", text::count(members.len(), "member")),
    };
    Ok(admin.redirect(&path(&id), &notice))
}

pub(super) async fn remove_member(admin: ClubAdmin, Path(id): Path<String>, form: Form<Chosen>) -> Result<Response> {
    admin.apply(&GroupRemoveMembers { group: id.clone(), who: Who::ids(form.value.member) }).await?;
    Ok(admin.redirect(&path(&id), "They are out of the group."))
}

pub(super) async fn delete(admin: ClubAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    admin.confirm_then(&form, &GroupDelete { group: id }, GROUPS, "The group is deleted.").await
}

/// Birth years move people, so they are previewed first.
async fn define(admin: &ClubAdmin, group: Option<String>, form: &Form<Definition>) -> Result<Response> {
    if form.born_from.is_some() != form.born_until.is_some() {
        let missing = if form.born_from.is_none() { "born_from" } else { "born_until" };
        return Err(Error::invalid("Give both birth years, or neither.").at(missing).into());
    }
    let change = GroupDefine { group, name: form.name.clone(), birth_years: form.born_from.zip(form.born_until) };
    let step = match change.birth_years {
        Some(_) => admin.confirm(form, &change).await?,
        None => Step::Done(admin.apply(&change).await?),
    };
    Ok(step.answer(|saved| admin.redirect(&path(saved.result.as_str().unwrap_or_default()), "The group is saved.")))
}

fn path(id: &str) -> String {
    format!("{GROUPS}/{id}")
}

fn how_kept(group: &Group) -> String {
    group.birth_years.map_or_else(|| "By hand".to_owned(), |(first, last)| format!("Born {first} to {last}"))
}

fn definition_fields(group: Option<&Group>, button: &str) -> Markup {
    let (first, last) = group.and_then(|group| group.birth_years).unzip();
    html! {
        div.row {
            (ui::field("Name", "name").maybe(group.map(|group| &group.name)).max_length(MAX_NAME_LENGTH).required())
            (ui::field("First birth year", "born_from").kind("number").maybe(first).argument("birth_years"))
            (ui::field("Last birth year", "born_until").kind("number").maybe(last))
        }
        p.muted { "With birth years, the group keeps itself. Apps then know an age category without seeing a birthday." }
        (ui::button(button))
    }
}

pub(super) async fn list(admin: ClubAdmin) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let rows = groups::with_sizes(roster).into_iter().map(|(group, size)| {
        [admin.link(&path(&group.id), &group.name), html! { (how_kept(group)) }, html! { (size) }]
    });
    let body = html! {
        (ui::table(&["Group", "Kept", "Members"], rows).numeric(&[2]).empty("There are no groups yet."))
        (ui::card("New group", admin.form(GROUPS, definition_fields(None, "Create group"))))
    };
    Ok(admin.page("Groups", body).back("Members", &admin.url(MEMBERS)))
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let admin = &admin;
    let id = id.as_str();
    let roster = admin.reader.roster().await?;
    let group = roster.group(id).ok_or_else(|| Error::not_found("This club has no such group."))?;
    let form = |action: &str, fields| admin.form(&format!("{}{action}", path(id)), fields);
    let by_hand = group.birth_years.is_none();
    let offset = admin.visit.parameter("offset").and_then(|offset| offset.parse().ok());
    let (paged, members) = page_at(offset).of(roster.members().filter(|member| member.groups.contains(id)));
    let namesakes = Namesakes::among(roster, members.iter().copied());
    let rows = members.into_iter().map(|member| {
        let remove = html! { @if by_hand { (form("/remove", html! { (ui::hidden("member", &member.id)) (ui::button("Remove").small()) })) } };
        [html! { (member_link(admin, member)) (namesakes.hint(&member.id)) }, status_badge(member.membership.status), remove]
    });
    let add = html! { (admin.picker("Members to add", "member").several()) (ui::button("Add").quiet()) };
    let body = html! {
        (ui::table(&["Member", "Status", ""], rows).empty("Nobody is in this group."))
        (ui::pager(&admin.url(&path(id)), paged, PAGE_SIZE))
        div.grid {
            @if by_hand { (ui::card("Add members", form("/add", add))) }
            (ui::card("Settings", form("", definition_fields(Some(group), "Save"))))
        }
    };
    let page =
        admin.page(&group.name, body).lead(format!("{} · {}", text::count(paged.total, "member"), how_kept(group)));
    let actions = html! {
        (write_button(admin, "Write to them", &[("group", &group.id)]).quiet())
        (form("/delete", html! { (ui::button("Delete group").quiet().danger()) }))
    };
    Ok(page.back("Groups", &admin.url(GROUPS)).actions(actions))
}
