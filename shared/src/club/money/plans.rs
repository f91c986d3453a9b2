//! What a club charges for membership.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::id::PlanId;
use crate::base::text;
use crate::club::roster::naming;
use crate::club::roster::naming::Named;
use crate::engine::action::Reader;
use crate::platform::store::{Range, Record, Stored};

pub(super) const PLANS_PAGE: &str = "/dashboard/settings/plans";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MembershipPlan {
    pub id: PlanId,
    pub name: String,
    pub interval: Interval,
    pub price_cents: i64,
    /// How long a one-off plan lasts. Without it, the plan lasts until it is cancelled.
    pub months: Option<u8>,
    /// It takes no new members, but is still billed to those that it has.
    pub closed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Interval {
    Monthly,
    Yearly,
    OneOff,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanView {
    pub id: PlanId,
    pub name: String,
    pub interval: Interval,
    pub price_cents: i64,
}

/// All of a club's plans, in the order of their names.
pub struct Plans(Vec<Stored<MembershipPlan>>);

impl Plans {
    pub async fn of(club: &Reader) -> Result<Self> {
        let mut plans = club.list::<MembershipPlan>(Range::all()).await?;
        plans.sort_by_cached_key(|plan| text::fold(&plan.name));
        Ok(Self(plans))
    }

    pub fn all(&self) -> &[Stored<MembershipPlan>] {
        &self.0
    }

    pub fn get(&self, id: &PlanId) -> Option<&MembershipPlan> {
        self.0.iter().map(|plan| &plan.value).find(|plan| plan.id == *id)
    }

    pub fn name_of(&self, id: &PlanId) -> &str {
        self.get(id).map_or("(removed plan)", |plan| &plan.name)
    }

    /// By id or name.
    pub fn find(&self, given: &str) -> Result<&Stored<MembershipPlan>> {
        naming::one("plan", "club_summary", given, &self.0)
            .map_err(|error| error.advise("No tool adds a plan.", "").needs_page(PLANS_PAGE).at("plan"))
    }
}

/// The plans that take new members.
pub async fn offered(club: &Reader) -> Result<Vec<PlanView>> {
    let open = Plans::of(club).await?.0.into_iter().map(|plan| plan.value).filter(|plan| !plan.closed);
    let view = |MembershipPlan { id, name, interval, price_cents, .. }| PlanView { id, name, interval, price_cents };
    Ok(open.map(view).collect())
}

impl MembershipPlan {
    /// "$120.00 a month".
    pub fn terms(&self, club: &Reader) -> String {
        let price = super::amount(club, self.price_cents);
        match (self.interval, self.months) {
            (Interval::Monthly, _) => format!("{price} a month"),
            (Interval::Yearly, _) => format!("{price} a year"),
            (Interval::OneOff, Some(months)) => format!("{price} once, for {}", text::count(months.into(), "month")),
            (Interval::OneOff, None) => format!("{price} once"),
        }
    }
}

impl Interval {
    pub fn name(self) -> &'static str {
        match self {
            Self::Monthly => "monthly",
            Self::Yearly => "yearly",
            Self::OneOff => "one-off",
        }
    }
}

impl Record for MembershipPlan {
    const KIND: &'static str = "plan";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Named for MembershipPlan {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}
