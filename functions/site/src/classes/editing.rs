//! Adding a class, and changing or cancelling its sessions.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::club::classes::class_cancel::ClassCancel;
use shared::club::classes::class_create::{ClassCreate, Repeat};
use shared::club::classes::class_update::ClassUpdate;
use shared::club::classes::{Choice, MAX_BOOKINGS, MAX_MINUTES, MAX_NAME_LENGTH, MAX_ROOM_LENGTH, Scope, times};

use super::{SCHEDULE, path_of};
use crate::shell::{ClubAdmin, Form, Page, Result, ui};

const NEW: &str = "/dashboard/schedule/new";
const MAX_REASON_LENGTH: usize = 500;

/// The fields of all three forms.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    name: String,
    start: String,
    minutes: Option<u16>,
    capacity: Option<usize>,
    coach: String,
    room: String,
    until: Option<Date>,
    following: bool,
    notify: bool,
    reason: Option<String>,
}

impl Fields {
    async fn of(admin: &ClubAdmin, id: &str) -> Result<Self> {
        let (choice, roster) = tokio::try_join!(Choice::one(&admin.reader, id), admin.reader.roster())?;
        let session = choice.session();
        Ok(Self {
            name: session.class.name.clone(),
            start: session.setting.start.strftime("%Y-%m-%dT%H:%M").to_string(),
            minutes: Some(session.setting.minutes),
            capacity: choice.timetable.seats(&session).capacity,
            coach: session.setting.coach.as_ref().map_or("", |coach| roster.name_of(coach)).to_owned(),
            room: session.setting.room.unwrap_or_default(),
            notify: true,
            ..Self::default()
        })
    }

    /// The bounds that an action's schema sets for keys.
    fn check(&self) -> shared::Result<()> {
        if self.minutes.is_some_and(|minutes| !(1..=MAX_MINUTES).contains(&minutes)) {
            return Err(Error::invalid(format!("Give a length of 1 to {MAX_MINUTES} minutes.")));
        }
        if self.capacity.is_some_and(|seats| !(1..=MAX_BOOKINGS).contains(&seats)) {
            return Err(Error::invalid(format!("Give 1 to {MAX_BOOKINGS} seats.")));
        }
        Ok(())
    }

    fn reason(&self) -> shared::Result<Option<String>> {
        self.reason.as_deref().map(|reason| shared::base::text::line("reason", reason, MAX_REASON_LENGTH)).transpose()
    }

    fn scope(&self) -> Option<Scope> {
        self.following.then_some(Scope::Following)
    }

    fn setting_controls(&self) -> Markup {
        html! {
            (ui::field("Name", "name").value(&self.name).max_length(MAX_NAME_LENGTH).required())
            div.row {
                (ui::field("Starts", "start").kind("datetime-local").value(&self.start).required())
                (ui::field("Minutes", "minutes").kind("numeric").maybe(self.minutes).required())
                (ui::field("Seats", "capacity").kind("numeric").maybe(self.capacity))
            }
            div.row {
                (ui::field("Coach", "coach").value(&self.coach).hint("A member's whole name."))
                (ui::field("Room", "room").value(&self.room).max_length(MAX_ROOM_LENGTH))
            }
        }
    }

    fn reach_controls(&self) -> Markup {
        html! {
            (ui::checkbox("Also every later session of this class", "following", "true", self.following))
            (ui::checkbox("Email those who are booked or waiting", "notify", "true", self.notify))
            (ui::field("Reason, for the email", "reason").maybe(self.reason.as_ref()).max_length(MAX_REASON_LENGTH))
        }
    }
}

pub(super) async fn new(admin: ClubAdmin) -> Page {
    new_page(&admin, &Fields { minutes: Some(60), ..Fields::default() })
}

fn new_page(admin: &ClubAdmin, fields: &Fields) -> Page {
    let controls = html! {
        (fields.setting_controls())
        (ui::field("Repeat weekly until", "until").kind("date").maybe(fields.until).hint("Leave empty for one session."))
        (ui::button("Preview"))
    };
    let body = html! { div.narrow { (ui::card("", admin.form(NEW, controls))) } };
    admin
        .page("Add a class", body)
        .lead(format!("Times are in {}.", admin.tenant().zone))
        .back("Schedule", &admin.url(SCHEDULE))
}

pub(super) async fn create(admin: ClubAdmin, form: Form<Fields>) -> Response {
    let change = ClassCreate {
        name: form.name.clone(),
        start: form.start.clone(),
        minutes: form.minutes,
        repeat: form.until.map(|until| Repeat { until: Some(until.min(times::ALL_DATES.to)), ..Repeat::default() }),
        capacity: form.capacity,
        coach: Some(form.coach.clone()),
        room: Some(form.room.clone()),
    };
    let week = format!("{SCHEDULE}?week={}", form.start.parse().unwrap_or(admin.reader.today()));
    let attempt = async {
        form.check()?;
        admin.confirm_then(&form, &change, &week, "The class is added.").await
    };
    attempt.await.unwrap_or_else(|error: Error| new_page(&admin, &form).error(&error).into_response())
}

pub(super) async fn edit(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    Ok(edit_page(&admin, &id, &Fields::of(&admin, &id).await?))
}

fn edit_page(admin: &ClubAdmin, id: &str, fields: &Fields) -> Page {
    let path = path_of(id);
    let change = html! { (fields.setting_controls()) (fields.reach_controls()) (ui::button("Preview the change")) };
    let cancel = html! { (fields.reach_controls()) (ui::button("Preview the cancellation").quiet().danger()) };
    let body = html! { div.stack.narrow {
        (ui::card("Change", admin.form(&format!("{path}/edit"), change)))
        (ui::card("Cancel", admin.form(&format!("{path}/cancel"), cancel)))
    } };
    admin.page("Change or cancel a session", body).back("Session", &admin.url(&path))
}

pub(super) async fn update(admin: ClubAdmin, Path(id): Path<String>, form: Form<Fields>) -> Result<Response> {
    let old = Fields::of(&admin, &id).await?;
    // Only what was altered, so that later sessions keep their own coach or room.
    let altered = |new: &String, old: &String| (new != old).then(|| new.clone());
    let attempt = async {
        form.check()?;
        if form.capacity.is_none() && old.capacity.is_some() {
            return Err(Error::invalid("A limit on seats can be raised but not taken away. Give a number."));
        }
        let change = ClassUpdate {
            session: id.clone(),
            scope: form.scope(),
            start: altered(&form.start, &old.start),
            minutes: form.minutes.filter(|_| form.minutes != old.minutes),
            coach: altered(&form.coach, &old.coach),
            room: altered(&form.room, &old.room),
            capacity: form.capacity.filter(|_| form.capacity != old.capacity),
            rename_to: altered(&form.name, &old.name),
            notify: Some(form.notify),
            reason: form.reason()?,
        };
        admin.confirm_then(&form, &change, &path_of(&id), "The change is saved.").await
    };
    Ok(attempt.await.unwrap_or_else(|error| edit_page(&admin, &id, &form).error(&error).into_response()))
}

pub(super) async fn cancel(admin: ClubAdmin, Path(id): Path<String>, form: Form<Fields>) -> Result<Response> {
    let change =
        ClassCancel { session: id.clone(), scope: form.scope(), notify: Some(form.notify), reason: form.reason()? };
    Ok(admin.confirm_then(&form, &change, &path_of(&id), "Cancelled.").await?)
}
