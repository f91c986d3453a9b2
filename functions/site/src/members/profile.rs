//! The one place for a member: all that the club holds about them, with the private fields that no key can read.

use axum::extract::Path;
use maud::{Markup, html};
use shared::club::members::details::Details;
use shared::club::roster::{Member, Roster};

use super::{GROUPS, MEMBERS, account, existing, family, member_path, records, status_badge};
use crate::messages::write_button;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Page, Person, Result, with_query};

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let admin = &admin;
    let roster = admin.reader.roster().await?;
    let member = existing(roster, &id)?;
    let (details, account, bookings, checkins, messages, files, results, changes) = tokio::try_join!(
        admin.reader.get::<Details>(&id),
        account::card(admin, member, roster),
        records::bookings(admin, member),
        records::checkins(admin, member),
        records::messages(admin, member),
        records::files(admin, member),
        records::results(admin, member),
        records::changes(admin, member)
    )?;
    let is_admin = admin.tenant().is_admin_member(&id);
    let button = |text, rest: &str| ui::link_button(text, &admin.url(&format!("{}/{rest}", member_path(&id))));
    let body = html! {
        div.grid.pairs {
            (ui::card("Membership", membership(admin, member, roster)))
            (account)
            (bookings)
            (checkins)
        }
        (ui::card("Family", family::section(admin, member, roster)))
        div.grid.pairs {
            (ui::card("Private details", private(&details.map(|details| details.value).unwrap_or_default())))
            (messages)
            (files)
            (results)
        }
        (changes)
        @if !is_admin { div.actions { (button("Merge a duplicate", "merge").quiet()) (button("Erase", "erase").quiet().danger()) } }
    };
    let badges = html! {
        (status_badge(member.membership.status))
        @if is_admin { " " (ui::badge(Tone::Info, "Admin")) }
        @if member.is_minor() { " " (ui::badge(Tone::Neutral, "Minor")) }
    };
    let chosen = [("member", id.as_str())];
    let actions = html! {
        (write_button(admin, "Write a message", &chosen).quiet())
        (ui::link_button("Ask for a waiver", &admin.url(&with_query("/dashboard/messages/waivers", &chosen))).quiet())
        (button("Edit", "edit"))
    };
    Ok(admin.page(&member.name, body).lead(badges).back("Members", &admin.url(MEMBERS)).actions(actions))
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
        let signatures = admin.url(&with_query("/dashboard/settings/waiver", &[("member", &member.id)]));
        html! { a href=(signatures) { (tense) (ui::date(waiver.valid_until)) } }
    });
    ui::facts([
        ("Email", text(&member.email)),
        ("Groups", groups),
        ("Joined", ui::date(member.joined)),
        ("Last check-in", member.last_checkin.map(|time| ui::time(time, admin.reader.zone())).unwrap_or_default()),
        ("Waiver", waiver.unwrap_or_default()),
        ("USA Fencing id", text(&member.usa_fencing_id)),
        ("Record ending", html! { code { (Person::record_ending(&member.id)) } }),
    ])
}

fn private(details: &Details) -> Markup {
    let fixed = [
        ("Phone", text(&details.phone)),
        (
            "Birthday",
            details
                .birthday
                .map(|born| born.day().map_or_else(|| html! { "In " (born.year()) }, ui::date))
                .unwrap_or_default(),
        ),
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
