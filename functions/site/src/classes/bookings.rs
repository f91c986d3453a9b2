//! Booking people and groups into a session or a series, and taking them out.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::base::dates;
use shared::base::error::At;
use shared::base::id::MemberId;
use shared::club::classes::bookings_add::BookingsAdd;
use shared::club::classes::bookings_cancel::BookingsCancel;
use shared::club::classes::{Session, times};
use shared::club::groups;
use shared::club::members::Who;
use shared::club::roster::Roster;

use super::path_of;
use crate::shell::{ClubAdmin, Form, Result, picked, ui};

#[derive(Deserialize)]
pub(super) struct Booking {
    #[serde(default)]
    member: Vec<String>,
    group: Option<String>,
    until: Option<Date>,
}

#[derive(Deserialize)]
pub(super) struct Release {
    member: String,
    #[serde(default)]
    following: bool,
}

impl Booking {
    /// Those who were picked come first, so they get seats before the group does.
    fn members(&self, roster: &Roster) -> shared::Result<Vec<MemberId>> {
        let is_only_a_group = self.member.is_empty() && self.group.is_some();
        let mut members = if is_only_a_group { Vec::new() } else { picked(roster, "member", &self.member)? };
        if let Some(given) = &self.group {
            let group = roster.find_group(given).at("group")?;
            let in_group = roster.members().filter(|member| member.groups.contains(&group.id));
            members.extend(in_group.filter(|member| !member.membership.status.has_left()).map(|member| &member.value));
            if members.is_empty() {
                return Err(Error::invalid(format!("{} has no members to book.", group.name)).at("group"));
            }
        }
        Ok(members.into_iter().map(|member| member.id.clone()).collect())
    }
}

pub(super) fn form(admin: &ClubAdmin, session: &Session, roster: &Roster) -> Markup {
    let groups = groups::by_name(roster).into_iter().map(|group| (group.id.as_str(), group.name.as_str()));
    let group = ui::select("A whole group", "group", [("", "None")].into_iter().chain(groups));
    let fields = html! {
        (admin.picker("Members to book", "member").several())
        (group.hint("Without those who have left the club."))
        @if let Some(last) = session.last_to_follow() {
            @let hint = format!("Leave empty for this session only. The last is on {}.", dates::day(last));
            (ui::field("Every session until", "until").kind("date").hint(hint))
        }
        (ui::button("Book"))
    };
    admin.form(&format!("{}/book", path_of(&session.id())), fields)
}

pub(super) fn release_form(admin: &ClubAdmin, session: &Session, member: &MemberId, is_in_series: bool) -> Markup {
    let fields = html! {
        (ui::hidden("member", member))
        div.actions {
            (ui::button("Remove").small())
            @if is_in_series { (ui::button("Remove from the rest").sends("following", "true").small()) }
        }
    };
    admin.form(&format!("{}/release", path_of(&session.id())), fields)
}

pub(super) async fn book(admin: ClubAdmin, Path(id): Path<String>, form: Form<Booking>) -> Result<Response> {
    let who = Who::ids(form.members(admin.reader.roster().await?)?);
    let change = BookingsAdd { session: id.clone(), who, until: form.until };
    admin.confirm_then(&form, &change, &path_of(&id), "Saved.").await
}

pub(super) async fn release(admin: ClubAdmin, Path(id): Path<String>, form: Form<Release>) -> Result<Response> {
    let until = form.following.then_some(times::ALL_DATES.to);
    let change = BookingsCancel { session: id.clone(), who: Who::ids([&form.member]), until };
    let done =
        if form.following { "They are out of this session and the later ones." } else { "The booking is cancelled." };
    admin.confirm_then(&form, &change, &path_of(&id), done).await
}
