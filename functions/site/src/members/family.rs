//! A member's relatives.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::text::capitalised;
use shared::club::members::family_update::{FamilyUpdate, Link};
use shared::club::roster::{Member, Relationship, Roster};

use super::{member_link, member_path, named, profile};
use crate::shell::{ClubAdmin, Form, Result, ui};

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

pub(super) async fn update(admin: ClubAdmin, Path(id): Path<String>, form: Form<Relative>) -> Result<Response> {
    let step = async {
        let person = named(admin.reader.roster().await?, &form.person)?.id.to_string();
        let mut change = FamilyUpdate { member: id.clone(), ..FamilyUpdate::default() };
        let (pays, gets_mail) = (Some(form.pays), Some(form.gets_mail));
        match form.relationship {
            Some(relationship) => change.links.push(Link { person, relationship, pays, gets_mail }),
            None => change.unlink.push(person),
        }
        admin.confirm_then(&form, &change, &member_path(&id), "The family is updated.").await
    };
    match step.await {
        Ok(response) => Ok(response),
        Err(error) => Ok(profile::page(&admin, &id).await?.error(&error).into_response()),
    }
}

pub(super) fn section(admin: &ClubAdmin, member: &Member, roster: &Roster) -> Markup {
    let form = |fields| admin.form(&format!("{}/family", member_path(&member.id)), fields);
    let rows = member.family.iter().filter_map(|link| {
        let duties = [(link.pays, "Pays"), (link.gets_mail, "Gets their mail")];
        Some([
            member_link(admin, roster.member(&link.person)?),
            html! { (capitalised(link.relationship.name())) },
            html! { @for (has, duty) in duties { @if has { (ui::badge(ui::Tone::Neutral, duty)) " " } } },
            form(html! { (ui::hidden("person", &link.person)) (ui::button("Unlink").small()) }),
        ])
    });
    let relationships = Relationship::ALL.map(|relationship| (relationship.name(), capitalised(relationship.name())));
    let fields = html! {
        div.row {
            (ui::field("Relative", "person").hint("A member’s whole name, or their id.").required())
            (ui::select("Is this member’s", "relationship", relationships))
        }
        (ui::checkbox("Pays this member’s invoices", "pays", "true", false))
        (ui::checkbox("Gets a copy of this member’s mail", "gets_mail", "true", member.is_minor()))
        (ui::button("Link").quiet())
    };
    html! {
        (ui::table(&["Relative", "Relationship", "Role", ""], rows).empty("No relatives are linked."))
        (ui::disclosure("Link a relative, or change a link", form(fields)))
    }
}
