//! The daily task that bills each period as it begins.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::subscription::Subscription;
use super::{Billing, amount};
use crate::Result;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::roster::Member;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::platform::store::{Range, Stored};

/// Other changes wait while one is saved, so a large club is billed in parts.
const PAYERS_AT_ONCE: usize = 100;

#[derive(Serialize, Deserialize)]
pub(super) struct DailyBilling;

impl Task for DailyBilling {
    const KIND: &'static str = "billing";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let club = Reader::new(run.app, &run.principal)?;
        let mut subscriptions = club.list::<Subscription>(Range::all()).await?;
        subscriptions.retain(|subscription| is_behind(subscription, &club));
        if subscriptions.is_empty() {
            return Ok(Next::Done);
        }
        let roster = club.roster().await?;
        let mut households = BTreeMap::<&MemberId, Vec<MemberId>>::new();
        for member in subscriptions.iter().filter_map(|subscription| roster.member(&subscription.member)) {
            households.entry(member.payer()).or_default().push(member.id.clone());
        }
        for batch in Vec::from_iter(households.into_values()).chunks(PAYERS_AT_ONCE) {
            if Instant::now() >= run.deadline {
                return Ok(Next::At(run.app.clock.now()));
            }
            pipeline::apply_if_needed(run.app, &run.principal, &Renew(batch.concat())).await?;
            pipeline::finish_job(run.app, &club.tenant().id, &|_| {}).await?;
        }
        Ok(Next::Done)
    }
}

fn is_behind(subscription: &Subscription, club: &Reader) -> bool {
    let mut advanced = subscription.clone();
    advanced.advance(club.today());
    advanced != *subscription || advanced.standing(club.today()) != subscription.shown
}

/// Brings these members' subscriptions up to today.
struct Renew(Vec<MemberId>);

impl Change for Renew {
    const ABOUT: About = About::new("billing", "Renew memberships", Risk::MoneyOrMinors, Permission::Money);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let roster = club.roster().await?;
        let mut members: Vec<&Stored<Member>> = self.0.iter().filter_map(|id| Some(&**roster.member(id)?)).collect();
        let opened: Vec<&Member> = members.iter().map(|member| &member.value).collect();
        let mut billing = Billing::open(club, &opened).await?;
        members.retain(|member| billing.stored.get(&member.id).is_some_and(|stored| is_behind(stored, club)));
        if members.is_empty() {
            // Another worker has billed them.
            return Ok(());
        }
        for &member in &members {
            let mut subscription = billing.take(member);
            billing.put(member, &mut subscription, plan)?;
        }
        plan.no_undo("Billing has no undo. Credit or void the invoice, or change the membership.");
        let (invoices, cents) = billing.close(plan).await?;
        let memberships = text::count(members.len(), "membership");
        let invoices = text::count(invoices, "invoice");
        plan.summary(format!("Bring {memberships} up to date, with {invoices} for {}", amount(club, cents)));
        Ok(())
    }
}
