//! Keeping the ledger true. However many donations a change saves, it writes each sheet once.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Book;
use super::sheet::{Contents, Cover, LedgerSheet, MAX_ROWS, Row};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{Record, Stored};
use crate::supporter::{Donation, Position};
use crate::{Error, Result};

const BOOKS_AT_ONCE: usize = 16;

/// What each position is to hold; `None` takes its row out.
type RowsToPost = BTreeMap<Position, Option<Row>>;
type Opened = Vec<(Stored<Cover>, Stored<LedgerSheet>)>;

#[derive(Default)]
pub(in crate::supporter) struct Postings(BTreeMap<Book, RowsToPost>);

impl Postings {
    pub(in crate::supporter) fn post(&mut self, before: Option<&Donation>, after: Option<&Donation>) {
        before.into_iter().for_each(|before| self.enter(before, None));
        after.into_iter().for_each(|after| self.enter(after, Some(Row::of(after))));
    }

    fn enter(&mut self, donation: &Donation, row: Option<Row>) {
        for book in Book::all_holding(donation) {
            self.0.entry(book).or_default().insert(donation.position(), row.clone());
        }
    }

    pub(in crate::supporter) async fn write(self, organisation: &Reader, plan: &mut Plan) -> Result<()> {
        let reads: Vec<_> = self.0.iter().map(|(book, entries)| open(organisation, book, entries)).collect();
        let opened: Vec<Opened> = stream::iter(reads).buffered(BOOKS_AT_ONCE).try_collect().await?;
        for ((book, entries), opened) in self.0.iter().zip(opened) {
            if opened.is_empty() {
                let blank = Contents { span: Position::default()..Position::LAST, rows: Vec::new() };
                rewrite(plan, book, None, &blank, entries)?;
            }
            for stored in &opened {
                rewrite(plan, book, Some(stored), &stored.1.contents, entries)?;
            }
        }
        Ok(())
    }
}

/// The sheets that the entries fall in: none only if the book is new.
async fn open(organisation: &Reader, book: &Book, entries: &RowsToPost) -> Result<Opened> {
    let mut covers = Cover::all(organisation, book).await?;
    covers.retain(|cover| entries.range(cover.span.clone()).next().is_some());
    let ids: Vec<String> = covers.iter().map(|cover| cover.id()).collect();
    let mut sheets = organisation.get_many::<LedgerSheet>(&ids).await?;
    if sheets.len() != covers.len() {
        return Err(Error::blocked("The donations changed while this was being saved. Try again."));
    }
    sheets.sort_by_key(|sheet| sheet.contents.span.start);
    Ok(covers.into_iter().zip(sheets).collect())
}

fn rewrite(
    plan: &mut Plan,
    book: &Book,
    mut stored: Option<&(Stored<Cover>, Stored<LedgerSheet>)>,
    old: &Contents,
    entries: &RowsToPost,
) -> Result<()> {
    let kept = old.rows.iter().filter(|row| !entries.contains_key(&row.position()));
    let entered = entries.range(old.span.clone()).filter_map(|(_, row)| row.as_ref());
    let mut rows: Vec<Row> = kept.chain(entered).cloned().collect();
    rows.sort_by_key(Row::position);
    for contents in split(Contents { span: old.span.clone(), rows }) {
        let sheet = LedgerSheet { book: book.to_string(), contents };
        // The first part keeps the old sheet's start, and so its id.
        let (cover_before, sheet_before) = stored.take().map(|(cover, sheet)| (cover, sheet)).unzip();
        plan.save(cover_before, &sheet.cover())?;
        plan.save(sheet_before, &sheet)?;
    }
    Ok(())
}

/// New donations mostly come last, so the last sheet leaves full ones behind. Any other splits evenly, with room
/// in each part.
fn split(whole: Contents) -> Vec<Contents> {
    let Contents { span, rows } = &whole;
    if rows.len() <= MAX_ROWS {
        return vec![whole];
    }
    let size = if span.end == Position::LAST { MAX_ROWS } else { rows.len().div_ceil(rows.len().div_ceil(MAX_ROWS)) };
    let cuts = rows.iter().step_by(size).skip(1).map(Row::position);
    let spans = std::iter::once(span.start).chain(cuts.clone()).zip(cuts.chain([span.end]));
    spans
        .zip(rows.chunks(size))
        .map(|((start, end), rows)| Contents { span: start..end, rows: rows.to_vec() })
        .collect()
}
