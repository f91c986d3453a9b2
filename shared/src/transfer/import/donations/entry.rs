//! One row of a list of donations, read and checked.

use std::collections::HashMap;

use jiff::tz::TimeZone;

use super::columns::{JUST_GIVING, STRIPE};
use crate::base::secret::Digest;
use crate::base::text;
use crate::engine::action::Reader;
use crate::formats::sheet;
use crate::formats::sheet::{Amounts, DateOrder, Dates, DecimalMark, Row, Sheet, quoted};
use crate::supporter::{ContactDetails, DonationState, Gift};
use crate::transfer::import::mapping::{Field, OWN_EXPORT, Part, read_cell};
use crate::transfer::import::{Import, Mapping};
use crate::{Error, Result};

/// An id with its source's prefix.
const MAX_REFERENCE_LENGTH: usize = 200;
/// Words in the type of a PayPal row that only moves the organisation's own money.
const MOVEMENTS: [&str; 10] = [
    "hold",
    "release",
    "withdrawal",
    "transfer",
    "conversion",
    "deposit",
    "reversal",
    "authorization",
    "payout",
    "fee",
];

pub(super) struct DonationRow {
    pub row: usize,
    pub own_id: Option<String>,
    /// The donation's external id.
    pub reference: String,
    pub role: Role,
    /// Without its contact and club.
    pub gift: Gift,
    pub has_state: bool,
    pub donor: Option<ContactDetails>,
    pub donor_id: String,
    pub club: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Gift,
    /// Another system's account of a Stripe charge, which Stripe's own outranks.
    Echo,
    /// A row of its own that refunds the referenced gift.
    Refund,
}

pub(super) struct DonationRows<'a> {
    sheet: &'a Sheet,
    mapping: &'a Mapping,
    zone: TimeZone,
    /// Of an amount that names none.
    pub currency: String,
    dates: Dates,
    amounts: Amounts,
    refunds: Amounts,
    /// How often each gift without an id has come, since two alike are still two.
    repeats: HashMap<Digest, usize>,
}

impl<'a> DonationRows<'a> {
    pub fn new(import: &'a Import, mapping: &'a Mapping, organisation: &Reader) -> Result<Self> {
        let (sheet, options, source) = (&*import.sheet, &import.options, mapping.source);
        let (date, amount) = (mapping.required(sheet, Field::Date)?, mapping.required(sheet, Field::Amount)?);
        let order = options.date_order.or((*source == JUST_GIVING).then_some(DateOrder::DayFirst));
        let mark = options.decimal_mark.or((*source == OWN_EXPORT).then_some(DecimalMark::Point));
        let in_utc = sheet::key(&sheet.header[date]).ends_with("utc");
        // "Amount (EUR)" and "Amount €" name the column's currency.
        let unit = sheet.header[amount].rsplit([' ', '(', '_']).next().unwrap_or_default().trim_end_matches(')');
        let usual = &organisation.tenant().currency;
        let named = (unit.len() < sheet.header[amount].len()).then(|| sheet::currency_in(&format!("0 {unit}"), usual));
        Ok(Self {
            sheet,
            mapping,
            zone: if in_utc { TimeZone::UTC } else { organisation.zone().clone() },
            currency: named.and_then(Result::ok).unwrap_or_else(|| usual.clone()),
            dates: sheet.dates(date, order, organisation.today()),
            amounts: sheet.amounts(amount, mark),
            refunds: sheet.amounts(mapping.column(Field::Refunded).unwrap_or(amount), mark),
            repeats: HashMap::new(),
        })
    }

    pub fn read(&mut self, row: &Row) -> Result<DonationRow> {
        self.sheet.check(row)?;
        let (at, cell) = ((self.sheet, self.mapping, row), |field| self.mapping.cell(row, field));
        let kind = text::fold(cell(Field::Kind));
        let is_refund = kind.contains("refund") && !cell(Field::RefersTo).is_empty();
        let is_credit = ["", "credit"].contains(&sheet::key(cell(Field::Direction)).as_str());
        if !is_refund && (!is_credit || kind.split(' ').any(|word| MOVEMENTS.contains(&word))) {
            return Err(Error::invalid(format!("{} is not a gift.", quoted(cell(Field::Kind)))));
        }
        let currency = self.currency(row)?;
        let amount = read_cell(at, Field::Amount, |cell| self.amounts.minor_units(cell, &currency))?;
        let amount = amount.ok_or_else(|| Error::invalid("The row has no amount."))?;
        if amount <= 0 && !is_refund {
            return Err(Error::invalid(format!(
                "{} is not a gift: it is not above zero.",
                quoted(cell(Field::Amount))
            )));
        }
        let refunded = read_cell(at, Field::Refunded, |cell| self.refunds.minor_units(cell, &currency))?;
        let refunded = refunded.unwrap_or_default().saturating_abs();
        let (amount_cents, state) = match (amount.saturating_abs(), read_cell(at, Field::Status, state)?) {
            (amount, _) if refunded >= amount => (amount, Some(DonationState::Refunded)),
            (amount, _) if refunded > 0 => (amount - refunded, Some(DonationState::Succeeded)),
            whole => whole,
        };
        let created_at = read_cell(at, Field::Date, |date| match (cell(Field::Time), date.contains(':')) {
            ("", false) => self.dates.moment(date, &self.zone),
            (_, true) => self.dates.moment(format!("{date} {}", cell(Field::Zone)).trim(), &self.zone),
            (time, false) => self.dates.moment(format!("{date} {time} {}", cell(Field::Zone)).trim(), &self.zone),
        })?;
        let gift = Gift {
            created_at: created_at.ok_or_else(|| Error::invalid("The row has no date."))?,
            amount_cents,
            currency,
            state: state.unwrap_or(DonationState::Succeeded),
            contact: None,
            club: None,
            membership: None,
        };
        let (gift, donor) = (gift.checked()?, self.donor(row)?);
        let given = |field| Some(cell(field).to_owned()).filter(|cell| !cell.is_empty());
        let (own_id, club, donor_id) = (given(Field::OwnId), given(Field::Club), cell(Field::DonorId).to_owned());
        let source = self.mapping.source.id;
        let (role, reference) = match (given(Field::ChargeId), given(Field::SourceId), &own_id) {
            _ if is_refund => (Role::Refund, format!("{source}:{}", cell(Field::RefersTo))),
            (_, _, Some(id)) => (Role::Gift, given(Field::Reference).unwrap_or_else(|| format!("{source}:{id}"))),
            (Some(charge), _, _) => (Role::Echo, format!("{}:{charge}", STRIPE.id)),
            (_, Some(id), _) if id.starts_with("ch_") => (Role::Gift, format!("{}:{id}", STRIPE.id)),
            (_, Some(id), _) => (Role::Gift, format!("{source}:{}", id.strip_suffix(".0").unwrap_or(&id))),
            (None, None, None) => {
                let who = donor
                    .as_ref()
                    .map(|donor| text::name_key(donor.name.as_ref().or(donor.email.as_ref()).map_or("", |key| key)));
                let facts =
                    Digest::of(format!("{} {amount} {} {}", gift.created_at, gift.currency, who.unwrap_or_default()));
                let repeat = self.repeats.entry(facts.clone()).and_modify(|count| *count += 1).or_insert(1);
                (Role::Gift, format!("row:{}:{repeat}", facts.as_str()))
            }
        };
        if reference.chars().count() > MAX_REFERENCE_LENGTH {
            let most = MAX_REFERENCE_LENGTH - source.len() - ":".len();
            return Err(Error::invalid(format!("The id is too long. Keep it to {most} characters.")));
        }
        Ok(DonationRow {
            row: row.number,
            own_id,
            reference,
            role,
            gift,
            has_state: state.is_some(),
            donor,
            donor_id,
            club,
        })
    }

    fn currency(&self, row: &Row) -> Result<String> {
        let amount = self.mapping.cell(row, Field::Amount);
        let stated = read_cell((self.sheet, self.mapping, row), Field::Currency, |cell| {
            let (unit, unknown) =
                (cell.trim_end_matches('.'), format!("{} is not a currency. Use a code such as USD.", quoted(cell)));
            let code = if unit.chars().count() == 1 {
                sheet::currency_in(&format!("{unit}0"), &self.currency)?
            } else {
                unit.to_uppercase()
            };
            let is_known =
                iso_currency::Currency::from_code(&code).is_some() && !unit.contains(|c: char| c.is_ascii_digit());
            if is_known && (unit.len() > 1 || unit == "$") { Ok(code) } else { Err(Error::invalid(unknown)) }
        })?;
        let written = sheet::currency_in(amount, stated.as_deref().unwrap_or(&self.currency))?;
        match stated {
            Some(stated) if stated != written => {
                Err(Error::invalid(format!("{} is not in the row's currency, {stated}.", quoted(amount))))
            }
            _ => Ok(written),
        }
    }

    /// Donors called Anonymous are different people, so the word is no name.
    fn donor(&self, row: &Row) -> Result<Option<ContactDetails>> {
        let name = self.mapping.name(row, Field::Person);
        let is_anonymous = text::fold(&name).split(' ').all(|word| ["", "anonymous", "anon", "donor"].contains(&word));
        let details = ContactDetails {
            name: (!is_anonymous).then_some(name),
            email: read_cell((self.sheet, self.mapping, row), Field::Person(Part::Email), text::email)?,
            phone: Some(self.mapping.cell(row, Field::Person(Part::Phone)).to_owned())
                .filter(|phone| !phone.is_empty()),
        };
        (details != ContactDetails::default()).then(|| details.checked()).transpose()
    }
}

fn state(cell: &str) -> Result<DonationState> {
    Ok(match sheet::key(cell).as_str() {
        "succeeded" | "paid" | "completed" | "complete" | "accepted" | "received" | "cleared" | "success" => {
            DonationState::Succeeded
        }
        "pending" | "processing" | "uncaptured" | "pledged" | "unclaimed" | "held" => DonationState::Pending,
        "failed"
        | "denied"
        | "declined"
        | "canceled"
        | "cancelled"
        | "blocked"
        | "incomplete"
        | "expired"
        | "requirespaymentmethod" => DonationState::Failed,
        "refunded" | "reversed" | "chargedback" => DonationState::Refunded,
        _ => {
            let names = DonationState::ALL.map(DonationState::name).join(", ");
            return Err(Error::invalid(format!("{} is not a status. Use one of: {names}.", quoted(cell))));
        }
    })
}
