//! The part of the books that one change has open: reading it, describing what changed, and writing it back.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::invoice::Numbered;
use super::{Invoice, LedgerEntry, PayerAccount, Payment, Takings, finding, ids};
use crate::Result;
use crate::base::id::{InvoiceId, MemberId, PaymentId};
use crate::club::money::amount;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Record;

/// What the books keep for the club as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InvoiceRegister {
    pub(super) invoices_issued: u64,
    /// Payers who were erased with invoices open. The roster no longer leads to their accounts.
    pub erased_debtors: BTreeSet<MemberId>,
}

impl Record for InvoiceRegister {
    const KIND: &'static str = "invoice-register";

    fn id(&self) -> String {
        String::new()
    }
}

/// A payer's account as it was read, and as the change leaves it.
pub(super) struct AccountDraft {
    as_read: PayerAccount,
    pub account: PayerAccount,
}

pub struct Books<'a> {
    club: &'a Reader,
    roster: &'a Roster,
    pub(super) register: InvoiceRegister,
    pub(super) drafts: BTreeMap<MemberId, AccountDraft>,
    /// The day that new entries are dated, and its sums.
    pub(super) day: Takings,
    other_days: BTreeMap<Date, Takings>,
    pub(super) entries: Vec<LedgerEntry>,
}

impl<'a> Books<'a> {
    /// Opens these payers' accounts at today's page, in one wait.
    pub async fn open(club: &'a Reader, payers: &[&MemberId]) -> Result<Self> {
        let (roster, register, day, drafts) = tokio::try_join!(
            club.roster(),
            club.get::<InvoiceRegister>(""),
            day(club, club.today()),
            drafts(club, payers)
        )?;
        let register = register.map(|register| register.value).unwrap_or_default();
        Ok(Self { club, roster, register, drafts, day, other_days: BTreeMap::new(), entries: Vec::new() })
    }

    /// Opens the account of the invoice with this id or number.
    pub async fn open_at_invoice(club: &'a Reader, given: &str) -> Result<(Self, Invoice)> {
        let id = finding::invoice_id(club, given).await?;
        let (mut books, invoice) = tokio::try_join!(Self::open_by_hint(club, &id), finding::invoice(club, &id))?;
        let draft = books.draft_of(&invoice.payer).await?;
        draft.add_invoice(invoice);
        // The account's copy agrees with the rest of the account, even if a change came between the two reads.
        let invoice = draft.account.invoice(&id)?.clone();
        Ok((books, invoice))
    }

    pub async fn open_at_payment(club: &'a Reader, given: &str) -> Result<(Self, Payment)> {
        let id = &PaymentId::from(given.trim());
        let (mut books, payment) = tokio::try_join!(Self::open_by_hint(club, id), finding::payment(club, id))?;
        let draft = books.draft_of(&payment.payer).await?;
        draft.add_payment(payment);
        let payment = draft.account.payment(id)?.clone();
        Ok((books, payment))
    }

    async fn open_by_hint(club: &'a Reader, id: &str) -> Result<Self> {
        let payer = ids::first_payer(id);
        Self::open(club, payer.as_ref().as_slice()).await
    }

    async fn draft_of(&mut self, payer: &MemberId) -> Result<&mut AccountDraft> {
        if !self.drafts.contains_key(payer) {
            self.drafts.extend(drafts(self.club, &[payer]).await?);
        }
        self.draft_mut(payer)
    }

    /// Reads those of a payer's invoices and payments that the account has no copy of.
    pub(super) async fn fetch(
        &mut self,
        payer: &MemberId,
        invoices: &[InvoiceId],
        payments: &[PaymentId],
    ) -> Result<()> {
        let club = self.club;
        let draft = self.draft_mut(payer)?;
        let invoices: Vec<&InvoiceId> = invoices.iter().filter(|id| draft.account.invoice(id).is_err()).collect();
        let payments: Vec<&PaymentId> = payments.iter().filter(|id| draft.account.payment(id).is_err()).collect();
        let (invoices, payments) =
            tokio::try_join!(club.get_many::<Invoice>(&invoices), club.get_many::<Payment>(&payments))?;
        invoices.into_iter().for_each(|invoice| draft.add_invoice(invoice.value));
        payments.into_iter().for_each(|payment| draft.add_payment(payment.value));
        Ok(())
    }

    /// Dates the entries that follow.
    pub async fn turn_to(&mut self, date: Date) -> Result<()> {
        if date != self.day.date {
            let next = match self.other_days.remove(&date) {
                Some(seen) => seen,
                None => day(self.club, date).await?,
            };
            let left = std::mem::replace(&mut self.day, next);
            self.other_days.insert(left.date, left);
        }
        Ok(())
    }

    pub fn date(&self) -> Date {
        self.day.date
    }

    pub fn account(&self, payer: &MemberId) -> Result<&PayerAccount> {
        self.drafts.get(payer).map(|draft| &draft.account).ok_or_else(not_open)
    }

    pub(super) fn draft_mut(&mut self, payer: &MemberId) -> Result<&mut AccountDraft> {
        self.drafts.get_mut(payer).ok_or_else(not_open)
    }

    /// Says what has become of the payer's invoices and credit. It leaves out the rest of the account, so that
    /// a change to that does not make the preview stale.
    pub fn describe(&self, payer: &MemberId, plan: &mut Plan) -> Result<()> {
        let AccountDraft { as_read, account } = self.drafts.get(payer).ok_or_else(not_open)?;
        let money = |cents: i64| amount(self.club, cents.abs());
        let mut invoices: Vec<&Invoice> = account.invoices.iter().collect();
        invoices.sort_by_key(|invoice| invoice.number);
        for now in invoices {
            let Some(was) = as_read.invoice(&now.id).ok().filter(|was| *was != now) else { continue };
            let credited = now.credited_cents() - was.credited_cents();
            let paid = now.paid_cents - was.paid_cents;
            let moves = [(credited, "credited"), (paid, "paid"), (-paid, "of its payments taken back")];
            let moves = moves.iter().filter(|(cents, _)| *cents > 0);
            let moves: String = moves.map(|(cents, how)| format!("{} {how}, ", money(*cents))).collect();
            let left = if now.is_open() { money(now.due_cents()) } else { "nothing".to_owned() };
            plan.detail(format!("{} ({}): {moves}{left} due", now.number, now.description));
        }
        let credit = account.credit_cents() - as_read.credit_cents();
        let name = self.roster.name_of(payer);
        match credit {
            0 => {}
            1.. => plan.note(format!("{} becomes credit for {name}, for later invoices or a refund", money(credit))),
            _ => plan.note(format!("{} comes out of the credit of {name}", money(credit))),
        }
        Ok(())
    }

    /// Adds the writes to the plan, with each payer's balance. They need no versions of their own, since a plan
    /// commits only if nothing came after its reads.
    pub fn save(mut self, plan: &mut Plan) -> Result<()> {
        let club = self.club;
        for entry in &self.entries {
            plan.write_without_undo(club.save(None, entry)?);
        }
        let dates: BTreeSet<Date> = self.entries.iter().map(|entry| entry.date).collect();
        for day in self.other_days.values().chain([&self.day]).filter(|day| dates.contains(&day.date)) {
            plan.write_without_undo(club.overwrite(day)?);
        }
        for AccountDraft { as_read, mut account } in
            self.drafts.into_values().filter(|draft| draft.account != draft.as_read)
        {
            for invoice in account.invoices.iter().filter(|invoice| !as_read.invoices.contains(invoice)) {
                plan.write_without_undo(club.overwrite(invoice)?);
                if as_read.invoice(&invoice.id).is_err() {
                    plan.write_without_undo(
                        club.save(None, &Numbered { number: invoice.number, invoice: invoice.id.clone() })?,
                    );
                }
            }
            for payment in account.payments.iter().filter(|payment| !as_read.payments.contains(payment)) {
                plan.write_without_undo(club.overwrite(payment)?);
            }
            if let Some(payer) = self.roster.member(&account.payer) {
                plan.edit(payer, |payer| payer.facts.set(account.balance()))?;
            } else if account.balance().is_some() {
                self.register.erased_debtors.insert(account.payer.clone());
            } else {
                self.register.erased_debtors.remove(&account.payer);
            }
            account.trim();
            plan.write_without_undo(club.overwrite(&account)?);
        }
        if !self.entries.is_empty() {
            plan.no_undo(
                "Ledger entries have no undo. To correct one, credit or void the invoice, or refund the payment.",
            );
            plan.write_without_undo(club.overwrite(&self.register)?);
        }
        Ok(())
    }
}

impl AccountDraft {
    fn add_invoice(&mut self, invoice: Invoice) {
        if self.account.invoice(&invoice.id).is_err() {
            self.as_read.invoices.push(invoice.clone());
            self.account.invoices.push(invoice);
        }
    }

    fn add_payment(&mut self, payment: Payment) {
        if self.account.payment(&payment.id).is_err() {
            self.as_read.payments.push(payment.clone());
            self.account.payments.push(payment);
        }
    }
}

async fn drafts(club: &Reader, payers: &[&MemberId]) -> Result<BTreeMap<MemberId, AccountDraft>> {
    let stored = club.get_many::<PayerAccount>(payers).await?;
    let accounts =
        payers.iter().map(|payer| PayerAccount::new(payer)).chain(stored.into_iter().map(|found| found.value));
    let mut drafts = BTreeMap::new();
    for account in accounts {
        drafts.insert(account.payer.clone(), AccountDraft { as_read: account.clone(), account });
    }
    Ok(drafts)
}

async fn day(club: &Reader, date: Date) -> Result<Takings> {
    let stored = club.get::<Takings>(&date.to_string()).await?;
    Ok(stored.map_or_else(|| Takings { date, ..Takings::default() }, |stored| stored.value))
}

fn not_open() -> crate::Error {
    crate::Error::internal("a change used an account that it had not opened")
}
