//! The books' part in erasing a person, merging two, and export.

use super::amount;
pub use super::export::tables;
use super::ledger::{Invoice, InvoiceRegister, LedgerEntry, PayerAccount, Payment};
use super::subscription::Subscription;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;
use crate::{Error, Result};

/// Ends their billing. Invoices and payments hold only their id, and stay as they are.
pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    let (subscription, account, register) = tokio::try_join!(
        club.get::<Subscription>(&member.id),
        club.get::<PayerAccount>(&member.id),
        club.get::<InvoiceRegister>("")
    )?;
    if let Some(subscription) = &subscription {
        plan.note("Their plan ends, and is not billed again");
        plan.remove(subscription)?;
    }
    let Some(account) = account else { return Ok(()) };
    plan.note("Their invoices and payments keep their totals, without their name");
    if account.credit_cents() > 0 {
        plan.note(format!("Warning: {} of their credit has not been refunded", amount(club, account.credit_cents())));
    }
    if let Some(register) = register.filter(|_| account.due_cents() > 0) {
        plan.note(format!("Warning: {} stays due until it is paid or voided", amount(club, account.due_cents())));
        plan.edit(&register, |register| register.erased_debtors.insert(member.id.clone()))?;
    }
    Ok(())
}

pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    merge_subscriptions(club, plan, from, into).await?;
    let (invoices, payments, accounts, entries) = tokio::try_join!(
        club.list::<Invoice>(Range::all()),
        club.list::<Payment>(Range::all()),
        club.list::<PayerAccount>(Range::all()),
        club.list::<LedgerEntry>(Range::prefix(format!("{}#", from.id))),
    )?;
    let rename = |id: &mut MemberId| {
        if *id == from.id {
            id.clone_from(&into.id);
        }
    };
    let readdress = |invoice: &mut Invoice| {
        rename(&mut invoice.payer);
        invoice.lines.iter_mut().for_each(|line| rename(&mut line.member));
    };
    let is_theirs = |invoice: &Invoice| invoice.payer == from.id || invoice.lines.iter().any(|l| l.member == from.id);
    for invoice in invoices.iter().filter(|invoice| is_theirs(invoice)) {
        plan.edit(invoice, readdress)?;
    }
    for payment in payments.iter().filter(|payment| payment.payer == from.id) {
        plan.edit(payment, |payment| rename(&mut payment.payer))?;
    }
    for account in accounts.iter().filter(|account| account.invoices.iter().any(is_theirs)) {
        plan.edit(account, |account| account.invoices.iter_mut().for_each(readdress))?;
    }

    let account_of = |member: &Member| accounts.iter().find(|account| account.payer == member.id);
    let Some(old) = account_of(from) else { return Ok(()) };
    let mut joined = account_of(into).map_or_else(|| PayerAccount::new(&into.id), |account| account.value.clone());
    for entry in &entries {
        let position = joined.entry_count + entry.position;
        plan.remove(entry)?;
        plan.save(None, &LedgerEntry { payer: into.id.clone(), position, ..entry.value.clone() })?;
    }
    joined.entry_count += old.entry_count;
    joined.invoices.extend(old.invoices.iter().cloned());
    joined.payments.extend(old.payments.iter().cloned());
    joined.invoices.iter_mut().for_each(readdress);
    joined.payments.iter_mut().for_each(|payment| rename(&mut payment.payer));
    joined.spend_credit();
    for stored in &invoices {
        if let Some(invoice) = joined.invoices.iter().find(|invoice| invoice.id == stored.id) {
            plan.save(Some(stored), invoice)?;
        }
    }
    for stored in &payments {
        if let Some(payment) = joined.payments.iter().find(|payment| payment.id == stored.id) {
            plan.save(Some(stored), payment)?;
        }
    }
    if let Some(kept) = club.roster().await?.member(&into.id) {
        plan.edit(kept, |kept| kept.facts.set(joined.balance()))?;
    }
    joined.trim();
    plan.note(format!("Moves {} of the ledger", text::count(entries.len(), "line")));
    plan.remove(old)?;
    plan.save(account_of(into), &joined)
}

async fn merge_subscriptions(club: &Reader, plan: &mut Plan, from: &Member, into: &Member) -> Result<()> {
    let (old, kept) = tokio::try_join!(club.get::<Subscription>(&from.id), club.get::<Subscription>(&into.id))?;
    let Some(old) = old else { return Ok(()) };
    plan.remove(&old)?;
    if !old.is_live(club.today()) {
        return Ok(());
    }
    if kept.as_ref().is_some_and(|kept| kept.is_live(club.today())) {
        return Err(Error::blocked("Both are on a plan. Cancel the membership that should end, then merge them."));
    }
    if let Some(member) = club.roster().await?.member(&into.id).filter(|_| old.shown.is_some()) {
        plan.edit(member, |member| member.membership = from.membership.clone())?;
    }
    plan.note("Moves their plan");
    plan.save(kept.as_ref(), &Subscription { member: into.id.clone(), ..old.value })
}
