//! A member's relatives.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::text::capitalised;
use shared::club::members::family_update::{FamilyUpdate, Link};
use shared::club::roster::{FamilyLink, Member, Relationship, Roster};

use super::{existing, member_link, member_path};
use crate::shell::{ClubAdmin, Form, Page, Result, ui};

#[derive(Deserialize)]
pub(super) struct Relative {
    person: String,
    /// `None` unlinks them.
    relationship: Option<Relationship>,
    #[serde(default)]
    pays: bool,
    #[serde(default)]
    gets_mail: bool,
}

impl Relative {
    fn change(&self, member: &str) -> FamilyUpdate {
        let mut change = FamilyUpdate { member: member.to_owned(), ..FamilyUpdate::default() };
        let person = self.person.clone();
        match self.relationship {
            Some(relationship) => {
                change.links.push(Link {
                    person,
                    relationship,
                    pays: Some(self.pays),
                    gets_mail: Some(self.gets_mail),
                });
            }
            None => change.unlink.push(person),
        }
        change
    }
}

/// Makes a new link or ends one. Its form never showed a link's roles, so it must not replace them.
pub(super) async fn link(admin: ClubAdmin, Path(id): Path<String>, form: Form<Relative>) -> Result<Response> {
    let roster = admin.reader.roster().await?;
    if form.relationship.is_some() && existing(roster, &id)?.link_to(&form.person).is_some() {
        let problem = format!("{} is linked already. Press Change beside their name.", roster.name_of(&form.person));
        return Err(Error::blocked(problem).at("person").into());
    }
    save(&admin, &id, &form).await
}

pub(super) async fn edit(admin: ClubAdmin, Path((id, person)): Path<(String, String)>) -> Result<Page> {
    let roster = admin.reader.roster().await?;
    let member = existing(roster, &id)?;
    let link = member.link_to(&person).ok_or_else(|| Error::not_found("These two are not linked."))?;
    let fields = html! { (ui::hidden("person", &person)) (roles(Some(link))) (ui::button("Save")) };
    let body = html! { div.narrow { (ui::card(roster.name_of(&person), admin.form(admin.visit.uri.path(), fields))) } };
    Ok(admin.page("Change a link", body).back(&member.name, &admin.url(&member_path(&id))))
}

pub(super) async fn change(
    admin: ClubAdmin,
    Path((id, _)): Path<(String, String)>,
    form: Form<Relative>,
) -> Result<Response> {
    save(&admin, &id, &form).await
}

async fn save(admin: &ClubAdmin, id: &str, form: &Form<Relative>) -> Result<Response> {
    admin.confirm_then(form, &form.change(id), &member_path(id), "The family is updated.").await
}

fn roles(link: Option<&FamilyLink>) -> Markup {
    let relationships = Relationship::ALL.map(|relationship| (relationship.name(), capitalised(relationship.name())));
    let relationship = ui::select("Is this member’s", "relationship", relationships);
    let gets_mail = link.is_none_or(|link| link.gets_mail);
    html! {
        (relationship.maybe(link.map(|link| link.relationship.name())).required())
        (ui::checkbox("Pays this member’s invoices", "pays", "true", link.is_some_and(|link| link.pays)))
        (ui::checkbox("Gets a copy of this member’s mail", "gets_mail", "true", gets_mail)
            .hint("A child’s parent who is unticked gets it only when no other guardian can."))
    }
}

pub(super) fn section(admin: &ClubAdmin, member: &Member, roster: &Roster) -> Markup {
    let path = format!("{}/family", member_path(&member.id));
    let rows = member.family.iter().filter_map(|link| {
        let duties = [(link.pays, "Pays"), (link.gets_mail, "Gets their mail")];
        Some([
            member_link(admin, roster.member(&link.person)?),
            html! { (capitalised(link.relationship.name())) },
            html! { @for (has, duty) in duties { @if has { (ui::badge(ui::Tone::Neutral, duty)) " " } } },
            html! {
                (ui::link_button("Change", &admin.url(&format!("{path}/{}", link.person))).small())
                (admin.form(&path, html! { (ui::hidden("person", &link.person)) (ui::button("Unlink").small()) }))
            },
        ])
    });
    let fields =
        html! { (admin.picker("Relative", "person").argument("links")) (roles(None)) (ui::button("Link").quiet()) };
    html! {
        (ui::table(&["Relative", "Relationship", "Role", ""], rows).empty("No relatives are linked."))
        (ui::disclosure("Link a relative", admin.form(&path, fields)))
    }
}
