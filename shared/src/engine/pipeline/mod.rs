//! The only way that a tenant's data changes: a [`Change`] makes a [`Plan`], and the pipeline previews it,
//! drops it for a test key, or commits it.

pub mod activity;
mod commit;
mod confirm;
mod job;
pub mod journal;
pub mod mention;
mod plan;
mod rules;
mod token;

pub use commit::{Committed, apply, apply_if_needed, apply_whole};
pub use confirm::{Confirmed, Previewed, Simulated, confirm, preview};
use futures_util::future::BoxFuture;
pub use job::{FinishJob, Job, finish_job};
pub use plan::{Plan, Preview};
use serde_json::Value;
pub use token::{Pending, approve, decline, pending_approval};

use crate::engine::action::{About, Change, Reader};
use crate::engine::principal::Principal;
use crate::{App, Result};

/// Any [`Change`], with its types erased so that the pipeline is compiled once.
pub trait Planner: Send + Sync {
    fn about(&self) -> About;
    fn fill<'a>(&'a self, club: &'a Reader, plan: &'a mut Plan) -> BoxFuture<'a, Result<Value>>;
}

impl<C: Change> Planner for C {
    fn about(&self) -> About {
        C::ABOUT
    }

    fn fill<'a>(&'a self, club: &'a Reader, plan: &'a mut Plan) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move { Ok(serde_json::to_value(self.plan(club, plan).await?)?) })
    }
}

/// A change's plan and result, within the club's rules. Nothing is stored.
pub async fn draft(app: &App, principal: &Principal, change: &dyn Planner, seed: &str) -> Result<(Plan, Value)> {
    let about = change.about();
    principal.may_use(&about)?;
    let mut plan = Plan::new(app, principal, about, seed);
    let result = change.fill(&Reader::new(app, principal)?, &mut plan).await?;
    rules::check_caps(principal, &plan)?;
    // Every write, even a preview's token, follows from a plan.
    principal.proven().await?;
    Ok((plan, result))
}
