//! Making card refunds, and keeping the books in step with Stripe's list of them.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::amount::{from_stripe, to_stripe};
use super::api::{Refusal, StripeRefund};
use super::connection::Credentials;
use crate::Result;
use crate::base::id::PaymentId;
use crate::club::money::amount;
use crate::club::money::ledger::{Books, NewRefund, Refund, RefundStatus, finding};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::Plan;
use crate::engine::pipeline::mention::mention;
use crate::engine::queue::{Next, Task, TaskRun};

/// A webhook usually brings the outcome sooner.
const ASK_AGAIN: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize, Deserialize)]
pub struct SendRefund {
    pub payment: PaymentId,
    pub refund: String,
}

impl Task for SendRefund {
    const KIND: &'static str = "send-refund";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        let club = Reader::new(run.app, &run.principal)?;
        // A change that is saved in parts can queue this before it has saved the refund.
        if club.tenant().state.job.is_some() {
            return Ok(Next::At(club.now() + SignedDuration::from_secs(15)));
        }
        let payment = finding::payment(&club, &self.payment).await?;
        let pending =
            payment.refunds.iter().find(|ours| ours.id == self.refund && ours.status == RefundStatus::Pending);
        let (Some(refund), Some(payment_intent)) = (pending, &payment.payment_intent) else { return Ok(Next::Done) };
        let stripe = Credentials::of(&club, run.services).await?.client(run.services)?;

        // Stripe may forget an idempotency key after a day, so its list is what tells that an earlier try got through.
        let mut at_stripe = stripe.refunds(payment_intent).await?;
        let mut refused = None;
        if !at_stripe.iter().any(|theirs| theirs.is(refund)) {
            let form = [
                ("payment_intent", payment_intent.clone()),
                ("amount", to_stripe(refund.cents, &club.tenant().currency)?.to_string()),
                ("metadata[refund]", refund.id.clone()),
            ];
            match stripe.create_refund(&form, &format!("{payment_intent}:{}", refund.id)).await? {
                Ok(made) => at_stripe.insert(0, made),
                Err(Refusal(code)) => refused = Some((refund.id.clone(), code)),
            }
        }
        let is_pending = at_stripe.iter().any(|theirs| theirs.is(refund) && theirs.status() == RefundStatus::Pending);
        let news = Reconcile { payment: self.payment, at_stripe, refused };
        pipeline::apply_if_needed(run.app, &run.principal, &news).await?;
        Ok(if is_pending { Next::At(club.now() + ASK_AGAIN) } else { Next::Done })
    }
}

impl StripeRefund {
    fn is(&self, ours: &Refund) -> bool {
        match &ours.stripe_id {
            Some(id) => *id == self.id,
            None => {
                ours.status == RefundStatus::Pending
                    && self.metadata.as_ref().and_then(|metadata| metadata.get("refund")) == Some(&ours.id)
            }
        }
    }

    fn status(&self) -> RefundStatus {
        match self.status.as_deref() {
            Some("succeeded") => RefundStatus::Done,
            Some("failed" | "canceled") => RefundStatus::Failed,
            _ => RefundStatus::Pending,
        }
    }
}

/// Takes in Stripe's refunds of one payment, those made in its dashboard too. A refund's status only moves
/// forward, so a list that is out of date by now does no harm.
pub(super) struct Reconcile {
    pub payment: PaymentId,
    pub at_stripe: Vec<StripeRefund>,
    /// The id of a refund that Stripe would not make, and its reason.
    pub refused: Option<(String, String)>,
}

impl Reconcile {
    fn news_of(&self, ours: &Refund) -> Refund {
        let mut now = ours.clone();
        if let Some(theirs) = self.at_stripe.iter().find(|theirs| theirs.is(ours)) {
            now.stripe_id = Some(theirs.id.clone());
            now.status = now.status.max(theirs.status());
            now.failure = now.failure.or(theirs.failure_reason.clone());
        } else if let Some((_, code)) =
            self.refused.as_ref().filter(|(id, _)| *id == ours.id && ours.stripe_id.is_none())
        {
            (now.status, now.failure) = (RefundStatus::Failed, Some(code.clone()));
        }
        now
    }
}

impl Change for Reconcile {
    const ABOUT: About = About::new("card_refund", "Update card refunds", Risk::MoneyOrMinors, Permission::Money);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (mut books, payment) = Books::open_at_payment(club, &self.payment).await?;
        let payer = &payment.payer;
        let id = &payment.id;
        let mut changed = Vec::new();
        for ours in &payment.refunds {
            let now = self.news_of(ours);
            if now != *ours {
                books.update_refund(payer, id, &now)?;
                changed.push(now);
            }
        }
        for theirs in self.at_stripe.iter().rev().filter(|theirs| theirs.status() != RefundStatus::Failed) {
            let cents = from_stripe(theirs.amount, &club.tenant().currency);
            let so_far = books.account(payer)?.payment(id)?;
            // One that does not fit waits for the pending refund of ours that Stripe is going to refuse.
            if !so_far.refunds.iter().any(|ours| theirs.is(ours)) && (1..=so_far.refundable_cents()).contains(&cents) {
                let reason = Some("Refunded in Stripe".to_owned());
                let stripe_id = Some(theirs.id.clone());
                let new =
                    NewRefund { cents, reason, status: theirs.status(), stripe_id, still_owed: None, invoice: None };
                changed.push(books.refund(payer, id, new).await?);
                plan.moves_money(cents);
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        let news = changed.iter().map(|refund| format!("{} {}", amount(club, refund.cents), refund.status.name()));
        let to = mention(payer, club.roster().await?.name_of(payer));
        plan.summary(format!("Card refund to {to}: {}", news.collect::<Vec<_>>().join(", ")));
        plan.no_undo("This only records what Stripe did.");
        plan.touch(payer);
        plan.relies_on(id);
        books.save(plan)
    }
}
