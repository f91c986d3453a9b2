//! Tournament results.

mod by_hand;
mod from_file;
mod list;

use axum::Router;
use axum::routing::{get, post};
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::club::results::results_record::ResultsRecord;

use crate::Site;
use crate::shell::ui;

pub(crate) const PATH: &str = "/dashboard/results";
const WEAPONS: [(&str, &str); 3] = [("foil", "Foil"), ("epee", "Épée"), ("sabre", "Sabre")];

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route(PATH, get(list::show))
        .route(by_hand::PATH, get(by_hand::show).post(by_hand::record))
        .route(by_hand::REMOVE, post(by_hand::remove))
        .route(from_file::PATH, get(from_file::show).post(from_file::record))
        .route(from_file::UPLOAD, post(from_file::upload))
}

/// What an event is known by, in a form or in a link.
#[derive(Clone, Default, Deserialize)]
struct Heading {
    tournament: Option<String>,
    event: Option<String>,
    date: Option<Date>,
    weapon: Option<String>,
}

impl Heading {
    fn fields(&self, are_required: bool) -> Markup {
        let needed = |field: ui::Field| if are_required { field.required() } else { field };
        html! {
            div.row {
                (needed(ui::field("Tournament", "tournament").maybe(self.tournament.as_ref())))
                (needed(ui::field("Event", "event").maybe(self.event.as_ref()).hint("Such as Y12 Women’s Foil.")))
            }
            div.row {
                (needed(ui::field("Date", "date").kind("date").maybe(self.date)))
                (weapon_field("As the event’s name says", self.weapon.as_ref()))
            }
        }
    }

    /// Each parameter, and its value or nothing.
    fn parameters(&self) -> [(&'static str, String); 4] {
        let Self { tournament, event, date, weapon } = self.clone();
        [("tournament", tournament), ("event", event), ("date", date.map(|date| date.to_string())), ("weapon", weapon)]
            .map(|(name, value)| (name, value.unwrap_or_default()))
    }

    fn on(&self, path: &str) -> String {
        crate::shell::with_query(path, &self.parameters().each_ref().map(|(name, value)| (*name, value.as_str())))
    }

    fn change(&self) -> ResultsRecord {
        let Self { tournament, event, date, weapon } = self.clone();
        ResultsRecord { tournament, event, date, weapon, ..ResultsRecord::default() }
    }
}

fn weapon_field(unsaid: &str, chosen: Option<&String>) -> ui::Field {
    ui::select("Weapon", "weapon", [("", unsaid)].into_iter().chain(WEAPONS)).maybe(chosen)
}
