use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Billing;
use super::plans::{Interval, MembershipPlan, PLANS_PAGE, Plans};
use super::subscription::{Pause, Subscription, Term, day_before};
use crate::base::text;
use crate::base::words::Part;
use crate::club::members::Who;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

#[derive(Default, Deserialize, JsonSchema)]
pub struct MembershipSet {
    #[serde(flatten)]
    pub who: Who,
    /// A plan's name or id, from club_summary. Leave out to only pause or resume.
    pub plan: Option<String>,
    /// Today unless given. Renewals fall on this day of the month or year.
    pub starts: Option<Date>,
    /// Periods that start before this date are not invoiced, as when they were paid elsewhere.
    pub bill_from: Option<Date>,
    /// First day of a pause.
    pub pause_from: Option<Date>,
    /// Its last day. Without it the pause lasts until resume.
    pub pause_until: Option<Date>,
    /// Ends a pause today.
    #[serde(default)]
    pub resume: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Set {
    pub updated: usize,
    pub skipped: usize,
    pub invoices_created: usize,
    pub invoiced_cents: i64,
}

/// What changed for one member in words, or why nothing did.
type Outcome = std::result::Result<String, &'static str>;

impl Change for MembershipSet {
    const ABOUT: About = About::new(
        "membership_set",
        "Start, change or pause memberships",
        Risk::MoneyOrMinors,
        Permission::Money,
    )
    .description(
        "Puts members on a plan in place of their present one, or pauses or resumes it, and so sets their status \
             and type. Periods that have begun are invoiced at once and later ones on their first day, never \
             prorated. A month that starts in a pause is free; a yearly renewal waits for the pause to end.",
    )
    .example(r#"{"match": {"query": "Maya Chen"}, "plan": "Monthly"}"#);
    type Output = Set;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Set> {
        let today = club.today();
        self.check(today)?;
        let members = self.who.required(club).await?;
        let opened: Vec<&Member> = members.iter().map(|member| &member.value).collect();
        let mut billing = Billing::open(club, &opened).await?;
        let chosen = self.plan.as_deref().map(|given| billing.plans.find(given)).transpose()?;
        let chosen: Option<MembershipPlan> = chosen.map(|chosen| chosen.value.clone());

        let mut updated = 0;
        let mut started = 0;
        for &member in &members {
            let mut subscription = billing.take(member);
            let as_taken = subscription.clone();
            let start = chosen.as_ref().map(|chosen| self.start(&mut subscription, chosen, &billing.plans, today));
            let start = start.transpose()?;
            started += i64::from(matches!(start, Some(Ok(_))));
            let outcomes: Vec<Outcome> = start.into_iter().chain(self.pause(&mut subscription, today)).collect();
            let changes: Vec<&str> = outcomes.iter().flatten().map(String::as_str).collect();
            if changes.is_empty() {
                plan.skip(&member.name, outcomes.iter().find_map(|outcome| outcome.clone().err()).unwrap_or_default());
                billing.keep(member, &as_taken, plan)?;
                continue;
            }
            updated += 1;
            subscription.shown = None;
            billing.put(member, &mut subscription, plan)?;
            let next = subscription.terms().find_map(|term| subscription.next_invoice(term, today));
            let next = next.map(|date| format!("; next invoice on {date}")).unwrap_or_default();
            plan.detail(format!("{}: {}{next}", member.name, changes.join("; ")));
        }
        let who = text::count(updated, "member");
        plan.summary(match &chosen {
            Some(chosen) => format!("Put {who} on {} ({})", chosen.name, chosen.terms(club)),
            None if self.resume => format!("Resume the plans of {who}"),
            None => format!("Pause the plans of {who}"),
        });
        let (invoices_created, invoiced_cents) = billing.close(plan).await?;
        if let Some(chosen) = &chosen {
            plan.relies_on(&chosen.id);
            // The club's cap holds for a first invoice that comes later, too.
            plan.moves_money((started * chosen.price_cents - invoiced_cents).max(0));
        }
        Ok(Set { updated, skipped: members.len() - updated, invoices_created, invoiced_cents })
    }
}

impl MembershipSet {
    fn check(&self, today: Date) -> Result<()> {
        let pauses = self.pause_from.or(self.pause_until).is_some();
        let first_billed = self.starts.unwrap_or(today).max(self.bill_from.unwrap_or(Date::MIN));
        let (argument, models, people) = if self.plan.is_none() && self.starts.or(self.bill_from).is_some() {
            (
                "plan",
                "starts and bill_from need a plan. Call club_summary for the plans.",
                "Choose the plan that starts then.",
            )
        } else if self.plan.is_none() && !pauses && !self.resume {
            ("plan", "Give plan, pause_from, pause_until or resume.", "Choose a plan, or the dates of a pause.")
        } else if pauses && self.resume {
            (
                "resume",
                "Give resume or the dates of a pause, not both.",
                "Either end the pause or give its dates, not both.",
            )
        } else if self.pause_until.is_some_and(|until| until < self.pause_from.unwrap_or(today)) {
            (
                "pause_until",
                "pause_until is before the pause would begin. Check the dates, or pass resume to end a pause.",
                "The pause would end before it begins. Check the dates.",
            )
        } else if first_billed < today.checked_sub(1.year())? {
            (
                "starts",
                "That would invoice more than a year back. Check starts, or give a later bill_from.",
                "That would invoice more than a year back. Check the start, or bill from a later date.",
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(Part::either(models, people)).at(argument))
    }

    fn start(
        &self,
        subscription: &mut Subscription,
        chosen: &MembershipPlan,
        plans: &Plans,
        today: Date,
    ) -> Result<Outcome> {
        let starts = self.starts.unwrap_or(today);
        let mut term = Term::new(chosen, starts);
        while term.upcoming().is_some_and(|period| self.bill_from.is_some_and(|from| period.first < from)) {
            term.periods_done += 1;
        }
        if subscription.next.as_ref() == Some(&term) {
            return Ok(Err("already starts that plan then"));
        }
        let was_live = subscription.is_live(today);
        let dropped = subscription.next.take().map(|next| format!(", and not {}", plans.name_of(&next.plan)));
        if let Some(current) = subscription.current.as_mut().filter(|current| carries_on(current, chosen, starts)) {
            if subscription.cancelled_from.take().is_some_and(|from| from >= current.starts) {
                current.ends = Term::new(chosen, current.starts).ends;
            } else if dropped.is_none() {
                return Ok(Err("already on that plan"));
            }
            return Ok(Ok(format!("stays on {}{}", chosen.name, dropped.unwrap_or_default())));
        }
        if chosen.closed {
            return Err(Error::blocked(format!(
                "The plan {} is closed to new members. Choose another, or reopen it in Settings → Plans.",
                chosen.name
            ))
            .at("plan")
            .needs_page(PLANS_PAGE));
        }
        let mut said = format!("{} from {starts}{}", chosen.name, dropped.unwrap_or_default());
        if let Some(old) = &subscription.current {
            let name = plans.name_of(&old.plan);
            if let Some(through) = old.done_through().filter(|&through| through >= starts) {
                said += &format!(", in place of {name}, which is billed through {through} and is not credited");
            } else if old.covers(starts) {
                said += &format!(", in place of {name}");
            }
        }
        // A cancellation that falls before the new start still holds until then.
        subscription.cancelled_from = subscription.cancelled_from.filter(|&from| from < starts);
        subscription.pause = subscription.pause.filter(|_| was_live);
        if subscription.pause.is_some_and(|pause| pause.covers(starts)) && !self.resume {
            said += ", still paused";
        }
        subscription.next = Some(term);
        Ok(Ok(said))
    }

    /// `None` if the call is not about a pause.
    fn pause(&self, subscription: &mut Subscription, today: Date) -> Option<Outcome> {
        if !self.resume && self.pause_from.or(self.pause_until).is_none() {
            return None;
        }
        if !subscription.is_live(today) {
            return Some(Err("has no plan"));
        }
        let unfinished = subscription.pause.filter(|pause| pause.until.is_none_or(|until| today <= until));
        if self.resume {
            let Some(pause) = unfinished else { return Some(Err("not paused")) };
            subscription.pause = (pause.from < today).then(|| Pause { until: Some(day_before(today)), ..pause });
            return Some(Ok("resumes today".to_owned()));
        }
        let kept =
            unfinished.map(|pause| pause.from).filter(|&from| self.pause_until.is_none_or(|until| from <= until));
        let pause = Pause { from: self.pause_from.or(kept).unwrap_or(today), until: self.pause_until };
        if subscription.pause.replace(pause) == Some(pause) {
            return Some(Err("already paused then"));
        }
        let until = pause.until.map_or_else(|| "until resumed".to_owned(), |until| format!("through {until}"));
        let replaced = unfinished.filter(|old| old.from != pause.from);
        let replaced = replaced.map(|old| format!(", in place of the pause from {}", old.from)).unwrap_or_default();
        Some(Ok(format!("paused from {} {until}{replaced}", pause.from)))
    }
}

/// Whether choosing a plan again means keeping this term, as it does while it runs or is paid for.
fn carries_on(term: &Term, chosen: &MembershipPlan, starts: Date) -> bool {
    let ends = match term.interval {
        Interval::OneOff => Term::new(chosen, term.starts).ends.map(|full| full.max(term.ends.unwrap_or(full))),
        _ => term.ends.map(|ends| ends.max(term.done_through().unwrap_or(ends)).saturating_add(1.day())),
    };
    term.plan == chosen.id && ends.is_none_or(|ends| starts < ends)
}
