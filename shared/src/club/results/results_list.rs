use jiff::ToSpan;
use jiff::civil::{Date, date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, Weapon, weapon_argument};
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::members::Who;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};
use crate::platform::store::Range;
use crate::{Error, Result};

#[derive(Default, Deserialize, JsonSchema)]
pub struct ResultsList {
    #[serde(flatten)]
    pub who: Who,
    /// Part of the tournament's or event's name.
    pub tournament: Option<String>,
    /// foil, epee or sabre.
    pub weapon: Option<String>,
    /// August to July, such as 2026-2027.
    pub season: Option<String>,
    /// 3 gives the medals.
    #[schemars(range(min = 1))]
    pub max_place: Option<u32>,
    #[serde(flatten)]
    pub window: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    /// The dates covered; null where there is no bound.
    pub from: Option<Date>,
    pub to: Option<Date>,
    #[serde(flatten)]
    pub page: Paged,
    pub results: Vec<ResultView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResultView {
    pub member_id: MemberId,
    pub member_name: String,
    pub place: u32,
    pub event_size: Option<u32>,
    pub rating: Option<String>,
    pub tournament: String,
    pub event: String,
    pub weapon: Option<Weapon>,
    pub date: Date,
}

impl Lookup for ResultsList {
    const ABOUT: About = About::new("results_list", "List tournament results", Risk::Lookup, Permission::Look).description(
        "Lists members' tournament results, newest first. Without a season or dates it covers the last year, or all \
         years when members or a tournament are named.",
    ).brief("results", &["memberName", "place", "event", "date"]);
    type Output = Results;

    async fn run(self, club: &Reader) -> Result<Results> {
        let (weapon, (from, to)) = (weapon_argument(self.weapon.as_deref())?, self.dates(club)?);
        let bound = |date: Option<Date>| date.map(|date| date.to_string()).unwrap_or_default();
        let events = club.list::<Event>(Range::between(bound(from), bound(to)));
        let (roster, members, mut events) = tokio::try_join!(club.roster(), self.who.id_set(club), events)?;
        let words = text::fold(self.tournament.as_deref().unwrap_or_default());
        events.retain(|event| {
            let names = format!("{} {}", event.tournament, event.name);
            (weapon.is_none() || event.weapon == weapon) && text::has_words(&names, &words)
        });
        events.sort_by(|a, b| {
            (b.date, &a.tournament, &a.name, a.weapon).cmp(&(a.date, &b.tournament, &b.name, b.weapon))
        });

        let rows = events.iter().flat_map(|event| {
            let mut placings: Vec<_> = event.placings.iter().map(|(id, placing)| (event, id, placing)).collect();
            placings.retain(|(_, id, placing)| {
                members.as_ref().is_none_or(|members| members.contains(id))
                    && placing.place <= self.max_place.unwrap_or(u32::MAX)
            });
            placings.sort_by_key(|(_, id, placing)| (placing.place, roster.name_of(id)));
            placings
        });
        let (page, rows) = self.page.of(rows);
        let results = rows.into_iter().map(|(event, id, placing)| ResultView {
            member_id: id.to_owned(),
            member_name: roster.name_of(id).to_owned(),
            place: placing.place,
            event_size: event.size,
            rating: placing.rating.clone(),
            tournament: event.tournament.clone(),
            event: event.name.clone(),
            weapon: event.weapon,
            date: event.date,
        });
        Ok(Results { from, to, page, results: results.collect() })
    }
}

impl ResultsList {
    fn dates(&self, club: &Reader) -> Result<(Option<Date>, Option<Date>)> {
        let names_something = self.tournament.is_some() || self.who.is_given();
        let Window { from, to } = match (&self.season, self.window.from, self.window.to) {
            (Some(name), None, None) => season(name)?,
            (Some(_), ..) => return Err(Error::invalid("Give season or dates, not both.")),
            (None, Some(from), Some(to)) => Window::new(from, to)?,
            (None, None, None) if !names_something => return Ok((Some(club.today().saturating_sub(1.year())), None)),
            (None, from, to) => return Ok((from, to)),
        };
        Ok((Some(from), Some(to)))
    }
}

/// `2026-2027`, `2026/27` and the like. One year alone could mean either of two seasons.
fn season(name: &str) -> Result<Window> {
    let years: Vec<i16> = text::fold(name).split(' ').filter_map(|word| word.parse().ok()).collect();
    match years[..] {
        [first @ 1900..2199, second] if second == first + 1 || second == (first + 1) % 100 => {
            Window::new(date(first, 8, 1), date(first + 1, 7, 31))
        }
        _ => Err(Error::invalid("A season runs from August to July. Name both its years, as in 2026-2027.")
            .advise("Or pass from and to.", "")
            .at("season")),
    }
}
