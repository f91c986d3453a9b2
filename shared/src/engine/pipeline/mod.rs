//! How an action changes a tenant: a [`Change`] makes a [`Plan`], and the pipeline previews it, drops it for a test
//! key, or commits it.

pub mod activity;
mod apply;
pub mod approval;
pub mod carry;
mod commit;
mod confirm;
pub mod deeds;
mod footprint;
mod job;
pub mod journal;
pub mod mention;
mod plan;
pub mod press;
mod rules;
mod staging;
mod stale;
mod token;
mod waiting;

pub use apply::{apply, apply_if_needed, apply_once, apply_whole};
pub use commit::Committed;
pub(super) use commit::advance;
pub use confirm::{Confirmed, Previewed, Simulated, confirm, preview};
pub use footprint::WentAhead;
use futures_util::future::BoxFuture;
pub use job::{Ended, FinishJob, Job, end_job, finish_job};
pub use plan::{Plan, Preview};
use serde_json::Value;
pub(super) use staging::DiscardStaged;
pub use token::Pending;

use crate::engine::action::{About, Change, Reader};
use crate::engine::principal::Caller;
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
pub async fn draft(app: &App, caller: &Caller, change: &dyn Planner, seed: &str) -> Result<(Plan, Value)> {
    let about = change.about();
    caller.may_use(&about)?;
    let reader = Reader::for_planning(app, caller)?;
    let mut plan = Plan::new(app, caller, about, seed);
    let result = change.fill(&reader, &mut plan).await?;
    plan.kinds_read = reader.kinds_read();
    rules::check_caps(caller, &plan)?;
    Ok((plan, result))
}
