//! The check-in screen, for a phone at the door.
//!
//! A row keeps its place and its height whether or not its member is here, and "Take back" is never where "Check in"
//! was. So a second tap on one spot does nothing.

use std::collections::{BTreeSet, HashMap};

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::dates;
use shared::base::id::MemberId;
use shared::club::classes::checkin_remove::CheckinRemove;
use shared::club::classes::checkins_record::CheckinsRecord;
use shared::club::classes::walk_in::WalkIn;
use shared::club::classes::{BookingStatus, Choice, Session};
use shared::club::members::member_save::MAX_NAME_LENGTH;
use shared::club::members::{Match, Who};
use shared::club::roster::{Listed, Roster};

use super::path_of;
use super::session::present;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Form, Namesakes, Page, Query, Result, with_query};

const FOUND_SHOWN: usize = 20;
/// In each list. The search finds the rest.
const LISTED: usize = 200;

#[derive(Deserialize)]
pub(super) struct View {
    #[serde(default)]
    q: String,
    /// Whose row was tapped last. It stays, even if they are neither booked nor here.
    last: Option<MemberId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    In,
    Out,
}

#[derive(Deserialize)]
pub(super) struct Tap {
    member: String,
    direction: Direction,
}

#[derive(Deserialize)]
pub(super) struct Newcomer {
    name: String,
    #[serde(default)]
    email: String,
    birthday: Option<Date>,
}

/// What the rows are drawn from.
struct Door<'a> {
    admin: &'a ClubAdmin,
    roster: &'a Roster,
    session: &'a Session<'a>,
    action: String,
    present: BTreeSet<MemberId>,
    bookings: HashMap<&'a MemberId, BookingStatus>,
}

pub(super) async fn show(admin: ClubAdmin, Path(id): Path<String>, Query(view): Query<View>) -> Result<Page> {
    let club = &admin.reader;
    let (choice, roster) = tokio::try_join!(Choice::one(club, &id), club.roster())?;
    let session = choice.session();
    let path = door_of(&session.id());
    let query = view.q.trim();
    let bookings = choice.timetable.bookings(&session).map(|(member, status, _)| (member, status));
    let door = Door {
        admin: &admin,
        roster,
        session: &session,
        action: with_query(&path, &[("q", query)]),
        present: present(club, &session).await?,
        bookings: bookings.filter(|(_, status)| *status != BookingStatus::Cancelled).collect(),
    };
    let expected = door.members(door.bookings.keys().copied());
    let others = door.members(door.present.iter().chain(&view.last).filter(|id| !door.bookings.contains_key(id)));
    let search = html! { (ui::field("Find a member", "q").kind("search").value(query)) (ui::button("Search").quiet()) };
    let lists = if session.setting.cancelled {
        html! {
            (ui::notice(Tone::Warning, "This session is cancelled, so nobody can check in."))
            @if !others.is_empty() { (door.list("Checked in before that", &others, LISTED, "")) }
        }
    } else if session.date() > club.today() {
        ui::notice(Tone::Info, "Check-in opens on the day of the session.")
    } else if query.is_empty() {
        html! {
            (admin.search_form(&path, search))
            (door.list(&format!("Expected ({})", expected.len()), &expected, LISTED, "Nobody is booked."))
            @if !others.is_empty() { (door.list("Drop-ins", &others, LISTED, "")) }
            (ui::card("", ui::disclosure("Add a walk-in", door.walk_in_form(""))))
        }
    } else {
        let found = Match { query: Some(query.to_owned()), ..Match::default() }.members(club).await?;
        html! {
            (admin.search_form(&path, search))
            (door.list("Found", &found, FOUND_SHOWN, "Nobody by that name."))
            (ui::link_button("Back to the list", &admin.url(&path)).quiet())
            (ui::card("Someone new? Add a walk-in", door.walk_in_form(query)))
        }
    };
    let body = html! { div.door.stack.narrow {
        p.tally role="status" { span { (door.present.len()) } " here" }
        (lists)
    } };
    let page = admin.page(format!("Check in: {}", session.class.name), body);
    Ok(page.lead(dates::moment(session.setting.start)).back("Session", &admin.url(&path_of(&session.id()))))
}

impl<'a> Door<'a> {
    /// In the order of their names.
    fn members<'i>(&self, ids: impl Iterator<Item = &'i MemberId>) -> Vec<&'a Listed> {
        Vec::from_iter(ids.filter_map(|id| self.roster.member(id)).collect::<BTreeSet<_>>())
    }

    fn list(&self, title: &str, members: &[&Listed], most: usize, when_empty: &str) -> Markup {
        let shown = &members[..members.len().min(most)];
        let namesakes = Namesakes::among(self.roster, shown.iter().copied());
        let rows = html! {
            @if members.is_empty() { (ui::empty(when_empty)) } @else {
                ul.lines { @for member in shown { (self.row(member, &namesakes)) } }
            }
            @if members.len() > most { p.muted { (members.len() - most) " more. Search by name to find them." } }
        };
        ui::card(title, rows)
    }

    fn row(&self, member: &Listed, namesakes: &Namesakes) -> Markup {
        let is_present = self.present.contains(&member.id);
        let status = member.membership.status;
        let name_id = format!("name-{}", member.id);
        let fields = html! {
            (ui::hidden("member", &member.id))
            div.who {
                div #(name_id) { strong { (member.name) } (namesakes.hint(&member.id)) }
                div.actions {
                    @match self.bookings.get(&member.id) {
                        Some(BookingStatus::Waiting) => (ui::badge(Tone::Warning, "On the waitlist")),
                        Some(_) => span.muted { "Booked" },
                        None => span.muted { "Not booked" },
                    }
                    @if !member.has_waiver_on(self.session.date()) { (ui::badge(Tone::Bad, "No waiver")) }
                    @if !status.is_current() { (ui::badge(Tone::Neutral, status.name())) }
                }
            }
            @if is_present {
                span.mark { "Here" }
                button.link name="direction" value="out" aria-describedby=(name_id) { "Take back" }
            } @else if !self.session.setting.cancelled {
                button.button name="direction" value="in" aria-describedby=(name_id) { "Check in" }
            }
        };
        html! { li #(row_of(&member.id)) .here[is_present] tabindex="-1" { (self.admin.form(&self.action, fields)) } }
    }

    fn walk_in_form(&self, name: &str) -> Markup {
        let fields = html! {
            (ui::field("Name", "name").suggest(name).max_length(MAX_NAME_LENGTH).required())
            div.row {
                (ui::field("Email", "email").kind("email").hint("Optional."))
                (ui::field("Birthday", "birthday").kind("date").hint("Give it for anyone under 18."))
            }
            (ui::button("Add and check in").quiet())
        };
        self.admin.form(&format!("{}/walk-in", door_of(&self.session.id())), fields)
    }
}

pub(super) async fn tap(
    admin: ClubAdmin,
    Path(id): Path<String>,
    Query(view): Query<View>,
    form: Form<Tap>,
) -> Result<Response> {
    let member = admin.reader.roster().await?.find_member(&form.member)?.id.to_string();
    let session = id.clone();
    match form.direction {
        Direction::In => {
            admin.apply(&CheckinsRecord { session: Some(session), date: None, who: Who::ids([&member]) }).await?
        }
        Direction::Out => admin.apply(&CheckinRemove { session, member: member.clone() }).await?,
    };
    Ok(back_to_row(&admin, &id, &view.q, &member))
}

/// Asks first, since the preview warns of look-alikes.
pub(super) async fn walk_in(admin: ClubAdmin, Path(id): Path<String>, form: Form<Newcomer>) -> Result<Response> {
    let change =
        WalkIn { session: id.clone(), name: form.name.clone(), email: form.email.clone(), birthday: form.birthday };
    let step = admin.confirm(&form, &change).await?;
    Ok(step.answer(|added| back_to_row(&admin, &id, "", added.result.as_str().unwrap_or_default())))
}

/// The row itself says what happened. A notice above it would move the list.
fn back_to_row(admin: &ClubAdmin, session: &str, query: &str, member: &str) -> Response {
    let row = format!("{}#{}", door_of(session), row_of(member));
    admin.redirect(&with_query(&row, &[("q", query), ("last", member)]), "")
}

fn door_of(session: &str) -> String {
    format!("{}/door", path_of(session))
}

fn row_of(member: &str) -> String {
    format!("row-{member}")
}
