//! Recording, correcting or removing one member's place.

use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::Error;
use shared::base::text;
use shared::club::members::Who;
use shared::club::results::results_list::{ResultView, ResultsList};
use shared::club::results::results_record::{MAX_PLACE, MAX_RATING_LENGTH, ResultRow, ResultsRecord};
use shared::engine::action::{self, Lookup, Reader, WindowInput};

use super::Heading;
use super::list::heading_of;
use crate::shell::{ClubAdmin, Form, Page, Person, Query, Result, ui};

pub const PATH: &str = "/dashboard/results/new";
pub const REMOVE: &str = "/dashboard/results/remove";

#[derive(Deserialize)]
pub struct Fencer {
    member: Option<String>,
}

#[derive(Deserialize)]
pub struct Placed {
    member: String,
    place: u32,
    rating: Option<String>,
}

pub(super) async fn show(
    admin: ClubAdmin,
    Query(heading): Query<Heading>,
    Query(fencer): Query<Fencer>,
) -> Result<Page> {
    let (roster, results) = tokio::try_join!(admin.reader.roster(), results_of(&admin.reader, &heading))?;
    let member = fencer.member.map(|given| roster.find_member(&given)).transpose()?;
    let stored = results.iter().find(|result| member.is_some_and(|member| member.id == result.member_id));
    let place = html! {
        div.row {
            (ui::field("Place", "place").kind("numeric").maybe(stored.map(|result| result.place)).required())
            (ui::field("Rating earned", "rating").maybe(stored.and_then(|result| result.rating.as_ref()))
                .max_length(MAX_RATING_LENGTH).hint("If any, such as D2027."))
        }
        div.actions { (ui::button("Preview")) }
    };
    let back = admin.url(super::PATH);
    if let Some(result) = stored {
        let about = html! {
            @for (name, value) in heading.parameters() { (ui::hidden(name, &value)) }
            (ui::hidden("member", &result.member_id))
        };
        let body = html! {
            section.card.narrow { (admin.form(PATH, html! { (about) (place) })) }
            (admin.form(REMOVE, html! { (about) (ui::button("Remove this result").quiet().danger()) }))
        };
        let lead =
            html! { (result.member_name) " in " (result.event) ", " (result.tournament) ", " (ui::date(result.date)) };
        return Ok(admin.page("Correct a result", body).lead(lead).back("Results", &back));
    }
    let picker = admin.picker("Member", "member").chosen(member.map(|member| Person::member(member, roster)));
    let rows = results.iter().map(|result| [html! { (result.member_name) }, html! { (result.place) }]);
    let body = html! {
        section.card.narrow { (admin.form(PATH, html! { (heading.fields(true)) (picker.argument("rows")) (place) })) }
        @if !results.is_empty() {
            section.card.narrow { h2 { "On record for this event" } (ui::table(&["Member", "Place"], rows).numeric(&[1])) }
        }
    };
    Ok(admin.page("Record a result", body).back("Results", &back))
}

pub(super) async fn record(admin: ClubAdmin, heading: Form<Heading>, form: Form<Placed>) -> Result<Response> {
    if !(1..=MAX_PLACE).contains(&form.place) {
        return Err(Error::invalid(format!("A place is from 1 to {MAX_PLACE}.")).at("place").into());
    }
    let member = admin.reader.roster().await?.find_member(&form.member).map_err(|error| error.at("member"))?;
    let rating = text::optional_line("rating", form.rating.as_deref().unwrap_or_default(), MAX_RATING_LENGTH);
    let row = row(&member.id, form.place, rating.map_err(|error| error.at("rating"))?);
    let change = ResultsRecord { rows: Some(vec![row]), ..heading.change() };
    admin.confirm_then(&form, &change, &heading.on(PATH), "Recorded. You can add another for the same event.").await
}

/// Records the event again, without them.
pub(super) async fn remove(admin: ClubAdmin, heading: Form<Heading>, form: Form<Fencer>) -> Result<Response> {
    let results = results_of(&admin.reader, &heading).await?;
    let others = results.iter().filter(|result| form.member.as_deref() != Some(&result.member_id));
    let rows = Vec::from_iter(others.map(|result| row(&result.member_id, result.place, result.rating.clone())));
    if rows.len() == results.len() {
        return Err(Error::not_found("That result is no longer on record.").into());
    }
    let change = ResultsRecord { rows: Some(rows), replace: Some(true), ..heading.change() };
    admin.confirm_then(&form, &change, super::PATH, "Removed.").await
}

fn row(member: &str, place: u32, rating: Option<String>) -> ResultRow {
    ResultRow { member_id: Some(member.to_owned()), place, rating, ..ResultRow::default() }
}

async fn results_of(club: &Reader, heading: &Heading) -> shared::Result<Vec<ResultView>> {
    if heading.date.is_none() {
        return Ok(Vec::new());
    }
    let lookup = ResultsList {
        who: Who::default(),
        tournament: None,
        weapon: heading.weapon.clone(),
        season: None,
        max_place: None,
        window: WindowInput { from: heading.date, to: heading.date },
        page: action::Page { limit: Some(usize::MAX), offset: None },
    };
    let mut results = lookup.run(club).await?.results;
    results.retain(|result| {
        let Heading { tournament, event, .. } = heading_of(result);
        tournament == heading.tournament && event == heading.event
    });
    Ok(results)
}
