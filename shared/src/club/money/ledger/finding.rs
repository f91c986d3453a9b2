//! Reading invoices and payments, in few waits.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::invoice::Numbered;
use super::{EntryKind, Invoice, InvoiceRegister, LedgerEntry, Number, PayerAccount, Payment, ids};
use crate::base::id;
use crate::base::id::{InvoiceId, MemberId, PaymentId};
use crate::base::words::Part;
use crate::club::money::Balance;
use crate::engine::action::{Reader, Window};
use crate::platform::store::{Range, Record};
use crate::{Error, Result};

/// Up to this many payers' own ledgers are cheaper to read than the whole club's for the same dates.
const FEW_PAYERS: usize = 25;
const ONE_BATCH: usize = 100;
/// What the store reads by key in two waits.
const MOST_READ_BY_KEY: usize = 6_400;
const ACCOUNTS_PER_PAGE: usize = 400;

/// The payers to read, or `None` for all of them.
pub type Payers<'a> = Option<&'a BTreeSet<&'a MemberId>>;

/// The invoice with this id or number.
pub async fn invoice(club: &Reader, given: &str) -> Result<Invoice> {
    let found = club.get::<Invoice>(&invoice_id(club, given).await?).await?;
    found.map(|found| found.value).ok_or_else(|| no_invoice(given))
}

pub(super) async fn invoice_id(club: &Reader, given: &str) -> Result<InvoiceId> {
    let Some(number) = Number::parse(given.trim()) else { return Ok(given.trim().into()) };
    let found = club.get::<Numbered>(&number.to_string()).await?;
    found.map(|found| found.value.invoice).ok_or_else(|| no_invoice(given))
}

pub async fn payment(club: &Reader, id: &str) -> Result<Payment> {
    let unknown = || Error::unknown_id("payment", id, "payments_list").at("payment");
    club.get::<Payment>(id).await?.map(|found| found.value).ok_or_else(unknown)
}

/// Of all payers, it gives only those who owe.
pub async fn accounts(club: &Reader, payers: Payers<'_>) -> Result<Vec<PayerAccount>> {
    if let Some(payers) = payers {
        return many(club, payers.iter().copied().collect()).await;
    }
    let (mut accounts, erased) = tokio::try_join!(owing_members(club), erased_debtors(club))?;
    accounts.extend(erased);
    Ok(accounts)
}

/// What is due on all the club's open invoices.
pub async fn due_cents(club: &Reader) -> Result<i64> {
    let (roster, erased) = tokio::try_join!(club.roster(), erased_debtors(club))?;
    let balances = roster.members().map(|member| Balance::of(member)).chain(erased.iter().map(PayerAccount::balance));
    Ok(balances.flatten().map(|balance| balance.due_cents).sum())
}

async fn erased_debtors(club: &Reader) -> Result<Vec<PayerAccount>> {
    let register = club.get::<InvoiceRegister>("").await?;
    many(club, register.iter().flat_map(|register| &register.erased_debtors).collect()).await
}

async fn owing_members(club: &Reader) -> Result<Vec<PayerAccount>> {
    let roster = club.roster().await?;
    let owing = roster.members().filter(|member| Balance::of(member).is_some());
    let debtors: BTreeSet<&MemberId> = owing.map(|member| &member.id).collect();
    // A key costs a unit however small its record, so once many owe it is cheaper to read every account.
    if debtors.len() <= (roster.members().len() / 3).clamp(ONE_BATCH, MOST_READ_BY_KEY) {
        return many(club, debtors.into_iter().collect()).await;
    }
    let of_span = async |(first, last)| -> Result<Vec<PayerAccount>> {
        let accounts =
            club.list::<PayerAccount>(Range::between(first, last)).await?.into_iter().map(|found| found.value);
        Ok(accounts.filter(|account| debtors.contains(&account.payer)).collect())
    };
    let reads: Vec<_> = id::spans(MemberId::PREFIX, debtors.len() / ACCOUNTS_PER_PAGE + 1).map(of_span).collect();
    Ok(try_join_all(reads).await?.into_iter().flatten().collect())
}

/// The payers' invoices that were issued on these dates, and perhaps others'.
pub async fn invoices(club: &Reader, payers: Payers<'_>, window: Window) -> Result<Vec<Invoice>> {
    dated(club, payers, window, EntryKind::Invoice, InvoiceId::PREFIX).await
}

/// The payers' payments that were received on these dates, and perhaps others'.
pub async fn payments(club: &Reader, payers: Payers<'_>, window: Window) -> Result<Vec<Payment>> {
    dated(club, payers, window, EntryKind::Payment, PaymentId::PREFIX).await
}

pub async fn payments_of(club: &Reader, invoice: &Invoice) -> Result<Vec<Payment>> {
    many(club, invoice.payments.iter().collect()).await
}

/// How far back a list goes unless told: a year for a few payers, else a quarter.
pub fn default_days(payers: Payers<'_>) -> i32 {
    if few(payers).is_some() { 365 } else { 90 }
}

fn few(payers: Payers<'_>) -> Payers<'_> {
    payers.filter(|payers| payers.len() <= FEW_PAYERS)
}

async fn dated<T: Record>(
    club: &Reader,
    payers: Payers<'_>,
    window: Window,
    kind: EntryKind,
    prefix: &str,
) -> Result<Vec<T>> {
    let Some(payers) = few(payers) else {
        return Ok(club.list::<T>(ids::range(prefix, window)).await?.into_iter().map(|found| found.value).collect());
    };
    let ledgers: Vec<_> =
        payers.iter().map(|payer| club.list::<LedgerEntry>(LedgerEntry::range(payer, window))).collect();
    let ledgers = try_join_all(ledgers).await?;
    let ids: Vec<_> =
        ledgers.iter().flatten().filter(|entry| entry.kind == kind).map(|entry| &*entry.document).collect();
    many(club, ids).await
}

async fn many<T: Record>(club: &Reader, ids: Vec<impl AsRef<str> + Sync>) -> Result<Vec<T>> {
    Ok(club.get_many::<T>(&ids).await?.into_iter().map(|found| found.value).collect())
}

fn no_invoice(given: &str) -> Error {
    let models = format!("No invoice has the id or number \"{given}\". Call invoices_list for them.");
    Error::not_found(Part::either(models, "That invoice is not on record. Check its number.")).at("invoice")
}
