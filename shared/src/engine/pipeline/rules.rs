//! The club's rules for keys and apps. They follow what a plan does, not only which action made it.

use super::Plan;
use crate::base::{currency, text};
use crate::engine::principal::Caller;
use crate::{Error, Result};

pub(super) fn check_caps(caller: &Caller, plan: &Plan) -> Result<()> {
    if !caller.is_under_rules() {
        return Ok(());
    }
    let club = caller.tenant();
    let refusal = |does: String, most: String| {
        let advice = "Narrow it, or ask an admin to raise the cap in Settings → Assistant.";
        Err(Error::forbidden(format!("This change {does}, and the club allows {most} at once. {advice}")))
    };
    if let Some(most) = club.rules.max_audience.filter(|&most| plan.people.len() > most) {
        return refusal(format!("touches {}", text::count(plan.people.len(), "person")), most.to_string());
    }
    if let Some(most) = club.rules.max_amount_cents.filter(|&most| plan.amount_cents > most) {
        let amount = |cents| currency::format(cents, &club.currency);
        return refusal(format!("moves {}", amount(plan.amount_cents)), amount(most));
    }
    Ok(())
}

pub(super) fn needs_approval(caller: &Caller, plan: &Plan) -> bool {
    caller.is_under_rules() && !caller.tenant().rules.approval_for.is_disjoint(&plan.risks)
}
