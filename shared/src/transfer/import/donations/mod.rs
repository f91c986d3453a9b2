//! Importing an organisation's donations, with their donors and clubs.

mod columns;
mod donors;
mod entry;
mod known;
mod run;
mod update;
mod words;

use std::collections::{BTreeMap, HashMap};

pub(super) use columns::VOCABULARY;

use self::donors::Donors;
use self::entry::{DonationRow, DonationRows, Reference, Role};
use self::known::{KnownGifts, OnRecord};
use self::run::{Planned, Run, marks_of};
use self::update::Draft;
use super::mapping::{Field, OWN_EXPORT, SPREADSHEET};
use super::report::Tally;
use super::{Import, Mapping, Report};
use crate::base::id::DonationId;
use crate::base::{currency, text};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;
use crate::supporter::{Batch, Contact, Donation, Marks, MergedContact};
use crate::transfer::departed::Departed;
use crate::{Error, Result};

/// How many of a donor's gifts a refund that names none is compared with.
const GIFTS_COMPARED: usize = 500;

pub(super) async fn plan(import: &Import, mapping: &Mapping, organisation: &Reader, plan: &mut Plan) -> Result<Report> {
    let reader = DonationRows::new(import, mapping, organisation)?;
    let mut tally = Tally::new(import, mapping);
    let rows = read_rows(import, &reader, &mut tally)?;
    let (batch, contacts, merged, departed) = tokio::try_join!(
        Batch::start(organisation),
        organisation.list::<Contact>(Range::all()),
        organisation.list::<MergedContact>(Range::all()),
        Departed::read(organisation),
    )?;
    let donors = Donors::new(contacts, &merged, departed);
    let clubs_before = batch.clubs().len();
    let mut known = KnownGifts::load(organisation, &rows, |gift| marks_of(gift, &donors, &batch)).await?;
    let free_ids = known.take_free_ids();
    let is_typed = [&OWN_EXPORT, &SPREADSHEET].contains(&mapping.source);
    let mut run = Run { organisation, plan, batch, tally, donors, free_ids, is_typed };

    let mut gifts = Gifts::default();
    for (row, found) in rows.iter().zip(known.match_all(&rows)) {
        let outcome = match &row.role {
            Role::Refund { id, names_gift } => gifts.refund(row, id, *names_gift, &known, &mut run),
            _ => run
                .gift(row, found)
                .map(|planned| planned.into_iter().for_each(|planned| gifts.add(organisation, planned))),
        };
        outcome.or_else(|error| run.tally.reject(row.row, error))?;
    }

    let Run { plan, mut batch, tally, .. } = run;
    let mut totals = BTreeMap::<String, i64>::new();
    for Planned { before, external_id, draft, .. } in gifts.planned.into_iter().filter(|planned| planned.must_save) {
        if before.is_none() && draft.gift.kept_cents() > 0 {
            let total = totals.entry(draft.gift.currency.clone()).or_default();
            *total = total.saturating_add(draft.gift.kept_cents());
        }
        // Our own export is no news of what the gift's source says.
        let said = Some(draft.said).filter(|_| before.is_none() || *mapping.source != OWN_EXPORT);
        batch.import_donation(plan, before, &external_id, draft.gift, said)?;
    }
    if !totals.is_empty() {
        let totals: Vec<_> = totals.iter().map(|(code, sum)| currency::format(*sum, code)).collect();
        plan.note(format!("New gifts that succeeded come to {}", totals.join(" and ")));
    }
    if !mapping.has(Field::Currency) {
        plan.note(format!("The file has no currency column: an amount that names none is in {}", reader.currency));
    }
    if let new_clubs @ [_, ..] = &batch.clubs()[clubs_before..] {
        plan.note(format!("New clubs: {}", text::sample(new_clubs.iter().map(|club| &club.details.name), 10)));
    }
    batch.finish(plan).await?;
    Ok(tally.finish())
}

/// Each gift once, and then the refunds, since a file may list one above its gift.
fn read_rows(import: &Import, reader: &DonationRows, tally: &mut Tally) -> Result<Vec<DonationRow>> {
    let mut rows = Vec::new();
    let mut first_rows = HashMap::new();
    for row in import.rows() {
        let read = reader.read(row, tally).and_then(|read| match read.as_ref().and_then(identity) {
            Some(identity) if *first_rows.entry(identity.clone()).or_insert(row.number) != row.number => {
                Err(Error::invalid(format!("This is the same gift as row {}.", first_rows[&identity])))
            }
            _ => Ok(read),
        });
        match read {
            Ok(read) => rows.extend(read),
            Err(error) => tally.reject(row.number, error)?,
        }
    }
    rows.sort_by_key(|row| matches!(row.role, Role::Refund { .. }));
    Ok(rows)
}

/// What two rows of one file have in common if they are one gift.
fn identity(row: &DonationRow) -> Option<String> {
    match (&row.role, &row.own_id, &row.reference) {
        (Role::Refund { .. }, ..) | (.., Reference::Facts(_)) => None,
        (_, Some(id), _) => Some(id.to_string()),
        (.., Reference::Unique(id)) => Some(id.clone()),
        (.., Reference::Numbered(id)) => Some(format!("{id} {:?}", known::facts(&row.said))),
    }
}

/// The gifts that the file speaks of, in the order in which they are saved.
#[derive(Default)]
struct Gifts<'a> {
    planned: Vec<Planned<'a>>,
    by_id: HashMap<DonationId, usize>,
    by_donor: HashMap<Marks, Vec<DonationId>>,
}

impl<'a> Gifts<'a> {
    fn add(&mut self, organisation: &Reader, planned: Planned<'a>) {
        let new_id = || Donation::id_for(organisation.tenant(), &planned.external_id);
        let id = planned.before.map_or_else(new_id, |before| before.id.clone());
        self.by_donor.entry(Marks { club: None, ..planned.draft.said.marks }).or_default().push(id.clone());
        self.by_id.insert(id, self.planned.len());
        self.planned.push(planned);
    }

    fn refund(
        &mut self,
        row: &DonationRow,
        refund_id: &str,
        names_gift: bool,
        known: &'a KnownGifts,
        run: &mut Run,
    ) -> Result<()> {
        let id = if names_gift {
            Donation::id_for(run.organisation.tenant(), &row.reference.nth(1))
        } else {
            self.refunded_by(row)?
        };
        if let Some(known) = known.get(&id).filter(|_| !self.by_id.contains_key(&id))
            && let OnRecord::Kept(donation) = &known.record
        {
            let draft = Draft { gift: donation.gift.clone(), said: known.said.clone() };
            self.add(
                run.organisation,
                Planned { before: Some(donation), external_id: String::new(), draft, must_save: false },
            );
        }
        let place = self.by_id.get(&id).ok_or_else(|| Error::invalid("This refunds a gift that is not on record."))?;
        let planned = &mut self.planned[*place];
        let old = planned.draft.gift.clone();
        planned.draft.add_refund(refund_id, &row.said)?;
        planned.must_save |= run.report(row.row, &id, &old, &planned.draft.gift, false);
        Ok(())
    }

    /// The one earlier gift in the file that is this donor's and large enough, or the one of just that amount.
    fn refunded_by(&self, refund: &DonationRow) -> Result<DonationId> {
        let (refund, donor) = (&refund.said, Marks { club: None, ..refund.said.marks });
        let given = self.by_donor.get(&donor).filter(|given| donor.has_donor() && given.len() <= GIFTS_COMPARED);
        let mut given: Vec<_> =
            given.into_iter().flatten().map(|id| (id, &self.planned[self.by_id[id]].draft.said)).collect();
        given.retain(|(_, gift)| {
            gift.currency == refund.currency
                && gift.amount_cents >= refund.amount_cents
                && gift.created_at <= refund.created_at
        });
        if given.len() > 1 {
            given.retain(|(_, gift)| gift.amount_cents == refund.amount_cents);
        }
        match given[..] {
            [(only, _)] => Ok(only.clone()),
            _ => Err(Error::invalid("This refund does not say which gift it is of. Record it on that gift's page.")),
        }
    }
}
