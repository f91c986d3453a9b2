//! What a new club does first. A step is done when the club's records show it, or when an admin skips it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FirstStep {
    Members,
    Assistant,
    Rules,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SkippedSteps {
    pub steps: BTreeSet<FirstStep>,
}

impl Record for SkippedSteps {
    const KIND: &'static str = "skipped-steps";

    fn id(&self) -> String {
        String::new()
    }
}

#[derive(Deserialize)]
pub struct StepSkip {
    pub step: FirstStep,
}

impl Change for StepSkip {
    const ABOUT: About = About::new("step_skip", "Skip a first step", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let before = club.get::<SkippedSteps>("").await?;
        let mut skipped = before.as_deref().cloned().unwrap_or_default();
        skipped.steps.insert(self.step);
        plan.summary(match self.step {
            FirstStep::Members => "Skip importing members",
            FirstStep::Assistant => "Skip connecting an assistant",
            FirstStep::Rules => "Keep the assistant’s usual rules",
        });
        plan.save(before.as_ref(), &skipped)
    }
}
