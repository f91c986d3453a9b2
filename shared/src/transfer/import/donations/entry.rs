//! One row of a list of donations, read and checked.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::columns::{self, JUST_GIVING, PAYPAL, STRIPE};
use super::words::{self, Kind};
use crate::base::id::DonationId;
use crate::base::secret::Digest;
use crate::base::text;
use crate::engine::action::Reader;
use crate::formats::sheet::{self, Amounts, DateOrder, Dates, DecimalMark, Row, Sheet, quoted};
use crate::supporter::{AsImported, ContactDetails, DonationState, Gift, Marks};
use crate::transfer::import::mapping::{Field, OWN_EXPORT, Part, SPREADSHEET, read_cell, yes_or_no};
use crate::transfer::import::report::Tally;
use crate::transfer::import::{Import, Mapping, Question};
use crate::{Error, Result};

/// An id with its source's prefix.
const MAX_REFERENCE_LENGTH: usize = 200;

pub(super) struct DonationRow {
    pub row: usize,
    pub own_id: Option<DonationId>,
    pub reference: Reference,
    pub role: Role,
    pub said: AsImported,
    pub has_state: bool,
    pub refunded_at: Option<Timestamp>,
    pub donor: Option<ContactDetails>,
    pub donor_id: String,
    pub club: Option<String>,
}

/// What a donation's external id is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reference {
    /// A provider's id, which no other gift has.
    Unique(String),
    /// A spreadsheet's number. Next month's may count from 1 again.
    Numbered(String),
    /// A hash of the date, amount and donor. Two gifts alike are still two.
    Facts(String),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Role {
    Gift,
    /// Another system's account of a Stripe charge, which Stripe's own outranks.
    Echo,
    /// A row of its own that gives money back. The reference is the gift's, if the row names it.
    Refund {
        id: String,
        names_gift: bool,
    },
}

pub(super) struct DonationRows<'a> {
    sheet: &'a Sheet,
    mapping: &'a Mapping,
    zone: TimeZone,
    /// Of an amount that names none.
    pub currency: String,
    /// What the heading of the amounts says of their currency, if anything.
    heading_currency: Option<Result<String>>,
    dates: Dates,
    refund_dates: Dates,
    amounts: Amounts,
    refunds: Amounts,
}

impl<'a> DonationRows<'a> {
    pub fn new(import: &'a Import, mapping: &'a Mapping, organisation: &Reader) -> Result<Self> {
        let sheet = &*import.sheet;
        let options = &import.options;
        let source = mapping.source;
        let date = mapping.required(sheet, Field::Date)?;
        let amount = mapping.required(sheet, Field::Amount)?;
        let order = options.date_order.or((*source == JUST_GIVING).then_some(DateOrder::DayFirst));
        let mark = options.decimal_mark.or((*source == OWN_EXPORT).then_some(DecimalMark::Point));
        let in_utc = sheet::key(&sheet.header[date]).ends_with("utc");
        // "Amount (EUR)" and "Amount €" name the column's currency.
        let unit = sheet.header[amount].rsplit([' ', '(', '_']).next().unwrap_or_default().trim_end_matches(')');
        let usual = &organisation.tenant().currency;
        let heading_currency = words::is_currency(unit).then(|| currency_named(unit, usual));
        Ok(Self {
            sheet,
            mapping,
            zone: if in_utc { TimeZone::UTC } else { organisation.zone().clone() },
            currency: heading_currency.clone().and_then(Result::ok).unwrap_or_else(|| usual.clone()),
            heading_currency,
            dates: sheet.dates(date, order, organisation.today()),
            refund_dates: sheet.dates(mapping.column(Field::RefundDate).unwrap_or(date), order, organisation.today()),
            amounts: sheet.amounts(amount, mark),
            refunds: sheet.amounts(mapping.column(Field::Refunded).unwrap_or(amount), mark),
        })
    }

    /// `None` while the row waits for an answer.
    pub fn read(&self, row: &Row, tally: &mut Tally) -> Result<Option<DonationRow>> {
        self.sheet.check(row)?;
        let at = (self.sheet, self.mapping, row);
        let cell = |field| self.mapping.cell(row, field);
        let Some(is_refund) = self.is_refund(row, tally)? else { return Ok(None) };
        let currency = self.currency(row)?;
        let amount = read_cell(at, Field::Amount, |cell| self.amounts.minor_units(cell, &currency))?;
        let amount = amount.ok_or_else(|| Error::invalid("The row has no amount."))?;
        let Some(state) = self.state(row, tally) else { return Ok(None) };
        let is_refund = is_refund || amount < 0 && state == Some(DonationState::Refunded);
        if amount <= 0 && !is_refund {
            return Err(Error::invalid(format!(
                "{} is not a gift: it is not above zero.",
                quoted(cell(Field::Amount))
            )));
        }
        if is_refund && amount > 0 && *self.mapping.source == PAYPAL {
            return Err(not_a_gift(cell(Field::Kind)));
        }
        let gift = Gift {
            state: state.unwrap_or(DonationState::Succeeded),
            ..Gift::new(self.moment(row)?, amount.saturating_abs(), &currency)
        };
        let gift = gift.checked()?;
        let donor = self.donor(row)?;
        match self.is_sum(row, tally) {
            Some(true) => return Err(Error::invalid("This is a total of other rows, and no gift.")),
            Some(false) => {}
            None => return Ok(None),
        }
        let given = |field| Some(cell(field).to_owned()).filter(|cell| !cell.is_empty());
        let mut said = AsImported::of(&gift, Marks::of(donor.as_ref(), given(Field::Club).as_deref()));
        let refunded = read_cell(at, Field::Refunded, |cell| {
            match yes_or_no(cell).filter(|_| cell.contains(char::is_alphabetic)) {
                Some(is_refunded) => Ok(if is_refunded { gift.amount_cents } else { 0 }),
                None => self.refunds.minor_units(cell, &currency),
            }
        })?;
        if said.state == DonationState::Succeeded {
            said.refunded_cents = refunded.unwrap_or(0).saturating_abs().clamp(said.refunded_cents, gift.amount_cents);
        }
        let (role, reference) = self.reference(row, &gift, donor.as_ref(), is_refund)?;
        Ok(Some(DonationRow {
            row: row.number,
            own_id: given(Field::OwnId).map(Into::into),
            reference,
            role,
            said,
            has_state: state.is_some(),
            refunded_at: read_cell(at, Field::RefundDate, |cell| self.refund_dates.moment(cell, &self.zone))?,
            donor,
            donor_id: cell(Field::DonorId).to_owned(),
            club: given(Field::Club),
        }))
    }

    /// `None` while that is open. A donor may be called Total Fitness, so a person says.
    fn is_sum(&self, row: &Row, tally: &mut Tally) -> Option<bool> {
        let name = self.mapping.name(row, Field::Person);
        let labels = if name.is_empty() { row.cells().collect() } else { vec![name.as_str()] };
        let is_typed = *self.mapping.source == SPREADSHEET;
        let Some(label) = labels.into_iter().find(|label| is_typed && words::names_a_sum(label)) else {
            return Some(false);
        };
        let question = Question::row(row.number, "total", format!("Is {} a total of other rows?", quoted(label)))
            .choice("total", "A total: leave it out")
            .choice("gift", "A gift: import it");
        tally.ask(question).map(|answer| answer == "total")
    }

    /// Rejects a row that is neither a gift nor a refund. `None` while that is open.
    fn is_refund(&self, row: &Row, tally: &mut Tally) -> Result<Option<bool>> {
        let source = self.mapping.source;
        let cell = |field| self.mapping.cell(row, field);
        let says_live =
            self.mapping.column(Field::Mode).is_some_and(|at| sheet::key(&self.sheet.header[at]).contains("live"));
        if words::is_test(cell(Field::Mode)).or(yes_or_no(cell(Field::Mode)).map(|yes| yes != says_live)) == Some(true)
        {
            return Err(Error::invalid("This is a test payment, so no money was received."));
        }
        let written = cell(Field::Kind);
        let is_negative = cell(Field::Amount).contains(['-', '−', '(']);
        let kind = match (words::kind(written, *source == PAYPAL), columns::guard(source)) {
            (_, Some(guard)) if !self.mapping.has(guard) => {
                let text = format!(
                    "The file looks like {}'s, but has no column for the {}. Without it, a gift cannot be told from money \
                     that was never received. Export the file again with that column, or say what its rows are.",
                    source.label,
                    if guard == Field::Kind { "type of transaction" } else { "status" }
                );
                ask_kind(Question::word("rows", "all", text), tally)
            }
            (None, _) if *source == PAYPAL && !is_negative => {
                let text = format!("What are the rows of the type {}?", quoted(written));
                ask_kind(Question::word("type", written, text), tally)
            }
            (known, _) => known.or(Some(Kind::Gift)),
        };
        match kind {
            Some(Kind::Movement) => Err(not_a_gift(written)),
            Some(Kind::Gift) if words::is_no_credit(cell(Field::Direction)) => Err(not_a_gift(written)),
            kind => Ok(kind.map(|kind| kind == Kind::Refund)),
        }
    }

    /// `None` while its word is in question, and `Some(None)` if the row gives none.
    fn state(&self, row: &Row, tally: &mut Tally) -> Option<Option<DonationState>> {
        let written = row.get(self.mapping.column(Field::Status));
        let cell = |field| self.mapping.cell(row, field);
        let state = match words::state(written) {
            None if written.contains(char::is_alphanumeric) => {
                let question =
                    Question::word("status", written, format!("What does the status {} mean?", quoted(written)));
                let labels = ["Received", "Still to be paid", "Never paid", "Given back"];
                let choices = DonationState::ALL.into_iter().zip(labels);
                words::state(
                    &tally
                        .ask(choices.fold(question, |question, (state, label)| question.choice(state.name(), label)))?,
                )
            }
            known => known,
        };
        Some(match state {
            Some(DonationState::Failed) => state,
            _ if sheet::key(cell(Field::Dispute)) == "lost" => Some(DonationState::Refunded),
            None | Some(DonationState::Succeeded) if yes_or_no(cell(Field::Captured)) == Some(false) => {
                Some(DonationState::Pending)
            }
            _ => state,
        })
    }

    fn moment(&self, row: &Row) -> Result<Timestamp> {
        let cell = |field| self.mapping.cell(row, field);
        let moment = read_cell((self.sheet, self.mapping, row), Field::Date, |date| {
            match (cell(Field::Time), date.contains(':')) {
                ("", false) => self.dates.moment(date, &self.zone),
                (_, true) => self.dates.moment(format!("{date} {}", cell(Field::Zone)).trim(), &self.zone),
                (time, false) => self.dates.moment(format!("{date} {time} {}", cell(Field::Zone)).trim(), &self.zone),
            }
        })?;
        moment.ok_or_else(|| Error::invalid("The row has no date."))
    }

    fn reference(
        &self,
        row: &Row,
        gift: &Gift,
        donor: Option<&ContactDetails>,
        is_refund: bool,
    ) -> Result<(Role, Reference)> {
        let source = self.mapping.source;
        let given = |field| Some(self.mapping.cell(row, field)).filter(|cell| !cell.is_empty());
        let in_source = |id: &str| match format!("{}:{}", source.id, id.strip_suffix(".0").unwrap_or(id)) {
            _ if id.starts_with("ch_") => Reference::Unique(format!("{}:{id}", STRIPE.id)),
            reference if *source == SPREADSHEET => Reference::Numbered(reference),
            reference => Reference::Unique(reference),
        };
        let facts = || {
            let who =
                donor.and_then(|donor| donor.name.as_ref().or(donor.email.as_ref())).map(|who| text::name_key(who));
            let facts =
                format!("{} {} {} {}", gift.created_at, gift.amount_cents, gift.currency, who.unwrap_or_default());
            Reference::Facts(format!("row:{}", Digest::of(facts).as_str()))
        };
        let (role, reference) = match (given(Field::OwnId), given(Field::ChargeId), given(Field::SourceId)) {
            (.., id) if is_refund => {
                let id = id.map_or_else(|| format!("{} {}", gift.created_at, gift.amount_cents), str::to_owned);
                let role =
                    Role::Refund { id: id.chars().take(100).collect(), names_gift: given(Field::RefersTo).is_some() };
                (role, given(Field::RefersTo).map_or_else(facts, in_source))
            }
            (Some(id), ..) => (
                Role::Gift,
                given(Field::Reference).map_or_else(|| in_source(id), |given| Reference::Unique(given.into())),
            ),
            (_, Some(charge), _) => (Role::Echo, Reference::Unique(format!("{}:{charge}", STRIPE.id))),
            (.., id) => (Role::Gift, id.map_or_else(facts, in_source)),
        };
        if reference.nth(1).chars().count() > MAX_REFERENCE_LENGTH {
            let most = MAX_REFERENCE_LENGTH - source.id.len() - ":".len();
            return Err(Error::invalid(format!("The id is too long. Keep it to {most} characters.")));
        }
        Ok((role, reference))
    }

    fn currency(&self, row: &Row) -> Result<String> {
        let amount = self.mapping.cell(row, Field::Amount);
        let stated =
            read_cell((self.sheet, self.mapping, row), Field::Currency, |cell| currency_named(cell, &self.currency))?;
        let written = sheet::currency_in(amount, stated.as_deref().unwrap_or(&self.currency))?;
        match (stated, &self.heading_currency) {
            (Some(stated), _) if stated != written => {
                Err(Error::invalid(format!("{} is not in the row's currency, {stated}.", quoted(amount))))
            }
            (None, Some(Err(unclear))) if written == self.currency => Err(unclear.clone()),
            _ => Ok(written),
        }
    }

    /// Donors called Anonymous are different people, so the word is no name.
    fn donor(&self, row: &Row) -> Result<Option<ContactDetails>> {
        const NOBODY: [&str; 10] =
            ["", "anonymous", "anon", "donor", "anonym", "anonyme", "anonimo", "anonima", "donante", "donateur"];
        let name = self.mapping.name(row, Field::Person);
        let is_anonymous = text::fold(&name).split(' ').all(|word| NOBODY.contains(&word));
        let details = ContactDetails {
            name: (!is_anonymous).then_some(name),
            email: read_cell((self.sheet, self.mapping, row), Field::Person(Part::Email), text::email)?,
            phone: Some(self.mapping.cell(row, Field::Person(Part::Phone)).to_owned())
                .filter(|phone| !phone.is_empty()),
        };
        (details != ContactDetails::default()).then(|| details.checked()).transpose()
    }
}

impl Reference {
    /// The external id of the first, second or later gift with this reference.
    pub fn nth(&self, number: usize) -> String {
        match self {
            Self::Numbered(id) if number > 1 => format!("{id}~{number}"),
            Self::Unique(id) | Self::Numbered(id) => id.clone(),
            Self::Facts(facts) => format!("{facts}:{number}"),
        }
    }
}

fn ask_kind(question: Question, tally: &mut Tally) -> Option<Kind> {
    let question = question.choice("gift", "Gifts that were received").choice("other", "Not gifts: leave them out");
    tally.ask(question).map(|answer| if answer == "gift" { Kind::Gift } else { Kind::Movement })
}

fn not_a_gift(kind: &str) -> Error {
    Error::invalid(format!("{} is not a gift.", if kind.is_empty() { "This".to_owned() } else { quoted(kind) }))
}

/// A code, a name or a sign. A sign that `usual` shares means `usual`.
fn currency_named(cell: &str, usual: &str) -> Result<String> {
    match words::currency_code(cell) {
        Some(code) => Ok(code.to_owned()),
        None if words::is_currency(cell) => sheet::currency_in(&format!("{cell}0"), usual).map_err(|_| {
            Error::invalid("The sign $ does not say which dollar. Give the currency as a code, such as USD.")
        }),
        None => Err(Error::invalid(format!("{} is not a currency. Use a code such as USD.", quoted(cell)))),
    }
}
