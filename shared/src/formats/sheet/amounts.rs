//! Amounts of money. Whether `1.250` is a thousand or one is settled by its column, never guessed.

use iso_currency::Currency;
use serde::{Deserialize, Serialize};

use super::{Ambiguity, Sheet, quoted, unanimous};
use crate::base::currency;
use crate::{Error, Result};

const SYMBOLS: [char; 5] = ['$', '£', '€', '¥', '₹'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Reads the cells of one column.
#[derive(Clone, Copy, Debug)]
pub struct Amounts {
    mark: Option<DecimalMark>,
}

impl Sheet {
    /// `mark` holds where the column's own amounts leave it open.
    pub fn amounts(&self, column: usize, mark: Option<DecimalMark>) -> Amounts {
        let evidence = self.cells(column).filter_map(|cell| {
            let number = Written::of(cell)?.number;
            match (DecimalMark::Point.split(number), DecimalMark::Comma.split(number)) {
                (Some(_), None) => Some(DecimalMark::Point),
                (None, Some(_)) => Some(DecimalMark::Comma),
                _ => None,
            }
        });
        Amounts { mark: unanimous(evidence).or(mark) }
    }
}

impl Amounts {
    /// For an amount typed into a form, where the site's own way of writing settles the mark.
    pub const TYPED: Self = Self { mark: Some(DecimalMark::Point) };

    pub fn minor_units(&self, cell: &str, currency_code: &str) -> Result<i64> {
        let not_an_amount = || Error::invalid(format!("{} is not an amount. Write it like 1250.50.", quoted(cell)));
        let written = Written::of(cell).ok_or_else(not_an_amount)?;
        let decimals = currency::decimals(currency_code) as usize;
        let readings = (DecimalMark::Point.split(written.number), DecimalMark::Comma.split(written.number));
        let (whole, fraction) = match (readings, self.mark) {
            ((None, None), _) => return Err(not_an_amount()),
            ((Some(only), None) | (None, Some(only)), _) => only,
            // A currency without decimals has only marks between thousands.
            ((Some(point), Some(comma)), _) if point == comma || decimals == 0 => {
                if point.1.is_empty() {
                    point
                } else {
                    comma
                }
            }
            ((Some(point), _), Some(DecimalMark::Point)) => point,
            ((_, Some(comma)), Some(DecimalMark::Comma)) => comma,
            (_, None) => {
                return Err(Ambiguity::DecimalMark.ask(format!(
                    "The column does not settle whether the mark in {} comes before decimals or between thousands. \
                     Say which mark is the decimal one, or write amounts like 1250.50.",
                    quoted(cell)
                )));
            }
        };
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > decimals {
            return Err(Error::invalid(format!("{} has more decimals than {currency_code} has.", quoted(cell))));
        }
        let size: i64 = format!("0{whole}{fraction:0<decimals$}").parse().map_err(|_| not_an_amount())?;
        Ok(if written.negative { -size } else { size })
    }
}

/// The currency that a cell names beside its number, else `usual`. A symbol that `usual` shares means `usual`.
pub fn currency_in(cell: &str, usual: &str) -> Result<String> {
    let unit = Written::of(cell).map(|written| written.unit).unwrap_or_default();
    let usual_symbol = Currency::from_code(usual).map(|currency| currency.symbol().to_string()).unwrap_or_default();
    let code = match unit.as_str() {
        unit if unit.is_empty() || unit.len() <= usual_symbol.len() && usual_symbol.ends_with(unit) => usual,
        "£" => "GBP",
        "€" => "EUR",
        "¥" => "JPY",
        "₹" => "INR",
        "$" => {
            return Err(Error::invalid(format!("{} does not say which dollar. Add a Currency column.", quoted(cell))));
        }
        code => code,
    };
    Ok(code.to_owned())
}

/// A cell, taken apart.
struct Written<'a> {
    negative: bool,
    /// A symbol, an ISO code or nothing.
    unit: String,
    number: &'a str,
}

impl<'a> Written<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let start = cell.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',').filter(|_| cell.len() < 60)?;
        let end = cell.rfind(|c: char| c.is_ascii_digit()).filter(|&end| end >= start)? + 1;
        let around = format!("{}{}", &cell[..start], &cell[end..]);
        let negative = around.contains(['-', '−']) || around.contains('(') && around.contains(')');
        let mut unit = around.to_uppercase();
        unit.retain(|c| !c.is_whitespace() && !"+-−()".contains(c));
        let code = unit.trim_matches(SYMBOLS);
        if !code.is_empty() {
            unit = Currency::from_code(code)?.code().to_owned();
        } else if unit.chars().count() > 1 {
            return None;
        }
        Some(Self { negative, unit, number: &cell[start..end] })
    }
}

impl DecimalMark {
    /// The whole digits and the decimals, if the number is well formed with this as its decimal mark.
    fn split(self, number: &str) -> Option<(String, &str)> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = number.split_once(mark).unwrap_or((number, ""));
        let groups: Vec<&str> =
            whole.split(|c: char| c == other || c.is_whitespace() || c == '\'' || c == '’').collect();
        let grouped = match groups.as_slice() {
            [first, middle @ .., last] => {
                // India groups by twos above the thousands.
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle.iter().all(|group| (2..=3).contains(&group.len()))
                    && last.len() == 3
            }
            _ => true,
        };
        let whole = groups.concat();
        (grouped && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()))
            .then_some((whole, fraction))
    }
}
