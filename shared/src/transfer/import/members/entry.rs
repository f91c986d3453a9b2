//! One row of a member list, read and checked.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::columns::{CUSTOM_PREFIX, GOOGLE, USA_FENCING};
use super::{columns, family, words};
use crate::base::text;
use crate::club::groups;
use crate::club::members::member_save::MAX_NAME_LENGTH;
use crate::club::roster::{FamilyLink, Status};
use crate::formats::sheet;
use crate::formats::sheet::{DateOrder, Dates, Row, Sheet, quoted};
use crate::transfer::import::mapping::{Field, OWN_EXPORT, Part, read_cell, yes_or_no};
use crate::transfer::import::report::Tally;
use crate::transfer::import::{Import, Mapping, Question};
use crate::{Error, Result};

/// The private field that keeps the key by which a file ties a family.
pub(super) const FAMILY_FIELD: &str = "Family";
/// Ends the name of the custom field that holds a cell's further addresses or numbers.
pub const FURTHER: &str = " (more)";
const MAX_ID_LENGTH: usize = 100;
/// Keeps a member's private record well within what the store takes.
const MAX_ROW_LENGTH: usize = 20_000;

#[derive(Clone, Default)]
pub(super) struct Contact {
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
}

#[derive(Default)]
pub(super) struct MemberRow {
    pub contact: Contact,
    /// By the source's id.
    pub ids: BTreeMap<&'static str, String>,
    pub fencing_id: Option<String>,
    pub birthday: Option<Date>,
    pub address: Option<String>,
    pub status: Option<Status>,
    pub plan: Option<String>,
    pub joined: Option<Date>,
    pub waiver: Option<Date>,
    pub groups: Vec<String>,
    pub custom: Vec<(String, String)>,
    pub unsubscribed: bool,
    pub family: Option<String>,
    pub parents: Vec<Contact>,
    /// They name people by the ids in the file.
    pub relatives: Vec<FamilyLink>,
}

pub(super) struct MemberRows<'a> {
    sheet: &'a Sheet,
    mapping: &'a Mapping,
    today: Date,
    dates: BTreeMap<Field, Dates>,
    id_columns: Vec<(usize, &'static str)>,
    surname_first: bool,
}

impl<'a> MemberRows<'a> {
    pub fn new(import: &'a Import, mapping: &'a Mapping, today: Date) -> Result<Self> {
        let sheet = &*import.sheet;
        let order = import.options.date_order.or((*mapping.source == USA_FENCING).then_some(DateOrder::MonthFirst));
        let dates = [Field::Birthday, Field::Joined, Field::Waiver]
            .into_iter()
            .filter_map(|field| Some((field, sheet.dates(mapping.column(field)?, order, today))));
        // Sorted by heading, so that the order of two id columns does not matter.
        let mut id_columns: Vec<_> =
            mapping.columns(Field::SourceId).map(|at| (sheet::key(&sheet.header[at]), at)).collect();
        id_columns.sort();
        let id_columns = (id_columns.iter())
            .map(|(key, column)| (*column, columns::source_named(key).unwrap_or(mapping.source).id))
            .chain(mapping.column(Field::OwnId).map(|column| (column, OWN_EXPORT.id)));
        let names = || sheet.rows.iter().map(|row| mapping.cell(row, Field::Person(Part::Name)));
        let inverted = names().filter(|name| given_name_first(name).is_some()).count();
        Ok(Self {
            sheet,
            mapping,
            today,
            dates: dates.collect(),
            id_columns: id_columns.collect(),
            surname_first: *mapping.source != OWN_EXPORT && inverted * 2 > names().count(),
        })
    }

    pub fn read(&self, row: &Row, tally: &mut Tally) -> Result<MemberRow> {
        self.sheet.check(row)?;
        if row.cells().map(|cell| cell.chars().count()).sum::<usize>() > MAX_ROW_LENGTH {
            return Err(Error::invalid("The row holds more than 20,000 characters. Shorten its longest cell."));
        }
        let at = (self.sheet, self.mapping, row);
        let mut custom = self.custom(row);
        let contact = self.contact(row, Field::Person, &mut custom)?;
        if contact.name.is_empty() {
            return Err(Error::invalid("The row has no name."));
        }
        let mut parents = Vec::new();
        for slot in 0..2 {
            match self.contact(row, |part| Field::Parent(slot, part), &mut custom)? {
                parent if !parent.name.is_empty() || parent.email.is_some() => parents.push(parent),
                parent => custom.extend(parent.phone.map(|phone| (format!("Parent {} phone", slot + 1), phone))),
            }
        }
        let born = self.mapping.cell(row, Field::Birthday);
        // Google writes --03-25 where it has no year, and some lists give only the year.
        let is_partial = born.starts_with("--") || born.len() == 4 && born.parse::<u16>().is_ok();
        custom.extend(is_partial.then(|| ("Birthday (in part)".to_owned(), born.to_owned())));
        let family = read_cell(at, Field::Family, |cell| text::line("family", cell, 200))?;
        custom.extend(family.clone().map(|family| (FAMILY_FIELD.to_owned(), family)));
        let archived =
            ask_yes_or_no(self.mapping.cell(row, Field::Archived), "archived", "Archived", tally) == Some(true);
        let address: Vec<&str> =
            (0..6).map(|part| self.mapping.cell(row, Field::Address(part))).filter(|part| !part.is_empty()).collect();
        let mut ids = BTreeMap::new();
        for &(column, source) in self.id_columns.iter().filter(|(column, _)| !row.get(*column).is_empty()) {
            ids.entry(source).or_insert(identifier(row.get(column), MAX_ID_LENGTH)?);
        }
        Ok(MemberRow {
            contact,
            ids,
            fencing_id: read_cell(at, Field::FencingId, |cell| identifier(cell, 30))?,
            birthday: if is_partial { None } else { self.past_date(row, Field::Birthday)? },
            address: (!address.is_empty()).then(|| address.join(", ")),
            status: if archived {
                Some(Status::Inactive)
            } else {
                status(self.mapping.cell(row, Field::Status), tally)
            },
            plan: read_cell(at, Field::Plan, |cell| text::line("membership type", cell, 80))?,
            joined: self.date(row, Field::Joined)?,
            waiver: self.past_date(row, Field::Waiver)?,
            groups: self.groups(row)?,
            custom,
            unsubscribed: self.is_unsubscribed(row, tally),
            family,
            parents,
            relatives: read_cell(at, Field::Relatives, family::read_relatives)?.unwrap_or_default(),
        })
    }

    /// Addresses and numbers beyond the first go to `custom`.
    fn contact(&self, row: &Row, whose: impl Fn(Part) -> Field, custom: &mut Vec<(String, String)>) -> Result<Contact> {
        let mut first_of = |part, cell: &str| {
            if *self.mapping.source == OWN_EXPORT {
                return cell.to_owned();
            }
            let separators: &[char] = if part == Part::Email { &[';', ',', '\n', ' '] } else { &[';', ',', '\n', '|'] };
            let values = cell.split(":::").flat_map(|values| values.split(separators)).map(str::trim);
            let mut values: Vec<&str> = values.filter(|value| !value.is_empty()).collect();
            if values.is_empty() || part == Part::Email && values.iter().any(|value| !value.contains('@')) {
                values = vec![cell];
            }
            if let (Some(column), 2..) = (self.mapping.column(whose(part)), values.len()) {
                custom.push((format!("{}{FURTHER}", field_name(&self.sheet.header[column])), values[1..].join("; ")));
            }
            values[0].to_owned()
        };
        let at = (self.sheet, self.mapping, row);
        let email = read_cell(at, whose(Part::Email), |cell| text::email(&first_of(Part::Email, cell)))?;
        let phone = read_cell(at, whose(Part::Phone), |cell| identifier(&first_of(Part::Phone, cell), 60))?;
        let name = self.mapping.name(row, whose);
        let name = given_name_first(&name).filter(|_| self.surname_first).unwrap_or(name);
        let name = if name.is_empty() { name } else { text::line("name", &name, MAX_NAME_LENGTH)? };
        Ok(Contact { name, email, phone })
    }

    /// One refusal among the columns is enough.
    fn is_unsubscribed(&self, row: &Row, tally: &mut Tally) -> bool {
        let mut is_off = false;
        for (_, cell) in self.mapping.filled(row, Field::Subscribed) {
            let is_on =
                words::subscription(cell).or_else(|| ask_yes_or_no(cell, "subscribed", "Subscribed to emails", tally));
            is_off |= is_on == Some(false);
        }
        let says_left = |cell| words::subscription(cell) != Some(true) && yes_or_no(cell) != Some(false);
        is_off || self.mapping.filled(row, Field::Unsubscribed).any(|(_, cell)| says_left(cell))
    }

    fn custom(&self, row: &Row) -> Vec<(String, String)> {
        let filled = self.mapping.columns(Field::Custom).filter(|&column| !row.get(column).is_empty());
        let named = |column: usize| match field_name(&self.sheet.header[column]) {
            name if name.is_empty() => format!("Column {}", column + 1),
            name => name,
        };
        filled.map(|column| (named(column), row.get(column).to_owned())).collect()
    }

    fn date(&self, row: &Row, field: Field) -> Result<Option<Date>> {
        let Some(dates) = self.dates.get(&field) else { return Ok(None) };
        read_cell((self.sheet, self.mapping, row), field, |cell| dates.date(cell))
    }

    fn past_date(&self, row: &Row, field: Field) -> Result<Option<Date>> {
        match self.date(row, field)? {
            Some(date) if date > self.today => read_cell((self.sheet, self.mapping, row), field, |cell| {
                Err(Error::invalid(format!("{} is in the future.", quoted(cell))))
            }),
            date => Ok(date),
        }
    }

    fn groups(&self, row: &Row) -> Result<Vec<String>> {
        let names = self.mapping.columns(Field::Groups).flat_map(|column| split_list(row.get(column)));
        // Google marks its own lists with a star.
        let names = names.filter(|name| !(name.starts_with("* ") && *self.mapping.source == GOOGLE));
        names.map(|name| text::line("group name", &name, groups::MAX_NAME_LENGTH)).collect()
    }
}

fn field_name(heading: &str) -> String {
    let name = heading.strip_prefix(CUSTOM_PREFIX).unwrap_or(heading);
    name.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(60).collect()
}

/// An id or a phone number, which a spreadsheet may have taken for a quantity.
fn identifier(cell: &str, most_characters: usize) -> Result<String> {
    if cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok() {
        let advice = "Format the column as text in your spreadsheet, and type it again";
        return Err(Error::invalid(format!("{} has lost digits. {advice}.", quoted(cell))));
    }
    let whole = cell.strip_suffix(".0").filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()));
    text::line("id or number", whole.unwrap_or(cell), most_characters)
}

/// "Maya Chen" for "Chen, Maya", but nothing for "Sam Hill, Jr".
fn given_name_first(name: &str) -> Option<String> {
    let (surname, given) = name.split_once(',')?;
    (!given.contains(',') && !text::is_name_suffix(given)).then(|| format!("{} {}", given.trim(), surname.trim()))
}

/// The items of `Adults; Youth`, `a ::: b` or `"Foil, advanced","Youth"`.
fn split_list(cell: &str) -> Vec<String> {
    let (mut items, mut item, mut in_quotes) = (Vec::new(), String::new(), false);
    let cell = cell.replace(" ::: ", ";");
    let mut characters = cell.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if in_quotes && characters.next_if_eq(&'"').is_some() => item.push('"'),
            '"' if in_quotes || item.trim().is_empty() => in_quotes = !in_quotes,
            ',' | ';' | '|' | '\n' if !in_quotes => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items.iter().filter(|item| item.contains(char::is_alphanumeric)).map(|item| item.trim().to_owned()).collect()
}

fn status(cell: &str, tally: &mut Tally) -> Option<Status> {
    if cell.is_empty() {
        return None;
    }
    words::status(cell).or_else(|| {
        let question = Question::word("status", cell, format!("Which status is {}?", quoted(cell)));
        let question = Status::ALL
            .iter()
            .fold(question, |question, status| question.choice(status.name(), text::capitalised(status.name())));
        words::status(&tally.ask(question.choice("blank", "None: read it as a blank cell"))?)
    })
}

fn ask_yes_or_no(cell: &str, matter: &str, label: &str, tally: &mut Tally) -> Option<bool> {
    if cell.is_empty() {
        return None;
    }
    yes_or_no(cell).or_else(|| {
        let question = Question::word(matter, cell, format!("{label}: does {} mean yes or no?", quoted(cell)));
        yes_or_no(&tally.ask(question.choice("yes", "Yes").choice("no", "No"))?)
    })
}
