//! The club's rules for keys and apps. They follow what a plan does, not only which action made it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::press::Unattended;
use super::{Plan, deeds};
use crate::base::{currency, text};
use crate::engine::action::Risk;
use crate::engine::principal::{Caller, Via};
use crate::{App, Error, Result};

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

/// What a change needs beside its token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitsFor {
    /// A person's yes, in the app or on the approval page.
    Press,
    /// An admin's yes on the approval page, as the club demands.
    Approval,
}

pub(super) async fn waits_for(app: &App, caller: &Caller, plan: &Plan) -> Result<Option<WaitsFor>> {
    let club = caller.tenant();
    let is_app = caller.actor().via == Via::App;
    if !caller.is_under_rules() || (!is_app && club.rules.approval_for.is_empty()) {
        return Ok(None);
    }
    let deeds = deeds::of(app, plan)?;
    // A tool that may send is listed as one that does, so only the deed counts there.
    let listed = plan.risks.iter().filter(|&&risk| risk != Risk::Messages);
    if listed.chain(deeds.iter().flat_map(|deed| deed.kinds())).any(|kind| club.rules.approval_for.contains(kind)) {
        return Ok(Some(WaitsFor::Approval));
    }
    if !is_app || !deeds.iter().any(|deed| deed.needs_a_press()) {
        return Ok(None);
    }
    let unattended = app.store.partition(&club.id).get::<Unattended>(&caller.actor().id).await?;
    Ok(unattended.is_none().then_some(WaitsFor::Press))
}
