//! A member's plan over time: when it is billed, and what it makes of their membership.

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::plans::{Interval, MembershipPlan};
use crate::base::id::{MemberId, PlanId};
use crate::club::roster::Status;
use crate::platform::store::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subscription {
    pub member: MemberId,
    pub current: Option<Term>,
    /// Takes over on the day that it starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Term>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause: Option<Pause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cancelled_from: Option<Date>,
    /// What was last put on the member's record. An admin's own edit there holds until this changes.
    pub shown: Option<Standing>,
}

/// A stretch on one plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub plan: PlanId,
    pub interval: Interval,
    pub starts: Date,
    /// The first day without it.
    pub ends: Option<Date>,
    /// How many periods have been invoiced or passed over. It is saved with their invoices, so none is billed twice.
    pub periods_done: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub from: Date,
    /// The last day, if it has one.
    pub until: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub status: Status,
    /// The plan's id.
    pub plan: Option<PlanId>,
}

/// What one invoice line is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BilledPeriod {
    pub first: Date,
    pub last: Option<Date>,
    pub plan: PlanId,
}

impl Subscription {
    pub fn new(member: &MemberId) -> Self {
        Self { member: member.to_owned(), ..Self::default() }
    }

    /// Returns the periods that are to be invoiced by this date, and counts them as done.
    pub fn advance(&mut self, date: Date) -> Vec<BilledPeriod> {
        let mut periods = Vec::new();
        loop {
            let handover = self.next.as_ref().map(|next| next.starts);
            while let Some(term) = &mut self.current
                && let Some(period) = term.upcoming().filter(|period| period.first <= date)
                && handover.is_none_or(|handover| period.first < handover)
            {
                match self.pause.map_or(Some(period.first), |pause| pause.invoice_date(term, &period, date)) {
                    Some(day) if day > date => break,
                    Some(_) => periods.push(period),
                    None => {}
                }
                term.periods_done += 1;
            }
            match self.next.take_if(|next| next.starts <= date) {
                Some(next) => self.current = Some(next),
                None => return periods,
            }
        }
    }

    /// What the member's record should say, once [`Self::advance`] has reached the date. `None` leaves it alone.
    pub fn standing(&self, date: Date) -> Option<Standing> {
        if let Some(term) = self.current.as_ref().filter(|term| term.covers(date)) {
            let paused = self.pause.is_some_and(|pause| pause.covers(date));
            let status = if paused { Status::Paused } else { Status::Active };
            return Some(Standing { status, plan: Some(term.plan.clone()) });
        }
        let status = match self.cancelled_from {
            Some(from) if from <= date && self.current.as_ref().is_none_or(|term| term.starts <= from) => {
                Status::Cancelled
            }
            _ if self.current.is_some() => Status::Lapsed,
            _ => return None,
        };
        Some(Standing { status, plan: None })
    }

    /// The date of the next invoice for this term, as things stand.
    pub fn next_invoice(&self, term: &Term, today: Date) -> Option<Date> {
        let mut term = term.clone();
        let handover = self.next.as_ref().map(|next| next.starts).filter(|&starts| starts > term.starts);
        loop {
            let period = term.upcoming().filter(|period| handover.is_none_or(|handover| period.first < handover))?;
            let date = match self.pause.filter(|pause| pause.covers(period.first)) {
                Some(Pause { until: None, .. }) => return None,
                Some(pause) => pause.invoice_date(&term, &period, today),
                None => Some(period.first),
            };
            if date.is_some() {
                return date;
            }
            term.periods_done += 1;
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.current.iter().chain(&self.next)
    }

    /// Whether a plan is running on this date, or is yet to start.
    pub fn is_live(&self, date: Date) -> bool {
        self.terms().any(|term| term.ends.is_none_or(|ends| date < ends))
    }
}

impl Term {
    pub fn new(plan: &MembershipPlan, starts: Date) -> Self {
        let ends = plan.months.map(|months| starts.saturating_add(i32::from(months).months()));
        Self { plan: plan.id.clone(), interval: plan.interval, starts, ends, periods_done: 0 }
    }

    pub fn covers(&self, date: Date) -> bool {
        self.starts <= date && self.ends.is_none_or(|ends| date < ends)
    }

    /// The last day of the periods that are done, for a plan that renews.
    pub fn done_through(&self) -> Option<Date> {
        self.start_of(self.periods_done).filter(|_| self.periods_done > 0).map(day_before)
    }

    /// The first period that is not yet done, unless the term ends before it.
    pub fn upcoming(&self) -> Option<BilledPeriod> {
        let first = self.start_of(self.periods_done).filter(|&first| self.covers(first))?;
        let last = self.start_of(self.periods_done + 1).or(self.ends).map(day_before);
        Some(BilledPeriod { first, last, plan: self.plan.clone() })
    }

    /// Always counted from the start, so that the 31st comes back after a shorter month.
    fn start_of(&self, period: i32) -> Option<Date> {
        let months = match self.interval {
            Interval::Monthly => period,
            Interval::Yearly => period * 12,
            Interval::OneOff => return (period == 0).then_some(self.starts),
        };
        self.starts.checked_add(months.months()).ok()
    }
}

impl Pause {
    pub fn covers(self, date: Date) -> bool {
        self.from <= date && self.until.is_none_or(|until| date <= until)
    }

    /// When a period is invoiced, or `None` if it is free. A month that starts in the pause is free. A longer
    /// period waits for the pause's end, and is free only if none of it is left then.
    fn invoice_date(self, term: &Term, period: &BilledPeriod, today: Date) -> Option<Date> {
        if !self.covers(period.first) {
            return Some(period.first);
        }
        let resumes = self.until.unwrap_or(today).saturating_add(1.day());
        let some_is_left = period.last.is_none_or(|last| resumes <= last) && term.covers(resumes);
        (term.interval != Interval::Monthly && some_is_left).then_some(resumes)
    }
}

pub fn day_before(date: Date) -> Date {
    date.saturating_sub(1.day())
}

impl Record for Subscription {
    const KIND: &'static str = "subscription";

    fn id(&self) -> String {
        self.member.to_string()
    }
}
