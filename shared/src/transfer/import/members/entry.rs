//! One row of a member list, read and checked.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::cells::{self, field_name, identifier};
use super::columns::{GOOGLE, USA_FENCING};
use super::ditto::Filled;
use super::parent_names::{self, Named};
use super::{columns, export, words};
use crate::base::text;
use crate::club::groups;
use crate::club::members::birthday::Birthday;
use crate::club::members::details::PART_OF_BIRTHDAY;
use crate::club::members::member_save::MAX_NAME_LENGTH;
use crate::club::roster::{FamilyLink, Status};
use crate::formats::sheet;
use crate::formats::sheet::{DateOrder, Dates, Row, Sheet, quoted};
use crate::transfer::import::mapping::{Field, OWN_EXPORT, Part, in_column, is_nothing, read_cell, yes_or_no};
use crate::transfer::import::report::Tally;
use crate::transfer::import::{Import, Mapping};
use crate::{Error, Result};

/// The private field that keeps the key by which a file ties a family.
pub(super) const FAMILY_FIELD: &str = "Family";
/// Ends the name of the custom field that holds a cell's further addresses or numbers.
pub const FURTHER: &str = " (more)";
const MAX_ID_LENGTH: usize = 100;
/// Keeps a member's private record well within what the store takes.
const MAX_ROW_LENGTH: usize = 20_000;

type PrivateFields = Vec<(String, String)>;

#[derive(Clone, Default)]
pub(super) struct Contact {
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
}

pub(super) struct Parent {
    /// 1 or 2, as in the columns' labels.
    pub number: u8,
    pub contact: Contact,
    /// The row whose parent a person has said this is.
    pub same_as: Option<usize>,
}

#[derive(Default)]
pub(super) struct MemberRow {
    pub row: usize,
    pub contact: Contact,
    /// By the source's id.
    pub ids: BTreeMap<&'static str, String>,
    pub fencing_id: Option<String>,
    pub birthday: Option<Birthday>,
    pub age: Option<i16>,
    pub address: Option<String>,
    pub status: Option<Status>,
    pub plan: Option<String>,
    pub joined: Option<Date>,
    pub waiver: Option<Date>,
    pub groups: Vec<String>,
    /// Groups that our export says are kept by birth year.
    pub year_groups: Vec<(String, (i16, i16))>,
    /// The heading that the row stands under.
    pub section: Option<String>,
    pub custom: PrivateFields,
    pub unsubscribed: bool,
    pub family: Option<String>,
    pub parents: Vec<Parent>,
    /// It says something of a parent, but not who they are.
    pub has_unnamed_parent: bool,
    /// They name people by the ids in the file.
    pub relatives: Vec<FamilyLink>,
    /// How the member stood when our export was made.
    pub version: Option<String>,
}

pub(super) struct MemberRows<'a> {
    sheet: &'a Sheet,
    mapping: &'a Mapping,
    today: Date,
    /// By column.
    dates: BTreeMap<usize, Dates>,
    id_columns: Vec<(usize, &'static str)>,
}

impl<'a> MemberRows<'a> {
    pub fn new(import: &'a Import, mapping: &'a Mapping, today: Date) -> Self {
        let sheet = &*import.sheet;
        let order = import.options.date_order.or((*mapping.source == USA_FENCING).then_some(DateOrder::MonthFirst));
        let dated = [Field::Birthday, Field::Joined, Field::Left, Field::Waiver]
            .into_iter()
            .flat_map(|field| mapping.columns(field));
        let dates = dated.map(|column| (column, sheet.dates(column, order, today))).collect();
        // Sorted by heading, so that the order of two id columns does not matter.
        let mut id_columns: Vec<_> =
            mapping.columns(Field::SourceId).map(|at| (sheet::key(&sheet.header[at]), at)).collect();
        id_columns.sort();
        let id_columns = (id_columns.iter())
            .map(|(key, column)| (*column, columns::source_named(key).unwrap_or(mapping.source).id))
            .chain(mapping.column(Field::OwnId).map(|column| (column, OWN_EXPORT.id)));
        Self { sheet, mapping, today, dates, id_columns: id_columns.collect() }
    }

    pub fn read(&self, filled: &Filled, tally: &mut Tally) -> Result<MemberRow> {
        let row = &*filled.row;
        self.sheet.check(row)?;
        if row.cells().map(|cell| cell.chars().count()).sum::<usize>() > MAX_ROW_LENGTH {
            return Err(Error::invalid("The row holds more than 20,000 characters. Shorten its longest cell."));
        }
        let at = (self.sheet, self.mapping, row);
        let cell = |field| self.mapping.cell(row, field);
        let mut custom = self.custom(row);
        let contact = self.contact(row, Field::Person, &mut custom)?;
        if contact.name.is_empty() {
            return Err(Error::invalid("The row has no name."));
        }
        let family = read_cell(at, Field::Family, |cell| cells::id(cell, 200))?;
        custom.extend(family.clone().map(|family| (FAMILY_FIELD.to_owned(), family)));
        let address: Vec<&str> =
            (0..6).map(|part| cell(Field::Address(part))).filter(|part| !part.is_empty()).collect();
        let mut entry = MemberRow {
            row: row.number,
            contact,
            ids: self.ids(row)?,
            fencing_id: read_cell(at, Field::FencingId, |cell| cells::id(cell, 30))?,
            birthday: self.birthday(row, &mut custom)?,
            age: self.age(row, &mut custom),
            address: (!address.is_empty()).then(|| address.join(", ")),
            plan: read_cell(at, Field::Plan, |cell| text::line("membership type", cell, 80))?,
            joined: self.date(row, Field::Joined)?,
            waiver: self.date(row, Field::Waiver)?,
            groups: self.groups(row)?,
            year_groups: read_cell(at, Field::YearGroups, export::read_year_groups)?.unwrap_or_default(),
            custom,
            family,
            relatives: read_cell(at, Field::Relatives, export::read_relatives)?.unwrap_or_default(),
            version: read_cell(at, Field::Version, |cell| Ok(cell.to_owned()))?,
            ..MemberRow::default()
        };
        let has_left = self.has_left(row, &mut entry)?;
        self.add_parents(filled, &mut entry, tally)?;
        // Last, so that nobody is asked about a word in a row that is rejected anyway.
        let is_archived = words::ask_yes_or_no(cell(Field::Archived), "archived", "Archived", tally) == Some(true);
        entry.status = if is_archived { Some(Status::Inactive) } else { words::ask_status(cell(Field::Status), tally) };
        if has_left {
            entry.status = Some(words::ask_status_of_leaver(&entry, tally));
        }
        entry.unsubscribed = self.is_unsubscribed(row, tally);
        Ok(entry)
    }

    fn ids(&self, row: &Row) -> Result<BTreeMap<&'static str, String>> {
        let mut ids = BTreeMap::new();
        for &(column, source) in self.id_columns.iter().filter(|(column, _)| !is_nothing(row.get(*column))) {
            ids.entry(source).or_insert(cells::id(row.get(column), MAX_ID_LENGTH)?);
        }
        Ok(ids)
    }

    fn add_parents(&self, filled: &Filled, entry: &mut MemberRow, tally: &mut Tally) -> Result<()> {
        for (slot, number) in [(0, 1), (1, 2)] {
            let mut contact = self.contact(&filled.row, |part| Field::Parent(slot, part), &mut entry.custom)?;
            if words::means_no_parent(&contact.name) {
                continue;
            }
            if let Ok(email) = text::email(&contact.name) {
                (contact.name, contact.email) = (String::new(), contact.email.or(Some(email)));
            }
            let is_kinship = words::is_kinship(&contact.name);
            if is_kinship {
                contact.name.clear();
            }
            let has_room = slot == 0
                && self.mapping.name(&filled.row, |part| Field::Parent(1, part)).is_empty()
                && self.mapping.cell(&filled.row, Field::Parent(1, Part::Email)).is_empty();
            let named = parent_names::read(&contact.name, entry, number, has_room, tally);
            let is_note = matches!(named, Named::Nobody);
            match named {
                Named::One(name) => contact.name = name,
                Named::Two(first, name) => {
                    contact.name = first;
                    let contact = Contact { name, ..Contact::default() };
                    entry.parents.push(Parent { number: 2, contact, same_as: None });
                }
                Named::Nobody => {
                    entry.custom.push((format!("Parent {number} note"), std::mem::take(&mut contact.name)))
                }
            }
            if contact.name.is_empty() && contact.email.is_none() {
                entry.has_unnamed_parent |= is_kinship || is_note || contact.phone.is_some();
                entry.custom.extend(contact.phone.map(|phone| (format!("Parent {number} phone"), phone)));
                continue;
            }
            let is_their_name =
                |field: &Field| [Part::Name, Part::FirstName].map(|part| Field::Parent(slot, part)).contains(field);
            let copied = filled.copied.as_ref().filter(|(_, fields)| fields.iter().any(is_their_name));
            entry.parents.push(Parent { number, contact, same_as: copied.map(|(row, _)| *row) });
        }
        Ok(())
    }

    fn contact(&self, row: &Row, whose: impl Fn(Part) -> Field, custom: &mut PrivateFields) -> Result<Contact> {
        let email = self.best(row, whose(Part::Email), custom, text::email)?;
        let phone = self.best(row, whose(Part::Phone), custom, |cell| identifier(cell, 60))?;
        let name = self.mapping.name(row, &whose);
        let is_one_cell =
            *self.mapping.source != OWN_EXPORT && name == text::one_line(self.mapping.cell(row, whose(Part::Name)));
        let name = cells::given_name_first(&name).filter(|_| is_one_cell).unwrap_or(name);
        Ok(Contact { name: text::optional_line("name", &name, MAX_NAME_LENGTH)?.unwrap_or_default(), email, phone })
    }

    /// The first address or number in the best column that the row fills. All others go to `custom`.
    fn best(
        &self,
        row: &Row,
        field: Field,
        custom: &mut PrivateFields,
        read: impl Fn(&str) -> Result<String>,
    ) -> Result<Option<String>> {
        let mut filled = self.mapping.filled(row, field);
        let header = &self.sheet.header;
        let Some((column, cell)) = filled.next() else { return Ok(None) };
        custom.extend(filled.map(|(other, cell)| (field_name(header, other), cell.to_owned())));
        let are_emails = matches!(field, Field::Person(Part::Email) | Field::Parent(_, Part::Email));
        let values = if *self.mapping.source == OWN_EXPORT { vec![cell] } else { cells::several(cell, are_emails) };
        if values.len() > 1 {
            custom.push((format!("{}{FURTHER}", field_name(header, column)), values[1..].join("; ")));
        }
        read(values[0]).map(Some).map_err(|error| in_column(self.sheet, column, error))
    }

    /// A day without a year tells no age, so it is only kept as text.
    fn birthday(&self, row: &Row, custom: &mut PrivateFields) -> Result<Option<Birthday>> {
        for (column, cell) in self.mapping.filled(row, Field::Birthday) {
            let born = match sheet::year_in(cell) {
                Some(year) if year > self.today.year() => Err(in_the_future(cell)),
                Some(year) => Ok(Birthday::Year(year)),
                None if cell.len() <= 2 && cell.parse::<u8>().is_ok() => {
                    Err(Error::invalid(format!("{} is not a year. A year has four digits, as in 2014.", quoted(cell))))
                }
                None if sheet::lacks_year(cell) => {
                    custom.push((PART_OF_BIRTHDAY.to_owned(), cell.to_owned()));
                    continue;
                }
                None => self.past_date(column, cell).map(Birthday::Day),
            };
            return born.map(Some).map_err(|error| in_column(self.sheet, column, error));
        }
        Ok(None)
    }

    /// Not if the day is still to come, or they have joined again since. The cell is kept as a private field.
    fn has_left(&self, row: &Row, entry: &mut MemberRow) -> Result<bool> {
        let Some((column, cell)) = self.mapping.filled(row, Field::Left).next() else { return Ok(false) };
        entry.custom.push((field_name(&self.sheet.header, column), cell.to_owned()));
        if let Some(has_left) = yes_or_no(cell) {
            return Ok(has_left);
        }
        if let Some(year) = sheet::year_in(cell) {
            return Ok(year < self.today.year() && entry.joined.is_none_or(|joined| joined.year() <= year));
        }
        let left = self.dates[&column].date(cell).map_err(|error| in_column(self.sheet, column, error))?;
        // A coming year in two digits is read as a century ago.
        let is_past = left <= self.today && self.today.year() - left.year() < 90;
        Ok(is_past && entry.joined.is_none_or(|joined| joined <= left))
    }

    fn age(&self, row: &Row, custom: &mut PrivateFields) -> Option<i16> {
        let (column, cell) = self.mapping.filled(row, Field::Age).next()?;
        custom.push((field_name(&self.sheet.header, column), cell.to_owned()));
        words::age(cell)
    }

    /// One refusal among the columns is enough.
    fn is_unsubscribed(&self, row: &Row, tally: &mut Tally) -> bool {
        let mut is_off = false;
        for (_, cell) in self.mapping.filled(row, Field::Subscribed) {
            let asked = || words::ask_yes_or_no(cell, "subscribed", "Subscribed to emails", tally);
            is_off |= words::subscription(cell).or_else(asked) == Some(false);
        }
        let says_left = |cell| words::subscription(cell) != Some(true) && yes_or_no(cell) != Some(false);
        is_off || self.mapping.filled(row, Field::Unsubscribed).any(|(_, cell)| says_left(cell))
    }

    fn custom(&self, row: &Row) -> PrivateFields {
        let is_filled = |column: &usize| !row.get(*column).is_empty() && !sheet::is_no_date(row.get(*column));
        let filled = self.mapping.columns(Field::Custom).filter(is_filled);
        filled.map(|column| (field_name(&self.sheet.header, column), row.get(column).to_owned())).collect()
    }

    fn date(&self, row: &Row, field: Field) -> Result<Option<Date>> {
        let Some(column) = self.mapping.column(field) else { return Ok(None) };
        read_cell((self.sheet, self.mapping, row), field, |cell| match field {
            Field::Joined => self.dates[&column].date(cell),
            _ => self.past_date(column, cell),
        })
    }

    fn past_date(&self, column: usize, cell: &str) -> Result<Date> {
        Some(self.dates[&column].date(cell)?).filter(|date| *date <= self.today).ok_or_else(|| in_the_future(cell))
    }

    fn groups(&self, row: &Row) -> Result<Vec<String>> {
        let names = self.mapping.columns(Field::Groups).flat_map(|column| cells::split_list(row.get(column)));
        // Google marks its own lists with a star.
        let names = names.filter(|name| !(name.starts_with('*') && *self.mapping.source == GOOGLE));
        names.map(|name| text::line("group name", &name, groups::MAX_NAME_LENGTH)).collect()
    }
}

fn in_the_future(cell: &str) -> Error {
    Error::invalid(format!("{} is in the future.", quoted(cell)))
}
