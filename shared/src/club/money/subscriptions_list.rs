use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plans::{Interval, Plans};
use super::subscription::{Subscription, Term};
use crate::Result;
use crate::base::id::MemberId;
use crate::club::members::Who;
use crate::club::roster::Roster;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk};
use crate::platform::store::Range;

#[derive(Default, Deserialize, JsonSchema)]
pub struct SubscriptionsList {
    #[serde(flatten)]
    pub who: Who,
    /// A plan's name or id.
    pub plan: Option<String>,
    pub status: Option<SubscriptionStatus>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SubscriptionStatus {
    Upcoming,
    Active,
    Paused,
    Cancelled,
    // A one-off plan that has run its length.
    Ended,
}

#[derive(Serialize, JsonSchema)]
pub struct Subscriptions {
    pub currency: String,
    #[serde(flatten)]
    pub page: Paged,
    pub subscriptions: Vec<SubscriptionView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SubscriptionView {
    pub member_id: MemberId,
    pub name: String,
    pub plan: String,
    pub interval: Interval,
    pub price_cents: i64,
    pub status: SubscriptionStatus,
    pub starts: Date,
    /// The first day without it.
    pub ends: Option<Date>,
    pub next_invoice: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause_from: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause_until: Option<Date>,
}

impl Lookup for SubscriptionsList {
    const ABOUT: About = About::new("subscriptions_list", "List subscriptions", Risk::Lookup, Permission::LookAtMoney)
        .description("Lists each member's present and upcoming plan, with its price, pause, end and next invoice.")
        .example(r#"{"plan": "Monthly", "status": "active"}"#)
        .brief("subscriptions", &["memberId", "name", "plan", "status"]);
    type Output = Subscriptions;

    async fn run(self, club: &Reader) -> Result<Subscriptions> {
        let roster = club.roster().await?;
        let today = club.today();
        let ids: Option<Vec<&MemberId>> = self.who.id_set(club).await?.map(Vec::from_iter);
        let stored = async {
            match &ids {
                Some(ids) => club.get_many::<Subscription>(ids).await,
                None => club.list::<Subscription>(Range::all()).await,
            }
        };
        let (plans, mut stored) = tokio::try_join!(Plans::of(club), stored)?;
        let plan = self.plan.as_deref().map(|given| plans.find(given)).transpose()?;
        stored.sort_by_cached_key(|subscription| roster.member(&subscription.member));
        let rows = stored.iter().flat_map(|subscription| subscription.terms().map(move |term| (subscription, term)));
        let (page, rows) = self.page.of(rows.filter(|(subscription, term)| {
            plan.is_none_or(|plan| plan.id == term.plan)
                && self.status.is_none_or(|status| status == SubscriptionStatus::of(subscription, term, today))
        }));
        let views = rows.into_iter().map(|(of, term)| SubscriptionView::of(of, term, &plans, roster, today));
        Ok(Subscriptions { currency: club.tenant().currency.clone(), page, subscriptions: views.collect() })
    }
}

impl SubscriptionStatus {
    fn of(subscription: &Subscription, term: &Term, today: Date) -> Self {
        match term.ends {
            Some(ends) if ends <= today && subscription.cancelled_from.is_some_and(|from| from >= term.starts) => {
                Self::Cancelled
            }
            Some(ends) if ends <= today => Self::Ended,
            _ if today < term.starts => Self::Upcoming,
            _ if subscription.pause.is_some_and(|pause| pause.covers(today)) => Self::Paused,
            _ => Self::Active,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Upcoming => "upcoming",
            Self::Active => "active",
            Self::Paused => "paused",
            Self::Cancelled => "cancelled",
            Self::Ended => "ended",
        }
    }
}

impl SubscriptionView {
    pub fn of(subscription: &Subscription, term: &Term, plans: &Plans, roster: &Roster, today: Date) -> Self {
        let handover = subscription.next.as_ref().filter(|next| *next != term).map(|next| next.starts);
        let pause = subscription.pause.filter(|pause| pause.until.is_none_or(|until| today <= until));
        Self {
            member_id: subscription.member.clone(),
            name: roster.name_of(&subscription.member).to_owned(),
            plan: plans.name_of(&term.plan).to_owned(),
            interval: term.interval,
            price_cents: plans.get(&term.plan).map_or(0, |plan| plan.price_cents),
            status: SubscriptionStatus::of(subscription, term, today),
            starts: term.starts,
            ends: term.ends.into_iter().chain(handover).min(),
            next_invoice: subscription.next_invoice(term, today),
            pause_from: pause.map(|pause| pause.from),
            pause_until: pause.and_then(|pause| pause.until),
        }
    }
}
