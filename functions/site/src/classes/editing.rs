//! Adding a class, and changing, cancelling or restoring its sessions.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::Error;
use shared::club::classes::class_cancel::ClassCancel;
use shared::club::classes::class_create::{ClassCreate, Repeat};
use shared::club::classes::class_restore::ClassRestore;
use shared::club::classes::class_update::ClassUpdate;
use shared::club::classes::{
    Choice, Day, MAX_BOOKINGS, MAX_MINUTES, MAX_NAME_LENGTH, MAX_ROOM_LENGTH, Scope, Session, times,
};
use shared::club::roster::Roster;

use super::{SCHEDULE, path_of};
use crate::shell::{ClubAdmin, Form, Page, Person, Result, ui};

const NEW: &str = "/dashboard/schedule/new";
const MAX_REASON_LENGTH: usize = 500;
const DATES_TO_SKIP: usize = 6;
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The fields of all these forms.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    name: String,
    start: String,
    minutes: Option<u16>,
    capacity: Option<usize>,
    coach: String,
    room: String,
    days: Vec<Day>,
    until: Option<Date>,
    /// Blank ones too.
    skip: Vec<String>,
    following: bool,
    notify: bool,
    reason: Option<String>,
}

impl Fields {
    async fn of(admin: &ClubAdmin, id: &str) -> Result<Self> {
        let choice = Choice::one(&admin.reader, id).await?;
        let session = choice.session();
        Ok(Self {
            name: session.class.name.clone(),
            start: session.setting.start.strftime("%Y-%m-%dT%H:%M").to_string(),
            minutes: Some(session.setting.minutes),
            capacity: choice.timetable.seats(&session).capacity,
            coach: session.setting.coach.as_deref().unwrap_or_default().to_owned(),
            room: session.setting.room.unwrap_or_default(),
            notify: true,
            ..Self::default()
        })
    }

    /// The bounds that an action's schema sets for keys.
    fn check(&self) -> shared::Result<()> {
        if self.minutes.is_some_and(|minutes| !(1..=MAX_MINUTES).contains(&minutes)) {
            return Err(Error::invalid(format!("Give a length of 1 to {MAX_MINUTES} minutes.")).at("minutes"));
        }
        if self.capacity.is_some_and(|seats| !(1..=MAX_BOOKINGS).contains(&seats)) {
            return Err(Error::invalid(format!("Give 1 to {MAX_BOOKINGS} seats.")).at("capacity"));
        }
        Ok(())
    }

    fn reason(&self) -> shared::Result<Option<String>> {
        let reason = self.reason.as_deref().unwrap_or_default();
        shared::base::text::optional_line("reason", reason, MAX_REASON_LENGTH).map_err(|error| error.at("reason"))
    }

    /// `None` for a single session.
    fn repeat(&self) -> shared::Result<Option<Repeat>> {
        let unreadable = |_| Error::invalid("Write each date to skip as a date, such as 2027-03-30.").at("skip");
        let skip = self.skip.iter().filter(|date| !date.is_empty()).map(|date| date.parse().map_err(unreadable));
        let skip = skip.collect::<shared::Result<Vec<Date>>>()?;
        if self.days.is_empty() && self.until.is_none() {
            let unused = Error::invalid("Only a class that repeats can skip dates. Choose its weekdays.").at("days");
            return if skip.is_empty() { Ok(None) } else { Err(unused) };
        }
        Ok(Some(Repeat {
            days: self.days.clone(),
            until: self.until.map(|until| until.min(times::ALL_DATES.to)),
            skip,
        }))
    }

    fn scope(&self) -> Option<Scope> {
        self.following.then_some(Scope::Following)
    }

    fn setting_controls(&self, admin: &ClubAdmin, roster: &Roster) -> Markup {
        let coach = roster.member(&self.coach).map(|coach| Person::member(coach, roster));
        html! {
            (ui::field("Name", "name").value(&self.name).max_length(MAX_NAME_LENGTH).argument("rename_to").required())
            (ui::field("Starts", "start").kind("datetime-local").value(&self.start).required())
            div.row {
                (ui::field("Minutes", "minutes").kind("numeric").maybe(self.minutes).required())
                (ui::field("Seats", "capacity").kind("numeric").maybe(self.capacity))
                (ui::field("Room", "room").value(&self.room).max_length(MAX_ROOM_LENGTH))
            }
            (admin.picker("Coach", "coach").chosen(coach).or_nobody("No coach"))
        }
    }

    fn reach_controls(&self, later: &str) -> Markup {
        html! {
            (ui::checkbox(later, "following", "true", self.following))
            (ui::checkbox("Email those who are booked or waiting", "notify", "true", self.notify))
            (ui::field("Reason, for the email", "reason").maybe(self.reason.as_ref()).max_length(MAX_REASON_LENGTH))
        }
    }
}

pub(super) async fn new(admin: ClubAdmin) -> Result<Page> {
    let fields = Fields { minutes: Some(60), ..Fields::default() };
    let controls = html! {
        (fields.setting_controls(&admin, admin.reader.roster().await?))
        (ui::fieldset("Repeats every", html! {
            div.weekdays { @for day in WEEKDAYS { (ui::checkbox(day, "days", &day[..3].to_lowercase(), false)) } }
            p.hint { "Leave these and the last date empty for one session." }
        }))
        (ui::field("Last date", "until").kind("date").argument("repeat").hint("Without one, it repeats for 52 weeks."))
        (ui::disclosure("Skip holidays", html! {
            div.row { @for number in 1..=DATES_TO_SKIP { (ui::field(&format!("Holiday {number}"), "skip").kind("date")) } }
        }))
        (ui::button("Preview"))
    };
    let body = html! { div.narrow { (ui::card("", admin.form(NEW, controls))) } };
    Ok(admin
        .page("Add a class", body)
        .lead(format!("Times are in {}.", admin.tenant().zone))
        .back("Schedule", &admin.url(SCHEDULE)))
}

pub(super) async fn create(admin: ClubAdmin, form: Form<Fields>) -> Result<Response> {
    form.check()?;
    let change = ClassCreate {
        name: form.name.clone(),
        start: form.start.clone(),
        minutes: form.minutes,
        repeat: form.repeat()?,
        capacity: form.capacity,
        coach: Some(form.coach.clone()),
        room: Some(form.room.clone()),
    };
    let week = format!("{SCHEDULE}?week={}", form.start.parse().unwrap_or(admin.reader.today()));
    admin.confirm_then(&form, &change, &week, "The class is added.").await
}

pub(super) async fn edit(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let fields = Fields::of(&admin, &id).await?;
    let path = path_of(&id);
    let roster = admin.reader.roster().await?;
    let reach = fields.reach_controls("Also every later session of this class");
    let change = html! { (fields.setting_controls(&admin, roster)) (reach) (ui::button("Preview the change")) };
    let cancel = html! { (reach) (ui::button("Preview the cancellation").quiet().danger()) };
    let body = html! { div.stack.narrow {
        (ui::card("Change the session", admin.form(&format!("{path}/edit"), change)))
        (ui::card("Cancel the session", admin.form(&format!("{path}/cancel"), cancel)))
    } };
    Ok(admin.page("Change or cancel a session", body).back("Session", &admin.url(&path)))
}

pub(super) async fn update(admin: ClubAdmin, Path(id): Path<String>, form: Form<Fields>) -> Result<Response> {
    let old = Fields::of(&admin, &id).await?;
    // Only what was altered, so that later sessions keep their own coach or room.
    let altered = |new: &String, old: &String| (new != old).then(|| new.clone());
    form.check()?;
    if form.capacity.is_none() && old.capacity.is_some() {
        return Err(Error::invalid("A limit on seats can be raised but not taken away. Give a number.")
            .at("capacity")
            .into());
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
        ..ClassUpdate::default()
    };
    admin.confirm_then(&form, &change, &path_of(&id), "The change is saved.").await
}

pub(super) async fn cancel(admin: ClubAdmin, Path(id): Path<String>, form: Form<Fields>) -> Result<Response> {
    let change =
        ClassCancel { session: id.clone(), scope: form.scope(), notify: Some(form.notify), reason: form.reason()? };
    admin.confirm_then(&form, &change, &path_of(&id), "Cancelled.").await
}

pub(super) fn restore_form(admin: &ClubAdmin, session: &Session) -> Markup {
    let reach = Fields { notify: true, ..Fields::default() }.reach_controls("Also every later one that is cancelled");
    admin.form(&format!("{}/restore", path_of(&session.id())), html! { (reach) (ui::button("Restore")) })
}

pub(super) async fn restore(admin: ClubAdmin, Path(id): Path<String>, form: Form<Fields>) -> Result<Response> {
    let scope = form.scope().unwrap_or_default();
    let change = ClassRestore { session: id.clone(), scope, notify: form.notify, reason: form.reason()? };
    admin.confirm_then(&form, &change, &path_of(&id), "It is back on.").await
}
