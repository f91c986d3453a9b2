//! Bringing subscriptions up to date: their invoices, and their members' status and type.

use std::collections::{BTreeMap, HashMap};

use jiff::ToSpan;

use super::amount;
use super::invoices_create::announce;
use super::ledger::{Books, DAYS_TO_PAY, Invoice, Line, NewInvoice};
use super::plans::Plans;
use super::subscription::{BilledPeriod, Subscription, day_before};
use crate::Result;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::roster::{Member, Membership};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;

/// Some members' subscriptions, with their payers' books.
pub struct Billing<'a> {
    club: &'a Reader,
    pub plans: Plans,
    pub books: Books<'a>,
    pub(super) stored: HashMap<MemberId, Stored<Subscription>>,
    /// By period and payer, so that siblings share an invoice.
    charges: BTreeMap<(BilledPeriod, &'a MemberId), Vec<&'a MemberId>>,
}

impl<'a> Billing<'a> {
    pub async fn open(club: &'a Reader, members: &[&Member]) -> Result<Self> {
        let ids: Vec<&MemberId> = members.iter().map(|member| &member.id).collect();
        let payers: Vec<&MemberId> = members.iter().map(|member| member.payer()).collect();
        let (plans, books, stored) =
            tokio::try_join!(Plans::of(club), Books::open(club, &payers), club.get_many::<Subscription>(&ids))?;
        let stored = stored.into_iter().map(|found| (found.member.clone(), found)).collect();
        Ok(Self { club, plans, books, stored, charges: BTreeMap::new() })
    }

    /// A member's subscription to alter and [`Self::put`] back. Days before today that the worker has not yet
    /// reached are billed first, so that a change does not reach back into them.
    pub fn take(&mut self, member: &'a Member) -> Subscription {
        let stored = self.stored.get(&member.id);
        let mut subscription = stored.map_or_else(|| Subscription::new(&member.id), |stored| stored.value.clone());
        self.charge(member, subscription.advance(day_before(self.club.today())));
        subscription
    }

    /// Saves a subscription as of today, and sets the member's status and type if its standing has changed.
    pub fn put(&mut self, member: &'a Stored<Member>, subscription: &mut Subscription, plan: &mut Plan) -> Result<()> {
        self.charge(member, subscription.advance(self.club.today()));
        let standing = subscription.standing(self.club.today());
        if let Some(standing) = standing.as_ref().filter(|_| standing != subscription.shown) {
            let name = standing.plan.as_ref().map(|id| self.plans.name_of(id).to_owned());
            plan.edit(member, |member| member.membership = Membership { status: standing.status, plan: name })?;
        }
        subscription.shown = standing;
        plan.touch(&member.id);
        plan.save(self.stored.get(&member.id), subscription)
    }

    /// For a subscription that was taken and is left as it is: it is saved only if taking it billed anything.
    pub fn keep(&mut self, member: &'a Stored<Member>, as_taken: &Subscription, plan: &mut Plan) -> Result<()> {
        if self.stored.get(&member.id).is_some_and(|stored| stored.value != *as_taken) {
            self.put(member, &mut as_taken.clone(), plan)?;
        }
        Ok(())
    }

    pub fn charge(&mut self, member: &'a Member, periods: Vec<BilledPeriod>) {
        for period in periods {
            self.charges.entry((period, member.payer())).or_default().push(&member.id);
        }
    }

    /// Issues an invoice to each payer for each period charged so far, at the plan's present price.
    pub fn issue(&mut self) -> Result<Vec<Invoice>> {
        let mut invoices = Vec::new();
        let due = self.books.date().checked_add(DAYS_TO_PAY.days())?;
        for ((period, payer), members) in std::mem::take(&mut self.charges) {
            let Some(plan) = self.plans.get(&period.plan).filter(|plan| plan.price_cents > 0) else { continue };
            let description = match period.last {
                Some(last) => format!("{}, {} to {last}", plan.name, period.first),
                None => format!("{}, from {}", plan.name, period.first),
            };
            let lines = members.iter().map(|&member| Line { member: member.to_owned(), cents: plan.price_cents });
            let new = NewInvoice { payer, description, plan: Some(period.plan), due, lines: lines.collect() };
            invoices.push(self.books.issue(new)?);
        }
        Ok(invoices)
    }

    /// Issues the invoices, describes them and saves the books. Returns their count and total.
    pub async fn close(mut self, plan: &mut Plan) -> Result<(usize, i64)> {
        let roster = self.club.roster().await?;
        let invoices = self.issue()?;
        let cents = invoices.iter().map(Invoice::amount_cents).sum();
        for invoice in &invoices {
            let line = announce(invoice, self.club, roster, plan);
            plan.detail(format!("Invoice to {line}; {}", invoice.description));
        }
        if let Some(first) = invoices.first() {
            let count = text::count(invoices.len(), "invoice");
            let total = amount(self.club, cents);
            plan.note(format!("Raises {count} now, {total} in all, due {}. No mail is sent.", first.due));
            plan.moves_money(cents);
        }
        self.books.save(plan)?;
        Ok((invoices.len(), cents))
    }
}
