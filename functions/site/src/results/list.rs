//! Members' places, newest first.

use jiff::civil::Date;
use maud::{Render, html};
use serde::Deserialize;
use shared::base::text;
use shared::club::members::Who;
use shared::club::results::results_list::{ResultView, ResultsList};
use shared::engine::action::{self, Lookup, WindowInput};

use super::{Heading, PATH, by_hand, from_file, weapon_field};
use crate::members::member_path;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Page, Query, Result, with_query};

const ROWS: usize = 50;

#[derive(Deserialize)]
pub struct Filters {
    member: Option<String>,
    tournament: Option<String>,
    weapon: Option<String>,
    from: Option<Date>,
    offset: Option<usize>,
}

pub async fn show(admin: ClubAdmin, Query(filters): Query<Filters>) -> Result<Page> {
    let lookup = ResultsList {
        who: filters.member.clone().map(|id| Who::ids([id])).unwrap_or_default(),
        tournament: filters.tournament.clone(),
        weapon: filters.weapon.clone(),
        season: None,
        max_place: None,
        window: WindowInput { from: filters.from, to: None },
        page: action::Page { limit: Some(ROWS), offset: filters.offset },
    };
    let (found, member) = tokio::try_join!(lookup.run(&admin.reader), admin.filter_by(filters.member.as_deref()))?;
    let rows = found.results.iter().map(|result| {
        let correction = with_query(&heading_of(result).on(by_hand::PATH), &[("member", &result.member_id)]);
        [
            admin.link(&member_path(&result.member_id), &result.member_name),
            html! {
                span.nowrap {
                    @if result.place <= 3 { (ui::badge(Tone::Good, &result.place.to_string())) } @else { (result.place) }
                    @if let Some(size) = result.event_size { span.muted { " of " (size) } }
                }
            },
            html! { (result.tournament) span.hint { (result.event) } },
            ui::date(result.date),
            result.rating.as_deref().unwrap_or_default().render(),
            ui::link_button("Correct", &admin.url(&correction)).small().render(),
        ]
    });
    let body = html! {
        (crate::reports::tabs(&admin))
        (admin.search_form(PATH, html! {
            (member)
            (ui::field("Tournament or event", "tournament").kind("search").maybe(filters.tournament.as_ref()))
            (weapon_field("Any", filters.weapon.as_ref()))
            (ui::field("Since", "from").kind("date").maybe(filters.from))
            (ui::button("Search").quiet())
        }))
        (ui::table(&["Member", "Place", "Event", "Date", "Rating earned", ""], rows).empty("No results to show."))
        (ui::pager(&admin.here(), found.page, ROWS))
    };
    let lead = html! {
        (text::count(found.page.total, "result")) @if let Some(from) = found.from { " since " (ui::date(from)) } "."
    };
    let record = with_query(by_hand::PATH, &[("member", filters.member.as_deref().unwrap_or_default())]);
    let actions = html! {
        (ui::link_button("Record from a file", &admin.url(from_file::PATH)).quiet())
        (ui::link_button("Record a result", &admin.url(&record)))
    };
    Ok(admin.page("Results", body).lead(lead).actions(actions))
}

pub(super) fn heading_of(result: &ResultView) -> Heading {
    Heading {
        tournament: Some(result.tournament.clone()),
        event: Some(result.event.clone()),
        date: Some(result.date),
        weapon: result.weapon.map(|weapon| weapon.name().to_owned()),
    }
}
