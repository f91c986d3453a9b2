//! The FIE's XML for an individual competition.

use jiff::civil::Date;
use roxmltree::{Document, Node, ParsingOptions};

use super::Weapon;
use super::standings::{EventHints, Finisher, Number, Standings, filled, place, short};
use crate::formats::sheet::quoted;
use crate::{Error, Result};

const ROOT: &str = "CompetitionIndividuelle";

pub(super) fn read(xml: &str, told: EventHints) -> Result<Standings> {
    // Real files name a document type but declare nothing in it, and entities can expand without bound.
    if xml.contains("<!ENTITY") {
        return Err(Error::invalid("The XML declares entities, which FIE results never do. Export it again."));
    }
    let document = Document::parse_with_options(xml, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|error| {
            Error::invalid(format!("The XML is damaged: {}. Export it again.", short(&error.to_string())))
        })?;
    let root = document.root_element();
    match root.tag_name().name() {
        ROOT => {}
        other if other.starts_with("Base") => {
            return Err(Error::invalid("This is a list of entries, not results. Export the file after the event."));
        }
        other => {
            let root = quoted(other);
            return Err(Error::invalid(format!("The XML's root is {root}, not {ROOT}. Pass these results as rows.")));
        }
    }
    let weapon = attribute(root, "Arme").and_then(Weapon::named_in);
    let event = event_name(root, weapon);
    let in_file = EventHints {
        date: attribute(root, "Date").filter(|_| told.date.is_none()).map(date).transpose()?,
        tournament: attribute(root, "TitreLong").or(attribute(root, "TitreCourt")),
        event: filled(&event),
        weapon,
    };
    let fencers = children(root, "Tireurs").flat_map(|list| children(list, "Tireur"));
    Ok(Standings { heading: told.or(in_file).heading()?, size: None, entries: fencers.map(entry).collect() }.counted())
}

fn children<'a, 'xml>(parent: Node<'a, 'xml>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'xml>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attribute(name).and_then(filled)
}

fn date(written: &str) -> Result<Date> {
    let date = Date::strptime("%d.%m.%Y", written).or_else(|_| written.parse::<Date>()).ok();
    let unclear = || Error::invalid(format!("The file's date, {}, is not DD.MM.YYYY. Pass date.", quoted(written)));
    date.filter(|date| (1900..2200).contains(&date.year())).ok_or_else(unclear)
}

/// "Senior Women's epee". The file has no name for the event, only its parts.
fn event_name(root: Node, weapon: Option<Weapon>) -> String {
    let category = attribute(root, "Categorie").map(|code| match code {
        "S" => "Senior",
        "J" => "Junior",
        "C" => "Cadet",
        "V" => "Veteran",
        other => other,
    });
    let gender = attribute(root, "Sexe").map(|code| match code {
        "M" => "Men's",
        "F" => "Women's",
        _ => "Mixed",
    });
    [category, gender, weapon.map(Weapon::name)].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn entry(fencer: Node) -> Finisher {
    let text = |name| attribute(fencer, name).unwrap_or_default();
    Finisher {
        name: short(&format!("{}, {}", text("Nom"), text("Prenom"))),
        number: attribute(fencer, "Licence").map(|licence| Number::Licence(licence.to_owned())),
        club: short(text("Club")),
        place: place(text("Classement")),
        ..Finisher::default()
    }
}
