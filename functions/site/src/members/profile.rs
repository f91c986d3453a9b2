//! One member, with the private fields that no key can read.

use axum::extract::Path;
use maud::{Markup, html};
use shared::base::currency;
use shared::club::members::details::Details;
use shared::club::money::Balance;
use shared::club::roster::{Member, Roster};

use super::{GROUPS, MEMBERS, existing, family, member_path, status_badge};
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Page, Result, with_query};

/// Lists that can show one member's rows.
const RECORDS: [(&str, &str); 4] = [
    ("Invoices", "/dashboard/invoices"),
    ("Messages", "/dashboard/messages"),
    ("Waivers", "/dashboard/settings/waiver"),
    ("Changes", "/dashboard/activity"),
];

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let (admin, id) = (&admin, id.as_str());
    let (roster, details) = tokio::try_join!(admin.reader.roster(), admin.reader.get::<Details>(id))?;
    let (member, path) = (existing(roster, id)?, member_path(id));
    let is_admin = admin.tenant().is_admin_member(id);
    let button = |text, rest: &str| ui::link_button(text, &admin.url(&format!("{path}/{rest}")));
    let records =
        RECORDS.map(|(text, list)| ui::link_button(text, &admin.url(&with_query(list, &[("member", id)]))).small());
    let body = html! {
        div.grid {
            (ui::card("Membership", membership(admin, member, roster)))
            div.stack {
                (ui::card("Private details", private(&details.map(|details| details.value).unwrap_or_default())))
                (ui::card("Their records", html! { div.actions { @for record in records { (record) } } }))
            }
        }
        (ui::card("Family", family::section(admin, member, roster)))
        @if !is_admin { div.actions { (button("Merge a duplicate", "merge").quiet()) (button("Erase", "erase").quiet().danger()) } }
    };
    let badges = html! {
        (status_badge(member.membership.status))
        @if is_admin { " " (ui::badge(Tone::Info, "Admin")) }
        @if member.is_minor() { " " (ui::badge(Tone::Neutral, "Minor")) }
    };
    Ok(admin.page(&member.name, body).lead(badges).back("Members", &admin.url(MEMBERS)).actions(button("Edit", "edit")))
}

fn membership(admin: &ClubAdmin, member: &Member, roster: &Roster) -> Markup {
    let mut groups: Vec<_> = member.groups.iter().filter_map(|id| roster.group(id)).collect();
    groups.sort_by_key(|group| &group.name);
    let groups = html! {
        @for (index, group) in groups.iter().enumerate() {
            @if index > 0 { ", " }
            (admin.link(&format!("{GROUPS}/{}", group.id), &group.name))
        }
    };
    let waiver = member.waiver.map(|waiver| {
        let tense = if waiver.valid_until < admin.reader.today() { "Ran out on " } else { "Valid until " };
        html! { (tense) (ui::date(waiver.valid_until)) }
    });
    let due = Balance::of(member).map(|balance| currency::format(balance.due_cents, &admin.tenant().currency));
    ui::facts([
        ("Email", text(&member.email)),
        ("Plan", text(&member.membership.plan)),
        ("Groups", groups),
        ("Joined", ui::date(member.joined)),
        ("Last check-in", member.last_checkin.map(|time| ui::time(time, admin.reader.zone())).unwrap_or_default()),
        ("Waiver", waiver.unwrap_or_default()),
        ("Owes", text(&due)),
        ("USA Fencing id", text(&member.usa_fencing_id)),
        ("Member id", html! { code { (member.id) } }),
    ])
}

fn private(details: &Details) -> Markup {
    let fixed = [
        ("Phone", text(&details.phone)),
        ("Birthday", details.birthday.map(ui::date).unwrap_or_default()),
        ("Address", text(&details.address)),
    ];
    let custom = details.custom.iter().map(|(name, value)| (name.as_str(), html! { span.prose { (value) } }));
    html! {
        (ui::facts(fixed.into_iter().chain(custom)))
        (ui::notice(Tone::Info, "Only admins see these, on this site. No app or key can read them."))
    }
}

fn text(value: &Option<String>) -> Markup {
    html! { @if let Some(value) = value { span.prose { (value) } } }
}
