//! The club's rules for keys and apps. They follow what a plan does, not only which action made it.

use super::Plan;
use crate::base::{currency, text};
use crate::engine::principal::Principal;
use crate::{Error, Result};

pub(super) fn check_caps(principal: &Principal, plan: &Plan) -> Result<()> {
    if !principal.actor().is_program() {
        return Ok(());
    }
    let club = principal.tenant();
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

pub(super) fn needs_approval(principal: &Principal, plan: &Plan) -> bool {
    principal.actor().is_program() && !principal.tenant().rules.approval_for.is_disjoint(&plan.risks)
}
