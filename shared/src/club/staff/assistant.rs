//! Settings → Assistant: what a club allows its keys and apps.

use crate::base::{currency, text};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::tenant::Rules;
use crate::{Error, Result};

pub struct RulesSave(pub Rules);

impl Change for RulesSave {
    const ABOUT: About =
        About::new("rules_save", "Set the assistant’s rules", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let Self(rules) = self;
        if rules.max_audience == Some(0) {
            return Err(Error::invalid("Allow at least 1 person, or leave the cap empty. To stop a tool, untick it.")
                .at("max_audience"));
        }
        let approvals = rules.approval_for.iter().map(|risk| format!("approval for “{}”", risk.label()));
        let amount = |cents| format!("at most {}", currency::format(cents, &club.tenant().currency));
        let parts: Vec<_> = std::iter::once(format!("{} off", text::count(rules.tools_off.len(), "tool")))
            .chain(rules.max_audience.map(|most| format!("at most {}", text::count(most, "person"))))
            .chain(rules.max_amount_cents.map(amount))
            .chain(approvals)
            .collect();
        plan.summary(format!("Set the assistant’s rules: {}", parts.join("; ")));
        plan.tenant_mut().rules = rules.clone();
        Ok(())
    }
}
