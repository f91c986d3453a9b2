use super::MAX_CENTS;
use super::plans::{Interval, MembershipPlan, Plans};
use crate::base::error::At;
use crate::base::id::PlanId;
use crate::base::text;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub const MAX_PLANS: usize = 50;
pub const MAX_NAME_LENGTH: usize = 60;
pub const MAX_MONTHS: u8 = 120;

/// Adds a plan, or edits one. A new price holds from each member's next invoice.
pub struct PlanSave {
    /// The id of the plan to edit, which keeps its interval.
    pub id: Option<String>,
    pub name: String,
    pub interval: Interval,
    pub price_cents: i64,
    pub months: Option<u8>,
    pub closed: bool,
}

impl Change for PlanSave {
    const ABOUT: About = About::new("plan_save", "Add or edit a plan", Risk::MoneyOrMinors, Permission::Money);
    type Output = PlanId;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<PlanId> {
        let (plans, roster) = tokio::try_join!(Plans::of(club), club.roster())?;
        let before = self.id.as_deref().map(|id| plans.find(id)).transpose()?;
        let saved = MembershipPlan {
            id: before.map_or_else(|| plan.new_id(), |before| before.id.clone()),
            name: text::line("plan's name", &self.name, MAX_NAME_LENGTH).at("name")?,
            interval: before.map_or(self.interval, |before| before.interval),
            price_cents: self.price_cents,
            months: self.months,
            closed: self.closed,
        };
        check(&saved, &plans)?;
        let verb = if before.is_some() { "Edit" } else { "Add" };
        let closed = if saved.closed { ", closed to new members" } else { "" };
        plan.summary(format!("{verb} the plan {}: {}{closed}", saved.name, saved.terms(club)));
        plan.no_undo("Changes to settings have no undo. Edit the plan again in Settings → Plans.");
        plan.relies_on(&saved.id);
        if let Some(before) = before.filter(|before| before.name != saved.name) {
            for member in roster.members().filter(|member| member.membership.plan.as_ref() == Some(&before.name)) {
                plan.edit(member, |member| member.membership.plan = Some(saved.name.clone()))?;
            }
        }
        plan.save(before, &saved)?;
        Ok(saved.id)
    }
}

fn check(saved: &MembershipPlan, plans: &Plans) -> Result<()> {
    if !(0..=MAX_CENTS).contains(&saved.price_cents) {
        return Err(Error::invalid("That price is negative or too large. Check it.").at("price_cents"));
    }
    if saved.months.is_some_and(|months| saved.interval != Interval::OneOff || !(1..=MAX_MONTHS).contains(&months)) {
        return Err(
            Error::invalid(format!("Only a one-off plan has a length, of 1 to {MAX_MONTHS} months.")).at("months")
        );
    }
    if let Some(other) = plans.find(&saved.name).ok().filter(|other| other.id != saved.id) {
        return Err(Error::blocked(format!("There is already a plan called \"{}\". Choose another name.", other.name))
            .at("name"));
    }
    if plans.get(&saved.id).is_none() && plans.all().len() >= MAX_PLANS {
        return Err(Error::blocked(format!("A club can have {MAX_PLANS} plans. Rename one that is no longer used.")));
    }
    Ok(())
}
