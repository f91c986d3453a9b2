//! An event's final order as a source gives it, before anyone in it is matched to a member.

use encoding_rs::{UTF_8, WINDOWS_1252};
use jiff::civil::Date;

use super::{Event, Weapon, fie, table};
use crate::base::text;
use crate::formats::sheet::{self, DateOrder};
use crate::{Error, Result};

const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";
/// How XML begins in either byte order.
const UTF_16_STARTS: [&[u8]; 2] = [b"\xff\xfe<\0", b"\xfe\xff\0<"];
const MAX_EVENTS: usize = 1000;
const MAX_NAME_LENGTH: usize = 200;
/// Some programs give this place to a fencer who was excluded.
const UNPLACED: u32 = 9999;

pub(super) struct Standings {
    pub heading: Heading,
    pub size: Option<u32>,
    pub entries: Vec<Finisher>,
}

#[derive(Clone)]
pub(super) struct Heading {
    pub date: Date,
    pub tournament: String,
    pub event: String,
    /// The event's name without what tells it from its siblings, such as an age band.
    pub broad_name: Option<String>,
    pub weapon: Option<Weapon>,
}

/// What the caller or a file says of an event.
#[derive(Clone, Copy, Default)]
pub(super) struct EventHints<'a> {
    pub date: Option<Date>,
    pub tournament: Option<&'a str>,
    pub event: Option<&'a str>,
    pub weapon: Option<Weapon>,
}

#[derive(Default)]
pub(super) struct Finisher {
    pub member_id: Option<String>,
    /// As listed; "Surname, Given" if the source keeps the two apart.
    pub name: String,
    pub number: Option<Number>,
    pub club: String,
    pub place: Option<u32>,
    pub rating: Option<String>,
}

pub(super) enum Number {
    UsaFencing(String),
    /// Of any federation, so one that differs from a member's proves nothing.
    Licence(String),
}

pub(super) fn read(bytes: &[u8], told: EventHints, order: Option<DateOrder>, today: Date) -> Result<Vec<Standings>> {
    let mut events = if bytes.strip_prefix(UTF_8_MARK).unwrap_or(bytes).trim_ascii_start().starts_with(b"<") {
        // FIE files are in one of these two, and one saved through file_save is UTF-8 whatever it declares.
        let (xml, ..) = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }.decode(bytes);
        vec![fie::read(&xml, told)?]
    } else if UTF_16_STARTS.iter().any(|start| bytes.starts_with(start)) {
        vec![fie::read(&sheet::decode(bytes)?, told)?]
    } else {
        table::read(bytes, told, order, today)?
    };
    events.retain(|event| event.entries.iter().any(|entry| entry.place.is_some()));
    if events.is_empty() {
        return Err(Error::invalid("No one in the file has a place. Export the final results, and save those."));
    }
    if events.len() > MAX_EVENTS {
        return Err(Error::too_large("The file has more than 1,000 events. Split it, and record each part."));
    }
    Ok(events)
}

impl EventHints<'_> {
    pub fn or(self, other: Self) -> Self {
        Self {
            date: self.date.or(other.date),
            tournament: self.tournament.or(other.tournament),
            event: self.event.or(other.event),
            weapon: self.weapon.or(other.weapon),
        }
    }

    pub fn heading(self) -> Result<Heading> {
        let (Some(date), Some(tournament), Some(event)) = (self.date, self.tournament, self.event) else {
            let known = [
                ("tournament", self.tournament.is_some()),
                ("event", self.event.is_some()),
                ("date", self.date.is_some()),
            ];
            let missing: Vec<_> = known.into_iter().filter(|(_, known)| !known).map(|(name, _)| name).collect();
            let problem = Error::invalid("The results do not say which event they are of.").at(missing[0]);
            let missing = missing.join(", ");
            return Err(problem.advise(format!("Call again with: {missing}."), format!("Enter the {missing}.")));
        };
        Ok(Heading {
            date,
            tournament: text::line("tournament's name", tournament, MAX_NAME_LENGTH)?,
            event: text::line("event's name", event, MAX_NAME_LENGTH)?,
            broad_name: None,
            weapon: self.weapon.or_else(|| Weapon::named_in(event)),
        })
    }
}

impl Heading {
    /// What two spellings of the tournament and event have in common.
    pub fn names_key(tournament: &str, event: &str) -> (String, String) {
        // Vet 40+ is not Vet 40.
        (text::name_key(tournament), text::name_key(&event.replace('+', "plus")))
    }

    pub fn has_names_of(&self, event: &Event) -> bool {
        Self::names_key(&self.tournament, &self.event) == Self::names_key(&event.tournament, &event.name)
    }

    pub fn title(&self) -> String {
        format!("{}, {}, {}", self.tournament, self.event, self.date)
    }

    /// Adds to the event's name those of its particulars that it lacks: "Veteran Women's epee (Vet 40)".
    pub fn narrowed<'a>(self, particulars: impl IntoIterator<Item = &'a str>) -> Self {
        let name = text::fold(&self.event);
        let is_said =
            |particular: &str| text::fold(particular).split(' ').all(|word| name.split(' ').any(|said| said == word));
        let lacking: Vec<_> = particulars.into_iter().map(short).filter(|particular| !is_said(particular)).collect();
        if lacking.is_empty() {
            return self;
        }
        let particulars = short(&lacking.join(", "));
        let start: String =
            self.event.chars().take(MAX_NAME_LENGTH - " ()".len() - particulars.chars().count()).collect();
        Self { event: format!("{start} ({particulars})"), broad_name: Some(self.event), ..self }
    }
}

impl Standings {
    /// For a source that lists every fencer, unless someone has cut it down.
    pub fn counted(self) -> Self {
        Self { size: self.size.or(self.is_whole().then_some(self.entries.len() as u32)), ..self }
    }

    /// Whether this is the whole field, rather than one club's or one fencer's part of it.
    pub fn is_whole(&self) -> bool {
        let places = || self.entries.iter().filter_map(|entry| entry.place);
        let field = self.size.or(places().max()).unwrap_or(u32::MAX);
        places().min() == Some(1) && self.entries.len() >= field.max(2) as usize
    }
}

/// `3`, `3T`, `T3`, `3=`, `3rd` or `3.0`. Anything else, such as `DNF`, is no place.
pub(super) fn place(cell: &str) -> Option<u32> {
    let folded = text::fold(cell);
    let is_digit = |character: char| character.is_ascii_digit();
    let mut words = folded.split(|character| is_digit(character) || character == ' ');
    let mut numbers = folded.split(|character| !is_digit(character)).filter(|digits| !digits.is_empty());
    let place = numbers.next()?.parse().ok().filter(|place| (1..UNPLACED).contains(place))?;
    let is_plain = words.all(|word| ["", "t", "tie", "tied", "st", "nd", "rd", "th"].contains(&word))
        && numbers.all(|fraction| fraction == "0" || fraction == "00")
        && !cell.starts_with('-');
    is_plain.then_some(place)
}

pub(super) fn filled(cell: &str) -> Option<&str> {
    Some(cell.trim()).filter(|cell| cell.contains(char::is_alphanumeric))
}

/// A file's text as one short line, for a preview.
pub(super) fn short(cell: &str) -> String {
    text::one_line(&cell[..cell.floor_char_boundary(1000)]).chars().take(100).collect()
}
