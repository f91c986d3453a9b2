//! The FIE's XML for an individual competition.

use std::collections::HashMap;

use jiff::civil::Date;

use super::Weapon;
use super::standings::{EventHints, Finisher, Number, Standings, filled, place, short};
use crate::formats::sheet::{MAX_ROWS, quoted};
use crate::formats::xml::{self, Element, Node};
use crate::{Error, Result};

const ROOT: &str = "CompetitionIndividuelle";
const ABOUT_THE_EVENT: [&str; 7] = ["Arme", "Sexe", "Categorie", "AltName", "Date", "TitreLong", "TitreCourt"];

#[derive(Default)]
struct Document {
    root: String,
    /// The root's attributes that are filled.
    about: HashMap<&'static str, String>,
    fencers: Vec<Finisher>,
}

pub(super) fn read(xml: &str, told: EventHints) -> Result<Standings> {
    let Document { root, about, fencers } = parse(xml)?;
    if root.starts_with("Base") {
        return Err(Error::invalid("This is a list of entries, not results. Export the file after the event."));
    }
    if root != ROOT {
        let problem = Error::invalid(format!("The XML's root is {}, not {ROOT}.", quoted(&root)));
        return Err(problem.advise("Pass these results as rows.", "Export an individual event's results."));
    }
    let about = |name: &str| about.get(name).map(String::as_str);
    let weapon = about("Arme").and_then(Weapon::named_in);
    let event = event_name(about("Categorie"), about("Sexe"), weapon);
    let in_file = EventHints {
        date: about("Date").filter(|_| told.date.is_none()).map(date).transpose()?,
        tournament: about("TitreLong").or(about("TitreCourt")),
        event: filled(&event),
        weapon,
    };
    let heading = told.or(in_file).heading()?.narrowed(about("AltName").filter(|_| told.event.is_none()));
    Ok(Standings { heading, size: None, entries: fencers }.counted())
}

fn parse(xml: &str) -> Result<Document> {
    let mut document = Document::default();
    let mut among_fencers = false;
    xml::walk(xml.as_bytes(), |node, place| {
        let Node::Open(element) = node else { return Ok(()) };
        match place.depth {
            0 if !document.root.is_empty() => {
                return Err(Error::invalid("The XML holds more than one competition. Export each by itself."));
            }
            0 => {
                document.root = element.name().to_owned();
                for name in ABOUT_THE_EVENT {
                    let value = element.attribute(name)?;
                    document.about.extend(value.as_deref().and_then(filled).map(|value| (name, value.to_owned())));
                }
            }
            1 => among_fencers = element.name() == "Tireurs",
            2 if among_fencers && element.name() == "Tireur" => document.fencers.push(fencer(&element)?),
            _ => {}
        }
        if document.fencers.len() > MAX_ROWS {
            return Err(Error::too_large("The file lists more than 50,000 fencers. Export one event."));
        }
        Ok(())
    })?;
    Ok(document)
}

fn date(written: &str) -> Result<Date> {
    let date = Date::strptime("%d.%m.%Y", written).or_else(|_| written.parse::<Date>()).ok();
    date.filter(|date| (1900..2200).contains(&date.year())).ok_or_else(|| {
        let problem = Error::invalid(format!("The file's date, {}, is not DD.MM.YYYY.", quoted(written)));
        problem.advise("Pass date.", "Enter the event's date.").at("date")
    })
}

/// "Senior Women's epee".
fn event_name(category: Option<&str>, gender: Option<&str>, weapon: Option<Weapon>) -> String {
    let category = category.map(|code| match code {
        "S" => "Senior",
        "J" => "Junior",
        "C" => "Cadet",
        "V" => "Veteran",
        other => other,
    });
    let gender = gender.map(|code| match code {
        "M" => "Men's",
        "F" => "Women's",
        _ => "Mixed",
    });
    [category, gender, weapon.map(Weapon::name)].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn fencer(element: &Element) -> Result<Finisher> {
    let text = |name| Ok::<_, Error>(element.attribute(name)?.as_deref().and_then(filled).map(short));
    Ok(Finisher {
        name: short(&[text("Nom")?, text("Prenom")?].map(Option::unwrap_or_default).join(", ")),
        number: text("Licence")?.map(Number::Licence),
        club: text("Club")?.unwrap_or_default(),
        place: text("Classement")?.as_deref().and_then(place),
        ..Finisher::default()
    })
}
