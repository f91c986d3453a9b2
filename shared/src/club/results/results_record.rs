use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::matching::Index;
use super::recorder::{Recorded, Recorder};
use super::same_event::{NEAR_DAYS, OnRecord};
use super::standings::{EventHints, Finisher, Number, Standings, filled, short};
use super::{Event, standings, weapon_argument};
use crate::base::text;
use crate::base::words::Part;
use crate::club::files;
use crate::club::files::Found;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::formats::sheet::DateOrder;
use crate::platform::store::Range;
use crate::{Error, Result};

pub const MAX_PLACE: u32 = 9998;
pub const MAX_RATING_LENGTH: usize = 20;

#[derive(Default, Deserialize, JsonSchema)]
pub struct ResultsRecord {
    /// Needed unless the file has it, like event and date.
    pub tournament: Option<String>,
    /// Such as Y12 Women's Foil.
    pub event: Option<String>,
    pub date: Option<Date>,
    /// foil, epee or sabre, if the event's name does not say.
    pub weapon: Option<String>,
    /// Give this or file.
    #[schemars(length(max = 1500))]
    pub rows: Option<Vec<ResultRow>>,
    /// A saved file's id or name: Fencing Time Live or AskFRED CSV, FIE XML, or a sheet with Place and Name.
    pub file: Option<String>,
    /// For a file whose dates read both ways, like 03/04/2027.
    pub day_first: Option<bool>,
    /// Also remove the event's other results.
    pub replace: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct ResultRow {
    /// Give this, name or usa_fencing_id.
    pub member_id: Option<String>,
    pub name: Option<String>,
    pub usa_fencing_id: Option<String>,
    #[schemars(range(min = 1, max = MAX_PLACE))]
    pub place: u32,
    /// A rating earned, such as D2027.
    #[schemars(length(max = MAX_RATING_LENGTH))]
    pub rating: Option<String>,
}

impl Change for ResultsRecord {
    const ABOUT: About = About::new("results_record", "Record tournament results", Risk::ChangesData, Permission::Records)
        .description(
            "Records members' places from rows, or from a file saved with file_save. Names that match no member, or \
             more than one, are reported and left out. Recording an event again corrects it.",
        )
        .example(
            r#"{"tournament": "Spring Open", "event": "Senior Mixed Foil", "date": "2027-02-27", "rows": [{"member_id": "<member>", "place": 3}]}"#,
        );
    type Output = Recorded;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Recorded> {
        let sources = self.standings(club, plan).await?;
        let dates = || sources.iter().map(|source| source.heading.date);
        let (first, last) = (dates().min().unwrap_or_default(), dates().max().unwrap_or_default());
        let nearby = Range::between(first.saturating_sub(NEAR_DAYS.days()), last.saturating_add(NEAR_DAYS.days()));
        let (roster, stored) = tokio::try_join!(club.roster(), club.list::<Event>(nearby))?;
        let index = Index::of(roster);
        let tally = Recorded { events: sources.len(), ..Recorded::default() };
        let narrowed = sources.iter().filter(|source| source.heading.broad_name.is_some());
        let listed_in_file = index.members_in(narrowed.flat_map(|source| &source.entries));
        let from_file = self.file.is_some();
        let replace = self.replace;
        let mut recorder = Recorder { from_file, replace, roster, index, plan, tally, listed_in_file };
        let mut on_record = OnRecord::of(&stored);
        for source in &sources {
            recorder.record(source, &mut on_record)?;
        }
        let Recorder { plan, tally, .. } = recorder;
        let place = match sources.as_slice() {
            [only] => only.heading.title(),
            several => text::count(several.len(), "event"),
        };
        let Recorded { added, corrected, unchanged, removed, .. } = tally;
        plan.summary(format!("Record {} for {place}", text::count(added + corrected, "result")));
        plan.note(format!("{added} new, {corrected} corrected, {unchanged} unchanged, {removed} removed"));
        if last > club.today() {
            plan.note(format!("{last} is still to come. Check the date"));
        }
        Ok(tally)
    }
}

impl ResultsRecord {
    async fn standings(&self, club: &Reader, plan: &mut Plan) -> Result<Vec<Standings>> {
        let told = EventHints {
            date: self.date,
            tournament: self.tournament.as_deref().and_then(filled),
            event: self.event.as_deref().and_then(filled),
            weapon: weapon_argument(self.weapon.as_deref())?,
        };
        let given = match (self.rows.as_deref(), &self.file) {
            (None | Some([]), Some(file)) => file,
            (rows, None) if rows.is_some_and(|rows| !rows.is_empty()) || self.replace == Some(true) => {
                let entries = rows.unwrap_or_default().iter().map(ResultRow::entry).collect::<Result<_>>()?;
                return Ok(vec![Standings { heading: told.heading()?, size: None, entries }]);
            }
            _ => return Err(Error::invalid("Give the results as rows or as a file, one of the two.")),
        };
        let Found::File(file) = files::find(club, given).await.map_err(|error| error.at("file"))? else {
            return Err(
                Error::forbidden("That file is not shared. Share it on the Files page.").needs_page("/dashboard/files")
            );
        };
        plan.relies_on(&file.id);
        let order = self.day_first.map(|day_first| if day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst });
        standings::read(&file.bytes(club).await?, told, order, club.today())
    }
}

impl ResultRow {
    fn entry(&self) -> Result<Finisher> {
        let [member_id, name, number, rating] = [&self.member_id, &self.name, &self.usa_fencing_id, &self.rating]
            .map(|field| field.as_deref().and_then(filled).map(short));
        if member_id.is_none() && name.is_none() && number.is_none() {
            return Err(Error::invalid(Part::either(
                "Each row needs a member_id, a name or a usa_fencing_id.",
                "Choose a member for each place.",
            ))
            .at("rows"));
        }
        let name = name.unwrap_or_default();
        let number = number.map(Number::UsaFencing);
        Ok(Finisher { member_id, name, number, place: Some(self.place), rating, ..Finisher::default() })
    }
}
