//! A member's relatives.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::text::capitalised;
use shared::club::members::family_update::{FamilyUpdate, Link};
use shared::club::roster::{Member, Relationship, Roster};

use super::{member_link, member_path};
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
    let (person, pays, gets_mail) = (form.person.clone(), Some(form.pays), Some(form.gets_mail));
    let mut change = FamilyUpdate { member: id.clone(), ..FamilyUpdate::default() };
    match form.relationship {
        Some(relationship) => change.links.push(Link { person, relationship, pays, gets_mail }),
        None => change.unlink.push(person),
    }
    admin.confirm_then(&form, &change, &member_path(&id), "The family is updated.").await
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
        (admin.picker("Relative", "person").argument("links"))
        (ui::select("Is this member’s", "relationship", relationships))
        (ui::checkbox("Pays this member’s invoices", "pays", "true", false))
        (ui::checkbox("Gets a copy of this member’s mail", "gets_mail", "true", member.is_minor()))
        (ui::button("Link").quiet())
    };
    html! {
        (ui::table(&["Relative", "Relationship", "Role", ""], rows).empty("No relatives are linked."))
        (ui::disclosure("Link a relative, or change a link", form(fields)))
    }
}
