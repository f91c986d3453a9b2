//! Results in a table: Fencing Time Live's, AskFRED's, or a club's own.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::Weapon;
use super::standings::{EventHints, Finisher, Heading, Number, Standings, filled, place, short};
use crate::base::text;
use crate::formats::sheet::{Ambiguity, DateOrder, Row, Sheet, quoted};
use crate::{Error, Result};

type Keys = &'static [&'static str];

const PLACE: Keys = &["place", "finalplace", "placing", "rank", "position", "pos", "finish"];
const NAME: Keys = &["name", "fullname", "fencer", "fencername", "competitor", "competitorname", "athlete", "member"];
const SURNAME: Keys = &["competitorlastname", "lastname", "surname", "familyname"];
const GIVEN_NAME: Keys = &["competitorfirstname", "firstname", "givenname"];
const NUMBER: Keys = &["usfanumber", "usafencingid", "usafencingnumber", "usfaid", "membernumber"];
const CLUB: Keys = &["clubs", "club"];
const RATING: Keys = &["ratingearned", "earned"];
const SIZE: Keys = &["eventsize"];
const DATE: Keys = &["date", "eventdate"];
const TOURNAMENT: Keys = &["tournament", "tournamentname", "competition"];
const EVENT: Keys = &["event", "eventname"];
const WEAPON: Keys = &["weapon"];
/// What tells apart events of one name. Each of these is surely said of the event.
const PARTICULARS: [Keys; 3] = [
    &["agerestriction", "ageresitrction", "eventcategory", "eventage"],
    &["eventgender"],
    &["ratingrestriction", "eventlevel"],
];
/// These two may be said of the fencer instead.
const CATEGORY: Keys = &["category", "agecategory", "agegroup", "ageband", "categorie", "altersklasse", "categoria"];
const GENDER: Keys = &["gender", "sex"];
const KNOWN: [Keys; 12] =
    [PLACE, NAME, SURNAME, GIVEN_NAME, NUMBER, CLUB, RATING, SIZE, DATE, TOURNAMENT, EVENT, WEAPON];

/// A row, with its fencer and the size that it gives the event.
type Line<'s> = (&'s Row, Finisher, Option<u32>);

pub(super) fn read(bytes: &[u8], told: EventHints, order: Option<DateOrder>, today: Date) -> Result<Vec<Standings>> {
    let mut sheet = Sheet::read(bytes, &|key| KNOWN.iter().any(|keys| keys.contains(&key)))?;
    sheet.decode_entities();
    let columns = Columns::of(&sheet)?;
    // What the caller says renames a file's one tournament or event, but must not fold several into one.
    let column_unless = |is_told: bool, keys| {
        sheet.column(keys).filter(|&column| {
            let mut values = sheet.rows.iter().filter_map(|row| filled(row.get(column)));
            !is_told || values.next().is_some_and(|first| values.any(|other| other != first))
        })
    };
    let dates = column_unless(told.date.is_some(), DATE).map(|column| (column, sheet.dates(column, order, today)));
    let tournaments = column_unless(told.tournament.is_some(), TOURNAMENT);
    let names = column_unless(told.event.is_some(), EVENT);
    let weapons = column_unless(told.weapon.is_some(), WEAPON);

    let mut events = BTreeMap::new();
    for row in &sheet.rows {
        let at_row = |error: Error| {
            let asks = Ambiguity::of(&error).is_some();
            let error = Error::invalid(error.into_words()).within(format!("Row {}: ", row.number));
            if asks { error.advise("Pass day_first: true or false.", "").at("day_first") } else { error }
        };
        sheet.check(row).map_err(at_row)?;
        let Some(entry) = columns.entry(row) else { continue };
        let date = dates.and_then(|(column, dates)| Some(dates.date(filled(row.get(column))?)));
        let in_row = EventHints {
            date: date.transpose().map_err(at_row)?,
            tournament: filled(row.get(tournaments)),
            event: filled(row.get(names)),
            weapon: Weapon::named_in(row.get(weapons)),
        };
        let heading =
            in_row.or(told).heading().map_err(|error| if events.is_empty() { error } else { at_row(error) })?;
        let key = (heading.date, Heading::names_key(&heading.tournament, &heading.event), heading.weapon);
        let size = columns.size(row).map_err(at_row)?;
        events.entry(key).or_insert((heading, Vec::new())).1.push((row, entry, size));
    }
    // Fencing Time Live lists everyone. A club's own sheet may stop at the podium.
    let lists_everyone = sheet.column(&["division"]).is_some();
    let events = events.into_values().flat_map(|(heading, lines)| columns.split(&heading, lines, told.event.is_some()));
    Ok(events.map(|event| if lists_everyone { event.counted() } else { event }).collect())
}

fn differ<'s>(mut rows: impl Iterator<Item = &'s Row>, column: usize) -> bool {
    let key = |row: &Row| text::name_key(&short(row.get(column)));
    rows.next().map(key).is_some_and(|first| rows.any(|row| key(row) != first))
}

struct Columns {
    place: usize,
    name: Option<usize>,
    name_parts: Option<(usize, usize)>,
    number: Option<usize>,
    club: Option<usize>,
    rating: Option<usize>,
    size: Option<usize>,
    particulars: Vec<usize>,
    category: Option<usize>,
    gender: Option<usize>,
}

impl Columns {
    fn of(sheet: &Sheet) -> Result<Self> {
        let lacks = |column: &str| {
            let found = text::sample(sheet.header.iter().map(|heading| short(heading)), 12);
            Error::invalid(format!("The file has no {column} column. Its headings are: {found}."))
                .advise("Add it, or pass rows.", "Add it, and save the file again.")
        };
        let [name, surname, given_name, number, club, rating, size] =
            [NAME, SURNAME, GIVEN_NAME, NUMBER, CLUB, RATING, SIZE].map(|keys| sheet.column(keys));
        let name_parts = surname.zip(given_name);
        if name.is_none() && name_parts.is_none() {
            return Err(lacks("Name"));
        }
        Ok(Self {
            place: sheet.column(PLACE).ok_or_else(|| lacks("Place"))?,
            name,
            name_parts,
            number,
            club,
            rating,
            size,
            particulars: PARTICULARS.iter().filter_map(|keys| sheet.column(keys)).collect(),
            category: sheet.column(CATEGORY),
            gender: sheet.column(GENDER),
        })
    }

    /// The events among rows that share a date, names and a weapon.
    fn split(&self, heading: &Heading, lines: Vec<Line>, is_named_by_caller: bool) -> Vec<Standings> {
        let rows = || lines.iter().map(|(row, ..)| *row);
        let winners = || lines.iter().filter(|(_, fencer, _)| fencer.place == Some(1)).map(|(row, ..)| *row);
        let last_place = lines.iter().filter_map(|(_, fencer, _)| fencer.place).max().unwrap_or_default();
        let is_one_ranking = winners().count() == 1 && last_place as usize + 1 >= lines.len();
        let category = self.category.filter(|&column| !(is_one_ranking && differ(rows(), column)));
        let gender = self.gender.filter(|&column| differ(winners(), column));
        let mut telling: Vec<_> = category.into_iter().chain(gender).chain(self.particulars.iter().copied()).collect();
        telling.retain(|&column| !is_named_by_caller || differ(rows(), column));

        let mut events = BTreeMap::new();
        for (row, fencer, size) in lines {
            let heading = heading.clone().narrowed(telling.iter().filter_map(|&column| filled(row.get(column))));
            let key = Heading::names_key("", &heading.event);
            events.entry(key).or_insert(Standings { heading, size, entries: Vec::new() }).entries.push(fencer);
        }
        events.into_values().collect()
    }

    /// A weapon here means that the row's cells have slipped, and then its place cannot be trusted either.
    fn size(&self, row: &Row) -> Result<Option<u32>> {
        let cell = row.get(self.size);
        if Weapon::named_in(cell).is_some() {
            let advice = "Put quotes around a value that holds the separator.";
            return Err(Error::invalid(format!("{} is not an event's size. {advice}", quoted(cell))));
        }
        Ok(place(cell))
    }

    /// `None` for a row without a fencer, such as a footnote.
    fn entry(&self, row: &Row) -> Option<Finisher> {
        let parts = self.name_parts.map(|(surname, given)| format!("{}, {}", row.get(surname), row.get(given)));
        Some(Finisher {
            member_id: None,
            name: short(parts.as_deref().and_then(filled).or(filled(row.get(self.name)))?),
            number: filled(row.get(self.number)).map(|number| Number::UsaFencing(number.to_owned())),
            club: short(row.get(self.club)),
            place: place(row.get(self.place)),
            rating: filled(row.get(self.rating)).map(|rating| short(rating).to_uppercase()),
        })
    }
}
