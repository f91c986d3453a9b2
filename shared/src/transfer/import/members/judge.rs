//! Columns of a member list whose cells say more than their headings.
//!
//! What may be a birthday, a part of a name, a parent, a consent or a status is never kept as private text
//! without a question.

use super::columns::CUSTOM_PREFIX;
use super::words;
use crate::formats::sheet;
use crate::transfer::import::Mapping;
use crate::transfer::import::column::{Column, Verdict};
use crate::transfer::import::mapping::Field::*;
use crate::transfer::import::mapping::Part::{Email, FirstName, LastName, Name};
use crate::transfer::import::mapping::{OWN_EXPORT, yes_or_no};

const OF_BIRTH: &str = "birth born bday geburt jahrgang naissance nacimiento geboort nascit nasciment urodz fodsel";
const OF_CONSENT: &str = "newsletter marketing subscri optin optout mailing donotcontact donotmail gdpr dsgvo rgpd \
    werbung rundmail infolettre abonn suscri boletin publicidad";
const OF_PARENTS: &str = "parent guardian mother father carer eltern mutter vater erziehung tuteur madre padre tutor";

pub(super) fn judge(column: &Column, mapping: &Mapping) -> Verdict {
    let is_yes_or_no = || column.mostly(|cell| yes_or_no(cell).is_some());
    match column.field {
        Custom if column.heading.starts_with(CUSTOM_PREFIX) && *mapping.source == OWN_EXPORT => Verdict::Stands,
        Custom if !column.is_known => of_unknown(column, mapping),
        Ignore if column.heading.is_empty() => of_unknown(column, mapping),
        // "Member #" and "Member?" are spelt like "Member".
        Person(Name) if !column.cells.iter().any(|cell| is_name(cell)) && has_name_parts(mapping) => {
            Verdict::Is(Custom)
        }
        Status if column.cells.iter().all(|cell| words::subscription(cell).is_some()) => Verdict::Is(Subscribed),
        Person(Email) | Parent(_, Email) if is_yes_or_no() => Verdict::MayBe(Subscribed, "yes or no"),
        Parent(_, Name) | Family if column.mostly(|cell| !is_number(cell) && yes_or_no(cell).is_some()) => {
            Verdict::MayBe(Custom, "yes or no")
        }
        Family if lacks_surname(mapping) && column.mostly(is_name) => Verdict::MayBe(Person(LastName), "names"),
        _ => Verdict::Stands,
    }
}

fn of_unknown(column: &Column, mapping: &Mapping) -> Verdict {
    let has_birthdays = mapping.has(Birthday) || mapping.has(Age);
    let has_emails = mapping.has(Person(Email)) || mapping.has(Parent(0, Email));
    let has_parents = [Name, FirstName, Email].into_iter().any(|part| mapping.has(Parent(0, part)));
    let has_consent = mapping.has(Subscribed) || mapping.has(Unsubscribed);
    let is_yes_or_no = column.mostly(|cell| yes_or_no(cell).is_some()) && !counts_rows(column);
    let is_status = column.mostly(|cell| words::status(cell).is_some());
    let are_names = column.mostly(is_name) && !is_yes_or_no && !is_status;
    let parent = u8::from(has_parents);

    if column.hints_at(OF_BIRTH) && column.mostly(|cell| cell.contains(|c: char| c.is_ascii_digit())) {
        Verdict::MayBe(Birthday, "what may be birthdays")
    } else if !has_birthdays && column.mostly(|cell| sheet::looks_like_date(cell) || sheet::year_in(cell).is_some()) {
        Verdict::MayBe(Birthday, "dates or years")
    } else if column.mostly(|cell| cell.contains('@')) && !(mapping.has(Person(Email)) && mapping.has(Parent(0, Email)))
    {
        Verdict::MayBe(if mapping.has(Person(Email)) { Parent(0, Email) } else { Person(Email) }, "email addresses")
    } else if column.hints_at(OF_CONSENT) || column.mostly(|cell| words::subscription(cell).is_some()) {
        Verdict::MayBe(Subscribed, "what may be a consent to emails")
    } else if is_yes_or_no && has_emails && !has_consent {
        Verdict::MayBe(Subscribed, "yes or no")
    } else if !has_birthdays && !is_yes_or_no && are_ages(column) {
        Verdict::MayBe(Age, "what may be ages")
    } else if !mapping.has(Status) && (is_status || column.hints_at("status statut estado")) {
        Verdict::MayBe(Status, "what may be a status")
    } else if are_names && column.hints_at(OF_PARENTS) {
        Verdict::MayBe(Parent(parent, Name), "what may be parents")
    } else if are_names && lacks_surname(mapping) {
        Verdict::MayBe(Person(LastName), "what may be a part of the name")
    } else if are_names && !mapping.has(Person(FirstName)) && !mapping.has(Person(Name)) {
        Verdict::MayBe(Person(if mapping.has(Person(LastName)) { FirstName } else { Name }), "what may be names")
    } else if are_names && !mapping.is_familiar {
        Verdict::MayBe(Parent(parent, Name), "what may be names")
    } else if !mapping.is_familiar {
        Verdict::MayBe(Custom, "values under a heading that is not known")
    } else {
        Verdict::Stands
    }
}

fn has_name_parts(mapping: &Mapping) -> bool {
    mapping.has(Person(FirstName)) || mapping.has(Person(LastName))
}

/// Whether the columns that are read so far give each person one word for a name.
fn lacks_surname(mapping: &Mapping) -> bool {
    match [Name, FirstName, LastName].map(|part| mapping.has(Person(part))) {
        [true, false, false] => mapping.has_one_word_names,
        [whole, first, last] => first && !whole && !last,
    }
}

fn is_name(cell: &str) -> bool {
    let is_in_names = |c: char| c.is_alphabetic() || " -'’.,\u{300}\u{301}\u{308}".contains(c);
    (2..=40).contains(&cell.chars().count()) && cell.chars().all(is_in_names) && yes_or_no(cell).is_none()
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

fn are_ages(column: &Column) -> bool {
    let ages = || column.cells.iter().filter_map(|cell| words::age(cell));
    ages().count() == column.cells.len() && ages().any(|age| (3..18).contains(&age)) && !counts_rows(column)
}

fn counts_rows(column: &Column) -> bool {
    column.cells.len() > 1 && (1..).zip(&column.cells).all(|(number, cell)| cell.parse() == Ok(number))
}
