//! What was invoiced and what came in, from the ledger's daily sums.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::ledger::{Billed, Cash, Takings};
use super::plans::Plans;
use crate::Result;
use crate::base::dates;
use crate::engine::action::{Reader, Window};
use crate::platform::store::{Range, Stored};

const NO_PLAN: &str = "Other invoices";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RevenueBy {
    Day,
    Week,
    Month,
    Plan,
    Method,
}

#[derive(Serialize, JsonSchema)]
pub struct Revenue {
    pub currency: String,
    pub totals: Figures,
    pub rows: Vec<RevenueRow>,
}

#[derive(Serialize, JsonSchema)]
pub struct RevenueRow {
    /// A date, a week's Monday, a month, a plan or a method of payment.
    pub key: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// Each movement counts on its own date. A plan's row has no payments, and a method's no invoices.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    #[serde(flatten)]
    pub billed: Option<Billed>,
    #[serde(flatten)]
    pub cash: Option<Cash>,
    /// Received, less refunded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub net_cents: Option<i64>,
}

impl Figures {
    const ZERO: Self = Self {
        billed: Some(Billed { invoiced_cents: 0, credited_cents: 0 }),
        cash: Some(Cash { received_cents: 0, refunded_cents: 0 }),
        net_cents: Some(0),
    };

    fn add_billed(&mut self, billed: Billed) {
        *self.billed.get_or_insert_default() += billed;
    }

    fn add_cash(&mut self, cash: Cash) {
        *self.cash.get_or_insert_default() += cash;
        self.net_cents = self.cash.map(Cash::net_cents);
    }

    fn add_day(&mut self, day: &Takings) {
        day.billed.values().for_each(|&billed| self.add_billed(billed));
        day.cash.values().for_each(|&cash| self.add_cash(cash));
    }
}

pub async fn report(club: &Reader, window: Window, by: RevenueBy) -> Result<Revenue> {
    let (days, plans) = tokio::try_join!(days(club, window), Plans::of(club))?;
    let mut totals = Figures::ZERO;
    let mut rows = BTreeMap::<String, Figures>::new();
    for day in &days {
        totals.add_day(day);
        let mut add_to = |key: String| rows.entry(key).or_insert(Figures::ZERO).add_day(day);
        match by {
            RevenueBy::Day => add_to(day.date.to_string()),
            RevenueBy::Week => add_to(dates::monday_of(day.date).to_string()),
            RevenueBy::Month => add_to(day.date.strftime("%Y-%m").to_string()),
            RevenueBy::Plan => {
                for (plan, &billed) in &day.billed {
                    let name = if plan.is_empty() { NO_PLAN } else { plans.name_of(plan) };
                    rows.entry(name.to_owned()).or_default().add_billed(billed);
                }
            }
            RevenueBy::Method => {
                for (method, &cash) in &day.cash {
                    rows.entry(method.name().to_owned()).or_default().add_cash(cash);
                }
            }
        }
    }
    let rows = rows.into_iter().map(|(key, figures)| RevenueRow { key, figures }).collect();
    Ok(Revenue { currency: club.tenant().currency.clone(), totals, rows })
}

/// The first day of each of the last few months, oldest first, with what was received less what was refunded.
pub async fn income_by_month(club: &Reader, months: u8) -> Result<Vec<(Date, i64)>> {
    let from = club.today().first_of_month().checked_sub((i32::from(months) - 1).months())?;
    let mut income: BTreeMap<Date, i64> = from.series(1.month()).take(months.into()).map(|month| (month, 0)).collect();
    for day in days(club, Window { from, to: club.today() }).await? {
        let net: i64 = day.cash.values().map(|cash| cash.net_cents()).sum();
        *income.entry(day.date.first_of_month()).or_default() += net;
    }
    Ok(income.into_iter().collect())
}

async fn days(club: &Reader, window: Window) -> Result<Vec<Stored<Takings>>> {
    club.list(Range::between(window.from, window.to)).await
}
