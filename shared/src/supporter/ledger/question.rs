//! Reading the ledger: a page of a book, with the totals of all that match.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::sheet::{Cover, LedgerSheet, Row};
use super::{Book, Grouping, Groups, Totals};
use crate::engine::action::Reader;
use crate::engine::tenant::{State, Tenant};
use crate::platform::store;
use crate::platform::store::Record;
use crate::supporter::{Donation, Position};
use crate::{Error, Result};

const ATTEMPTS: u32 = 8;
const PAUSE: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    OldestFirst,
    NewestFirst,
    AmountDesc,
}

#[derive(Clone, Debug)]
pub struct LedgerQuery {
    pub book: Book,
    /// The first and last Unix second, both included.
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub order: Order,
    /// The last position of the page before.
    pub after: Option<Position>,
    pub limit: usize,
    pub group_by: Option<Grouping>,
}

#[derive(Default)]
pub struct LedgerPage {
    /// Without their external ids, and with their refunds taken off their amounts.
    pub donations: Vec<Donation>,
    /// Of all that match, on this page or not.
    pub totals: Totals,
    /// The same totals, taken apart. Empty unless asked for.
    pub groups: Groups,
    /// The next page's `after`. An order by amount has no next page.
    pub next: Option<Position>,
}

impl LedgerQuery {
    pub fn new(book: Book, order: Order, limit: usize) -> Self {
        Self { book, since: None, until: None, order, after: None, limit, group_by: None }
    }

    /// The answer is the ledger as one revision left it. A change that comes between the reads makes them start again.
    pub async fn ask(&self, organisation: &Reader) -> Result<LedgerPage> {
        let mut state = organisation.tenant().state.clone();
        for attempt in 0..ATTEMPTS {
            let (answer, state_after) = self.read(organisation).await?;
            if let Some(answer) = answer.filter(|_| state.job.is_none() && state.revision == state_after.revision) {
                return Ok(answer);
            }
            if state_after.job.is_some() {
                tokio::time::sleep(PAUSE * (attempt + 1)).await;
            }
            state = state_after;
        }
        Err(Error::blocked("A large change to the donations is being saved. Try again in a minute."))
    }

    /// The head that is read after the covers vouches for them, and they vouch for the sheets.
    async fn read(&self, organisation: &Reader) -> Result<(Option<LedgerPage>, State)> {
        let dates = self.dates();
        let stored = Cover::all(organisation, &self.book).await?.into_iter().map(|cover| cover.value);
        let covers: Vec<Cover> = stored.filter(|cover| overlaps(cover, &dates) && cover.totals.count() > 0).collect();
        let zone = organisation.zone();
        let is_mixed = |cover| self.group_by.is_some_and(|grouping| grouping.of_cover(cover, zone).is_none());
        let cut = covers.iter().filter(|cover| !is_within(cover, &dates) || is_mixed(cover));
        let wanted: BTreeMap<String, &Cover> =
            cut.chain(self.sheets_of_page(&covers)).map(|cover| (cover.id(), cover)).collect();
        let ids: Vec<&String> = wanted.keys().collect();
        let (sheets, head) =
            tokio::try_join!(organisation.get_many::<LedgerSheet>(&ids), organisation.get::<Tenant>(""))?;
        let state = head.map(|head| head.value.state).unwrap_or_default();
        if sheets.len() != ids.len() || sheets.iter().any(|sheet| wanted.get(&sheet.id()) != Some(&&sheet.cover())) {
            return Ok((None, state));
        }

        let mut totals = Totals::default();
        let mut groups = Groups::new();
        for cover in covers.iter().filter(|cover| !wanted.contains_key(&cover.id())) {
            totals.add_all(&cover.totals);
            if let Some(group) = self.group_by.and_then(|grouping| grouping.of_cover(cover, zone)) {
                groups.entry(group).or_default().add_all(&cover.totals);
            }
        }
        let mut rows: Vec<Row> = sheets.into_iter().flat_map(|sheet| sheet.value.contents.rows).collect();
        rows.retain(|row| dates.contains(&row.position()));
        rows.iter().for_each(|row| row.add_to(&mut totals));
        if let Some(grouping) = self.group_by {
            rows.iter().for_each(|row| row.add_to(groups.entry(grouping.of_row(row, zone)).or_default()));
        }
        Ok((Some(LedgerPage { groups, ..self.page(rows, totals) }), state))
    }

    fn dates(&self) -> Range<Position> {
        let start_of = |second: i64| Position(second.try_into().unwrap_or(0), 0);
        let end = self.until.map_or(Position::LAST, |until| start_of(until.saturating_add(1)));
        self.since.map(start_of).unwrap_or_default()..end
    }

    /// The part of the dates that earlier pages have not shown.
    fn remaining(&self) -> Range<Position> {
        let Range { start, end } = self.dates();
        match (self.order, self.after) {
            (Order::OldestFirst, Some(after)) => start.max(after.next())..end,
            (Order::NewestFirst, Some(after)) => start..end.min(after),
            _ => start..end,
        }
    }

    /// Enough sheets to be sure of the page and of whether another follows.
    fn sheets_of_page<'a>(&self, covers: &'a [Cover]) -> Vec<&'a Cover> {
        let remaining = self.remaining();
        let mut covers: Vec<&Cover> = covers.iter().filter(|cover| overlaps(cover, &remaining)).collect();
        match self.order {
            _ if self.limit == 0 => return Vec::new(),
            Order::OldestFirst => {}
            Order::NewestFirst => covers.reverse(),
            Order::AmountDesc => {
                // Each of the best n sheets has a row that beats all rows of the sheets after them.
                covers.retain(|cover| is_within(cover, &remaining));
                covers.sort_by_key(|cover| Reverse(cover.largest));
                covers.truncate(self.limit);
                return covers;
            }
        }
        let mut certain = 0;
        covers.retain(|cover| {
            let needed = certain <= self.limit;
            certain += if is_within(cover, &remaining) { cover.totals.count() } else { 0 };
            needed
        });
        covers
    }

    fn page(&self, mut rows: Vec<Row>, totals: Totals) -> LedgerPage {
        let remaining = self.remaining();
        rows.retain(|row| remaining.contains(&row.position()));
        match self.order {
            Order::OldestFirst => rows.sort_by_key(Row::position),
            Order::NewestFirst => rows.sort_by_key(|row| Reverse(row.position())),
            Order::AmountDesc => rows.sort_by_key(|row| (Reverse(row.cents()), row.position())),
        }
        let has_next = rows.len() > self.limit && self.order != Order::AmountDesc;
        rows.truncate(self.limit);
        let next = rows.last().filter(|_| has_next).map(Row::position);
        LedgerPage {
            donations: rows.into_iter().map(|row| row.into_donation(self.book.state())).collect(),
            totals,
            groups: Groups::new(),
            next,
        }
    }
}

/// All of a contact's succeeded donations, newest first.
pub async fn given_by(organisation: &Reader, contact: &str) -> Result<LedgerPage> {
    let book = Book::of_donor(contact);
    let sheets = organisation.list::<LedgerSheet>(store::Range::prefix(format!("{book}#"))).await?;
    let mut rows: Vec<Row> = sheets.into_iter().flat_map(|sheet| sheet.value.contents.rows).collect();
    rows.retain(|row| row.contact() == Some(contact));
    let mut totals = Totals::default();
    rows.iter().for_each(|row| row.add_to(&mut totals));
    Ok(LedgerQuery::new(book, Order::NewestFirst, rows.len()).page(rows, totals))
}

fn overlaps(cover: &Cover, range: &Range<Position>) -> bool {
    cover.span.start < range.end && range.start < cover.span.end
}

fn is_within(cover: &Cover, range: &Range<Position>) -> bool {
    range.start <= cover.span.start && cover.span.end <= range.end
}
